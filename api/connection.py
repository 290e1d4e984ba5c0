"""An open store and the tenant in it. Every view of a memory shares one."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from whilom.engine import audit, times
from whilom.engine.audit import Event
from whilom.engine.errors import InputError, StoreError, shown
from whilom.engine.ledger import Caller, Ledger
from whilom.engine.ports import Reader, Store, T, Writer
from whilom.engine.records import Head
from whilom.engine.served import served
from whilom.read_log import ReadLog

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
    if isinstance(location, str) and re.fullmatch(r"[\w.-]{2,}:\d{2,5}", location):
        raise InputError(
            f"The store {shown(location)} looks like a server. Write neo4j://{location}, or ./ for a file."
        )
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
    """Every read and write goes through here, and so into the audit log."""

    def __init__(self, store: Store, tenant: str, clock: Clock | None, *, audit_reads: bool = True) -> None:
        self.store, self._tenant = store, tenant
        self.time: Clock = clock or (lambda: datetime.now(UTC))
        self._audit_reads = audit_reads
        self._warned = False
        self.reads = ReadLog(self._log)

    def _clock(self) -> int:
        return times.instant(self.time(), "The clock's time")

    def read(self, caller: Caller, action: str | None, work: Callable[[Reader, int], T]) -> T:
        """`work` also gets the time. A read that discloses nothing has no `action`."""
        clock = self._clock()

        def transaction(tx: Reader) -> tuple[T, Head]:
            head = self._usable(tx.head(), clock)
            # Never before the last write, so that it is seen even if its clock ran ahead of this one.
            return work(tx, max(clock, head.recorded_at)), head

        result, head = self.store.read(self._tenant, transaction)
        # Asking about a tenant that doesn't exist must not create it.
        if action and self._audit_reads and head.audit_seq:
            self.reads.add(Event(clock, caller.actor, action, served=served(result)))
        return result

    def write(self, caller: Caller, action: str, work: Callable[[Ledger], T]) -> T:
        def transaction(tx: Writer) -> T:
            clock = self._clock()
            self._usable(tx.head(), clock)
            ledger = Ledger(tx, caller, clock)
            result = work(ledger)
            disclosed = sorted(set(served(result)).difference(ledger.written))
            audit.append(tx, [Event(ledger.now, caller.actor, action, ledger.written, disclosed, ledger.detail)])
            return result

        return self.store.write(self._tenant, transaction)

    def _log(self, events: Sequence[Event]) -> None:
        self.store.write(self._tenant, lambda tx: audit.append(tx, events))

    def close(self) -> None:
        self.reads.close()
        self.store.close()

    def _usable(self, head: Head, clock: int) -> Head:
        if head.copying:
            raise StoreError("A copy into this tenant has not finished. Wait for it, or run the copy again.")
        if head.recorded_at > clock + times.DAY and not self._warned:
            self._warned = True
            logging.getLogger("whilom").warning(
                "The tenant's last write was recorded at %s, ahead of the clock, so that time counts as now.",
                times.text(head.recorded_at),
            )
        return head


class Viewpoint:
    """What the parts of `Memory` have in common."""

    def __init__(self, connection: Connection, caller: Caller) -> None:
        self._connection, self._caller, self._view = connection, caller, caller.view

    def _read(self, action: str | None, work: Callable[[Reader, int], T]) -> T:
        return self._connection.read(self._caller, action, work)

    def _write(self, action: str, work: Callable[[Ledger], T]) -> T:
        return self._connection.write(self._caller, action, work)
