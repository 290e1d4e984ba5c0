"""What a retraction does to the records derived from its target."""

from collections.abc import Collection, Iterable

from whilom.engine.ports import Reader
from whilom.engine.records import Record
from whilom.engine.trust import STANDARD


class Withdrawals:
    """Works out when records went stale. They must be asked about in recorded order."""

    def __init__(self, retractions: Iterable[Record], settled: Iterable[Record] = ()) -> None:
        self._retracted: dict[str | None, int] = {}
        for record in retractions:
            if record.kind == "retraction" and record.trust >= STANDARD:
                self._retracted.setdefault(record.target, record.recorded_at)
        self._withdrawn = {r.id: r.state.withdrawn_at for r in settled if r.state.withdrawn_at is not None}

    def time_of(self, record: Record) -> int | None:
        # A retraction is final: it doesn't go stale with its own sources.
        if record.kind == "retraction":
            return None
        causes = [self._retracted.get(record.id), *map(self._withdrawn.get, record.sources)]
        first = min((time for time in causes if time is not None), default=None)
        if first is not None:
            first = self._withdrawn[record.id] = max(first, record.recorded_at)
        return first


def rewithdrawn(tx: Reader, targets: Collection[str], without: Collection[str] = ()) -> list[Record]:
    """The records whose withdrawal changes with the retractions of `targets`, each in its new state."""
    reached = [record for record in tx.reach(targets, down=True) if record.id not in without]
    outside = {source for record in reached for source in record.sources} - {record.id for record in reached}
    withdrawals = Withdrawals(reached, tx.records("id", outside) if outside else ())
    return [
        record._replace(state=record.state._replace(withdrawn_at=time))
        for record in reached
        if (time := withdrawals.time_of(record)) != record.state.withdrawn_at
    ]
