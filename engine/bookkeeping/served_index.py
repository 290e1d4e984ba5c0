"""An index of the audit log: which entries served each record. It holds parts of ids, entries' numbers and times.

Entries are indexed in batches, so that a write pays nothing for it, and a search reads the few that are newer.

| key | value |
| `-` | the last entry that is indexed, and the time of the last write up to there |
| `START:ENTRY` | the entries of one batch that served a record whose id starts so. The key has the last of them. |
| `*:ENTRY` | for a copy, or an entry that served too many to list: the time of the last write before it |
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from whilom.engine.bookkeeping import shelves
from whilom.engine.model.times import UNKNOWN
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer

BATCH = 128

_PROGRESS, _ANY = "-", "*"
_MOST_LISTED = 1_000
_START = 8
"""How much of an id is kept. A search reads the entries that it finds, so another record's does no harm."""


class Serving(NamedTuple):
    """What the index needs of an entry."""

    seq: int
    ids: Sequence[str]
    is_a_copy: bool
    wrote_at: int | None


class Progress(NamedTuple):
    through: int = 0
    last_write: int = UNKNOWN


def progress(tx: Reader) -> Progress:
    return Progress(*json.loads(tx.items(shelves.SERVED, [_PROGRESS]).get(_PROGRESS, "[]")))


def add(tx: Writer, before: Progress, entries: Iterable[Serving]) -> None:
    """Indexes the entries that follow those of `before`."""
    through, last_write = before
    items: dict[str, str] = {}
    by_record: dict[str, list[int]] = defaultdict(list)
    for entry in entries:
        through, last_write = entry.seq, last_write if entry.wrote_at is None else max(last_write, entry.wrote_at)
        if _is_unlisted(entry):
            items[_key(_ANY, entry.seq)] = str(last_write)
        for id in () if _is_unlisted(entry) else entry.ids:
            by_record[id[:_START]].append(entry.seq)
    items |= {_key(id, seqs[-1]): " ".join(map(str, seqs)) for id, seqs in by_record.items()}
    tx.put_items(shelves.SERVED, items | {_PROGRESS: json.dumps([through, last_write])})


def drop(tx: Writer, entries: Iterable[Serving]) -> None:
    """Forgets entries that have left the log."""
    keys = [_key(id, entry.seq) for entry in entries for id in ([_ANY] if _is_unlisted(entry) else entry.ids)]
    tx.put_items(shelves.SERVED, dict.fromkeys(keys))


def listing(tx: Reader, ids: Collection[str]) -> set[int]:
    """At least the indexed entries that served these records, but for the `unlisted`."""
    return {int(seq) for id in ids for _, seqs in _under(tx, id[:_START]) for seq in seqs.split()}


def unlisted(tx: Reader) -> dict[int, int]:
    """The indexed entries that may have served any record, each with the time of the last write before it."""
    return {int(seq): int(last_write) for seq, last_write in _under(tx, _ANY)}


def _is_unlisted(entry: Serving) -> bool:
    return entry.is_a_copy or len(entry.ids) > _MOST_LISTED


def _under(tx: Reader, id: str) -> Iterator[tuple[str, str]]:
    return scanning.starting(tx, shelves.SERVED, f"{id}:")


def _key(id: str, seq: int) -> str:
    return f"{id[:_START]}:{seq}"
