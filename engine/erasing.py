"""Deletes records, and leaves the tenant as if it had never been told them."""

from collections.abc import Collection, Sequence

from whilom.engine import corroboration, jobs, lineage, restriction, upkeep, uses
from whilom.engine.ports import Reader, Writer
from whilom.engine.records import Record
from whilom.engine.upkeep import Difference


def reinstated(tx: Reader, doomed: Collection[Record], renewals: Collection[Record] | None = None) -> list[Record]:
    """The survivors that a doomed retraction or release bore on, each in the state that it will have."""
    ids = {record.id for record in doomed}
    renewals = corroboration.renewals(tx, doomed) if renewals is None else renewals
    targets = {record.target for record in (*doomed, *renewals) if record.target and record.target not in ids}
    return lineage.restated(tx, targets, without=ids, also=renewals) if targets else []


def erase(tx: Writer, doomed: Sequence[Record]) -> None:
    """`doomed` must hold all that derives from any of it."""
    if not doomed:
        return
    renewals = corroboration.renewals(tx, doomed)
    revived = reinstated(tx, doomed, renewals)
    with upkeep.rebuilding(tx, upkeep.claims_touched(tx, [*doomed, *revived]), Difference()):
        tx.delete_records(doomed)
        jobs.drop(tx, doomed)
        uses.drop(tx, [record.id for record in doomed])
        if renewals:
            tx.add_records(renewals)
        tx.put_states({record.id: record.state for record in revived})
    respell(tx, doomed)
    upkeep.respell(tx, upkeep.names_at_stake(revived), Difference())
    tx.put_head(tx.head()._replace(revision=tx.head().revision + 1))
    if tx.head().has_restrictions:
        restriction.refresh(tx, Difference())


def respell(tx: Writer, doomed: Collection[Record]) -> None:
    """A name that an erased record spelt takes the next record's spelling, or goes if there is none."""
    erased = {record.seq for record in doomed}
    known = tx.names({key for record in doomed for key in record.names()})
    upkeep.respell(tx, {key for key, name in known.items() if name.seq in erased}, Difference())
