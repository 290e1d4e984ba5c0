"""Deletes records, and leaves the tenant as if it had never been told them."""

from collections.abc import Collection, Sequence

from whilom.engine import jobs, lineage, restriction, upkeep
from whilom.engine.ports import Reader, Writer
from whilom.engine.records import Name, Record
from whilom.engine.scopes import SHARED
from whilom.engine.spelling import first_spellings
from whilom.engine.upkeep import Difference


def reinstated(tx: Reader, doomed: Collection[Record]) -> list[Record]:
    """The survivors that a doomed retraction had withdrawn, each in the state that it will have."""
    ids = {record.id for record in doomed}
    targets = {record.target for record in doomed if record.target and record.target not in ids}
    return lineage.rewithdrawn(tx, targets, without=ids) if targets else []


def erase(tx: Writer, doomed: Sequence[Record]) -> None:
    """`doomed` must hold all that derives from any of it."""
    if not doomed:
        return
    revived = reinstated(tx, doomed)
    with upkeep.rebuilding(tx, upkeep.claims_touched(tx, [*doomed, *revived]), Difference()):
        tx.delete_records(doomed)
        jobs.drop(tx, doomed)
        tx.put_states({record.id: record.state for record in revived})
    respell(tx, doomed)
    tx.put_head(tx.head()._replace(revision=tx.head().revision + 1))
    if tx.head().has_restrictions:
        restriction.refresh(tx, Difference())


def respell(tx: Writer, doomed: Collection[Record]) -> None:
    """A name that an erased record spelt takes the next record's spelling, or goes if there is none."""
    erased = {record.seq for record in doomed}
    known = tx.names({key for record in doomed for key in record.names()})
    successors = _first_spellings(tx, orphans := {key for key, name in known.items() if name.seq in erased})
    changed = [key for key, name in successors.items() if name.spelling != known[key].spelling]
    with upkeep.rebuilding(tx, upkeep.claims_naming(tx, changed, SHARED) if changed else [], Difference()):
        tx.put_names(successors.values(), drop=orphans - successors.keys())


def _first_spellings(tx: Reader, keys: Collection[str]) -> dict[str, Name]:
    found: dict[str, Name] = {}
    wanted, after = set(keys), 0
    while wanted and (page := tx.records("name", wanted, after=after, limit=max(100, len(wanted)))):
        for key, name in first_spellings(page).items():
            if key in wanted and (name.trusted or key not in found):
                found[key] = name
                if name.trusted:
                    wanted.remove(key)
        after = page[-1].seq
    return found
