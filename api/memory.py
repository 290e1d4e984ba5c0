"""`open`, and the memory that it returns."""

from types import TracebackType
from typing import Self
from uuid import UUID

from whilom import writes
from whilom.connection import Clock, Connection, Location, open_store
from whilom.engine import checking, limits, names, records, scopes
from whilom.engine.errors import InputError, shown
from whilom.engine.model import CheckReport, Scope, WriteReport
from whilom.engine.scopes import Labels, View, Wildcard
from whilom.imports import Imports
from whilom.reads import Reads
from whilom.writes import Batch, Verbs


class Memory(Verbs[WriteReport], Reads, Imports):
    """One tenant's memory, seen from one scope. It is safe to share between threads."""

    @property
    def tenant(self) -> str:
        return self._connection.tenant

    @property
    def scope(self) -> Scope:
        """The labels that this view writes with."""
        return Scope(scopes.decode(self._view.scope))

    def scoped(self, scope: Labels | Wildcard | None = None, /, **labels: str | int | UUID | Wildcard) -> "Memory":
        """A view with more labels. `whilom.ANY` reads every scope, or every value of one label."""
        view = self._view.narrowed(labels)
        return Memory(self._connection, view if scope is None else view.narrowed(scope))

    def batch(self) -> Batch:
        """Writes that are stored together or not at all: `with mem.batch() as batch: batch.set(...)`."""
        return Batch(self._connection, self._view)

    def _submit(self, draft: records.Record) -> WriteReport:
        (told,), added, removed = writes.commit(self._connection, self._view, [draft])
        return writes.report(told, added, removed)

    def check(self, *, repair: bool = False) -> CheckReport:
        """Rebuilds the whole tenant's facts from its records and compares. `repair` stores the rebuilt ones."""
        if repair:
            return self._connection.write(self._view, lambda ledger: checking.repair(ledger.tx))
        return self._connection.read(checking.check)

    def close(self) -> None:
        """Closes the store, for every view of it."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<whilom.Memory tenant={self.tenant!r} scope={self.scope!r}>"


def open(
    store: Location = "whilom.db",
    *,
    tenant: str = "default",
    scope: Labels | Wildcard | None = None,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
    clock: Clock | None = None,
    embedder: None = None,
    create: bool = True,
    timeout: float = 60,
) -> Memory:
    """Opens a SQLite file by its path, ":memory:", or Neo4j by a neo4j:// or bolt:// URI.

    `timeout` is how many seconds a call waits for a busy or unreachable store. With `create=False`, a
    missing file is an error.
    """
    tenant = names.name(tenant, "The tenant", limits.LABEL_CHARS)
    view = View().narrowed({} if scope is None else scope)
    if clock is not None and not callable(clock):
        raise InputError(f"clock must be a function that returns the time, not {shown(clock)}.")
    if embedder is not None:
        raise InputError("This release uses no embedder. Pass embedder=None, or leave it out.")
    opened = open_store(store, auth=auth, database=database, create=create, timeout=timeout)
    return Memory(Connection(opened, tenant, clock), view)
