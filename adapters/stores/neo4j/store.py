"""The production store: Neo4j 5.26 or newer, alone, in a cluster or on Aura."""

import os
import random
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Generic
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j import exceptions

from whilom.adapters.stores.neo4j import native_cypher, schema
from whilom.adapters.stores.neo4j.dropped_connections import Silence
from whilom.adapters.stores.neo4j.lock_waits import Waits
from whilom.adapters.stores.neo4j.rows import Rows
from whilom.adapters.stores.neo4j.statements import LOCK, TENANT, Changed, Stamp, Statements, Unlocked, head
from whilom.engine.bookkeeping import audit
from whilom.engine.cypher.results import CypherResult, Query
from whilom.engine.model.errors import FormatError, InputError, StoreError, UnavailableError, WhilomError
from whilom.engine.model.records import FORMAT
from whilom.engine.ports.store import Reader, Scrub, T, Writer

_DRIVER_ERRORS = (exceptions.Neo4jError, exceptions.DriverError)

_inherited: list[neo4j.Driver] = []
"""A parent process's. They are kept, since a connection that is collected tells the server goodbye."""


@dataclass
class _Commit(Generic[T]):
    """One that was sent, and may have been stored though no answer came."""

    result: T
    before: Stamp
    after: Stamp

    def was_stored(self, now: Stamp, tx: Reader) -> bool | None:
        """Under the lock. None if others have written since, and it left nothing to tell by."""
        if now.get("version") in (self.before.get("version"), self.after["version"]):
            return now == self.after
        if head(self.after).audit_seq == head(self.before).audit_seq:
            return None
        return audit.passed_through(tx, head(self.after))


class Neo4jStore:
    """Neo4j reads whatever is committed, statement by statement, and a commit becomes visible bit by bit.

    So writers lock the tenant's node and stamp it with a new version. A read needs no lock if it starts from the
    node as an earlier transaction saw it, whose bookmark makes it wait until the commit is visible in full, and if no
    commit before its end wrote what it read.
    """

    def __init__(self, uri: str, auth: tuple[str, str] | None, database: str | None, timeout: float) -> None:
        self._address, self._database = _parsed(uri, database)
        self._auth, self.timeout = auth, timeout
        self._seen: dict[str, Stamp] = {}
        self._closed = False
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._start()
        try:
            with self._explaining():
                # Fails at once where a transaction would retry, so that a wrong address is quick to find.
                self._driver.verify_connectivity()
            # A session that doesn't name its database spends a round trip on asking for it.
            version, self._database = self._retried(lambda session: schema.prepare(session, FORMAT))
            if version > FORMAT:
                raise FormatError(
                    f"The store at {self._address} has format version {version}, and this release reads up to "
                    f"{FORMAT}. Upgrade Whilom."
                )
        except BaseException:
            self.close()
            raise

    def _start(self) -> None:
        """Makes what each process needs its own of."""
        self._waits = Waits(self._session, self.timeout)
        self._silence = Silence(self._address, self._auth, self.timeout)
        with self._explaining():
            self._driver = neo4j.GraphDatabase.driver(
                self._address,
                auth=self._auth,
                connection_timeout=min(self.timeout, 15) or 15,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        self._silence.watch(self._driver)
        self._process = os.getpid()

    def _own_driver(self) -> neo4j.Driver:
        """On a connection that a fork has left in two processes, each could be given the other's answers."""
        if self._process != os.getpid():
            _inherited.append(self._driver)
            self._start()
        return self._driver

    @contextmanager
    def _session(
        self, fetch_size: int = -1, mode: str = neo4j.WRITE_ACCESS, *, retry: bool = False
    ) -> Iterator[neo4j.Session]:
        if self._closed:
            raise StoreError("This memory is closed. Open it again.")
        if not retry:
            self._silence.restart()
        with (
            self._explaining(),
            self._own_driver().session(
                database=self._database,
                bookmark_manager=self._bookmarks,
                fetch_size=fetch_size,
                default_access_mode=mode,
            ) as session,
        ):
            yield session

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        where = f"Neo4j at {self._address}"
        try:
            yield
        except exceptions.AuthError as error:
            raise StoreError(
                f"{where} refused the user name or password. "
                "Set WHILOM_NEO4J_USER and WHILOM_NEO4J_PASSWORD, or pass auth=(user, password)."
            ) from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired, OSError) as error:
            raise UnavailableError(f"{where} can't be reached. Check the address and that it is running.") from error
        except exceptions.Neo4jError as error:
            if "AuthenticationRateLimit" in (error.code or ""):
                raise StoreError(
                    f"{where} has locked the account after too many wrong passwords. "
                    "Wait a few seconds, and mend whatever is sending the wrong one."
                ) from error
            if "Memory" in (error.code or ""):
                raise StoreError(
                    f"{where} has too little memory for this transaction, so nothing was stored. "
                    "Raise its heap, or write less at once (`whilom import --commit-every 10000`)."
                ) from error
            kind = UnavailableError if error.is_retryable() else StoreError
            too_old = isinstance(error, exceptions.CypherSyntaxError)
            remedy = "Whilom needs Neo4j 5.26 or newer." if too_old else "Check the database's name, rights and log."
            raise kind(f"{where} failed: {error.message} {remedy}") from error
        except exceptions.DriverError as error:
            raise StoreError(f"{where} can't be used: {error}. Check the address.") from error

    def _retried(self, attempt: Callable[[neo4j.Session], T], mode: str = neo4j.WRITE_ACCESS) -> T:
        """Until `timeout` after the first failed wait began, and at least once, as a pooled connection may be dead."""
        deadline, pause = None, 0.05
        while True:
            try:
                with self._session(mode=mode, retry=deadline is not None) as session:
                    return attempt(session)
            except UnavailableError as error:
                too_late = self._silence.left <= 0 or (deadline and time.monotonic() >= deadline)
                if too_late or not isinstance(error.__cause__, _DRIVER_ERRORS):
                    raise
            deadline = deadline or self._silence.since + self.timeout
            time.sleep(max(0, min(pause * random.uniform(0.5, 1), deadline - time.monotonic())))
            pause = min(2 * pause, 2)

    def read(self, tenant: str, work: Callable[[Reader], T]) -> T:
        with suppress(Changed):
            return self._unlocked(tenant, work, tries=5)
        try:
            return self._locked(f"MATCH {TENANT} {LOCK}", tenant, work)
        except StoreError as error:
            if not isinstance(error.__cause__, exceptions.Forbidden):
                raise
        # A user who may only read can't take the lock.
        with suppress(Changed):
            return self._unlocked(tenant, work, tries=20)
        raise UnavailableError("Writes kept changing the tenant during this read. Try again.")

    def _unlocked(self, tenant: str, work: Callable[[Reader], T], tries: int) -> T:
        def once(session: neo4j.Session, stamp: Stamp, is_fresh: bool) -> T:
            statements = Unlocked(session, tenant, stamp, is_fresh=is_fresh)
            try:
                result = work(Rows(statements, stamp))
            except Exception as error:
                # An old head, or half a commit, can make a read fail in any way.
                if not isinstance(error, Changed):
                    statements.read.add(() if isinstance(error, WhilomError) else None)
                    statements.confirm()
                raise
            statements.confirm()
            return result

        def attempt(session: neo4j.Session) -> T:
            stamp = self._seen.get(tenant) or Statements(session, tenant).stamp()
            for tried in range(tries):
                try:
                    return once(session, stamp, is_fresh=tried > 0)
                except Changed as change:
                    stamp = change.stamp
                finally:
                    self._saw(tenant, stamp)
            raise Changed(stamp)

        return self._retried(attempt, neo4j.READ_ACCESS)

    def _saw(self, tenant: str, stamp: Stamp) -> None:
        # Asking about tenants that don't exist must not fill memory.
        if stamp or tenant in self._seen:
            self._seen[tenant] = stamp

    def write(self, tenant: str, work: Callable[[Writer], T]) -> T:
        return self._locked(f"MERGE {TENANT} {LOCK}", tenant, work)

    def _locked(self, lock: str, tenant: str, work: Callable[[Rows], T]) -> T:
        unanswered: _Commit[T] | None = None

        def attempt(session: neo4j.Session) -> T:
            nonlocal unanswered
            version = secrets.token_hex(8)
            with self._waits.ended_if_dropped(version), session.begin_transaction({"whilom": version}) as tx:
                statements = Statements(tx, tenant)
                with self._waits.limited(version):
                    stamp = statements.stamp(lock)
                rows = Rows(statements, stamp)
                if unanswered:
                    if (stored := unanswered.was_stored(stamp, rows)) is None:
                        raise UnavailableError("Others have written since.")
                    if stored:
                        return unanswered.result
                    unanswered = None
                result = work(rows)
                if rows.changed or rows.head() != head(stamp):
                    before, stamp = stamp, {**stamp, **rows.finish(version)}
                    unanswered = _Commit(result, before, stamp)
                try:
                    tx.commit()
                except exceptions.Neo4jError as error:
                    if "Memory" in (error.code or ""):
                        unanswered = None
                    raise
            self._saw(tenant, stamp)
            return result

        try:
            return self._retried(attempt)
        except WhilomError as error:
            if not unanswered:
                raise
            raise UnavailableError(
                f"Neo4j at {self._address} did not confirm a commit, so the write may or may not be stored. "
                "Repeat it with the same idempotency key."
            ) from error

    def cypher(self, query: Query) -> CypherResult:
        return native_cypher.run(lambda: self._session(min(query.max_rows + 1, 10_000), neo4j.READ_ACCESS), query)

    def tenants(self) -> list[str]:
        cypher = "MATCH (t:WhilomTenant) RETURN t.tenant"
        return sorted(self._retried(lambda session: session.run(cypher).value(), neo4j.READ_ACCESS))

    def scrub(self, wait: float | None) -> Scrub:
        # No setting or procedure clears deleted text from the string store, the range indexes or Lucene's files.
        return "logical"

    def is_unused(self) -> bool:
        # Neo4j never forgets a property's name, and every tenant has this one.
        cypher = "CALL db.propertyKeys() YIELD propertyKey WHERE propertyKey = 'audit_hash' RETURN 1"
        return not self._retried(lambda session: session.run(cypher).value())

    def close(self) -> None:
        self._closed = True
        self._own_driver().close()


def _parsed(uri: str, database: str | None) -> tuple[str, str | None]:
    """The driver's address, and the database, which may be given as the URI's path."""
    try:
        parts = urlsplit(uri)
        has_address = parts.hostname and (parts.port is None or parts.port > 0)
    except ValueError:
        has_address = False
    # The URI isn't quoted in these messages, since it may hold a password.
    if "@" in uri:
        raise InputError(
            "The store's URI holds a user or password, which would show in logs and process lists. "
            "Set WHILOM_NEO4J_USER and WHILOM_NEO4J_PASSWORD, or pass auth=(user, password)."
        )
    if not has_address:
        raise InputError("The store's URI has no valid host and port. Write it as neo4j://localhost:7687.")
    return parts._replace(path="").geturl(), database or unquote(parts.path.strip("/")) or None
