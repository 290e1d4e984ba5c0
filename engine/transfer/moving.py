"""Moves tenants that are in use to another store, and stops their writers only for the last changes.

It copies them while they are written to, catches up, fences them all, takes the last changes, and opens them in the
target. No tenant is ever usable in both stores.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import methodcaller

from whilom.engine.bookkeeping import audit, departures, shelves
from whilom.engine.bookkeeping.departures import NEWCOMERS, Departure, Stage
from whilom.engine.model.errors import WhilomError
from whilom.engine.model.records import Head, new_id
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Store, Writer
from whilom.engine.transfer.copying import Arrival, CopyReport, check_free, is_free, open_with
from whilom.engine.transfer.mirroring import Mirror

_FEW_CHANGES = 100
_MOST_ROUNDS = 10
_ROUND_EVERY = 10.0
"""In seconds. How often the tenants that are copied catch up while others are being copied."""
_READS_LOGGED_IN = 1.5
"""In seconds. Each process logs its reads a second after it serves them."""


class Move:
    """`announce` logs a tenant's move in the source, before it is copied."""

    def __init__(
        self, source: Store, target: Store, announce: Callable[[str], None], progress: Callable[[str, int, int], None]
    ) -> None:
        self._source, self._target, self._announce, self._progress = source, target, announce, progress
        self._id = new_id()
        self._arrivals: dict[str, Arrival] = {}
        self._mirrors: dict[str, Mirror] = {}
        self._fences: dict[str, Departure | None] = {}
        """What interrupted runs left in the source, and this one may take over."""
        self._undoable: list[str] = []
        """The tenants that are marked in the source, and surely not open in the target."""

    def run(self, tenants: Sequence[str], *, is_whole: bool) -> list[CopyReport]:
        """With `is_whole`, the tenants that are made meanwhile move too, and the source then takes no new one."""
        waiting = [tenant for tenant in tenants if not self._has_arrived(tenant)]
        try:
            if is_whole:
                # Once it exists, a tenant's first write locks it, and so ends before the fence or is refused.
                self._source.write(NEWCOMERS, lambda tx: None)
            self._fill(waiting)
            if is_whole:
                self._begin(NEWCOMERS, "fenced")
                self._fill(self._newcomers(tenants))
            reports = self._hand_over()
            # On Neo4j, one that was already being committed as the move began took no such lock.
            while is_whole and (late := self._newcomers(tenants)):
                self._fill(late)
                reports += self._hand_over()
        except BaseException:
            for tenant in self._undoable:
                with suppress(WhilomError):
                    self._advance(tenant, None)
            raise
        for tenant in (*self._arrivals, *[NEWCOMERS] * is_whole):
            self._advance(tenant, "moved")
        return reports

    def _has_arrived(self, tenant: str) -> bool:
        """In an earlier run. Raises if it has gone elsewhere, or the target has another of its name."""
        here, there = (store.read(tenant, methodcaller("head")) for store in (self._source, self._target))
        if departures.is_fenced(here) and self._target.read(tenant, partial(_continues, here)):
            return True
        # Only an unfinished arrival shows that the move which fenced it opened it nowhere.
        if (departure := departures.of(here)) and (departure.stage == "moved" or not there.copying):
            departures.check(here)
        check_free(self._target, tenant)
        self._fences[tenant] = departure
        return False

    def _newcomers(self, known: Sequence[str]) -> list[str]:
        new = set(departures.tenants(self._source)).difference(known, self._arrivals)
        return [tenant for tenant in sorted(new) if not self._has_arrived(tenant)]

    def _fill(self, tenants: Sequence[str]) -> None:
        next_round = time.monotonic() + _ROUND_EVERY
        for _ in (step for tenant in tenants for step in self._steps(tenant)):
            if time.monotonic() > next_round:
                self._round()
                next_round = time.monotonic() + _ROUND_EVERY

    def _steps(self, tenant: str) -> Iterator[None]:
        arrival = self._arrivals[tenant] = Arrival(self._target, tenant)
        # First, so that an earlier run can no longer open the tenant there when its fence is lifted here.
        arrival.begin()
        self._begin(tenant, "copying")
        self._announce(tenant)
        mirror = Mirror(self._source, arrival, tenant, self._id)
        last = self._source.read(tenant, lambda tx: tx.head().seq)
        for reached in mirror.fill():
            self._progress(tenant, reached, max(last, mirror.head.seq))
            yield
        self._mirrors[tenant] = mirror

    def _round(self) -> int:
        return sum(mirror.catch_up() for mirror in self._mirrors.values())

    def _hand_over(self) -> list[CopyReport]:
        for _ in range(_MOST_ROUNDS):
            if self._round() <= _FEW_CHANGES:
                break
        self._let_reads_be_logged()
        for tenant in self._mirrors:
            self._advance(tenant, "fenced")
        self._round()
        mirrors, self._mirrors = self._mirrors, {}
        return [self._open(tenant, mirror) for tenant, mirror in mirrors.items()]

    def _let_reads_be_logged(self) -> None:
        for tenant in self._mirrors:
            self._advance(tenant, "closing")
        if any(self._source.read(tenant, methodcaller("items", shelves.READERS, limit=1)) for tenant in self._mirrors):
            time.sleep(_READS_LOGGED_IN)

    def _open(self, tenant: str, mirror: Mirror) -> CopyReport:
        def finish(tx: Writer) -> str:
            open_with(mirror.head, tx)
            return audit.head(tx)

        # A commit that fails may yet be stored, so from here the fence stays.
        self._undoable.remove(tenant)
        audit_head = self._arrivals[tenant].write(finish)
        return CopyReport(tenant=tenant, records=mirror.records, facts=mirror.facts, audit_head=audit_head)

    def _begin(self, tenant: str, stage: Stage) -> None:
        def mark(tx: Writer) -> None:
            # Another move may have fenced it since it was looked at, and be about to open it elsewhere.
            if tenant != NEWCOMERS and departures.of(tx.head()) != self._fences.get(tenant):
                departures.check(tx.head())
            departures.put(tx, Departure(self._id, stage))

        self._undoable.append(tenant)
        self._source.write(tenant, mark)

    def _advance(self, tenant: str, stage: Stage | None) -> None:
        """None calls the move off."""

        def mark(tx: Writer) -> None:
            if (departure := departures.of(tx.head())) and departure.id == self._id:
                departures.put(tx, stage and Departure(self._id, stage))
                if stage is None:
                    tx.put_items(shelves.JOURNAL, dict.fromkeys(key for key, _ in scanning.items(tx, shelves.JOURNAL)))

        self._source.write(tenant, mark)


def _continues(source: Head, target: Reader) -> bool:
    """Whether the target has the tenant in use, with all that the source has. An earlier copy has only some."""
    head = target.head()
    if is_free(head) or departures.is_fenced(head) or head.secret != source.secret:
        return False
    is_pruned = any(entry.seq > source.audit_seq for entry in audit.entries(target, 0, 1))
    return is_pruned or audit.passed_through(target, source)
