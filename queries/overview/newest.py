"""Reads records newest first, from a store that gives only the oldest first."""

from collections.abc import Collection, Iterator

from whilom.engine.model.records import Record
from whilom.engine.ports.store import By, Reader

_PAGE = 1_000


def first(tx: Reader, by: By, wanted: Collection[str], scopes: Collection[str] | None) -> Iterator[Record]:
    """Goes back a stretch of sequence numbers at a time: a longer one where records are few, a shorter where many."""
    before = tx.head().seq + 1
    reach = before
    while before > 1:
        after = max(before - 1 - reach, 0)
        page = [r for r in tx.records(by, wanted, scopes=scopes, after=after, limit=_PAGE + 1) if r.seq < before]
        if len(page) > _PAGE:
            reach = _PAGE
            continue
        yield from reversed(page)
        before, reach = after + 1, reach * (4 if len(page) * 4 < _PAGE else 1)
