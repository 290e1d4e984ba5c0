"""Makes and lifts restrictions. What one hides is decided in `whilom.engine.privacy.restriction`."""

from typing import NamedTuple

from whilom.engine.erasure import receipts
from whilom.engine.ledger import modes
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import records, scopes, times
from whilom.engine.model.errors import NotFoundError, shown
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import coverage, identity, resolution, restriction, selection, suppression
from whilom.engine.privacy.findings import Examiner
from whilom.engine.privacy.results import Restriction
from whilom.engine.privacy.searching import Search
from whilom.engine.privacy.selection import Selection


class Survey(NamedTuple):
    """Who a new restriction is for, and what it will hide."""

    who: identity.Identity
    surveyed: restriction.Surveyed


def survey(request: Selection, examiner: Examiner, tx: Reader) -> Survey:
    (subject,), choices = request.values, identity.Choices(selection.labels_in(request.take))
    who, _ = resolution.resolve(Search(tx, request.scope), subject, choices)
    terms = coverage.Terms(subject, request.scope, request.mentions, tuple(who.users))
    return Survey(who, {terms: coverage.work_out(tx, terms, examiner=examiner)})


def restrict(ledger: Ledger, request: Selection, found: Survey) -> Restriction:
    """Stores the restriction, and issues a receipt by which a restored backup can repeat it."""
    who, mentions = found.who, request.mentions
    op = coverage.WITH_MENTIONS if mentions else None
    draft = records.Record(records.new_id(), "restriction", scope=request.scope, about=request.values, op=op)
    made = ledger.write([restriction.with_users(draft, who.users)], modes.Mode(surveyed=found.surveyed))[0].record
    hashes = tuple(suppression.hashes(ledger.tx, who))
    narrowed = request.scope != scopes.SHARED
    receipts.issue(ledger, id=made.id, by="restriction", narrowed=narrowed, mentions=mentions, restricts=hashes)
    undecided = tuple(f"user={value}" for label, value in sorted(who.undecided) if label == "user")
    return _shown(made).model_copy(update={"undecided": undecided})


def lift(ledger: Ledger, request: Selection, subject: str) -> list[Restriction]:
    """Retracts those that were made with the request's name and scope. `subject` is that name as it was given."""
    if not (lifted := restriction.made_for(ledger.tx, request.values[0], request.scope)):
        raise NotFoundError(f"{shown(subject)} is not restricted under that name and scope. See restrictions().")
    ledger.view = scopes.View(everything=True)
    ledger.write([records.Record(records.new_id(), "retraction", target=r.id) for r in lifted], modes.LIFT)
    receipts.issue(ledger, by="unrestriction", lifts=tuple(record.id for record in lifted))
    return list(map(_shown, lifted))


def in_force(tx: Reader, view: scopes.View) -> list[Restriction]:
    """Those that have all of the view's labels."""
    return list(map(_shown, restriction.in_force(tx, view.scope)))


def _shown(record: records.Record) -> Restriction:
    return Restriction(
        id=record.id,
        subject=record.about[0],
        scope=scopes.decode(record.scope),
        mentions=record.op == coverage.WITH_MENTIONS,
        since=times.to_datetime(record.recorded_at),
    )
