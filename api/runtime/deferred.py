"""Holds what reads leave to be stored, such as audit entries, and writes it in batches from a thread of its own."""

import atexit
import logging
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, Generic

from whilom.engine.model.errors import WhilomError
from whilom.engine.ports.store import T

_DELAY = 1.0

_logs: "weakref.WeakSet[Deferred[Any]]" = weakref.WeakSet()
_exiting = threading.Event()


class Deferred(Generic[T]):
    def __init__(self, store: Callable[[Sequence[T]], None], warning: str) -> None:
        """`warning` is logged, with a count and a cause, if any are still unstored at the close."""
        self._store, self._warning = store, warning
        self.reset()
        _logs.add(self)

    def reset(self) -> None:
        self._waiting: list[T] = []
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()
        self._flushing = threading.Lock()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, event: T) -> None:
        with self._lock:
            self._waiting.append(event)
            exiting, armed = _exiting.is_set(), self._timer is not None
            if not (exiting or armed):
                self._arm()
        if exiting:
            self.close()
        elif not armed:
            _watch_for_a_workers_exit(os.getpid())

    def sift(self, kept_of: Callable[[T], T | None]) -> None:
        """Replaces each that waits with what is to be kept of it, if anything."""
        with self._lock:
            self._waiting = [kept for kept in map(kept_of, self._waiting) if kept]

    def _arm(self) -> None:
        if self._timer is None:
            self._timer = threading.Timer(_DELAY, self._flush_or_retry)
            self._timer.daemon = True
            self._timer.start()

    def flush(self) -> None:
        with self._flushing:
            self._drain(final=True)

    def _drain(self, *, final: bool) -> None:
        """Stores what waits. It is `final` if a caller asked for it, and not the timer."""
        with self._taken() as events:
            if events:
                self._store(events)

    @contextmanager
    def _taken(self) -> Iterator[Sequence[T]]:
        """Empties the queue, and puts it back if it can't be stored."""
        with self._lock:
            events, self._waiting = self._waiting, []
            if self._timer:
                self._timer.cancel()
            self._timer = None
        try:
            yield events
        except BaseException:
            with self._lock:
                self._waiting[:0] = events
            raise

    def _has_work(self) -> bool:
        return bool(self._waiting)

    def _flush_or_retry(self) -> None:
        with suppress(WhilomError), self._flushing:
            self._drain(final=False)
        with self._lock:
            if self._has_work():
                self._arm()

    def close(self) -> None:
        try:
            self.flush()
        except WhilomError as error:
            if self._waiting:
                logging.getLogger("whilom").warning(self._warning, len(self._waiting), error)
            self.reset()


@atexit.register
def _close_all() -> None:
    _exiting.set()
    for log in list(_logs):
        log.close()


@cache
def _watch_for_a_workers_exit(process: int) -> None:
    """A forked multiprocessing worker leaves without running atexit, but runs its own finalizers."""
    if (workers := sys.modules.get("multiprocessing")) and workers.parent_process():
        from multiprocessing.util import Finalize

        Finalize(None, _close_all, exitpriority=0)


def _forget_the_parents_reads() -> None:
    for log in _logs:
        log.reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents_reads)
