"""Reads a scope's part of the index from its store, a page at a time: a stored segment if there is one, else records.

A store may run a read twice, so a page is read in the transaction, and built and applied after it.
"""

from collections.abc import Callable
from typing import NamedTuple

from whilom.engine.bookkeeping import stored_segments
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.model.records import Record
from whilom.engine.ports.store import Reader
from whilom.queries.recall.index import segments
from whilom.queries.recall.index.index import Segment

PAGE = 2_048
"""The records in a stored segment. A scope with fewer has none."""


class Page(NamedTuple):
    """What a scope has past the sequence number `after` and up to `last`, as it was at `mark`."""

    after: int
    last: int
    mark: Mark
    records: list[Record]
    stored: Segment | None = None
    is_last: bool = False
    """It ends at the tenant's newest record, and so isn't worth storing."""

    def segment(self) -> Segment:
        return self.stored or segments.of(self.records)


def new_records(tx: Reader, scope: str | None, after: int, wanted: Callable[[str], bool]) -> Page:
    """The next records of a scope or, with None, of the `wanted` scopes."""
    head = tx.head()
    found = tx.records("all", scopes=scope and [scope], after=after, limit=PAGE) if head.seq > after else []
    last = found[-1].seq if len(found) == PAGE else max(head.seq, after)
    kept = found if scope else [record for record in found if wanted(record.scope)]
    return Page(after, last, Mark.of(head), kept, is_last=len(found) < PAGE)


def next_page(tx: Reader, scope: str, after: int) -> Page:
    """The stored segment that starts at `after`, or else the records from there up to the next that is stored."""
    if not (later := [bounds for bounds in stored_segments.bounds(tx, scope) if bounds[1] > after]):
        return new_records(tx, scope, after, scope.__eq__)
    start, end = later[0]
    packed = stored_segments.get(tx, scope, (start, end)) if start == after else None
    if stored := packed and segments.unpacked(packed.passages):
        return Page(after, end, Mark.of(tx.head()), [], stored)
    page = new_records(tx, scope, after, scope.__eq__)
    last = min(page.last, start if start > after else end)
    records = [record for record in page.records if record.seq <= last]
    return Page(after, last, page.mark, records, is_last=page.is_last and last == page.last)


def next_unstored(tx: Reader, scope: str, after: int) -> Page:
    """The first page from `after` on that has no stored segment."""
    for start, end in stored_segments.bounds(tx, scope):
        after = end if start == after else after
    return next_page(tx, scope, after)
