"""Asks a write policy, and turns its decision into drafts, within limits that no policy can lift."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from whilom.engine.extraction.results import Verdict
from whilom.engine.ledger import modes
from whilom.engine.ledger.ledger import Ledger, Written
from whilom.engine.model import audiences, results, times, trust
from whilom.engine.model.errors import InputError, ModelError, WhilomError
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.model.trust import STANDARD, UNTRUSTED
from whilom.engine.ports.store import Reader
from whilom.engine.ports.write_policy import Decision, Proposal, WritePolicy
from whilom.engine.timeline.visibility import Visibility


class PolicyError(ModelError):
    """A write policy failed, or gave a decision that can't be carried out."""


class OutdatedError(Exception):
    """What a decision rested on has gone since it was read."""


class Ruling(NamedTuple):
    verdict: Verdict
    drafts: tuple[Record, ...] = ()


def refused(reason: str) -> Ruling:
    return Ruling(Verdict(action="NOOP", reason=reason))


def ask(
    policy: WritePolicy,
    draft: Record,
    related: Sequence[Record],
    echoes: Sequence[Record] = (),
    *,
    quote: str | None = None,
    said_at: int | None = None,
    overtaken_by: Sequence[Record] = (),
    wrong: Sequence[Record] = (),
) -> Decision:
    of = results.Record.of
    proposal = Proposal(
        record=of(draft),
        quote=quote,
        said_at=times.bound(said_at),
        related=tuple(map(of, related)),
        echoes=tuple(map(of, echoes)),
        overtaken_by=tuple(map(of, overtaken_by)),
        wrong=tuple(map(of, wrong)),
    )
    try:
        decision: object = policy.decide(proposal)
    except Exception as error:
        raise PolicyError(failure("The write policy", error)) from error
    if not isinstance(decision, Decision):
        raise PolicyError(f"The write policy must return a whilom.Decision, not a {type(decision).__name__}.")
    if not set(decision.targets) <= {record.id for record in related}:
        raise PolicyError("The write policy named a target that is not in the proposal's `related`. Choose from those.")
    return decision


def failure(what: str, error: Exception) -> str:
    """Says that `what` failed. It leaves out another library's message, which may quote what that was given."""
    if isinstance(error, WhilomError):
        return f"{what} failed: {error}"
    return f"{what} failed with {type(error).__name__}. Check it, and try again."


def rule(decision: Decision, draft: Record, related: Sequence[Record], *, rivalled: bool = False) -> Ruling:
    """Turns a decision into a verdict and drafts. A claim is `rivalled` if another value holds in its slot."""
    action, targets = decision.action, tuple(dict.fromkeys(decision.targets))
    verdict = Verdict(action=action, reason=decision.reason)
    if action == "NOOP":
        return Ruling(verdict)
    if action == "DELETE" and targets:
        return _retracting(verdict, draft, [record for record in related if record.id in targets])
    if draft.kind == "claim":
        draft = _claim(action, draft, rivalled)
    elif action != "ADD" and not targets:
        raise PolicyError(
            f"The write policy's {action} of a note needs targets. Name some of the proposal's `related`."
        )
    elif action == "UPDATE":
        draft = draft._replace(supersedes=targets)
    return Ruling(verdict.model_copy(update={"id": draft.id, "targets": draft.supersedes}), (draft,))


def _claim(action: str, draft: Record, rivalled: bool) -> Record:
    if draft.op == "end":
        if action != "DELETE":
            raise PolicyError(f"The write policy can't {action} a claim that something ended. Return DELETE or NOOP.")
        return draft
    if action == "DELETE":
        at = draft.valid_to if draft.valid_from == UNKNOWN else draft.valid_from
        return draft._replace(op="end", valid_from=at, valid_to=OPEN)
    # A `set` that displaces nothing stays one, so that it still ends what is written later of an earlier time.
    return draft._replace(op="set" if action == "UPDATE" else "add" if rivalled else draft.op)


def _retracting(verdict: Verdict, draft: Record, targets: Sequence[Record]) -> Ruling:
    if draft.trust < max(STANDARD, *map(trust.effective, targets)):
        return refused("It can't retract what is more trusted, and if it is quarantined it can retract nothing.")
    if audiences.is_private(draft) and any(target.audience != draft.audience for target in targets):
        return refused("It is private to its author, and so can't retract what others are served.")
    like = Record("", "retraction", scope=draft.scope, trust=draft.trust, sources=draft.sources)
    retractions = tuple(like._replace(id=new_id(), target=target.id) for target in targets)
    return Ruling(verdict.model_copy(update={"targets": tuple(target.id for target in targets)}), retractions)


def remarked(ruling: Ruling, remark: str) -> Ruling:
    return ruling._replace(verdict=ruling.verdict.model_copy(update={"reason": f"{ruling.verdict.reason} {remark}"}))


def quarantined(ruling: Ruling, why: str | None) -> Ruling:
    if why is None or ruling.verdict.id is None:
        return ruling
    held = tuple(draft._replace(trust=UNTRUSTED) for draft in ruling.drafts)
    verdict = ruling.verdict.model_copy(update={"quarantine_reason": why})
    return remarked(Ruling(verdict, held), f"It needs a release: {why}.")


def withheld(ledger: Ledger, draft: Record) -> str | None:
    """Why the tenant would refuse to store it, as with a predicate that it never stores."""
    try:
        ledger.filtered(draft)
    except InputError as error:
        return str(error)
    return None


def filtered(ledger: Ledger, ruling: Ruling) -> Ruling:
    """Turns a ruling that the write filter would refuse into a NOOP, so that the rest of its batch is stored."""
    for draft in ruling.drafts:
        if reason := withheld(ledger, draft):
            return Ruling(Verdict(action="NOOP", reason=reason, candidate=ruling.verdict.candidate))
    return ruling


def check_standing(tx: Reader, read: Collection[Record]) -> None:
    """Raises if any of the records has since been erased, cut, expired, retracted or restricted."""
    now = {record.id: record for record in tx.records("id", {record.id for record in read})} if read else {}
    stands = Visibility(min_trust=UNTRUSTED).counts
    if not all(
        record.id in now and _says(now[record.id]) == _says(record) and stands(now[record.id]) for record in read
    ):
        raise OutdatedError


def _says(record: Record) -> tuple[object, ...]:
    return record.kind, record.text, record.object


def carry_out(ledger: Ledger, rulings: Sequence[Ruling]) -> tuple[list[Verdict], list[Written]]:
    written = ledger.write([draft for ruling in rulings for draft in ruling.drafts], modes.DECIDED)
    stored = {one.record.id: one for one in written}
    return [_as_stored(ruling, stored.get(ruling.verdict.id or "")) for ruling in rulings], written


def _as_stored(ruling: Ruling, written: Written | None) -> Verdict:
    if written is None:
        return ruling.verdict
    if not Visibility(min_trust=UNTRUSTED).counts(written.record):
        ruling = remarked(ruling, "It has no effect, since it is restricted or a source is retracted.")
    held = trust.effective(written.record) < STANDARD
    if not held and ruling.drafts[0].trust < STANDARD:
        ruling = remarked(ruling, "Enough other authors have said the same, so it is released.")
    why = (ruling.verdict.quarantine_reason or written.quarantine_reason) if held else None
    changes = {"quarantined": held, "quarantine_reason": why, "scrubbed": results.Tally(written.scrubbed)}
    return ruling.verdict.model_copy(update=changes)
