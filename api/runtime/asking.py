"""What `ask` keeps between questions: the directory of names, and the vectors of words."""

import os
import threading
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.records import Head
from whilom.engine.model.scopes import View
from whilom.engine.ports.store import Reader
from whilom.queries.asking.questions.affinity import Vectors
from whilom.queries.asking.questions.directory import Directory, Listing, Page
from whilom.runtime.connection import Connection

if TYPE_CHECKING:
    from whilom.queries.recall.index.embedding import Meaning
    from whilom.queries.recall.index.pieces import Floats

_MOST_VECTORS = 20_000


class Vocabulary:
    """One of a connection's caches, so an erasure empties it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._adding, self._process = threading.Lock(), os.getpid()
        self.drop()

    def drop(self, touched: Touched = EVERYTHING) -> None:
        self._directory = Directory()
        self._vectors: dict[str, Floats] = {}

    def close(self) -> None:
        self.drop()

    def caught_up(self, caller: Caller, view: View) -> tuple[Listing, Head, int]:
        """Brings a view's part of the directory up to date. Returns it with the tenant's head and the time."""
        if self._process != os.getpid():
            # A thread that the fork left behind may have been adding to it.
            if self._adding.locked():
                self.drop()
            self._adding, self._process = threading.Lock(), os.getpid()
        with self._adding:
            while True:
                directory = self._directory
                pages, head, now = self._connection.read(caller, None, partial(_next_pages, directory, view))
                if directory.revision not in (None, head.revision):
                    self.drop()
                    continue
                directory.revision = head.revision
                for page in pages:
                    directory.add(page)
                if all(page.seq == head.seq for page in pages):
                    return directory.seen_from(view), head, now

    def vectors(self, texts: Sequence[str], meaning: "Meaning") -> Vectors:
        if len(held := self._vectors) > _MOST_VECTORS:
            held = self._vectors = {}
        if new := [text for text in dict.fromkeys(texts) if text not in held]:
            held.update(zip(new, meaning.texts(new), strict=True))
        return Vectors(held, meaning.scaled)


def _next_pages(directory: Directory, view: View, tx: Reader, now: int) -> tuple[list[Page], Head, int]:
    return directory.next_pages(tx, view), tx.head(), now
