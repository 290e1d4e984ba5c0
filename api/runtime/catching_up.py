"""Brings the indexes of a view's scopes up to date with the store. No other scope is read."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from whilom.engine.bookkeeping import revisions
from whilom.engine.bookkeeping.revisions import EVERYTHING, Mark, Touched
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.records import Head, Record
from whilom.engine.model.scopes import View
from whilom.engine.ports.store import Reader
from whilom.queries.recall.index import loading, vectors
from whilom.queries.recall.index.joined import Joined
from whilom.queries.recall.index.loading import Page
from whilom.queries.recall.index.shard import Shard
from whilom.runtime.connection import Connection
from whilom.runtime.retrying import ErasedMeanwhile, check_not_erased
from whilom.runtime.shards import Shards, Source, sources
from whilom.runtime.stored_index import Saver, Unsaved

_VECTORS_A_READ = 2_048


class Current(NamedTuple):
    """A view's index, which has all that was stored when the tenant had this `head`."""

    rows: Joined
    head: Head
    now: int
    view: View
    sources: Sequence[Source]
    shards: Sequence[Shard]
    erasures: Sequence[int]

    def check(self, tx: Reader, now: int = 0) -> None:
        """Raises `ErasedMeanwhile` if an erasure has since touched the view. It can be the work of a read."""
        check_not_erased(Mark.of(self.head), self.view.scopes, tx)

    def check_in_memory(self) -> None:
        """Raises `ErasedMeanwhile` if another thread has since taken rows out of it."""
        if [shard.erasures for shard in self.shards] != self.erasures:
            raise ErasedMeanwhile


class _Look(NamedTuple):
    head: Head
    now: int
    touched: Touched
    level: list[Shard]
    """The shards whose scopes have no new record."""


class Loader:
    def __init__(self, connection: Connection, shards: Shards, saver: Saver) -> None:
        self._connection, self._shards, self._saver = connection, shards, saver

    def current(self, caller: Caller, view: View) -> Current:
        wanted, mark = sources(view), self._shards.mark
        look = self._connection.read(caller, None, partial(self._look, wanted, mark))
        self._shards.follow(mark, look.touched, look.head)
        shards = [self._shards.get(source) for source in wanted]
        try:
            while True:
                erasures = [shard.erasures for shard in shards]
                for source, shard in zip(wanted, shards, strict=True):
                    if self._is_behind(shard, look):
                        self._load(caller, source, shard, look)
                index = Joined([shard.index for shard in shards])
                # After an erasure, only the records that it touched are read again.
                if erasures == [shard.erasures for shard in shards]:
                    return Current(index, look.head, look.now, view, wanted, shards, erasures)
        finally:
            self._shards.used(wanted)

    def _look(self, wanted: Sequence[Source], mark: Mark | None, tx: Reader, now: int) -> _Look:
        head, level = tx.head(), []
        for source in wanted:
            if (shard := self._shards.find(source)) and shard.is_loaded:
                scopes = None if source.scope is None else [source.scope]
                if shard.seq >= head.seq or not tx.records("all", scopes=scopes, after=shard.seq, limit=1):
                    level.append(shard)
        return _Look(head, now, EVERYTHING if mark is None else revisions.since(tx, mark), level)

    def _lacks_records(self, shard: Shard, look: _Look) -> bool:
        return shard.is_stale or not (shard in look.level or (shard.is_loaded and shard.seq >= look.head.seq))

    def _is_behind(self, shard: Shard, look: _Look) -> bool:
        return self._lacks_records(shard, look) or self._lacks_vectors(shard, look.head)

    def _lacks_vectors(self, shard: Shard, head: Head) -> bool:
        return shard.vector_writes < head.vector_writes and self._connection.models.has_embedder

    def _load(self, caller: Caller, source: Source, shard: Shard, look: _Look) -> None:
        with shard.loading:
            try:
                if self._lacks_records(shard, look):
                    self._load_records(caller, source, shard)
                if self._lacks_vectors(shard, look.head):
                    self._load_vectors(caller, shard)
                    shard.vector_writes = look.head.vector_writes
            except BaseException:
                # It may be half way through a change.
                self._shards.discard(source, shard)
                raise

    def _load_records(self, caller: Caller, source: Source, shard: Shard) -> None:
        is_last = False
        while not is_last:
            stale = shard.start_reading()
            page, again = self._connection.read(caller, None, partial(_next_page, source, shard, stale))
            segment, is_last = page.segment(), page.is_last
            shard.add(segment, page.last, again)
            if source.scope is None:
                continue
            if shard.is_loaded or is_last:
                shard.unstored += len(page.records)
            elif page.records:
                self._save_later(source, shard, Unsaved.of(source.scope, page, segment))
            # A change to a record deletes the stored segment that has it.
            if shard.unstored >= loading.PAGE or (stale and shard.index.size >= loading.PAGE):
                shard.unstored %= loading.PAGE
                self._save_later(source, shard, source.scope)
        shard.is_loaded = True

    def _save_later(self, source: Source, shard: Shard, job: Unsaved | str) -> None:
        with self._shards.lock:
            if self._shards.find(source) is shard and not shard.is_stale:
                self._saver.add(job)

    def _load_vectors(self, caller: Caller, shard: Shard) -> None:
        lacking = shard.index.without_vectors()
        for first in range(0, len(lacking), _VECTORS_A_READ):
            rows = lacking[first : first + _VECTORS_A_READ]
            seqs = shard.index.columns["seq"][rows].tolist()
            if found := self._connection.read(caller, None, partial(_vectors, seqs)):
                shard.add_vectors(rows, found)


def _next_page(source: Source, shard: Shard, stale: Sequence[int], tx: Reader, now: int) -> tuple[Page, list[Record]]:
    again = [record for record in tx.records("seq", stale) if source.has(record.scope)] if stale else []
    if shard.is_loaded or source.scope is None:
        return loading.new_records(tx, source.scope, shard.seq, source.has), again
    return loading.next_page(tx, source.scope, shard.seq), again


def _vectors(seqs: Sequence[int], tx: Reader, now: int) -> vectors.Many | None:
    return vectors.many(tx, seqs)
