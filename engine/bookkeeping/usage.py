"""What a tenant has used, by calendar month in UTC. It holds numbers only.

A write isn't metered when it happens, since its record says when it came and how large it is, and `census` sums those.
What a record has used moves to the shelf when the record goes, as do reads and model calls.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from whilom.engine.bookkeeping import census, shelves
from whilom.engine.bookkeeping.tallies import Tally, month_around, month_of, size, traffic
from whilom.engine.model import times
from whilom.engine.model.errors import FormatError
from whilom.engine.model.kinds import COUNTED_AS_EVENTS, COUNTED_AS_RECORDS
from whilom.engine.model.records import Record
from whilom.engine.model.results import Result
from whilom.engine.ports.store import Reader, Writer

HOUR = 3_600_000_000


class Size(Result):
    """The events of over `kb - 1` and up to `kb` kilobytes, so that a clamp can be applied to each afterwards."""

    kb: int
    events: int
    bytes: int


class Traffic(Result):
    events: int
    bytes: int
    sizes: tuple[Size, ...]


class Usage(Result):
    tenant: str
    month: str
    month_hours: int
    complete: bool
    """Whether the month is over."""
    written: Traffic
    returned: Traffic
    event_byte_hours: float
    record_hours: float
    retrievals: int
    model_calls: int
    input_tokens: int
    output_tokens: int
    retries: int
    retry_input_tokens: int
    retry_output_tokens: int
    served_tokens: int
    history_tokens: int
    """An estimate of what sending every visible episode in place of each retrieval would have taken."""


def _accrued(records: Iterable[Record], until: int) -> dict[str, Tally]:
    """Returns, by month, what the records have used between being recorded and `until`."""
    months: dict[str, Tally] = defaultdict(Tally)
    for record in records:
        if record.kind in COUNTED_AS_EVENTS:
            held, weight = "event_byte_micros", size(record.text, record.metadata)
            months[month_of(record.recorded_at)].update(traffic("written", [weight]))
        elif record.kind in COUNTED_AS_RECORDS:
            held, weight = "record_micros", 1
        else:
            continue
        for month, micros in _split(record.recorded_at, until):
            months[month][held] += weight * micros
    return months


def _split(start: int, end: int) -> Iterator[tuple[str, int]]:
    while start < end:
        month, _, over = month_around(start // times.DAY)
        yield month, min(end, over) - start
        start = over


def add(tx: Writer, months: Mapping[str, Tally]) -> None:
    if months:
        stored = tx.items(shelves.USAGE, list(months))
        sums = {month: _tally(stored.get(month)) for month in months}
        for month, tally in months.items():
            sums[month].update(tally)
        tx.put_items(shelves.USAGE, {month: json.dumps(tally, sort_keys=True) for month, tally in sums.items()})


def _tally(stored: str | None) -> Tally:
    try:
        return Tally({name: int(count) for name, count in json.loads(stored or "{}").items()})
    except (ValueError, TypeError, AttributeError, OverflowError):
        raise FormatError("The tenant's usage counts are damaged. Restore it from a backup.") from None


class Metered:
    """A Writer that keeps up the census, and adds a record's usage to the stored totals when the record is removed."""

    def __init__(self, tx: Writer, clock: int) -> None:
        self._tx, self._clock, self._seq = tx, clock, tx.head().seq

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(self._tx, name))
        return found

    def add_records(self, records: Sequence[Record]) -> None:
        if records and records[0].seq <= self._seq:
            self._settle((), records)
        else:
            census.note_new(self._tx, records)
        self._tx.add_records(records)

    def delete_records(self, records: Collection[Record]) -> None:
        self._settle(records, ())
        self._tx.delete_records(records)

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        self._settle(old, new)
        self._tx.replace_records(old, new, scrub=scrub)

    def _settle(self, old: Collection[Record], new: Collection[Record]) -> None:
        """What takes an old record's place counts from the same start, so that time must not be counted twice."""
        now = max(self._clock, self._tx.head().recorded_at)
        months = _accrued(old, now)
        for month, tally in _accrued(new, now).items():
            months[month].subtract(tally)
        add(self._tx, months)
        census.note_change(self._tx, old, new)


def of_month(tx: Reader, stored: census.Census, tenant: str, time: int, now: int) -> Usage:
    """Returns the usage of the month that holds `time`."""
    month, start, end = month_around(time // times.DAY)
    tally = _tally(tx.items(shelves.USAGE, [month]).get(month))
    until = max(start, min(now, end))
    for recorded, sums in stored.months.items():
        for held in census.HELD if recorded <= month else ():
            since = sums[f"{held} since"] if recorded == month else sums[f"{held} weight"] * start
            tally[held] += sums[f"{held} weight"] * until - since
    tally.update({name: count for name, count in stored.months[month].items() if name.startswith("written ")})
    counts = Usage.model_fields.keys() & tally.keys()
    return Usage.model_validate(
        dict.fromkeys(Usage.model_fields, 0)
        | {name: tally[name] for name in counts}
        | {"tenant": tenant, "month": month, "month_hours": (end - start) // HOUR, "complete": now >= end}
        | {direction: _traffic(tally, direction) for direction in ("written", "returned")}
        | {"event_byte_hours": tally["event_byte_micros"] / HOUR, "record_hours": tally["record_micros"] / HOUR}
    )


def _traffic(tally: Tally, direction: str) -> Traffic:
    used = sorted({int(name.split()[1]) for name in +tally if name.startswith(f"{direction} ")})
    sizes = [
        Size(kb=kb, events=tally[f"{direction} {kb} events"], bytes=tally[f"{direction} {kb} bytes"]) for kb in used
    ]
    return Traffic(events=sum(s.events for s in sizes), bytes=sum(s.bytes for s in sizes), sizes=tuple(sizes))
