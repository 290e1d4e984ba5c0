"""Rebuilds every edge from the records, and compares."""

from collections.abc import Iterator
from functools import partial

from whilom.engine.bookkeeping import revisions
from whilom.engine.model.records import Record, State
from whilom.engine.model.results import CheckReport, Fact
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import restriction
from whilom.engine.timeline import declared, lineage, rebuild
from whilom.engine.timeline.lineage import Withdrawals
from whilom.engine.timeline.rebuild import Difference
from whilom.engine.timeline.slots import Slot, Slots


def check(tx: Reader) -> CheckReport:
    return _checked(tx, None)


def repair(tx: Writer) -> CheckReport:
    report = _checked(tx, tx)
    if report.repaired:
        revisions.revise_everything(tx)
    return report


def _checked(tx: Reader, mending: Writer | None) -> CheckReport:
    count, untrusted, states = _withdrawals(tx)
    if mending:
        _mend(mending, states)
    wrong = Difference(states=states)
    # A released alias can widen a restriction, and a restriction can suspend a release.
    for misjudged in (lineage.misreleased, partial(_misrestricted, mending), lineage.misreleased):
        if misjudged is lineage.misreleased and not untrusted:
            continue
        changed = misjudged(tx)
        wrong.states |= (states := {record.id: record.state for record in changed})
        if mending:
            _mend(mending, states)
            rebuild.respell(mending, rebuild.names_at_stake(changed), wrong)
    facts = 0
    for stored, difference in _slot_differences(tx):
        facts += stored
        wrong.removed |= difference.removed
        wrong.added |= difference.added
        wrong.states |= difference.states
        if mending:
            difference.apply(mending)
    ok = not (wrong.removed or wrong.added or wrong.states)
    return CheckReport(
        ok=ok,
        records=count,
        facts=facts,
        missing=tuple(map(Fact.of, sorted(wrong.added))),
        unexpected=tuple(map(Fact.of, sorted(wrong.removed))),
        misjudged=tuple(wrong.states),
        repaired=mending is not None and not ok,
    )


def _mend(tx: Writer, states: dict[str, State]) -> None:
    tx.put_states(states)
    if tx.head().declared:
        declared.note_change(tx)


def _misrestricted(mending: Writer | None, tx: Reader) -> list[Record]:
    wrong = restriction.misjudged(tx)
    if mending:
        restriction.mend(mending)
    return wrong


def _withdrawals(tx: Reader) -> tuple[int, bool, dict[str, State]]:
    """How many records there are, whether releases can bear on any, and the states whose withdrawal is wrong."""
    withdrawals = Withdrawals(tx.records("kind", ["retraction"]))
    count, untrusted, states = 0, False, {}
    for page in scanning.record_pages(tx):
        count += len(page)
        for record in page:
            untrusted = untrusted or record.trust < STANDARD or bool(record.state.released)
            if (time := withdrawals.time_of(record)) != record.state.withdrawn_at:
                states[record.id] = record.state._replace(withdrawn_at=time)
    return count, untrusted, states


def _slot_differences(tx: Reader) -> Iterator[tuple[int, Difference]]:
    """For each page of slots, how many edges are stored and what is wrong with them."""
    rebuilt: set[Slot] = set()
    for claims in scanning.claim_pages(tx):
        slots = Slots(tx)
        new = slots.reached(claims) - rebuilt
        rebuilt |= new
        yield 0, rebuild.recomputed(slots, new)
    # Then the edges, since one that no claim gives would not be met above.
    for edges in scanning.edge_pages(tx):
        stored = {Slot(edge.subject_key, edge.predicate_key, edge.scope) for edge in edges}
        yield len(edges), rebuild.recomputed(Slots(tx), stored - rebuilt)
