"""Holds the indexes of the scopes that were searched lately, and tells each of the changes to its records."""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from whilom.engine.bookkeeping import revisions
from whilom.engine.bookkeeping.revisions import EVERYTHING, Mark, Touched
from whilom.engine.model import scopes
from whilom.engine.model.records import Head
from whilom.engine.model.scopes import View
from whilom.queries.recall.index.joined import Joined
from whilom.queries.recall.index.shard import Shard
from whilom.queries.recall.index.visible import Visible
from whilom.runtime.budget import Entry, IndexBudget

_SELECTIONS_A_VIEW = 4
_BYTES_A_SELECTION, _BYTES_A_VISIBLE_ROW = 20_000, 220
_ANY = ""
"""In the place of a scope's digest, for a shard of many scopes."""


class Source(NamedTuple):
    """What one shard is of."""

    key: bytes
    scope: str | None
    """None for all the other scopes that a wild view sees. They share a shard, since there may be thousands."""
    has: Callable[[str], bool]


def sources(view: View) -> list[Source]:
    """Those of a view, widest first. The last is of no other view."""
    own = scopes.visible_from(view.scope)
    found = [Source(_key(scope), scope, scope.__eq__) for scope in own]
    if view.wild:
        key = _key(repr((view.scope, sorted(view.any_of), view.everything)))
        found.append(Source(key, None, lambda scope: scope not in own and view.sees(scope)))
    return found


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


class _Held:
    def __init__(self, key: bytes, digest: str) -> None:
        self.key, self.digest, self.shard = key, digest, Shard()
        self.selections: dict[Hashable, Visible] = {}
        """Of the view whose last source this is."""
        self.reads: list[_Held] = []
        """What those selections are made from."""
        self.read_by: set[_Held] = set()


class Shards:
    def __init__(self, budget: IndexBudget) -> None:
        self._budget = budget
        self._held: dict[bytes, _Held] = {}
        self._by_digest: dict[str, set[_Held]] = defaultdict(set)
        self._secret = ""
        self.mark: Mark | None = None
        """Every shard has been told of the changes up to this."""
        self._lock, self._process = threading.RLock(), os.getpid()

    @property
    def lock(self) -> threading.RLock:
        """Held for bookkeeping, and never over a read."""
        if self._process != os.getpid():
            self._after_a_fork()
        return self._lock

    def _after_a_fork(self) -> None:
        """Drops whatever a thread that the fork left behind may have been changing."""
        was_free = self._lock.acquire(blocking=False)
        self._lock, self._process = threading.RLock(), os.getpid()
        for held in list(self._held.values()):
            locks = held.shard.loading, held.shard.changing, held.shard.index.sketch.drawing
            if not was_free or any(lock.locked() for lock in locks):
                self._drop(held)

    def find(self, source: Source) -> Shard | None:
        held = self._held.get(source.key)
        return held.shard if held else None

    def every(self) -> list[Shard]:
        with self.lock:
            return [held.shard for held in self._held.values()]

    def get(self, source: Source) -> Shard:
        """Its shard, which is empty if it is new. From here on it is told of every change."""
        with self.lock:
            if source.key not in self._held:
                digest = _ANY if source.scope is None else revisions.digest(self._secret, source.scope)
                self._held[source.key] = held = _Held(source.key, digest)
                self._by_digest[digest].add(held)
            return self._held[source.key].shard

    def discard(self, source: Source, shard: Shard) -> None:
        if (held := self._held.get(source.key)) and held.shard is shard:
            self._drop(held)

    def used(self, view: Sequence[Source]) -> None:
        """Counts these shards against the budget, and lets go of others to make room."""
        with self.lock:
            own = [held for source in reversed(view) if (held := self._held.get(source.key))]
            entries = [Entry(id(held), held.shard.index.nbytes, partial(self._drop, held)) for held in own]
            going = self._budget.scopes.use(entries)
        for let_go in going:
            let_go()

    def follow(self, since: Mark | None, touched: Touched, head: Head) -> None:
        """Applies what a read found to have changed since `mark` was `since`, unless another thread has got further."""
        with self.lock:
            if self.mark is None or self.mark == since or self.mark < Mark.of(head):
                self.apply(touched if head.secret == self._secret else EVERYTHING)
                self.mark, self._secret = Mark.of(head), head.secret

    def apply(self, touched: Touched) -> None:
        with self.lock:
            for held in list(self._held.values()) if touched.everything else ():
                self._drop(held)
            if changes := touched.by_digest():
                changes[_ANY] = touched.records(None), touched.erased(None)
            for digest, (seqs, erased) in changes.items():
                for held in list(self._by_digest.get(digest, ())):
                    self._change(held, seqs, erased)

    def _change(self, held: _Held, seqs: set[int] | None, erased: bool) -> None:
        if seqs:
            held.shard.changed(seqs, erased=erased)
        if seqs is None or 2 * held.shard.index.erased > held.shard.index.size:
            self._drop(held)
        elif seqs and erased:
            for reader in list(held.read_by):
                self._forget_selections(reader)

    def _drop(self, held: _Held) -> None:
        with self.lock:
            if self._held.get(held.key) is held:
                del self._held[held.key]
                self._by_digest[held.digest].discard(held)
                if not self._by_digest[held.digest]:
                    del self._by_digest[held.digest]
                self._budget.scopes.release(id(held))
                for reader in list(held.read_by):
                    self._forget_selections(reader)

    def _forget_selections(self, held: _Held) -> None:
        with self.lock:
            for other in held.reads:
                other.read_by.discard(held)
            held.selections, held.reads = {}, []
            self._budget.views.release(id(held))

    def selection(self, view: Sequence[Source], index: Joined, asked: Hashable) -> Visible | None:
        """What `keep` was given, if the view's rows are still the same."""
        held = self._held.get(view[-1].key)
        found = held.selections.get(asked) if held else None
        return found if found and found.index.state == index.state else None

    def keep(self, view: Sequence[Source], shards: Sequence[Shard], asked: Hashable, visible: Visible) -> None:
        """Keeps a view's last few selections, unless a shard that this one is made from has gone meanwhile."""
        with self.lock:
            reads = [held for source in view if (held := self._held.get(source.key))]
            if [held.shard for held in reads] != list(shards) or any(shard.is_stale for shard in shards):
                return
            own, state = reads[-1], visible.index.state
            kept = [pair for pair in own.selections.items() if pair[0] != asked and pair[1].index.state == state]
            own.selections, own.reads = dict([*kept, (asked, visible)][-_SELECTIONS_A_VIEW:]), reads
            for held in reads:
                held.read_by.add(own)
            nbytes = len(own.selections) * (_BYTES_A_SELECTION + _BYTES_A_VISIBLE_ROW * visible.index.size)
            going = self._budget.views.use([Entry(id(own), nbytes, partial(self._forget_selections, own))])
        for let_go in going:
            let_go()
