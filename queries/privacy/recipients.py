"""Who was served some records, according to the audit log."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from whilom.engine.bookkeeping import audit, open_readers, served_index
from whilom.engine.bookkeeping.audit import AuditEntry
from whilom.engine.model import times
from whilom.engine.ports.store import Reader
from whilom.engine.privacy.results import Recipient

_ENTRIES_PER_LOOKUP = 4
"""Looking a record up in the index costs about as much as reading this many entries."""


class _Disclosure(NamedTuple):
    actor: str | None
    at: datetime
    served: Collection[str] = ()
    copied: bool = False
    unlogged: bool = False


def recipients(tx: Reader, ids: Collection[str], oldest: int | None = None) -> list[Recipient]:
    """`oldest` is when the first of the records was stored, which an erased one can no longer say."""
    if not (wanted := set(ids)):
        return []
    stored_at, logged = _from_the_index(tx, wanted, oldest) or _from_the_whole_log(tx, wanted)
    for reader in open_readers.every(tx).values():
        if stored_at is None or stored_at <= reader.until:
            logged.append(_Disclosure(reader.actor, times.to_datetime(reader.since), unlogged=True))
    by_actor: dict[str | None, list[_Disclosure]] = defaultdict(list)
    for disclosure in logged:
        by_actor[disclosure.actor].append(disclosure)
    return [_recipient(actor, found) for actor, found in by_actor.items()]


def _from_the_whole_log(tx: Reader, wanted: set[str]) -> tuple[int | None, list[_Disclosure]]:
    """When the first of the records was stored, and each time that one was or may have been served."""
    stored_at, found = None, list[_Disclosure]()
    for number, entry in enumerate(audit.walk(tx)):
        # If the log's beginning has been dropped, they may have been written there.
        if number == 0 and entry.seq > 1:
            stored_at = times.UNKNOWN
        if stored_at is None and not wanted.isdisjoint(entry.written):
            stored_at = _time(entry)
        found += _disclosed(entry, wanted, were_stored=stored_at is not None)
    return stored_at, found


def _from_the_index(tx: Reader, wanted: set[str], oldest: int | None) -> tuple[int | None, list[_Disclosure]] | None:
    """The same, or None if the index saves nothing, or nothing says when an erased record was stored."""
    through, last_write = served_index.progress(tx)
    if through < _ENTRIES_PER_LOOKUP * len(wanted) or (stored_at := _stored_at(tx, wanted, oldest)) is None:
        return None
    found = list[_Disclosure]()
    writes_before = served_index.unlisted(tx)
    indexed = audit.numbered(tx, served_index.listing(tx, wanted) | writes_before.keys())
    for entry in (*indexed, *audit.walk(tx, through)):
        last_write = max(last_write, _time(entry)) if entry.written else last_write
        found += _disclosed(entry, wanted, were_stored=writes_before.get(entry.seq, last_write) >= stored_at)
    return stored_at, found


def _stored_at(tx: Reader, wanted: set[str], oldest: int | None) -> int | None:
    if audit.dropped(tx):
        return times.UNKNOWN
    if oldest is None and len(records := tx.records("id", wanted)) == len(wanted):
        return min(record.recorded_at for record in records)
    return oldest


def _time(entry: AuditEntry) -> int:
    return times.instant(entry.at, "An entry's time")


def _disclosed(entry: AuditEntry, wanted: set[str], *, were_stored: bool) -> Iterator[_Disclosure]:
    served, copied = wanted.intersection(entry.served), entry.action in audit.COPIES
    if served or (copied and were_stored):
        yield _Disclosure(entry.actor, entry.at, served, copied)


def _recipient(actor: str | None, found: Sequence[_Disclosure]) -> Recipient:
    return Recipient(
        actor=actor,
        first=min(one.at for one in found),
        last=max(one.at for one in found),
        times=sum(bool(one.served) for one in found),
        records=tuple(sorted({id for one in found for id in one.served})),
        copies=sum(one.copied for one in found),
        unlogged=any(one.unlogged for one in found),
    )
