"""Notes which records recall has returned, without making it wait for a write."""

from collections.abc import Iterable, Sequence

from whilom.engine.bookkeeping import recall_counts
from whilom.engine.bookkeeping.revisions import Touched
from whilom.runtime.connection import Connection
from whilom.runtime.deferred import Deferred

# If the store can't be written, uses are lost, which is better than a failed recall or a full memory.
_MOST_WAITING = 100_000


class Reinforcement:
    """Collects the uses, as one of a connection's caches."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.waiting = Deferred(self._save, "%d uses of records were not saved. %s")

    def add(self, ids: Iterable[str], at: int) -> None:
        if len(self.waiting) < _MOST_WAITING:
            for id in ids:
                self.waiting.add((id, at))

    def _save(self, used: Sequence[tuple[str, int]]) -> None:
        self._connection.write_unlogged(lambda tx: recall_counts.add(tx, used))

    def drop(self, touched: Touched) -> None:
        """It holds only ids, and those that have gone are left out as it saves."""

    def close(self) -> None:
        self.waiting.close()
