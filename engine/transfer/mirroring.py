"""Copies a tenant that is in use, in short steps.

Each step reads the journal and the next page at one moment, and stores both in one transaction. So the target always
has the part that is copied so far as the source once had it, and no read of the source is long.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice, product
from operator import methodcaller
from typing import Any, NamedTuple

from whilom.engine.bookkeeping import departures, shelves
from whilom.engine.model.errors import StoreError
from whilom.engine.model.records import Edge, Head, Match, Name, Record
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Shelf, Store, Writer
from whilom.engine.timeline.spelling import respelt
from whilom.engine.transfer.copying import Arrival

PAGE = 500
"""Neo4j has a read take the writers' lock if they keep disturbing it, so this is less than a copy's."""


class _Step(NamedTuple):
    """What the source has, at one moment, of the things that are to be brought up to date. None is for what is gone."""

    head: Head
    journal: dict[str, str]
    changed: list[int]
    """The sequence numbers of records that the target may have already."""
    records: dict[int, Record]
    vectors: dict[int, bytes]
    names: dict[str, Name | None]
    slots: dict[Match, list[Edge]]
    items: dict[Shelf, dict[str, str | None]]
    copied_to: int | None


class Mirror:
    """The source's tenant must have the departure `id` already, so that its writers keep the journal."""

    def __init__(self, source: Store, arrival: Arrival, tenant: str, id: str) -> None:
        self._source, self._arrival, self._tenant, self._id = source, arrival, tenant, id
        self._copied_to: int | None = 0
        """None once every record has been reached, from when the journal brings the new ones."""
        self._texts: dict[int, set[str]] = defaultdict(set)
        """The names' keys and the scopes that have been met, by their checksums."""
        self._page = PAGE
        """It grows by what was written during the last step, or the end of a busy tenant would never be reached."""
        self.head, self.records, self.facts = Head(), 0, 0

    def fill(self) -> Iterator[int]:
        """Copies everything once. Between steps, it yields the last sequence number that it has reached."""
        while self._copied_to is not None:
            yield self._copied_to
            self.catch_up()
        slots = self._slots()
        while some := list(islice(slots, self._page)):
            self.catch_up(some)
            yield self.head.seq
        for shelf in shelves.COPIED:
            yield from self._fill_shelf(shelf)

    def _fill_shelf(self, shelf: Shelf) -> Iterator[int]:
        after = ""
        while page := self._source.read(self._tenant, methodcaller("items", shelf, after=after, limit=self._page)):
            self._arrival.write(methodcaller("put_items", shelf, page))
            if len(page) < self._page:
                return
            self.catch_up()
            after = next(reversed(page))
            yield self.head.seq

    def _slots(self) -> Iterator[Match]:
        """Scope by scope, since every user may have a slot of the same subject and predicate."""
        scope = ""
        while scopes := self._source.read(self._tenant, methodcaller("scopes", after=scope, limit=PAGE)):
            for scope in scopes:
                yield from self._slots_in(scope)

    def _slots_in(self, scope: str) -> Iterator[Match]:
        after: tuple[str, str] | None = ("", "")
        while after:
            ask = methodcaller("pairs", Match(scope=scope), from_claims=False, after=after, limit=PAGE)
            pairs = self._source.read(self._tenant, ask)
            yield from (Match(subject, predicate, scope=scope) for subject, predicate in pairs)
            after = pairs[-1] if len(pairs) == PAGE else None

    def catch_up(self, slots: Collection[Match] = ()) -> int:
        """Takes one step, which copies these slots too. Returns how many changes there were since the last."""
        step = self._source.read(self._tenant, partial(self._read, slots))
        if step.journal or step.records or step.slots:
            records, facts = self._arrival.write(partial(_store, step))
            self.records, self.facts = self.records + records, self.facts + facts
        if step.journal:
            self._source.write(self._tenant, partial(_cross_off, step.journal))
        self.head, self._copied_to = step.head, step.copied_to
        self._page = PAGE + len(step.journal)
        return len(step.journal)

    def _read(self, slots: Collection[Match], tx: Reader) -> _Step:
        if (departure := departures.of(tx.head())) is None or departure.id != self._id:
            raise StoreError("Another move of this tenant has begun. Let that one finish.")
        journal, noted = dict(scanning.items(tx, shelves.JOURNAL)), defaultdict[str, list[Any]](list)
        for kind, *thing in map(json.loads, journal):
            noted[kind].append(thing)
        reached = self._copied_to
        changed = [seq for (seq,) in noted["record"] if reached is None or seq <= reached]
        page = [] if reached is None else tx.records("all", after=reached, limit=self._page)
        records = {record.seq: record for record in (*tx.records("seq", changed), *page)}
        keys = self._learn(records.values()).union(*(self._texts.get(one, ()) for (one,) in noted["name"]))
        # An edge needs its names, so edges wait until every record is there.
        matches = [*{*slots, *self._candidates(noted["slot"])}] if reached is None else []
        return _Step(
            head=tx.head(),
            journal=journal,
            changed=changed,
            records=records,
            vectors=tx.vectors(records.keys()) if records else {},
            names=dict.fromkeys(keys) | tx.names(keys),
            slots=dict(zip(matches, tx.edges(matches), strict=True)),
            items=_items(tx, noted["item"]),
            copied_to=page[-1].seq if len(page) == self._page else None,
        )

    def _learn(self, records: Collection[Record]) -> set[str]:
        """Returns the keys of their names."""
        keys = {key for record in records for key in record.names()}
        for text in keys.union(record.scope for record in records):
            self._texts[departures.checksum(text)].add(text)
        return keys

    def _candidates(self, noted: list[list[int]]) -> Iterator[Match]:
        for sums in noted:
            for subject, predicate, scope in product(*(self._texts.get(one, ()) for one in sums)):
                yield Match(subject, predicate, scope=scope)


def _items(tx: Reader, noted: list[tuple[Shelf, str]]) -> dict[Shelf, dict[str, str | None]]:
    wanted = defaultdict(list)
    for shelf, key in noted:
        wanted[shelf].append(key)
    return {shelf: dict.fromkeys(keys) | tx.items(shelf, keys) for shelf, keys in wanted.items()}


def _cross_off(journal: dict[str, str], tx: Writer) -> None:
    """But for the things that have changed again since."""
    now = tx.items(shelves.JOURNAL, journal.keys())
    tx.put_items(shelves.JOURNAL, {key: None for key, value in now.items() if value == journal[key]})


def _store(step: _Step, tx: Writer) -> tuple[int, int]:
    """Returns how many more records and facts the target has."""
    held = tx.names(step.names.keys())
    names = [name for key, name in step.names.items() if name and name != held.get(key)]
    tx.put_names(names)
    _respell(tx, {n.key: n.spelling for n in names if n.key in held and n.spelling != held[n.key].spelling})
    records = _store_records(step, tx)
    old = {edge for edges in tx.edges(list(step.slots)) for edge in edges}
    new = {edge for edges in step.slots.values() for edge in edges}
    tx.swap_edges(old - new, new - old)
    tx.put_names((), drop=[key for key in held if step.names[key] is None])
    for shelf, items in step.items.items():
        tx.put_items(shelf, items)
    return records, len(new) - len(old)


def _respell(tx: Writer, spellings: dict[str, str]) -> None:
    """Neo4j's edges take their spelling from their names, so its journal doesn't have those whose spelling changes."""
    matches = [match for key in spellings for match in (Match(key), Match(predicate=key), Match(object=key))]
    stale = {edge for edges in tx.edges(matches) for edge in edges if respelt(edge, spellings) != edge}
    tx.swap_edges(stale, [respelt(edge, spellings) for edge in stale])


def _store_records(step: _Step, tx: Writer) -> int:
    held, new = {record.seq: record for record in tx.records("seq", step.changed)}, step.records
    gone = [record for seq, record in held.items() if seq not in new]
    differing = [seq for seq, record in held.items() if new.get(seq, record) != record]
    replaced = {seq for seq in differing if held[seq]._replace(state=new[seq].state) != new[seq]}
    added = [new[seq] for seq in sorted(new.keys() - held.keys())]
    # In this order, since a later record may have taken the key of one that is gone.
    tx.delete_records(gone)
    tx.replace_records([held[seq] for seq in sorted(replaced)], [new[seq] for seq in sorted(replaced)])
    tx.put_states({new[seq].id: new[seq].state for seq in differing if seq not in replaced})
    tx.add_records(added)
    tx.put_vectors(step.vectors)
    return len(added) - len(gone)
