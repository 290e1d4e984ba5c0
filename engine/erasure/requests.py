"""Carries out a request to erase. One that was interrupted, or left mentions to review, goes on where it stopped."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from whilom.engine.bookkeeping import shelves
from whilom.engine.erasure import erase, receipts
from whilom.engine.erasure.results import Receipt
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import names, scopes
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.records import Edge, Record, new_id
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import restriction, selection, suppression
from whilom.engine.privacy.findings import Examiner
from whilom.engine.privacy.identity import Label
from whilom.engine.privacy.selection import Earlier, Reach, Selection
from whilom.engine.retention import expiry
from whilom.engine.timeline.rebuild import Difference


class _Progress(NamedTuple):
    """What is remembered of one request until it has finished and been reviewed."""

    records: Sequence[str] = ()
    hashes: Sequence[str] = ()
    aliases: Sequence[str] = ()
    receipt: str | None = None
    """That of a call which has not finished."""
    mentions: Sequence[str] = ()
    unreviewed: str | None = None
    """The receipt of a finished call that left possible mentions."""

    def and_also(self, tx: Reader, found: Reach) -> "_Progress":
        changes, who = found.outcome.changes.values(), found.identity
        theirs = [change.record.id for change in changes if change.theirs and change.via is None]
        mentions = [change.record.id for change in changes if change.reason == "mention"]
        return self._replace(
            records=list(dict.fromkeys([*self.records, *theirs])),
            hashes=sorted({*self.hashes, *(suppression.hashes(tx, who) if who else ())}),
            aliases=sorted({*self.aliases, *(who.aliases if who else ())}),
            mentions=sorted({*self.mentions, *mentions}),
        )


def foresee(tx: Writer, request: Selection, found: Reach) -> None:
    """Notes what a request reaches now. Erasing one subject can remove an alias that leads to the next."""
    _note(tx, request, _progress(tx, request).and_also(tx, found))


def reach(
    tx: Reader, request: Selection, allowed: Callable[[Record], bool] | None = None, examiner: Examiner | None = None
) -> Reach:
    """With whatever an earlier call had found or decided for the same request."""
    progress = _progress(tx, request)
    known = suppression.Suppressed(tx, progress.hashes) if progress.mentions else None
    earlier = Earlier(progress.records, progress.mentions, known)
    if last := receipts.stored(tx, progress.receipt or progress.unreviewed or ""):
        earlier = left_open(tx, last)._replace(theirs=earlier.theirs, mentions=earlier.mentions, forms=known)
    found = selection.reach(tx, request, earlier, allowed, examiner)
    if progress.receipt is None:
        _check_decisions(tx, request, found)
    return found


def left_open(tx: Reader, receipt: Receipt) -> Earlier:
    return Earlier(
        possible=receipts.still_possible(tx, receipt),
        kept=receipt.kept,
        undecided=_labels(tx, receipt.undecided),
        rejected=_labels(tx, receipt.rejected),
    )


def _check_decisions(tx: Reader, request: Selection, found: Reach) -> None:
    """A slip in an id must not pass for a decision."""
    outcome = found.outcome
    for verb, decided, known in (
        ("take", request.take, {*outcome.taken, *outcome.changes}),
        ("keep", request.keep, set(outcome.kept)),
    ):
        for choice in () if decided == "all" else decided:
            label, is_a_label, value = choice.partition("=")
            if not (_example(tx, (label, value)) if is_a_label else choice in known):
                raise InputError(
                    f"{verb} has {shown(choice)}, which is no possible mention, no scope, and no claim about someone "
                    "else that could stand alone. Give ids and choices from the erasure's plan."
                )


def code(request: Selection, found: Reach) -> str:
    """It ties a confirmation to what a plan showed, with nothing kept on any server and no hash of any name."""
    changes = [(id, change.how, sorted(change.spans.items())) for id, change in found.outcome.changes.items()]
    shown = [request.by, request.mentions, changes, list(found.outcome.possible), len(found.undecided)]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()[:24]


def receipt_id(tx: Reader, code: str, request: Selection, suppress: bool) -> str:
    """The same for the same plan and decisions, so that a retry finds the receipt."""
    decided = [d if d == "all" else sorted(id for id in d if "=" not in id) for d in (request.take, request.keep)]
    return suppression.keyed(tx, shelves.UNFINISHED, code, json.dumps([decided, suppress]))[:24]


def carry_out(ledger: Ledger, request: Selection, found: Reach, *, suppress: bool, id: str | None = None) -> Receipt:
    tx, outcome = ledger.tx, found.outcome
    progress = _progress(tx, request).and_also(tx, found)
    earlier = receipts.stored(tx, progress.receipt or "")
    adds_nothing = earlier and not outcome.changes and set(outcome.kept) <= set(earlier.kept)
    if earlier and adds_nothing and (earlier.suppressed or not suppress):
        ledger.detail["receipt"] = earlier.id
        return earlier
    doomed, altered = found.doomed, erase.survivors(outcome.family, outcome.changes, ledger.now)
    done = erase.erase(tx, doomed, altered)
    suppression.suppress(tx, hashes := progress.hashes if suppress else ())
    after = {new.id: new for _, new in altered}
    receipt = receipts.issue(
        ledger,
        id=id or new_id(),
        by=request.by,
        narrowed=request.scope != SHARED and request.by != "scope",
        mentions=request.mentions,
        records=tuple(dict.fromkeys([*(earlier.records if earlier else ()), *(record.id for record in doomed)])),
        suppressed=tuple(hashes),
        cuts=tuple(receipts.cut_of(change) for change in outcome.changes.values() if change.how != "erase"),
        unlinked=tuple(id for id in after if id not in outcome.changes),
        possible=tuple(receipts.possible_cut(one, outcome.changes.get(id)) for id, one in outcome.possible.items()),
        kept=tuple(outcome.kept),
        undecided=_examples(tx, found.undecided),
        rejected=_examples(tx, found.rejected),
        others_facts=_lost_by_others(done, found) + _hidden_facts_of_others(found),
        follows=progress.receipt or progress.unreviewed,
        expired=expiry.unreported(tx),
    )
    receipts.note_oldest(tx, receipt, outcome.changes.values())
    _note(tx, request, _Progress(hashes=progress.hashes, receipt=receipt.id))
    return receipt


def is_own(fact: Edge, found: Reach) -> bool:
    """Whether a fact's subject is the one that is being erased."""
    return _is_the_subject(fact.subject_key, fact.scope, found)


def _is_the_subject(key: str, scope: str, found: Reach) -> bool:
    who = found.identity
    if who is None:
        return False
    is_their_scope = scopes.decode(scope).get("user") in who.users
    return (is_their_scope and key == names.entity_key("user")) or any(
        name.key == key and scopes.covers(scope, name.scope) for name in who.names
    )


def _lost_by_others(done: Difference, found: Reach) -> int:
    staying = {claim for edge in done.added for claim in edge.claims}
    return sum(staying.isdisjoint(edge.claims) and not is_own(edge, found) for edge in done.removed)


def _hidden_facts_of_others(found: Reach) -> int:
    """A restricted claim has no fact to count."""
    claims = (r for r in found.doomed if r.op in ("set", "add") and not _is_the_subject(r.subject_key, r.scope, found))
    return sum(restriction.unhidden(claims).values())


def finish(tx: Writer, requests: Iterable[Selection], issued: Iterable[Receipt]) -> None:
    """Forgets each request, unless it left something to review."""
    for request, receipt in zip(requests, issued, strict=True):
        is_open = receipt.possible or receipt.undecided
        _note(tx, request, _Progress(unreviewed=receipt.id) if is_open else None)


def _examples(tx: Reader, labels: Collection[Label]) -> tuple[tuple[str, str], ...]:
    """A receipt can't hold a label's value, so it has the label's name and a record in which to look it up."""
    return tuple((label[0], id) for label in sorted(labels) if (id := _example(tx, label)))


def _example(tx: Reader, label: Label) -> str | None:
    return next((record.id for record in scanning.labelled(tx, label)), None)


def _labels(tx: Reader, examples: Collection[tuple[str, str]]) -> set[Label]:
    held = {r.id: scopes.decode(r.scope) for r in tx.records("id", {id for _, id in examples})} if examples else {}
    return {(name, held[id][name]) for name, id in examples if name in held.get(id, ())}


def _job_key(tx: Reader, request: Selection) -> str:
    """Labels differ by their case, so the subject is not folded."""
    return suppression.keyed(
        tx, shelves.UNFINISHED, request.by, request.scope, str(request.mentions), *sorted(request.values)
    )


def _note(tx: Writer, request: Selection, progress: _Progress | None) -> None:
    tx.put_items(shelves.UNFINISHED, {_job_key(tx, request): progress and json.dumps(progress)})


def _progress(tx: Reader, request: Selection) -> _Progress:
    noted = tx.items(shelves.UNFINISHED, [_job_key(tx, request)])
    progress = next((_Progress(*json.loads(text)) for text in noted.values()), _Progress())
    # What was found through an alias that has since been retracted may be someone else's.
    if progress.aliases and any(a.state.withdrawn_at is not None for a in tx.records("id", progress.aliases)):
        return _Progress(receipt=progress.receipt, unreviewed=progress.unreviewed)
    return progress
