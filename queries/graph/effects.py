"""What a write changed in the facts of its writer, who may not be served every claim behind the stored edges."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import trust, values
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.model.trust import STANDARD
from whilom.engine.timeline.rebuild import Difference
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.facts import Finder


def of(ledger: Ledger) -> Difference:
    tx, view, stored = ledger.tx, ledger.view, ledger.difference
    if not tx.head().has_private or not (finder := Finder(tx, Visibility(view))).sifts:
        return stored
    written = tx.records("id", ledger.written) if ledger.written else []
    targets = {record.target for record in written if record.target}
    reached = tx.reach(targets, down=True) if targets else []
    claims = [record for record in (*written, *reached) if record.kind == "claim"]
    rows: list[Edge | Record] = [*stored.added, *stored.removed, *claims]
    touched = {(row.subject_key, row.predicate_key) for row in rows}
    if finder.links:
        # A claim of any slot may have borne on these.
        pairs = touched | {slot[:2] for slot in finder.slots.reached(claims)}
    else:
        pairs = finder.unserved(finder.widened(Match(*pair) for pair in touched))
    if not pairs:
        return stored
    earlier = Finder(tx, Visibility(view, instead=_as_before(written, reached, ledger.now)))
    matches, own = [Match(*pair) for pair in pairs], Difference()
    own.note(*([edge for edge in edges if edge[:2] not in pairs] for edges in (stored.removed, stored.added)))
    own.note(earlier.facts(matches, turning=False), finder.facts(matches, turning=False))
    return own


def on_wider_facts(ledger: Ledger) -> Difference:
    """How a write with labels changes the wider facts that readers with those labels see. No stored edge shows that.

    Each edge is given the write's scope, since that is where it changes.
    """
    tx, found = ledger.tx, Difference()
    written = tx.records("id", ledger.written) if ledger.written else []
    targets = {record.target for record in written if record.target}
    reached = tx.reach(targets, down=True) if targets else []
    instead = _as_before(written, reached, ledger.now)
    bearing = [record for record in (*written, *reached) if record.kind in ("claim", "alias", "declaration")]
    for scope in {record.scope for record in bearing if ledger.view.sees(record.scope)} - {SHARED}:
        view = replace(ledger.view, scope=scope, any_of=frozenset(), everything=False)
        before, after = Finder(tx, Visibility(view, instead=instead)), Finder(tx, Visibility(view))
        matches = _within_reach(bearing, links=after.links)
        old, new = (
            {edge._replace(scope=scope) for edge in finder.facts(matches, turning=False) if edge.scope != scope}
            for finder in (before, after)
        )
        found.note(old - new, new - old)
    return found


def _within_reach(records: Sequence[Record], *, links: bool) -> list[Match]:
    """Matches for at least the facts that these records bear on. With `links`, a claim reaches past its own slot."""
    if any(record.kind != "claim" for record in records):
        return [Match()]
    if not links:
        return list({Match(claim.subject_key, claim.predicate_key) for claim in records})
    named = {key for claim in records for key in claim.names() if values.is_entity(key)}
    return [match for key in named for match in (Match(subject=key), Match(object=key))]


def _as_before(written: Collection[Record], reached: Sequence[Record], now: int) -> dict[str, bool]:
    """Whether each record counted before the write, for those that it stored, retracted or released."""
    counted = {
        record.id: record.state.withdrawn_at in (None, now)
        and not record.state.restricted
        and trust.effective(record, now - 1) >= STANDARD
        for record in reached
        if now in (record.state.withdrawn_at, *record.state.released)
    }
    return counted | {record.id: False for record in written}
