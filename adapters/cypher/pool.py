"""The projections that one open memory keeps between queries."""

import os
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from whilom.adapters.cypher.embedded import Projection
from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.engine.model.errors import UnavailableError

_MOST = 4


class Lease:
    """One thread's turn with a projection."""

    def __init__(self, view: Hashable, state: Hashable) -> None:
        self.view, self.state = view, state
        self.projection = Projection()
        self.loaded = False


class Projections:
    """Each is a child process. At most four run queries at once, and four more are kept for later ones."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._owner = os.getpid()
        self._idle: list[Lease] = []
        self._busy: set[Lease] = set()
        self._lock = threading.RLock()
        self._turns = threading.Semaphore(_MOST)

    @contextmanager
    def lease(self, view: Hashable, state: Hashable, wait: float) -> Iterator[Lease]:
        """A projection of `view` as it was at `state`, or else an empty one to load."""
        self._mind_a_fork()
        if not self._turns.acquire(timeout=wait):
            raise UnavailableError(f"{_MOST} other Cypher queries are still running. Try again.")
        try:
            lease = self._take(view, state)
            try:
                yield lease
            finally:
                self._give_back(lease)
        finally:
            self._turns.release()

    def _take(self, view: Hashable, state: Hashable) -> Lease:
        with self._lock:
            for stale in [lease for lease in self._idle if lease.state != state or not lease.projection.alive]:
                self._idle.remove(stale)
                stale.projection.close()
            if lease := next((lease for lease in self._idle if lease.view == view), None):
                self._idle.remove(lease)
            else:
                lease = Lease(view, state)
            self._busy.add(lease)
            return lease

    def _give_back(self, lease: Lease) -> None:
        with self._lock:
            if lease in self._busy and lease.loaded:
                self._idle.append(lease)
            else:
                lease.projection.close()
            self._busy.discard(lease)
            while len(self._idle) > _MOST:
                self._idle.pop(0).projection.close()

    def _mind_a_fork(self) -> None:
        if self._owner != os.getpid():
            self._reset()

    def drop(self, touched: Touched = EVERYTHING) -> None:
        """Ends every child, and with it any query that is running. Later queries start afresh."""
        self._mind_a_fork()
        with self._lock:
            leases, self._idle, self._busy = [*self._idle, *self._busy], [], set()
        for lease in leases:
            lease.projection.close()

    close = drop
