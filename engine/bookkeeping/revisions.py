"""Says which scopes' stored records were deleted, replaced or given a new state since a moment.

New records need no log, since a store finds them by scope and sequence number. For the rest, `Watched` stands between
every write and the store, and logs what the transaction did. The log is short. A reader from before its start is told
that everything changed, which is always safe.

A scope is logged as 16 bits of a keyed hash. Countless labels share each, so the log can't confirm an erased user's
label, and the price is that one change in 65,536 is taken for a bystander's too.
"""

import hmac
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from whilom.engine.bookkeeping import shelves, stored_segments
from whilom.engine.model import times
from whilom.engine.model.records import Edge, Head, Record, State
from whilom.engine.ports.store import Reader, Shelf, Writer

DIGITS = 4
"""How much of a hash is logged."""

_MOST_ENTRIES, _KEPT_FOR = 1_000, times.DAY // 24
_MOST_SCOPES, _MOST_RECORDS = 1_000, 2_000
_WRITES_BETWEEN_PRUNINGS = 256
_START = "-"
"""The key of the item that says where the log starts and how long it is. It sorts before the entries."""

Scopes = Iterable[str] | None
"""As `View.scopes` gives them: None is any scope."""


class Mark(NamedTuple):
    """A moment in a tenant's history. Later ones compare greater."""

    revision: int = 0
    seq: int = 0

    @classmethod
    def of(cls, head: Head) -> "Mark":
        return cls(head.revision, head.seq)

    @property
    def key(self) -> str:
        return f"{self.revision:012}.{self.seq:012}"


class _Entry(NamedTuple):
    """What one transaction did."""

    at: int
    revision_before: int
    revision: int
    records: Mapping[str, Collection[int] | None] | None
    """By a scope's digest, the sequence numbers. None stands for too many, of either."""
    suppressed: Collection[str] | None


@dataclass(frozen=True)
class Touched:
    """What changed in place between two moments. It may say more than is so, and never less."""

    everything: bool = False
    suppressed: frozenset[str] | None = frozenset()
    """How the keys that were added to the shelf of suppressed names begin. None if it changed in another way."""
    _secret: str = field(default="", repr=False)
    _records: Mapping[str, frozenset[int] | None] = field(default_factory=dict)
    _erased: frozenset[str] = frozenset()

    def changed(self, scopes: Scopes) -> bool:
        """Whether a record of these scopes was deleted or replaced, or was retracted, released or restricted."""
        return self.everything or bool(self._among(self._records, scopes))

    def erased(self, scopes: Scopes) -> bool:
        """Whether text may have gone from these scopes, so that no copy of it may be kept."""
        return self.everything or bool(self._among(self._erased, scopes))

    def records(self, scopes: Scopes) -> set[int] | None:
        """The sequence numbers of the records that `changed`, or None if they were too many to list."""
        listed = [self._records[digest] for digest in self._among(self._records, scopes)]
        return None if self.everything or None in listed else {seq for some in listed for seq in some or ()}

    def by_digest(self) -> dict[str, tuple[set[int] | None, bool]]:
        """`records` and `erased` for each scope's `digest`, for a cache with too many scopes to ask about each."""
        return {key: (None if seqs is None else set(seqs), key in self._erased) for key, seqs in self._records.items()}

    def _among(self, digests: Collection[str], scopes: Scopes) -> Collection[str]:
        if scopes is None or not digests:
            return digests
        return [key for scope in scopes if (key := digest(self._secret, scope)) in digests]


NOTHING = Touched()
EVERYTHING = Touched(everything=True, suppressed=None)


def since(tx: Reader, mark: Mark) -> Touched:
    """What changed in place after `mark`. It costs no query if nothing at all was written, and else two."""
    head = tx.head()
    if mark == Mark.of(head):
        return NOTHING
    if mark > Mark.of(head) or mark.key < _start(tx)[0]:
        return EVERYTHING
    revision, entries = mark.revision, list(_entries(tx, mark.key).values())
    for entry in entries:
        if entry.revision_before != revision or entry.records is None:
            return EVERYTHING
        revision = entry.revision
    # A revision that isn't logged was made by a copy, or by this very transaction.
    return _joined(head.secret, entries) if revision == head.revision else EVERYTHING


def unchanged(tx: Reader, mark: Mark, scopes: Collection[str] | None) -> bool:
    """Whether these scopes hold just what they held at `mark`: no record is new, and none has changed."""
    if tx.head().seq != mark.seq and tx.records("all", scopes=scopes, after=mark.seq, limit=1):
        return False
    return not since(tx, mark).changed(scopes)


def revise_everything(tx: Writer) -> None:
    """Tells every cache to start afresh, after a change that can't be put down to some records."""
    tx.put_head(tx.head()._replace(revision=tx.head().revision + 1))
    stored_segments.delete_all(tx)
    start_log(tx)


def start_log(tx: Writer) -> None:
    """Says that what changed before now is unknown, as it is in a copy. A stored mark may be from before then."""
    tx.put_items(shelves.REVISIONS, {_START: json.dumps([Mark.of(tx.head()).key, _start(tx)[1]])})


def _joined(secret: str, entries: Sequence[_Entry]) -> Touched:
    listed: dict[str, list[Collection[int] | None]] = defaultdict(list)
    for entry in entries:
        for digest, seqs in (entry.records or {}).items():
            listed[digest].append(seqs)
    revising = [entry for entry in entries if entry.revision != entry.revision_before]
    return Touched(
        suppressed=_union([entry.suppressed for entry in entries]),
        _secret=secret,
        _records={digest: _union(some) for digest, some in listed.items()},
        _erased=frozenset(digest for entry in revising for digest in entry.records or ()),
    )


def _union(parts: Sequence[Collection[Any] | None]) -> frozenset[Any] | None:
    return None if None in parts else frozenset(item for part in parts for item in part or ())


def digest(secret: str, scope: str) -> str:
    return hmac.digest(secret.encode(), f"revised\0{scope}".encode(), "sha256").hex()[:DIGITS]


def _start(tx: Reader) -> tuple[str, int]:
    """The key of the earliest mark that the log can answer for, and the number of its entries."""
    key, count = json.loads(tx.items(shelves.REVISIONS, [_START]).get(_START, '["", 0]'))
    return key, count


def _entries(tx: Reader, after: str, limit: int | None = None) -> dict[str, _Entry]:
    items = tx.items(shelves.REVISIONS, after=after, limit=limit)
    return {key: _Entry(*json.loads(entry)) for key, entry in items.items()}


def _prune(tx: Writer, now: int, added: int) -> None:
    """Drops the entries that are too old or too many."""
    start, count = before = _start(tx)
    count += added
    while count:
        ((key, oldest),) = _entries(tx, _START, limit=1).items()
        if count <= _MOST_ENTRIES and oldest.at > now - _KEPT_FOR:
            break
        tx.put_items(shelves.REVISIONS, {key: None})
        start, count = max(start, key), count - 1
    if (start, count) != before:
        tx.put_items(shelves.REVISIONS, {_START: json.dumps([start, count])})


class Watched:
    """A Writer that notes which stored records it changes. `finish` logs that, as the last step of a write."""

    def __init__(self, tx: Writer) -> None:
        self._tx, self._before = tx, Mark.of(tx.head())
        self._records: dict[str, set[int]] = defaultdict(set)
        self._suppressed: list[Collection[str] | None] = []
        self._removed = False

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(self._tx, name))
        return found

    def add_records(self, records: Sequence[Record]) -> None:
        # An erasure may put a release in the place of one that it deleted.
        if self._removed:
            self._note(record for record in records if record.seq <= self._before.seq)
        self._tx.add_records(records)

    def delete_records(self, records: Collection[Record]) -> None:
        self._note(records, removed=True)
        self._tx.delete_records(records)

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        self._note([*old, *new], removed=True)
        self._tx.replace_records(old, new, scrub=scrub)

    def put_states(self, states: Mapping[str, State]) -> None:
        # An everyday write only moves the ends of claims that count, and is spared this read.
        if states and (self._records or not all(map(_simply_counts, states.values()))):
            stored = self._tx.records("id", states)
            self._note([record for record in stored if _standing(record.state) != _standing(states[record.id])])
        self._tx.put_states(states)

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None:
        # An erased record may have given its spelling of a name to other scopes' facts.
        for edge in remove if self._removed else ():
            self._records.setdefault(edge.scope, set())
        self._tx.swap_edges(remove, add)

    def put_items(self, shelf: Shelf, items: Mapping[str, str | None]) -> None:
        if shelf == shelves.SUPPRESSED:
            is_listable = len(items) <= _MOST_SCOPES and None not in items.values()
            self._suppressed.append([key[:DIGITS] for key in items] if is_listable else None)
        self._tx.put_items(shelf, items)

    def _note(self, records: Iterable[Record], *, removed: bool = False) -> None:
        for record in records:
            self._records[record.scope].add(record.seq)
            self._removed |= removed

    def finish(self, now: int) -> None:
        """Raises the revision if the change would otherwise leave no sign in the head, and logs it."""
        tx, head, before = self._tx, self._tx.head(), self._before
        stored_segments.delete(tx, self._records)
        is_seen = bool(self._records or self._suppressed)
        if is_seen and head.revision == before.revision and (self._removed or head.seq == before.seq):
            tx.put_head(head := head._replace(revision=head.revision + 1))
        if is_seen or head.revision != before.revision:
            # A revision with no cause that was seen here may bear on anything.
            records = self._by_digest(head.secret) if is_seen else None
            entry = _Entry(now, before.revision, head.revision, records, _union(self._suppressed))
            tx.put_items(shelves.REVISIONS, {Mark.of(head).key: json.dumps(entry, default=sorted)})
            _prune(tx, now, added=1)
        elif head.revision and head.audit_seq % _WRITES_BETWEEN_PRUNINGS == 0:
            _prune(tx, now, added=0)

    def _by_digest(self, secret: str) -> dict[str, set[int] | None] | None:
        if len(self._records) > _MOST_SCOPES:
            return None
        joined: dict[str, set[int]] = defaultdict(set)
        for scope, seqs in self._records.items():
            joined[digest(secret, scope)] |= seqs
        are_few = sum(map(len, joined.values())) <= _MOST_RECORDS
        return {digest: seqs if are_few else None for digest, seqs in joined.items()}


def _standing(state: State) -> tuple[object, ...]:
    """The part of a state that says whether the record counts."""
    return state.withdrawn_at, state.restricted, state.released


def _simply_counts(state: State) -> bool:
    return state.horizon is not None and _standing(state) == (None, False, ())
