"""Running sums over a tenant's stored records, so that `usage` and an idle `expire` needn't read them all.

They are numbers only, and can be computed again, so a copy or an archive leaves them behind. They run up to one
record, and a reader adds those after it. Only one write in some hundreds moves them on.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from whilom.engine.bookkeeping import shelves, tallies
from whilom.engine.model.kinds import COUNTED_AS_EVENTS, COUNTED_AS_RECORDS
from whilom.engine.model.records import Record
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer

_KEY, _EVERY = "sums", 256
HELD = ("event_byte_micros", "record_micros")
"""What a record uses for as long as it is stored."""


@dataclass
class Census:
    seq: int = 0
    months: dict[str, tallies.Tally] = field(default_factory=lambda: defaultdict(Counter))
    """By when they were recorded: their traffic, and for each of `HELD` the sums of weight and of weight by time."""
    trusted: tallies.Tally = field(default_factory=Counter)
    """Those written as standard or verified, by kind."""
    stubs: int = 0

    def count(self, records: Iterable[Record], sign: int = 1) -> None:
        for record in records:
            kind = record.kind
            self.stubs += sign * (kind == "stub")
            self.trusted[kind] += sign * (record.trust >= STANDARD)
            month = self.months[tallies.month_of(record.recorded_at)]
            if kind in COUNTED_AS_EVENTS:
                held, weight = HELD[0], tallies.size(record.text, record.metadata)
                month.update({name: sign * count for name, count in tallies.traffic("written", [weight]).items()})
            elif kind in COUNTED_AS_RECORDS:
                held, weight = HELD[1], 1
            else:
                continue
            month[f"{held} weight"] += sign * weight
            month[f"{held} since"] += sign * weight * record.recorded_at

    def go_on(self, later: Sequence[Record]) -> None:
        self.count(later)
        self.seq = later[-1].seq if later else self.seq


def current(tx: Reader) -> tuple[Census, bool]:
    """The sums over every record, and whether the stored ones are so far behind that it is worth calling `catch_up`."""
    census, pages = _stored(tx), 0
    for page in scanning.record_pages(tx, after=census.seq):
        census.go_on(page)
        pages += 1
    return census, pages > 1


def catch_up(tx: Writer) -> bool:
    """Moves the stored sums on by a page of records. Returns whether there may be more."""
    census = _stored(tx)
    census.go_on(page := tx.records("all", after=census.seq, limit=scanning.PAGE))
    _store(tx, census)
    return len(page) == scanning.PAGE


def note_new(tx: Writer, records: Sequence[Record]) -> None:
    """Call it just before storing the tenant's next records, which are in order."""
    if not records or (records[0].seq - 1) // _EVERY == records[-1].seq // _EVERY:
        return
    census = _stored(tx)
    is_next = census.seq == records[0].seq - 1
    census.go_on(missed := [] if is_next else tx.records("all", after=census.seq, limit=scanning.PAGE))
    if len(missed) < scanning.PAGE:
        census.go_on(records)
    _store(tx, census)


def note_change(tx: Writer, old: Iterable[Record], new: Iterable[Record]) -> None:
    if (census := _stored(tx)).seq:
        census.count((record for record in old if record.seq <= census.seq), -1)
        census.count(record for record in new if record.seq <= census.seq)
        _store(tx, census)


def _stored(tx: Reader) -> Census:
    if not (stored := tx.items(shelves.CENSUS, [_KEY])):
        return Census()
    seq, months, trusted, stubs = json.loads(stored[_KEY])
    return Census(seq, defaultdict(Counter, {m: Counter(sums) for m, sums in months.items()}), Counter(trusted), stubs)


def _store(tx: Writer, census: Census) -> None:
    tx.put_items(shelves.CENSUS, {_KEY: json.dumps([census.seq, census.months, census.trusted, census.stubs])})
