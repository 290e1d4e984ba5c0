"""What an erasure is asked to remove, and all that this reaches."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from whilom.engine import scanning, scopes
from whilom.engine.ports import Reader
from whilom.engine.records import Record
from whilom.engine.scopes import SHARED
from whilom.engine.subjects import KnownAs, Reason, Subject, follow_aliases

Selector = Literal["subject", "records", "scope", "session", "origin", "tenant"]


class Selection(NamedTuple):
    by: Selector
    values: tuple[str, ...] = ()
    """The subject, session or origin, or the record ids."""
    scope: str = SHARED
    """Only records with these labels are seeds."""
    mentions: bool = True


class Reach(NamedTuple):
    records: list[Record]
    """In recorded order, so each comes after its sources."""
    seeds: dict[str, tuple[Reason, str | None]]
    names: Sequence[KnownAs] = ()
    aliases: Sequence[str] = ()

    @property
    def ids(self) -> set[str]:
        return {record.id for record in self.records}


def subject_of(tx: Reader, selection: Selection) -> Subject:
    subject = Subject(selection.values[0], selection.scope, selection.mentions)
    follow_aliases(tx, [subject])
    return subject


def reach(tx: Reader, selection: Selection, also: Collection[str] = ()) -> Reach:
    """The seeds, for a subject any records `also` given, and all that derives from them."""
    if selection.by == "subject":
        subject = subject_of(tx, selection)
        seeds = subject.seeds(tx)
        return Reach(tx.reach({*seeds, *also}, down=True), seeds, subject.names, subject.aliases)
    selected = [record for record in _selected(tx, selection) if scopes.covers(record.scope, selection.scope)]
    seeds = {record.id: ("selected", None) for record in selected}
    return Reach(selected if selection.by == "tenant" else tx.reach(seeds, down=True), seeds)


def _selected(tx: Reader, selection: Selection) -> Iterable[Record]:
    if selection.by == "records":
        return tx.records("id", selection.values)
    if selection.by == "tenant":
        return (record for page in scanning.record_pages(tx) for record in page)
    if selection.by == "scope":
        return scanning.containing(tx, " ".join(scopes.decode(selection.scope).values()))
    if selection.by == "session":
        return tx.records("session", selection.values)
    (origin,) = selection.values
    return (record for record in scanning.containing(tx, origin) if record.origin == origin)
