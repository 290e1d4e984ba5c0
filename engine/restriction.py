"""Restriction of processing: a subject's records stay stored, and count for nothing until it is lifted."""

from collections.abc import Collection, Iterable

from whilom.engine import jobs, lineage, upkeep
from whilom.engine.lens import Lens
from whilom.engine.ports import Reader, Writer
from whilom.engine.records import Record
from whilom.engine.subjects import Subject, follow_aliases

WITH_MENTIONS = "mentions"
"""As a restriction's `op`: it also covers records that only mention the subject."""


def in_force(tx: Reader) -> list[Record]:
    if not tx.head().has_restrictions:
        return []
    return [record for record in tx.records("kind", ["restriction"]) if record.state.withdrawn_at is None]


def _subjects(tx: Reader, without: Collection[str] = ()) -> list[Subject]:
    subjects = [Subject(r.about[0], r.scope, r.op == WITH_MENTIONS) for r in in_force(tx) if r.id not in without]
    follow_aliases(tx, subjects, without)
    return subjects


def may_change(tx: Reader, new: Collection[Record]) -> bool:
    """Whether these records, just stored, can change what is restricted."""
    parents = {parent for record in new for parent in record.parents}
    if parents and any(parent.state.restricted for parent in tx.records("id", parents)):
        return True
    return any(subject.reason(record) for subject in _subjects(tx) for record in new)


def wrong_states(tx: Reader, without: Collection[str] = ()) -> list[Record]:
    """The records whose `restricted` differs from what the restrictions give, each in its right state."""
    seeds = {id for subject in _subjects(tx, without) for id in subject.seeds(tx, without)}
    due = {record.id: record for record in tx.reach(seeds, down=True)} if seeds else {}
    return [
        record._replace(state=record.state._replace(restricted=record.id in due))
        for record in (*due.values(), *tx.records("restricted"))
        if record.state.restricted != (record.id in due) and record.id not in without
    ]


def unhidden(records: Iterable[Record]) -> dict[str, bool]:
    """For a Lens: whether each would count if no restriction hid it."""
    counts = Lens().counts
    return {r.id: counts(r._replace(state=r.state._replace(restricted=False))) for r in records if r.state.restricted}


def refresh(tx: Writer, done: upkeep.Difference) -> list[Record]:
    changed = wrong_states(tx)
    with upkeep.rebuilding(tx, upkeep.claims_touched(tx, changed), done):
        tx.put_states({record.id: record.state for record in changed})
    if targets := {record.target for record in changed if record.kind == "release" and record.target}:
        upkeep.restate(tx, suspended := lineage.restated(tx, targets), done)
        changed += suspended
    jobs.drop(tx, [record for record in changed if record.state.restricted], gone=False)
    return changed
