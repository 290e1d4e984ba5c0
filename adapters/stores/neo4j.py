"""The production store: Neo4j 5.26 or newer, alone, in a cluster or on Aura."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j import ManagedTransaction, exceptions

from whilom.adapters.stores import neo4j_cypher, neo4j_statements
from whilom.adapters.stores.neo4j_rows import CLAIM_INDEXES, FACT_INDEXES, Rows
from whilom.engine.cypher import CypherResult, Query
from whilom.engine.errors import FormatError, InputError, StoreError, UnavailableError
from whilom.engine.ports import FORMAT, Reader, Scrub, T, Writer
from whilom.engine.records import Head

_UNIQUE = {
    "store": ("WhilomStore", "name"),
    "tenant": ("WhilomTenant", "tenant"),
    "item": ("WhilomItem", "tenant", "shelf", "key"),
    "entity": ("Entity", "tenant", "key"),
    "predicate": ("Predicate", "tenant", "key"),
    "record_id": ("Record", "tenant", "id"),
    "record_seq": ("Record", "tenant", "seq"),
    "record_key": ("Record", "tenant", "key", "scope"),
}
_INDEXES = {
    "entity_name": ("(x:Entity)", "name"),
    "record_kind": ("(x:Record)", "tenant", "kind", "scope"),
    "record_session": ("(x:Record)", "tenant", "session", "scope"),
    "record_restricted": ("(x:Record)", "tenant", "restricted"),
    "alias_name": ("(x:Alias)", "tenant", "subject_key", "scope"),
    "alias_other": ("(x:Alias)", "tenant", "object_key", "scope"),
    **{f"claim_{name}": ("(x:Claim)", *fields) for name, fields in CLAIM_INDEXES.items()},
    **{f"fact_{name}": ("()-[x:FACT]-()", *fields) for name, fields in FACT_INDEXES.items()},
}

_TENANT = "(t:WhilomTenant {tenant: $tenant})"
_LOCK = "SET t.locked = true REMOVE t.locked"


class _Unsettled(Exception):
    """A read may have overlapped a write."""


class Neo4jStore:
    """Neo4j reads whatever is committed, statement by statement, and a commit becomes visible bit by bit.

    So writers lock the tenant's node and stamp it with a new version. A read runs without the lock only if
    the version, before and after it, is one whose commit this process knows to be complete.
    """

    def __init__(self, uri: str, auth: tuple[str, str] | None, database: str | None, timeout: float) -> None:
        self._address, self._database = _parsed(uri, database)
        self._settled: dict[str, str] = {}
        self._closed = False
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        with self._explaining():
            self._driver = neo4j.GraphDatabase.driver(
                self._address,
                auth=auth,
                max_transaction_retry_time=timeout,
                connection_timeout=min(timeout, 15) or 15,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        try:
            with self._session() as session:
                # Fails at once where a transaction would retry, so that a wrong address is quick to find.
                self._driver.verify_connectivity()
                self._prepare(session)
        except BaseException:
            self.close()
            raise

    def _prepare(self, session: neo4j.Session) -> None:
        version = session.execute_read(_one, "MATCH (s:WhilomStore) RETURN max(s.format)")
        if version is None:
            for statement in _schema():
                try:
                    session.execute_write(_one, statement)
                except exceptions.ClientError as error:
                    # Another process is opening the store for the first time too.
                    if "AlreadyExists" not in (error.code or ""):
                        raise
            session.execute_write(_one, "CALL db.awaitIndexes(600)")
            stamp = "MERGE (s:WhilomStore {name: 'whilom'}) ON CREATE SET s.format = $format RETURN s.format"
            version = session.execute_write(_one, stamp, format=FORMAT)
        if version > FORMAT:
            raise FormatError(
                f"The store at {self._address} has format version {version}, and this release reads up to "
                f"{FORMAT}. Upgrade Whilom."
            )

    @contextmanager
    def _session(self, fetch_size: int = -1, mode: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        if self._closed:
            raise StoreError("This memory is closed. Open it again.")
        with (
            self._explaining(),
            self._driver.session(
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
        except exceptions.IncompleteCommit as error:
            raise UnavailableError(
                f"{where} went away during a commit, so the write may or may not be stored. "
                "Repeat it with the same idempotency key."
            ) from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired, OSError) as error:
            raise UnavailableError(f"{where} can't be reached. Check the address and that it is running.") from error
        except exceptions.Neo4jError as error:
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

    def read(self, tenant: str, work: Callable[[Reader], T]) -> T:
        def unlocked(tx: ManagedTransaction, check_settled: bool) -> T:
            head, version = _head(tx, f"MATCH {_TENANT}", tenant)
            if check_settled and version != self._settled.get(tenant):
                raise _Unsettled
            try:
                result = work(Rows(tx, tenant, head))
            except Exception as error:
                # Half a commit can make a read fail in any way. If the error is real, it recurs under the lock.
                if check_settled and version:
                    raise _Unsettled from error
                raise
            if _head(tx, f"MATCH {_TENANT}", tenant)[1] != version:
                raise _Unsettled
            return result

        with self._session() as session:
            try:
                return session.execute_read(unlocked, True)
            except _Unsettled:
                pass
            try:
                return self._locked(session, f"MATCH {_TENANT} {_LOCK}", tenant, work)
            except exceptions.Forbidden:
                # A user who may only read can't take the lock, and makes do with comparing versions.
                for _ in range(20):
                    try:
                        return session.execute_read(unlocked, False)
                    except _Unsettled:
                        continue
                raise UnavailableError("Writes kept changing the tenant during this read. Try again.") from None

    def write(self, tenant: str, work: Callable[[Writer], T]) -> T:
        with self._session() as session:
            return self._locked(session, f"MERGE {_TENANT} {_LOCK}", tenant, work)

    def _locked(self, session: neo4j.Session, lock: str, tenant: str, work: Callable[[Rows], T]) -> T:
        def transaction(tx: ManagedTransaction) -> tuple[T, str | None]:
            head, version = _head(tx, lock, tenant)
            rows = Rows(tx, tenant, head)
            result = work(rows)
            if rows.changed or rows.head() != head:
                version = secrets.token_hex(8)
                rows.finish(version)
            return result, version

        result, version = session.execute_write(transaction)
        if version:
            self._settled[tenant] = version
        return result

    def cypher(self, query: Query) -> CypherResult:
        return neo4j_cypher.run(lambda: self._session(min(query.max_rows + 1, 10_000), neo4j.READ_ACCESS), query)

    def tenants(self) -> list[str]:
        with self._session() as session:
            return sorted(session.execute_read(_one, "MATCH (t:WhilomTenant) RETURN collect(t.tenant)"))

    def scrub(self, wait: float | None) -> Scrub:
        return "logical"

    def close(self) -> None:
        self._closed = True
        self._driver.close()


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


def _schema() -> Iterator[str]:
    def on(fields: list[str]) -> str:
        return "({})".format(", ".join(f"x.{field}" for field in fields))

    for name, (label, *fields) in _UNIQUE.items():
        yield f"CREATE CONSTRAINT whilom_{name} IF NOT EXISTS FOR (x:{label}) REQUIRE {on(fields)} IS UNIQUE"
    for name, (pattern, *fields) in _INDEXES.items():
        yield f"CREATE INDEX whilom_{name} IF NOT EXISTS FOR {pattern} ON {on(fields)}"
    yield """CREATE FULLTEXT INDEX whilom_words IF NOT EXISTS FOR (x:Record) ON EACH [x.words] OPTIONS
        {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: false}}"""


def _one(tx: ManagedTransaction, /, cypher: str, **parameters: Any) -> Any:
    return next(iter(neo4j_statements.run(tx, cypher, **parameters)), None)


def _head(tx: ManagedTransaction, find: str, tenant: str) -> tuple[Head, str | None]:
    found = _one(tx, f"{find} RETURN properties(t)", tenant=tenant) or {}
    return Head(**{field: found[field] for field in Head._fields if field in found}), found.get("version")
