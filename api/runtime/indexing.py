"""Keeps a connection's search index in step with its store, and the store's vectors with its records."""

import logging
import os
import threading
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from whilom.engine.bookkeeping import jobs
from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.errors import EmbedderMismatchError, ModelError, StoreError
from whilom.engine.model.records import Head, Record
from whilom.engine.model.wording import counted
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import cuts
from whilom.engine.recall.results import IndexReport
from whilom.engine.timeline.coverage import Span
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.recall.index import loading, passages, vectors
from whilom.queries.recall.index.embedding import Meaning
from whilom.queries.recall.index.index import Index, Rows
from whilom.queries.recall.index.pieces import Embedding
from whilom.queries.recall.index.visible import Visible
from whilom.runtime.arguments import Progress
from whilom.runtime.connection import Connection
from whilom.runtime.deferred import Deferred

_RECORDS_A_WRITE, _MOST_REFUSED = 1_000, 128
_VIEWS_KEPT = 4
# A search checks all of its older vectors up to the first number, and past that only the second.
_ALL_CHECKED, _SOME_CHECKED = 2_000, 256

_Sized = dict[int, tuple[int, Embedding]]
"""By sequence number, each with the size of the record that it was made from."""


class Indexer:
    """Holds the search index, as one of a connection's caches."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._changing, self._process = threading.Lock(), os.getpid()
        self.unsaved = Deferred(self._save, "%d batches of vectors were not saved. %s")
        self.drop()

    def drop(self, touched: Touched = EVERYTHING) -> None:
        self.unsaved.discard()
        self._index = Index()
        self._seen: dict[Hashable, Visible] = {}
        self._seen_in: object = None
        self.refused: set[int] = set()
        """Records that the embedder failed on. Only `whilom index` tries them again."""

    def close(self) -> None:
        self.unsaved.close()
        self.drop()

    def current(self, caller: Caller) -> Index:
        return self.caught_up(caller)[0]

    def caught_up(self, caller: Caller) -> tuple[Index, Head, int]:
        """Brings the index up to date. Returns it with the tenant's head and the time at which it had caught up."""
        if self._process != os.getpid():
            # A thread that the fork left behind may have been changing the index.
            if self._changing.locked() or self._index.sketch.drawing.locked():
                self.drop()
            self._changing, self._process = threading.Lock(), os.getpid()
        with self._changing:
            while True:
                index = self._index
                update, now = self._connection.read(caller, None, partial(self._next_update, index))
                if index.revision not in (None, update.head.revision):
                    self.drop()
                    continue
                try:
                    update.apply(index)
                except BaseException:
                    self.drop()
                    raise
                if update.complete:
                    return index, update.head, now

    def visible(self, index: Index, visibility: Visibility, during: Span) -> Visible:
        """The rows that a reader may see. The last few such selections are cached until the next write."""
        seen = self._seen
        with self._changing:
            state = index, index.size, index.head and index.head.seq
            asked = (
                visibility.view,
                visibility.known_at,
                visibility.min_trust,
                frozenset(visibility.instead.items()),
                during,
            )
            if self._seen_in != state:
                seen.clear()
            found = seen.pop(asked, None) or Visible(index, visibility, *during)
            if index is self._index:
                self._seen_in, seen[asked] = state, found
                if len(seen) > _VIEWS_KEPT:
                    del seen[next(iter(seen))]
        return found

    def _next_update(self, index: Index, tx: Reader, now: int) -> tuple[loading.Update, int]:
        return loading.next_update(tx, index, with_vectors=self._connection.models.has_embedder), now

    def embed(self, caller: Caller, index: Index, ids: Collection[str], meaning: Meaning) -> ModelError | None:
        """Embeds records for a recall. The vectors are saved later, so that it never waits for a writer."""

        def read(tx: Reader, now: int) -> tuple[list[Record], dict[int, Embedding]]:
            records = [record for record in tx.records("id", ids) if not record.state.restricted]
            older = [record.seq for record in records if index.columns["unchecked"][index.rows_of[record.id].start]]
            return records, {seq: held for seq, held in vectors.stored(tx, older).items() if held.unchecked}

        records, held = self._connection.read(caller, None, read)
        made, failed, error = meaning.records(records, held)
        self.refused.update(record.seq for record in failed)
        with self._changing:
            index.set_vectors(made)
        if made:
            self.unsaved.add(_sized(records, made))
        return error

    def check(self, caller: Caller, index: Index, rows: Rows, meaning: Meaning) -> None:
        """Remakes those of these rows' vectors that an earlier release made from more than the embedder can read."""
        if not index.columns["unchecked"].any():
            return
        rows = rows[index.columns["unchecked"].take(rows)]
        rows = rows[~np.isin(index.columns["seq"][rows], list(self.refused))]
        if len(rows):
            chosen = rows if len(rows) <= _ALL_CHECKED else rows[-_SOME_CHECKED:]
            self.embed(caller, index, {index.ids[row] for row in chosen.tolist()}, meaning)

    def with_vectors(self, caller: Caller, records: Sequence[Record]) -> tuple[Index, Meaning] | None:
        """The index and the embedder, once these records have vectors. None if a search must use keywords alone."""
        if not self._connection.models.has_embedder:
            return None
        try:
            meaning = self._connection.models.meaning()
        except ModelError as error:
            logging.getLogger("whilom").warning("This search ran on keywords alone. %s", error)
            return None
        index = self.current(caller)
        if index.head:
            vectors.check(index.head, meaning.identity)
        firsts = {
            r.id: index.rows_of[r.id].start for r in records if r.id in index.rows_of and r.seq not in self.refused
        }
        if lacking := [id for id, row in firsts.items() if not index.columns["embedded"][row]]:
            self.embed(caller, index, lacking, meaning)
        self.check(caller, index, np.array(list(firsts.values()), np.intp), meaning)
        return index, meaning

    def _save(self, batches: Sequence[_Sized]) -> None:
        made = {seq: sized for batch in batches for seq, sized in batch.items()}
        connection, index = self._connection, self._index
        try:
            writes = connection.write_unlogged(_storing(connection.models.meaning(), made))
        except (EmbedderMismatchError, StoreError):
            # They can be made again. If the tenant has another embedder now, the next recall says so.
            return
        # So that the index doesn't search the store for vectors that came from itself.
        if index.vector_writes == writes - 1:
            index.vector_writes = writes


def _storing(meaning: Meaning, made: _Sized) -> Callable[[Writer], int]:
    """The work of saving vectors. It leaves out those of texts that an erasure or a restriction has since changed."""

    def work(tx: Writer) -> int:
        same = (record.seq for record in tx.records("seq", made) if cuts.size(record) == made[record.seq][0])
        return vectors.store(tx, meaning.identity, {seq: made[seq][1] for seq in same})

    return work


def _sized(records: Sequence[Record], made: dict[int, Embedding]) -> _Sized:
    return {record.seq: (cuts.size(record), made[record.seq]) for record in records if record.seq in made}


def embed_all(connection: Connection, caller: Caller, *, rebuild: bool, report_progress: Progress) -> IndexReport:
    connection.models.download()
    if connection.read(caller, None, lambda tx, now: any(jobs.pages(tx))):
        connection.language.download()
    meaning = connection.models.meaning()
    connection.cache(Indexer).unsaved.flush()
    if rebuild:
        connection.write(caller, "index", lambda ledger: vectors.start_again(ledger.tx, meaning.identity))
    embedded = unchanged = after = 0
    failed: list[Record] = []
    error = None
    while True:
        head, last, wanted, held = connection.read(caller, None, _next_page(after))
        vectors.check(head, meaning.identity)
        report_progress("Embedding", head.seq if last is None else after, head.seq)
        if last is None:
            break
        lacking = [record for record in wanted if record.seq not in held or held[record.seq].unchecked]
        made, refused, cause = meaning.records(lacking, held)
        if made:
            connection.write_unlogged(_storing(meaning, _sized(lacking, made)))
        anew = sum(seq not in held or embedding.matrix is not held[seq].matrix for seq, embedding in made.items())
        embedded, unchanged, after = embedded + anew, unchanged + len(wanted) - anew - len(refused), last
        failed, error = failed + refused, error or cause
        if len(refused) > _MOST_REFUSED:
            break
    if error:
        raise ModelError(
            f"Only keywords will find {counted(len(failed), 'record')}, such as {failed[0].id}. "
            f"{embedded:,} were embedded. {error}"
        ) from error
    return IndexReport(embedder=meaning.identity.name, embedded=embedded, unchanged=unchanged)


class _Page(NamedTuple):
    head: Head
    last: int | None
    wanted: Sequence[Record]
    held: dict[int, Embedding]


def _next_page(after: int) -> Callable[[Reader, int], _Page]:
    def work(tx: Reader, now: int) -> _Page:
        page = tx.records("all", after=after, limit=_RECORDS_A_WRITE)
        wanted = list(filter(passages.searchable, filter(Visibility().counts, page)))
        held = vectors.stored(tx, [record.seq for record in wanted])
        return _Page(tx.head(), page[-1].seq if page else None, wanted, held)

    return work
