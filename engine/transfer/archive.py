"""An archive: all of a tenant's records and bookkeeping, in parts, and nothing that can be computed from them."""

from collections.abc import Iterator
from typing import NamedTuple

from whilom.engine.bookkeeping import shelves
from whilom.engine.model.records import Head, Record
from whilom.engine.model.scopes import SHARED, View
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Shelf
from whilom.engine.timeline.visibility import Visibility


class Item(NamedTuple):
    shelf: Shelf
    key: str
    value: str


Part = Head | Record | Item
"""The head comes first, then the records in recorded order, then the items."""


def is_whole(view: View) -> bool:
    """Whether an archive made from this view is of the whole tenant. With no labels it is, as a backup would be."""
    return view.everything or (view.scope == SHARED and not view.any_of)


def of_tenant(tx: Reader) -> Iterator[Part]:
    yield tx.head()
    yield from (record for page in scanning.record_pages(tx) for record in page)
    for shelf in shelves.ALL:
        yield from (Item(shelf, *item) for item in scanning.items(tx, shelf))


def of_view(tx: Reader, view: View) -> Iterator[Part]:
    yield Head(seq=tx.head().seq, recorded_at=tx.head().recorded_at)
    records = (record for page in scanning.record_pages(tx, view.scopes) for record in page)
    yield from _shown(records, Visibility(view))


def _shown(records: Iterator[Record], visibility: Visibility) -> Iterator[Record]:
    scope_of: dict[str, str] = {}
    for record in records:
        if record.target and record.target not in scope_of:
            continue
        # Cut off from a source, a stale record would count again, and a release could no longer be undone.
        frail = record.kind == "release" or (record.state.withdrawn_at is not None and record.kind != "retraction")
        if frail and not all(id in scope_of for id in record.sources):
            continue
        if visibility.shows(record):
            record = record._replace(sources=tuple(id for id in record.sources if id in scope_of), withheld=None)
        elif record.kind == "retraction" and record.target:
            # Without it, its target would count again. So it stays, with none of its own words.
            record = Record(*record[:4], scope=scope_of[record.target], trust=record.trust, target=record.target)
        else:
            continue
        scope_of[record.id] = record.scope
        yield record
