"""Lets short writes that wait for each other share one transaction, and so one lock and one flush to disk.

A write that meets no other runs in its caller's thread. The rest queue, and a committer thread runs them in order of
arrival. No caller runs another's work, so each can time out or be interrupted alone.

When one fails, the transaction is rolled back. The others run again, and so does it, in a transaction of its own: its
failure may have rested on a write before it, which must be stored first.
"""

import contextvars
import copy
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, cast

from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model.errors import UnavailableError
from whilom.engine.model.records import Record
from whilom.engine.ports.store import Store, T, Writer

SHORT_TEXT = 50_000
"""The most characters in a short write. Searching more for secrets would hold up the others' answers."""

_MOST_WRITES = 64
_LONGEST = 0.25
"""In seconds. A transaction that has run this long takes on no more writes, so that those it has are answered."""
_RECHECK = 0.05

_queues: "weakref.WeakSet[SharedCommits]" = weakref.WeakSet()


@dataclass(slots=True)
class Short(Generic[T]):
    """Marks a ledger's work as fit to share a commit: it is quick, and fills no cache that a rollback would spoil."""

    work: Callable[[Ledger], T]
    drafts: Sequence[Record] = ()
    """What it is about to write, if that is known."""

    def __call__(self, ledger: Ledger) -> T:
        return self.work(ledger)


@dataclass(eq=False)
class _Write:
    work: Callable[[Writer], Any]
    drafts: Sequence[Record]
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    unanswered: threading.Lock = field(default_factory=threading.Lock)
    """Held until there is a result or an error. An Event would cost several times as much."""
    result: Any = None
    error: BaseException | None = None
    alone: bool = False
    abandoned: bool = False

    def __post_init__(self) -> None:
        self.unanswered.acquire()

    def answer(self, result: object = None, *, error: BaseException | None = None) -> None:
        self.result, self.error = result, error
        self.unanswered.release()


class _Abandoned(Exception):
    """A caller was interrupted, so its write must not be committed."""


class SharedCommits:
    """One tenant's queue."""

    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant, self._timeout = store, tenant, store.timeout or 0
        self.reset()
        _queues.add(self)

    def reset(self) -> None:
        self._waiting: deque[_Write] = deque()
        self._guard = threading.Lock()
        self._unshared = threading.Lock()
        """Held by the write that runs in its caller's thread."""
        self._has_committer = False

    def write(self, work: Callable[[Writer], T], drafts: Sequence[Record]) -> T:
        """As `Store.write`. When it returns, the work is durable."""
        store = self._store

        def alone(tx: Writer) -> T:
            tx.expect(drafts)
            return work(tx)

        if not self._has_committer and self._unshared.acquire(blocking=False):
            try:
                return store.write(self._tenant, alone)
            finally:
                self._unshared.release()
        write = _Write(work, drafts)
        try:
            if not self._enqueue(write):
                return store.write(self._tenant, alone)
            self._await(write)
        except BaseException:
            write.abandoned = True
            self._withdraw(write)
            raise
        if write.error is not None:
            raise write.error
        return cast(T, write.result)

    def _enqueue(self, write: _Write) -> bool:
        """False if no committer can be started. Python 3.12 starts no thread as it exits."""
        with self._guard:
            if not self._has_committer:
                try:
                    threading.Thread(target=self._commit_all, name="whilom-commits", daemon=True).start()
                except RuntimeError:
                    return False
                self._has_committer = True
            self._waiting.append(write)
            return True

    def _await(self, write: _Write) -> None:
        """The timeout is for its turn. Once it has begun it is waited for, as it would be in its caller's thread."""
        pause = self._timeout
        while not write.unanswered.acquire(timeout=pause):
            if self._withdraw(write):
                raise UnavailableError(
                    f"Another writer has held the store for over {self._timeout:g} s, or it can't be reached, "
                    "so nothing was stored. Try again, or raise timeout=."
                )
            pause = _RECHECK

    def _withdraw(self, write: _Write) -> bool:
        """Whether it was still in the queue."""
        with self._guard:
            if is_waiting := write in self._waiting:
                self._waiting.remove(write)
            return is_waiting

    def _commit_all(self) -> None:
        while True:
            with self._guard:
                if not self._waiting:
                    self._has_committer = False
                    return
                first = self._waiting[0]
            self._commit(first)

    def _commit(self, first: _Write) -> None:
        """One transaction. Its writes leave the queue only once it has the lock, so until then they can time out."""
        group = _Group(self._take)
        try:
            results = self._store.write(self._tenant, group.run)
        except BaseException as error:
            # If it never had the lock, only the write that was there all along has waited for as long as it should.
            writes = group.writes or [first] * self._withdraw(first)
            self._put_back(group.after_failure(writes, error))
        else:
            self._put_back(group.writes[len(results) :])
            for write, result in zip(group.writes, results, strict=False):
                write.answer(result)

    def _take(self) -> list[_Write]:
        with self._guard:
            waiting = self._waiting
            taken = [waiting.popleft()] if waiting else []
            while waiting and len(taken) < _MOST_WRITES and not (taken[0].alone or waiting[0].alone):
                taken.append(waiting.popleft())
            return taken

    def _put_back(self, writes: Sequence[_Write]) -> None:
        with self._guard:
            self._waiting.extendleft(write for write in reversed(writes) if not write.abandoned)


class _Group:
    """The writes of one transaction."""

    def __init__(self, take: Callable[[], list[_Write]]) -> None:
        self._take = take
        self.writes: list[_Write] = []
        self._begun = 0
        self._raised: tuple[_Write, BaseException] | None = None

    def run(self, tx: Writer) -> list[object]:
        """Returns the results of the first few, or of all. The store may call it again."""
        self.writes = self.writes or self._take()
        tx.expect([draft for write in self.writes for draft in write.drafts])
        results: list[object] = []
        revision, deadline = tx.head().revision, time.monotonic() + _LONGEST
        for write in self.writes:
            self._begun = max(self._begun, len(results) + 1)
            try:
                results.append(write.context.run(write.work, tx))
            except BaseException as error:
                self._raised = write, error
                raise
            # Caches go by the revision, so no other write may see one that could yet be rolled back.
            if tx.head().revision != revision or time.monotonic() > deadline:
                break
        if any(write.abandoned for write in self.writes[: len(results)]):
            raise _Abandoned
        return results

    def after_failure(self, writes: list[_Write], error: BaseException) -> list[_Write]:
        """Answers those whose failure is final, and returns those that must run again."""
        begun, rest = writes[: self._begun or 1], writes[self._begun or 1 :]
        if isinstance(error, _Abandoned):
            return writes
        culprit = [self._raised[0]] if self._raised and self._raised[1] is error else []
        # The store has tried for as long as it may, and can't always say that nothing was stored.
        is_out_of_reach = isinstance(error, UnavailableError) and not culprit
        if len(begun) == 1 or is_out_of_reach:
            for position, write in enumerate(begun):
                write.answer(error=_like(error) if position else error)
            return rest
        for write in culprit or begun:
            write.alone = True
        return writes


def _like(error: BaseException) -> BaseException:
    """Each thread raises its own, since an exception holds its traceback."""
    other = copy.copy(error)
    other.__cause__ = error.__cause__
    return other


def _forget_the_parents_writes() -> None:
    for queue in _queues:
        queue.reset()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents_writes)
