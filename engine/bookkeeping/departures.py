"""What a store's writers do about a move to another store: note what they change, and stop once it is fenced.

The journal says only where to look. A name or a scope is in it as 20 bits of a checksum, which countless others share.
"""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, cast

from whilom.engine.bookkeeping import settings, shelves
from whilom.engine.model.errors import StoreError
from whilom.engine.model.records import Edge, Head, Name, Record, State, new_id
from whilom.engine.ports.store import Shelf, Store, Writer

NEWCOMERS = ""
"""No tenant can have this name. Its head is fenced in place of those of all the tenants that don't exist yet."""

Stage = Literal["copying", "closing", "fenced", "moved"]
"""While it is `closing`, calls are refused, but the reads that were already served can still be logged."""

_SETTING = "departure"
_MOVING = (
    "This memory is being moved to another store, so nothing was read or stored here. "
    "Open the new store. If the move was interrupted, run it again."
)
_MOVED = "This memory has moved to another store, so nothing was read or stored here. Open the new store."


class Departure(NamedTuple):
    id: str
    stage: Stage


def of(head: Head) -> Departure | None:
    # Every call asks, so the settings are parsed only if it can be there.
    found = _SETTING in head.settings and settings.get(head, _SETTING)
    return Departure(*found) if found else None


def put(tx: Writer, departure: Departure | None) -> None:
    tx.put_head(without(tx.head()))
    if departure:
        settings.put(tx, _SETTING, departure)


def without(head: Head) -> Head:
    """The head as a copy or an archive has it."""
    if _SETTING not in head.settings:
        return head
    kept = {name: value for name, value in json.loads(head.settings).items() if name != _SETTING}
    return head._replace(settings=json.dumps(kept, sort_keys=True))


def is_fenced(head: Head) -> bool:
    return (departure := of(head)) is not None and departure.stage != "copying"


def check(head: Head) -> None:
    if (departure := of(head)) and departure.stage != "copying":
        raise StoreError(_MOVED if departure.stage == "moved" else _MOVING)


def check_newcomer(tx: Writer) -> None:
    """A store that is moving as a whole takes no new tenant, since the move could miss it.

    Call it late in a tenant's first write, since the fence, and other first writes, then wait for that to end.
    """
    if not tx.head().audit_seq and of(tx.head()) is None:
        check(tx.head_of(NEWCOMERS))


def tenants(store: Store) -> list[str]:
    return [tenant for tenant in store.tenants() if tenant != NEWCOMERS]


def watched(tx: Writer) -> Writer:
    """What every write must go through."""
    if (departure := of(tx.head())) is None:
        return tx
    if departure.stage != "closing":
        check(tx.head())
    return cast(Writer, _Journalled(tx))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode()) & 0xFFFFF


class _Journalled:
    """A Writer that keeps an entry for each thing that it changes. The entry's value is new each time."""

    def __init__(self, tx: Writer) -> None:
        self._tx = tx

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tx, name)

    def put_names(self, names: Collection[Name], drop: Collection[str] = ()) -> None:
        self._tx.put_names(names, drop)
        self._note("name", ([checksum(key)] for key in (*drop, *(name.key for name in names))))

    def add_records(self, records: Sequence[Record]) -> None:
        self._tx.add_records(records)
        self._note_records(records)

    def put_states(self, states: Mapping[str, State]) -> None:
        self._tx.put_states(states)
        self._note_records(self._tx.records("id", states) if states else ())

    def delete_records(self, records: Collection[Record]) -> None:
        self._tx.delete_records(records)
        self._note_records(records)

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        self._tx.replace_records(old, new, scrub=scrub)
        self._note_records(old)

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None:
        self._tx.swap_edges(remove, add)
        self._note("slot", (map(checksum, (e.subject_key, e.predicate_key, e.scope)) for e in (*remove, *add)))

    def put_vectors(self, vectors: Mapping[int, bytes]) -> None:
        self._tx.put_vectors(vectors)
        self._note("record", ([seq] for seq in vectors))

    def put_items(self, shelf: Shelf, items: Mapping[str, str | None]) -> None:
        self._tx.put_items(shelf, items)
        if shelf in shelves.COPIED:
            self._note("item", ([shelf, key] for key in items))

    def _note_records(self, records: Iterable[Record]) -> None:
        self._note("record", ([record.seq] for record in records))

    def _note(self, kind: str, things: Iterable[Iterable[object]]) -> None:
        if keys := [json.dumps([kind, *thing]) for thing in things]:
            self._tx.put_items(shelves.JOURNAL, dict.fromkeys(keys, new_id()))
