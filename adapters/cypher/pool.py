"""The projections that one open memory keeps between queries."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Generic

from whilom.adapters.cypher.embedded import Projection
from whilom.engine.bookkeeping import revisions
from whilom.engine.bookkeeping.revisions import EVERYTHING, Mark, Touched
from whilom.engine.model.errors import UnavailableError
from whilom.engine.ports.store import Reader, Store, T

_MOST = 4
_SECONDS_BETWEEN_LOOKS = 5.0


class Lease(Generic[T]):
    """One thread's turn with a projection."""

    def __init__(self, view: Hashable, scopes: Sequence[str] | None, mirror: T) -> None:
        self.view, self.scopes = view, scopes
        self.mirror = mirror
        """What its user remembers about the projection. It is dropped with it."""
        self.projection = Projection()
        self.mark: Mark | None = None
        """The moment that the projection shows. Without one, it is not kept."""
        self.erased = False
        """An erasure in its scopes has ended it."""


class Projections(Generic[T]):
    """Each is a child process. At most four run queries at once, and four more are kept for later ones.

    While any is kept, a thread looks in the store for other processes' erasures, since no call may come to see them.
    """

    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant = store, tenant
        self._reset()

    def _reset(self) -> None:
        self._owner = os.getpid()
        self._idle: list[Lease[T]] = []
        self._busy: set[Lease[T]] = set()
        self._lock = threading.RLock()
        self._turns = threading.Semaphore(_MOST)
        self._watcher: threading.Thread | None = None
        self._closed = threading.Event()

    @contextmanager
    def lease(self, view: Hashable, scopes: Sequence[str] | None, mirror: T, wait: float) -> Iterator[Lease[T]]:
        """The latest projection of `view`, or else an empty one with this `mirror`."""
        self._mind_a_fork()
        if not self._turns.acquire(timeout=wait):
            raise UnavailableError(f"{_MOST} other Cypher queries are still running. Try again.")
        try:
            lease = self._take(view, scopes, mirror)
            try:
                yield lease
            finally:
                self._give_back(lease)
        finally:
            self._turns.release()

    def _take(self, view: Hashable, scopes: Sequence[str] | None, mirror: T) -> Lease[T]:
        with self._lock:
            self._end_idle(lambda lease: not lease.projection.alive)
            if lease := next((lease for lease in reversed(self._idle) if lease.view == view), None):
                self._idle.remove(lease)
            else:
                lease = Lease(view, scopes, mirror)
            self._busy.add(lease)
            return lease

    def _give_back(self, lease: Lease[T]) -> None:
        with self._lock:
            if lease in self._busy and lease.mark is not None:
                self._idle.append(lease)
            else:
                lease.projection.close()
            self._busy.discard(lease)
            while len(self._idle) > _MOST:
                self._idle.pop(0).projection.close()
            if self._idle and not self._watcher:
                self._watcher = threading.Thread(target=self._watch, name="whilom-projections", daemon=True)
                self._watcher.start()

    def _end_idle(self, is_due: Callable[[Lease[T]], bool]) -> None:
        with self._lock:
            for lease in list(filter(is_due, self._idle)):
                self._idle.remove(lease)
                lease.projection.close()

    def _watch(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_LOOKS):
            self._look_for_erasures()
            with self._lock:
                if not self._idle:
                    self._watcher = None
                    return

    def _look_for_erasures(self) -> None:
        with self._lock:
            marks = {lease: lease.mark for lease in self._idle if lease.mark is not None}
        try:
            erased = self._store.read(self._tenant, partial(_erased, marks)) if marks else {}
        except Exception:
            # What can't be checked is not kept.
            erased = marks
        self._end_idle(lambda lease: erased.get(lease) == lease.mark)

    def _mind_a_fork(self) -> None:
        if self._owner != os.getpid():
            self._reset()

    def drop(self, touched: Touched = EVERYTHING) -> None:
        """Ends each child that may hold erased text, and with it any query that it is running."""
        self._mind_a_fork()
        with self._lock:
            self._end_idle(lambda lease: touched.erased(lease.scopes))
            for lease in [lease for lease in self._busy if touched.erased(lease.scopes)]:
                self._busy.remove(lease)
                lease.erased = not self._closed.is_set()
                lease.projection.close()

    def close(self) -> None:
        self._mind_a_fork()
        self._closed.set()
        self.drop()
        if (watcher := self._watcher) and watcher is not threading.current_thread():
            watcher.join(_SECONDS_BETWEEN_LOOKS)


def _erased(marks: dict[Lease[T], Mark], tx: Reader) -> dict[Lease[T], Mark]:
    behind = {lease: mark for lease, mark in marks.items() if mark.revision != tx.head().revision}
    return {lease: mark for lease, mark in behind.items() if revisions.since(tx, mark).erased(lease.scopes)}
