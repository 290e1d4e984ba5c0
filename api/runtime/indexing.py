"""Keeps a connection's search index in step with its store, and the store's vectors with its records."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from whilom.engine.bookkeeping import jobs
from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.errors import EmbedderMismatchError, ModelError, StoreError
from whilom.engine.model.records import Head, Record
from whilom.engine.model.scopes import View
from whilom.engine.model.wording import counted
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import cuts
from whilom.engine.recall.results import IndexReport
from whilom.engine.timeline.coverage import Span
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.recall.index import loading, passages, vectors
from whilom.queries.recall.index.embedding import Meaning
from whilom.queries.recall.index.index import Rows
from whilom.queries.recall.index.joined import Joined, Picked
from whilom.queries.recall.index.pieces import Embedding
from whilom.queries.recall.index.visible import Visible
from whilom.runtime.arguments import Progress
from whilom.runtime.catching_up import Current, Loader
from whilom.runtime.connection import Connection
from whilom.runtime.deferred import Deferred
from whilom.runtime.shards import Shards
from whilom.runtime.stored_index import Saver, store_missing

_RECORDS_A_WRITE, _MOST_REFUSED = 1_000, 128
# A search checks all of its older vectors up to the first number, and past that only the second.
_ALL_CHECKED, _SOME_CHECKED = 2_000, 256

_Sized = dict[int, tuple[int, Embedding]]
"""By sequence number, each with the size of the record that it was made from."""


class Indexer:
    """Holds the search index, a scope at a time, as one of a connection's caches."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.shards = Shards(connection.index_budget)
        self.unsaved = Deferred(self._save, "%d batches of vectors were not saved. %s")
        self.unstored = Saver(connection)
        self._loader = Loader(connection, self.shards, self.unstored)
        self.refused: set[int] = set()
        """Records that the embedder failed on. Only `whilom index` tries them again."""

    def drop(self, touched: Touched) -> None:
        seqs = touched.records(None)
        with self.shards.lock:
            self.shards.apply(touched)
            self.unstored.forget(touched)
            self.unsaved.sift(lambda made: None if seqs is None else {seq: made[seq] for seq in made.keys() - seqs})
            self.refused = set() if seqs is None else self.refused - seqs

    def close(self) -> None:
        self.unsaved.close()
        self.unstored.close()
        self.drop(EVERYTHING)

    def caught_up(self, caller: Caller, view: View) -> Current:
        """Loads the scopes that a view sees, or brings them up to date."""
        return self._loader.current(caller, view)

    def visible(self, current: Current, visibility: Visibility, during: Span) -> Visible:
        """The rows that a reader may see. A view's last few such selections are kept until its scopes change."""
        instead = frozenset(visibility.instead.items())
        asked = visibility.view, visibility.known_at, visibility.min_trust, instead, during
        found = self.shards.selection(current.sources, current.rows, asked) or Visible(
            current.rows, visibility, *during
        )
        with self.shards.lock:
            current.check_in_memory()
            self.shards.keep(current.sources, current.shards, asked, found)
        return found

    def embed(self, caller: Caller, current: Current, ids: Collection[str], meaning: Meaning) -> ModelError | None:
        """Embeds records for a recall. The vectors are saved later, so that it never waits for a writer."""

        def read(tx: Reader, now: int) -> tuple[list[Record], dict[int, Embedding]]:
            records = [record for record in tx.records("id", ids) if not record.state.restricted]
            return records, vectors.stored(tx, [record.seq for record in records])

        records, held = self._connection.read(caller, None, read)
        made, failed, error = meaning.records(_lacking(records, held), held)
        self.refused.update(record.seq for record in failed)
        found = {seq: embedding for seq, embedding in held.items() if not embedding.unchecked} | made
        with self.shards.lock:
            kept = [record for record in records if record.seq in found and _set(current, record, found[record.seq])]
            if sized := _sized(kept, made):
                self.unsaved.add(sized)
        return error

    def check(self, caller: Caller, current: Current, rows: Rows, meaning: Meaning) -> None:
        """Remakes those of these rows' vectors that an earlier release made from more than the embedder can read."""
        index = current.rows
        if not any(part.column("unchecked").any() for part in index.parts):
            return
        picked = Picked(index, rows)
        rows = rows[picked.column("unchecked") & ~np.isin(picked.column("seq"), list(self.refused))]
        if len(rows):
            chosen = rows if len(rows) <= _ALL_CHECKED else rows[-_SOME_CHECKED:]
            self.embed(caller, current, set(map(index.id, chosen.tolist())), meaning)

    def with_vectors(self, caller: Caller, records: Sequence[Record]) -> tuple[Joined, Meaning] | None:
        """The index and the embedder, once these records have vectors. None if a search must use keywords alone."""
        if not self._connection.models.has_embedder:
            return None
        try:
            meaning = self._connection.models.meaning()
        except ModelError as error:
            logging.getLogger("whilom").warning("This search ran on keywords alone. %s", error)
            return None
        current = self.caught_up(caller, caller.view)
        vectors.check(current.head, meaning.identity)
        index = current.rows
        firsts = {r.id: rows.start for r in records if (rows := index.rows_of(r.id)) and r.seq not in self.refused}
        rows_of_all = np.array(list(firsts.values()), np.intp)
        if lacking := list(compress(firsts, ~Picked(index, rows_of_all).column("embedded"))):
            self.embed(caller, current, lacking, meaning)
        self.check(caller, current, rows_of_all, meaning)
        return index, meaning

    def _save(self, batches: Sequence[_Sized]) -> None:
        made = {seq: sized for batch in batches for seq, sized in batch.items()}
        connection = self._connection
        try:
            writes = connection.write_unlogged(_storing(connection.models.meaning(), made))
        except (EmbedderMismatchError, StoreError):
            # They can be made again. If the tenant has another embedder now, the next recall says so.
            return
        # So that no index searches the store for vectors that came from this process.
        for shard in self.shards.every():
            if shard.is_loaded and shard.vector_writes == writes - 1:
                shard.vector_writes = writes


def _set(current: Current, record: Record, embedding: Embedding) -> bool:
    """Puts a record's vectors in the index. Returns False if it has been erased from there."""
    if not (found := current.rows.locate(record.id)):
        return False
    part, rows = found
    with next(shard for shard in current.shards if shard.index is part.of).changing:
        part.of.set_embedding(rows, embedding)
        return not part.column("erased")[rows.start]


def _storing(meaning: Meaning, made: _Sized) -> Callable[[Writer], int]:
    """The work of saving vectors. It leaves out those of texts that an erasure or a restriction has since changed."""

    def work(tx: Writer) -> int:
        same = (record.seq for record in tx.records("seq", made) if cuts.size(record) == made[record.seq][0])
        return vectors.store(tx, meaning.identity, {seq: made[seq][1] for seq in same})

    return work


def _lacking(records: Sequence[Record], held: dict[int, Embedding]) -> list[Record]:
    return [record for record in records if record.seq not in held or held[record.seq].unchecked]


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
    error, sizes = None, Counter[str]()
    while True:
        head, last, wanted, held, scopes = connection.read(caller, None, _next_page(after))
        vectors.check(head, meaning.identity)
        report_progress("Embedding", head.seq if last is None else after, head.seq)
        if last is None:
            break
        sizes.update(scopes)
        lacking = _lacking(wanted, held)
        made, refused, cause = meaning.records(lacking, held)
        if made:
            connection.write_unlogged(_storing(meaning, _sized(lacking, made)))
        anew = sum(seq not in held or embedding.matrix is not held[seq].matrix for seq, embedding in made.items())
        embedded, unchanged, after = embedded + anew, unchanged + len(wanted) - anew - len(refused), last
        failed, error = failed + refused, error or cause
        if len(refused) > _MOST_REFUSED:
            break
    for scope in (scope for scope, size in sizes.items() if size >= loading.PAGE):
        store_missing(connection, scope)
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
    scopes: list[str]


def _next_page(after: int) -> Callable[[Reader, int], _Page]:
    def work(tx: Reader, now: int) -> _Page:
        page = tx.records("all", after=after, limit=_RECORDS_A_WRITE)
        wanted = list(filter(passages.searchable, filter(Visibility().counts, page)))
        held = vectors.stored(tx, [record.seq for record in wanted])
        return _Page(tx.head(), page[-1].seq if page else None, wanted, held, [record.scope for record in page])

    return work
