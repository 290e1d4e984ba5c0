"""Keeps `ask`'s directory of names in step with the store."""

import os
import threading

from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.records import Head
from whilom.engine.model.scopes import View
from whilom.queries.asking.questions.directory import Directory, Listing
from whilom.runtime.connection import Connection


class Vocabulary:
    """Holds the directory, as one of a connection's caches."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._reset()

    def _reset(self) -> None:
        self._directory, self._process = Directory(), os.getpid()
        self._loading = threading.Lock()
        """Held over a read, which may call `drop`."""
        self._changing = threading.Lock()
        self._meanwhile: list[Touched] | None = None
        """During a read, the erasures that it may have come too early to see."""

    def _mind_a_fork(self) -> None:
        if self._process != os.getpid():
            # A thread that the fork left behind may have been changing the directory.
            if self._loading.locked() or self._changing.locked():
                self._reset()
            self._process = os.getpid()

    def drop(self, touched: Touched = EVERYTHING) -> None:
        self._mind_a_fork()
        with self._changing:
            self._directory.forget(touched)
            if self._meanwhile is not None:
                self._meanwhile.append(touched)

    close = drop

    def caught_up(self, caller: Caller, view: View) -> tuple[Listing, Head, int]:
        """Brings a view's part of the directory up to date. Returns it with the tenant's head and the time."""
        self._mind_a_fork()
        while True:
            with self._loading:
                try:
                    listing, head, now = self._step(caller, view)
                finally:
                    self._meanwhile = None
            if listing is not None:
                return listing, head, now

    def _step(self, caller: Caller, view: View) -> tuple[Listing | None, Head, int]:
        """Reads a page of each scope. There is no listing while more is to be read."""
        with self._changing:
            wanted, self._meanwhile = self._directory.wanted(view), []
        pages, head, now = self._connection.read(
            caller, None, lambda tx, now: ([one.read(tx) for one in wanted], tx.head(), now)
        )
        with self._changing:
            for page in pages:
                self._directory.add(page)
            for touched in self._meanwhile or ():
                self._directory.forget(touched)
            return self._directory.seen_from(view, head.seq), head, now
