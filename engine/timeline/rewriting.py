"""The steps that erasure, restriction and expiry share when they change a stored record in place."""

from collections.abc import Collection, Sequence

from whilom.engine.model.records import Name, Record
from whilom.engine.ports.store import Writer
from whilom.engine.timeline import rebuild
from whilom.engine.timeline.rebuild import Difference
from whilom.engine.timeline.spelling import Spelling, first_spellings

Pairs = Sequence[tuple[Record, Record]]
"""Records as they are stored, and as they will be."""

_PAGE, _MOST_PAGES = 100, 4


def adopt_names(tx: Writer, pairs: Pairs) -> None:
    if pairs:
        Spelling(tx).adopt(tx, [new for _, new in pairs])


def replace(tx: Writer, pairs: Pairs, *, scrub: bool = True) -> None:
    if pairs:
        tx.replace_records([old for old, _ in pairs], [new for _, new in pairs], scrub=scrub)


def respell(tx: Writer, gone: Collection[Record]) -> None:
    """Gives a name that one of these records spelt the next record's spelling, or drops it if there is none."""
    seqs, spelt = {record.seq for record in gone}, {pair for record in gone for pair in record.names().items()}
    known = tx.names({key for key, _ in spelt})
    variants = {
        key for key, spelling in spelt if key in known and known[key].varied and known[key].spelling != spelling
    }
    firsts = [name for key, name in known.items() if name.seq in seqs and key not in variants]
    handed_on = _handed_on(tx, [name for name in firsts if name.trusted]) if tx.head().has_scopes else []
    tx.put_names(handed_on)
    rebuild.respell(tx, variants | ({name.key for name in firsts} - {name.key for name in handed_on}), Difference())


def _handed_on(tx: Writer, lost: Collection[Name]) -> list[Name]:
    """Those of these names that a record soon after their first spells in the same way, as that record has them.

    A name that every user has, such as "user", is found here at once. A search by name would read all its records.
    """
    waiting, found = sorted(lost, key=lambda name: name.seq), []
    for _ in range(_MOST_PAGES):
        if not (waiting and (page := tx.records("all", after=waiting[0].seq - 1, limit=_PAGE))):
            break
        firsts = first_spellings(page)
        for name in waiting:
            if (first := firsts.get(name.key)) and first.trusted and first.spelling == name.spelling:
                found.append(name._replace(seq=first.seq))
        waiting = [name for name in waiting if name.seq > page[-1].seq and name.key not in firsts]
    return found


def revise(tx: Writer) -> None:
    """Raises the tenant's revision, so that every cache learns of a change that left no record."""
    tx.put_head(tx.head()._replace(revision=tx.head().revision + 1))
