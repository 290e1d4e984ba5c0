"""Keeps what a process holds under a size, by letting go of what was used least recently."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from whilom.engine.model.errors import InputError, shown

DEFAULT_MEGABYTES = 1_024

LetGo = Callable[[], None]


class Entry(NamedTuple):
    key: int
    nbytes: int
    let_go: LetGo


class Budget:
    def __init__(self, nbytes: float) -> None:
        self._most, self.used = nbytes, 0
        self._entries: OrderedDict[int, Entry] = OrderedDict()
        self._lock, self._process = threading.Lock(), os.getpid()

    def _locked(self) -> threading.Lock:
        if self._process != os.getpid():
            # A thread that the fork left behind may have held it.
            self._lock, self._process = threading.Lock(), os.getpid()
        return self._lock

    def use(self, entries: Iterable[Entry]) -> list[LetGo]:
        """Counts these as just used, and returns what must go to make room. They stay, even if they alone are over."""
        with self._locked():
            kept, going = 0, []
            for entry in entries:
                self._release(entry.key)
                self._entries[entry.key], self.used, kept = entry, self.used + entry.nbytes, kept + 1
            while self.used > self._most and len(self._entries) > kept:
                _, oldest = self._entries.popitem(last=False)
                self.used -= oldest.nbytes
                going.append(oldest.let_go)
            return going

    def release(self, key: int) -> None:
        with self._locked():
            self._release(key)

    def _release(self, key: int) -> None:
        if entry := self._entries.pop(key, None):
            self.used -= entry.nbytes


class IndexBudget:
    """The memory for recall, which the tenants of one open store share."""

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        if isinstance(megabytes, bool) or not isinstance(megabytes, int | float) or not megabytes >= 0:
            raise InputError(f"index_memory can't be {shown(megabytes)}. Give a number of megabytes, such as 1024.")
        self.scopes = Budget(megabytes * 2**20 * 7 / 8)
        self.views = Budget(megabytes * 2**20 / 8)
        """What readers may see of the scopes. It is quick to work out again, so it can't push a scope out."""
