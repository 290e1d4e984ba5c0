"""Stores segments of large scopes' indexes, so that a new process needn't build them from the records."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from whilom.engine.bookkeeping import revisions, stored_segments
from whilom.engine.bookkeeping.revisions import Mark, Touched
from whilom.engine.bookkeeping.stored_segments import Bounds, Stored
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.errors import StoreError
from whilom.engine.model.scopes import View
from whilom.engine.ports.store import Reader, Writer
from whilom.queries.asking.questions import directory
from whilom.queries.recall.index import loading, segments
from whilom.queries.recall.index.index import Segment
from whilom.queries.recall.index.loading import Page
from whilom.runtime.connection import Connection
from whilom.runtime.deferred import Deferred


class Unsaved(NamedTuple):
    """A segment that is ready to be stored."""

    scope: str
    bounds: Bounds
    mark: Mark
    stored: Stored

    @classmethod
    def of(cls, scope: str, page: Page, segment: Segment) -> "Unsaved":
        stored = Stored(segments.packed(segment), directory.packed(page.records))
        return cls(scope, (page.after, page.last), page.mark, stored)

    def save(self, tx: Writer) -> None:
        """Stores it, unless one of its records has been erased or changed since it was read."""
        changed, (after, last) = revisions.since(tx, self.mark).records([self.scope]), self.bounds
        if changed is not None and not any(after < seq <= last for seq in changed):
            stored_segments.put(tx, self.scope, self.bounds, self.stored)


class Saver(Deferred[Unsaved | str]):
    """Stores, in the background, each segment that it is given, and all those that a scope that it is given lacks."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(self._save, "%d parts of the search index were not saved. %s")
        self._connection = connection

    def forget(self, touched: Touched) -> None:
        """Drops what waits for a scope that an erasure has touched."""
        self.sift(lambda job: None if touched.erased([job if isinstance(job, str) else job.scope]) else job)

    def _save(self, jobs: Sequence[Unsaved | str]) -> None:
        # They can be made again, and the store may be one that can only be read.
        with suppress(StoreError):
            for job in jobs:
                if isinstance(job, Unsaved):
                    self._connection.write_unlogged(job.save)
            for scope in {job for job in jobs if isinstance(job, str)}:
                store_missing(self._connection, scope)


def store_missing(connection: Connection, scope: str) -> None:
    """Builds and stores the segments that a scope lacks, a short write each."""
    caller, after = Caller(connection.tenant, View(), None), 0
    while not (page := connection.read(caller, None, partial(_next_unstored, scope, after))).is_last:
        if page.records:
            connection.write_unlogged(Unsaved.of(scope, page, page.segment()).save)
        after = page.last


def _next_unstored(scope: str, after: int, tx: Reader, now: int) -> Page:
    return loading.next_unstored(tx, scope, after)
