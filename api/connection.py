"""An open store and the tenant in it. Every view of a memory shares one."""

import os
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from whilom.engine import times
from whilom.engine.errors import InputError, shown
from whilom.engine.ledger import Ledger
from whilom.engine.ports import Reader, Store, T
from whilom.engine.scopes import View

Clock = Callable[[], times.Time]
Location = str | os.PathLike[str]

_NEO4J = re.compile(r"(neo4j|bolt)(\+s|\+ssc)?://", re.IGNORECASE)


def open_store(
    location: Location, *, auth: tuple[str, str] | None, database: str | None, create: bool, timeout: float
) -> Store:
    """Each store is imported here, when it is wanted, so that no program pays for the other two."""
    if not isinstance(location, str | os.PathLike) or not str(location).strip():
        raise InputError(f"The store can't be {shown(location)}. Give a path, ':memory:' or a neo4j:// URI.")
    if not isinstance(timeout, int | float) or not 0 <= timeout <= 86_400:
        raise InputError(f"timeout can't be {shown(timeout)}. Give a number of seconds, up to a day's.")
    if location == ":memory:":
        from whilom.adapters.stores.memory import NetworkxStore

        return NetworkxStore()
    if isinstance(location, str) and _NEO4J.match(location):
        from whilom.adapters.stores.neo4j import Neo4jStore

        return Neo4jStore(location, _credentials(auth), database, timeout)
    if isinstance(location, str) and (scheme := re.match(r"[A-Za-z][\w+.-]+://", location)):
        raise InputError(f"There is no store for {scheme[0]}. Give a path, ':memory:', neo4j:// or bolt://.")
    from whilom.adapters.stores.sqlite import SqliteStore

    return SqliteStore(location, create=create, timeout=timeout)


def _credentials(auth: Any) -> tuple[str, str] | None:
    if auth is None:
        password = os.environ.get("WHILOM_NEO4J_PASSWORD")
        return (os.environ.get("WHILOM_NEO4J_USER") or "neo4j", password) if password else None
    match auth:
        case (str(user), str(password)):
            return user, password
    raise InputError("auth must be a pair of strings: (user, password).")


class Connection:
    def __init__(self, store: Store, tenant: str, clock: Clock | None) -> None:
        self.store, self.tenant = store, tenant
        self._clock = clock or (lambda: datetime.now(UTC))

    def clock(self) -> int:
        return times.instant(self._clock(), "The clock's time")

    def now(self, tx: Reader) -> int:
        """Never before the last write, so that it is seen even if its clock ran ahead of this one."""
        return max(self.clock(), tx.head().recorded_at)

    def read(self, work: Callable[[Reader], T]) -> T:
        return self.store.read(self.tenant, work)

    def write(self, view: View, work: Callable[[Ledger], T]) -> T:
        return self.store.write(self.tenant, lambda tx: work(Ledger(tx, view, self.clock())))

    def close(self) -> None:
        self.store.close()


class Viewpoint:
    """What the parts of `Memory` have in common."""

    def __init__(self, connection: Connection, view: View) -> None:
        self._connection, self._view = connection, view
