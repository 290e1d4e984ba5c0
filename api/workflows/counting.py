"""Reads that rest on the tenant's census."""

from collections.abc import Callable
from contextlib import suppress

from whilom.engine.bookkeeping import census
from whilom.engine.bookkeeping.census import Census
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.errors import StoreError
from whilom.engine.ports.store import Reader, T
from whilom.runtime.connection import Connection


def read(connection: Connection, caller: Caller, work: Callable[[Reader, Census, int], T]) -> T:
    """Runs `work(tx, census, now)`. After an upgrade, a restore or a copy, the first call also stores the census."""

    def counted(tx: Reader, now: int) -> tuple[T, bool]:
        sums, is_behind = census.current(tx)
        return work(tx, sums, now), is_behind

    result, is_behind = connection.read(caller, None, counted)
    # A store that can't be written to is only slower.
    with suppress(StoreError):
        while is_behind and connection.meter.counts_reads:
            is_behind = connection.write_unlogged(census.catch_up)
    return result
