"""An open store and the tenant in it. Every view of a memory shares one."""

import logging
import os
import re
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Protocol, TypeVar, cast

from whilom.engine.bookkeeping import audit, departures, revisions
from whilom.engine.bookkeeping.audit import Event
from whilom.engine.bookkeeping.disclosures import event_sizes, served
from whilom.engine.bookkeeping.revisions import Mark, Touched
from whilom.engine.bookkeeping.usage import Metered
from whilom.engine.ledger.guard import Guard
from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model import drafts, limits, names, times
from whilom.engine.model.errors import InputError, StoreError, UnavailableError, shown
from whilom.engine.model.records import FORMAT, Head
from whilom.engine.model.scopes import Labels, View, Wildcard
from whilom.engine.ports.models import Tokens
from whilom.engine.ports.store import Reader, Store, T, Writer
from whilom.engine.ports.write_policy import WritePolicy
from whilom.engine.privacy.minimisation import Detector
from whilom.engine.privacy.suppression import Known
from whilom.engine.privacy.write_filter import SuppressingFilter
from whilom.engine.timeline import declared
from whilom.engine.timeline.visibility import Visibility
from whilom.engine.upgrade.tenants import upgrade
from whilom.queries.graph import short_ids
from whilom.runtime.budget import IndexBudget
from whilom.runtime.llm import Language
from whilom.runtime.meter import Meter
from whilom.runtime.models import Models
from whilom.runtime.read_log import ReadLog
from whilom.runtime.shared_commits import SharedCommits, Short

Clock = Callable[[], times.Time]
Location = str | os.PathLike[str]

_MOST_UNLOGGED = 1_000_000
_NEO4J = re.compile(r"(neo4j|bolt)(\+s|\+ssc)?://", re.IGNORECASE)


def open_store(
    location: Location, *, auth: tuple[str, str] | None, database: str | None, create: bool, timeout: float
) -> Store:
    """Opens the store that a path or URI names. Only its own driver is imported, since each is slow to load."""
    if not isinstance(location, str | os.PathLike) or not str(location).strip():
        raise InputError(f"The store can't be {shown(location)}. Give a path, ':memory:' or a neo4j:// URI.")
    if not isinstance(timeout, int | float) or not 0 <= timeout <= 86_400:
        raise InputError(f"timeout can't be {shown(timeout)}. Give a number of seconds, up to a day's.")
    if location == ":memory:":
        from whilom.adapters.stores.networkx import NetworkxStore

        return NetworkxStore()
    if isinstance(location, str) and _NEO4J.match(location):
        from whilom.adapters.stores.neo4j.store import Neo4jStore

        return Neo4jStore(location, _credentials(auth), database, timeout)
    if isinstance(location, str) and (scheme := re.match(r"[A-Za-z][\w+.-]+://", location)):
        raise InputError(f"There is no store for {scheme[0]}. Give a path, ':memory:', neo4j:// or bolt://.")
    if isinstance(location, str) and re.fullmatch(r"[\w.-]{2,}:\d{2,5}", location):
        raise InputError(
            f"The store {shown(location)} looks like a server. Write neo4j://{location}, or ./ for a file."
        )
    from whilom.adapters.stores.sqlite.store import SqliteStore

    return SqliteStore(location, create=create, timeout=timeout)


def _credentials(auth: Any) -> tuple[str, str] | None:
    if auth is None:
        password = os.environ.get("WHILOM_NEO4J_PASSWORD")
        return (os.environ.get("WHILOM_NEO4J_USER") or "neo4j", password) if password else None
    match auth:
        case (str(user), str(password)):
            return user, password
    raise InputError("auth must be a pair of strings: (user, password).")


def checked_actor(actor: object) -> str | None:
    return None if actor is None else names.name(actor, "The actor", limits.LABEL_CHARS)


def checked_caller(tenant: object, scope: Labels | Wildcard | None, actor: object) -> Caller:
    name = names.name(tenant, "The tenant", limits.LABEL_CHARS)
    return Caller(name, View().narrowed({} if scope is None else scope), checked_actor(actor))


def _now() -> datetime:
    return datetime.now(UTC)


def detector() -> Detector:
    """The detector of secrets and personal data. It is imported late, since its patterns are slow to compile."""
    from whilom.adapters.detectors import Detectors

    return Detectors()


class Cache(Protocol):
    """Something held in memory that was made from the tenant's records."""

    def drop(self, touched: Touched) -> None:
        """Forgets what it has of the scopes that are `touched.erased`. It is called outside any transaction."""

    def close(self) -> None: ...


Held = TypeVar("Held", bound=Cache)
_News = tuple[Head, Touched | None]


class _EarlierFormat(Exception):
    """The tenant must be upgraded first."""


class Connection:
    """Every read and write goes through here, and so into the audit log."""

    def __init__(
        self,
        store: Store,
        tenant: str,
        clock: Clock | None,
        *,
        audit_reads: bool = True,
        models: Models | None = None,
        language: Language | None = None,
        policy: WritePolicy | None = None,
        index_budget: IndexBudget | None = None,
    ) -> None:
        self.store, self.tenant = store, tenant
        self.time: Clock = clock or _now
        self.models = models or Models()
        self.language = language or Language()
        self.policy = policy
        self.index_budget = index_budget or IndexBudget()
        self.meter = Meter(self.write_unlogged, self.now)
        self._owns_store = True
        self._audit_reads = audit_reads
        self._warned = False
        self.reads = ReadLog(self.write_unlogged)
        self.audit_days_set = 0
        """The retention that was last set through this connection, and so is known not to be forged."""
        self._caches: dict[object, Any] = {}
        self._suppressed = Known()
        self._commits = SharedCommits(store, tenant)
        self._mark = Mark()
        self._secret = ""
        self._exists = False

    def for_tenant(self, tenant: str) -> "Connection":
        """A connection to another tenant, with the same store and models. Closing it leaves the store open."""
        options: dict[str, Any] = {"models": self.models, "language": self.language, "policy": self.policy}
        other = Connection(self.store, tenant, self.time, audit_reads=self._audit_reads, **options)
        other._owns_store, other.index_budget = False, self.index_budget
        return other

    def now(self) -> int:
        """The clock's time, in microseconds."""
        if self.time is _now:
            return time.time_ns() // 1_000
        return times.instant(self.time(), "The clock's time")

    def cache(self, kind: Callable[["Connection"], Held]) -> Held:
        """This connection's cache of a kind, made on first use. The first call that learns of an erasure tells it."""
        held: Held = self._caches.get(kind) or self._caches.setdefault(kind, kind(self))
        return held

    def _news(self, tx: Reader) -> _News:
        """What `_noticed` needs. It is read at the end of each transaction."""
        head, mark = tx.head(), self._mark
        if head.revision <= mark.revision:
            return head, None
        return head, revisions.since(tx, mark) if self._caches else revisions.EVERYTHING

    def _noticed(self, news: _News) -> None:
        head, touched = news
        self._exists = self._exists or head.audit_seq > 0
        self.meter.counts_reads = self._audit_reads and self._exists
        self._secret = head.secret
        # A slow read in another thread may bring an older head, and have loaded the declarations of that time.
        if head.revision != self._mark.revision:
            declared.forget(head.secret, but=head.declared if touched else "")
        if touched and head.revision > self._mark.revision:
            for cache in list(self._caches.values()):
                cache.drop(touched)
        self._mark = max(self._mark, Mark.of(head))

    def read(self, caller: Caller, action: str | None, work: Callable[[Reader, int], T]) -> T:
        """Runs `work(tx, now)` in one transaction. With an `action`, the audit log notes the records in its result."""
        clock = self.now()

        def transaction(tx: Reader) -> tuple[T, _News]:
            head = self._usable(tx.head(), clock)
            # Never before the last write, so that it is seen even if its clock ran ahead of this one.
            return work(tx, max(clock, head.recorded_at)), self._news(tx)

        result, news = self._upgraded(self.store.read, transaction)
        self._noticed(news)
        if action:
            self.disclosed(caller, action, result, clock)
        return result

    def disclosed(self, caller: Caller, action: str, result: object, clock: int | None = None) -> None:
        # Asking about a tenant that doesn't exist must not create it.
        if self._audit_reads and self._exists:
            if len(self.reads) >= _MOST_UNLOGGED:
                raise UnavailableError(
                    "Reads can't be written to the audit log. Make the store writable, or open it with "
                    "audit_reads=False."
                )
            at = self.now() if clock is None else clock
            self.reads.add(Event(at, caller.actor, action, (), served(result)))
            if sizes := event_sizes(result):
                self.meter.returned(sizes)

    def write(
        self, caller: Caller, action: str, work: Callable[[Ledger], T], *, guard: Callable[[], Guard] | None = None
    ) -> T:
        """Runs `work` in one transaction, and logs it. A transaction may be retried, so each try makes its `guard`.

        `Short` work may share its transaction with other callers', and run in another thread.
        """

        def transaction(tx: Writer) -> tuple[T, _News]:
            clock = self.now()
            self._usable(tx.head(), clock)
            tx = departures.watched(tx)
            watched = revisions.Watched(tx)
            metered = cast(Writer, Metered(cast(Writer, watched), clock))
            ledger = Ledger(metered, caller, clock, write_filter=self.write_filter(), guard=guard() if guard else None)
            result = work(ledger)
            watched.finish(ledger.now)
            disclosed = sorted(set(served(result)).difference(ledger.written))
            departures.check_newcomer(tx)
            audit.append(tx, [Event(ledger.now, caller.actor, action, ledger.written, disclosed, ledger.detail)])
            return result, self._news(tx)

        if isinstance(work, Short) and self.store.timeout is not None:
            result, news = self._upgraded(lambda _, it: self._commits.write(it, work.drafts), transaction)
        else:
            result, news = self._upgraded(self.store.write, transaction)
        self._noticed(news)
        return result

    def write_unlogged(self, work: Callable[[Writer], T]) -> T:
        """For bookkeeping, such as a lease or a count. It changes no record, so it gets no entry in the audit log."""
        return self.store.write(self.tenant, lambda tx: work(departures.watched(tx)))

    def write_filter(self) -> SuppressingFilter:
        return SuppressingFilter(detector(), self._suppressed)

    def _upgraded(self, run: Callable[[str, Callable[[Any], T]], T], transaction: Callable[[Any], T]) -> T:
        try:
            return run(self.tenant, transaction)
        except _EarlierFormat:
            upgrade(self.store, self.tenant)
            return run(self.tenant, transaction)

    def spent(self, tokens: Tokens) -> None:
        """Counts a call to a language model, outside any transaction."""
        self.meter.model(tokens)

    def close(self) -> None:
        self.reads.close()
        self.meter.waiting.close()
        for cache in list(self._caches.values()):
            cache.close()
        declared.forget(self._secret)
        if self._owns_store:
            self.store.close()

    def _usable(self, head: Head, clock: int) -> Head:
        if head.copying:
            raise StoreError("A copy into this tenant has not finished. Wait for it, or run the copy again.")
        departures.check(head)
        if head.format < FORMAT:
            raise _EarlierFormat
        if head.recorded_at > clock + times.DAY and not self._warned:
            self._warned = True
            logging.getLogger("whilom").warning(
                "The tenant's last write was recorded at %s, ahead of the clock, so that time counts as now.",
                times.text(head.recorded_at),
            )
        return head


class Viewpoint:
    """A connection, and who is using it: the base of each part of `Memory`. Other code uses a `Handle`."""

    def __init__(self, connection: Connection, caller: Caller) -> None:
        self._connection, self._caller, self._view = connection, caller, caller.view

    def _read(self, action: str | None, work: Callable[[Reader, int], T]) -> T:
        return self._connection.read(self._caller, action, work)

    def _id(self, given: object, *, or_unseen: bool = False) -> str:
        """Checks a record's id, and completes a short one from a prompt."""
        if not short_ids.is_short(id := drafts.record_id(given)):
            return id
        return self._read(None, lambda tx, now: short_ids.expanded(tx, Visibility(self._view), id, or_unseen=or_unseen))

    def _ids(self, sources: object) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self._id, drafts.several(sources, "sources"))))

    def _head(self) -> Head:
        """The tenant's counters and settings."""
        return self._read(None, lambda tx, now: tx.head())

    def _write(self, action: str, work: Callable[[Ledger], T]) -> T:
        return self._connection.write(self._caller, action, work)
