"""`open`, and the memory that it returns."""

from types import TracebackType
from typing import Self
from uuid import UUID

from whilom.engine.ledger import checking
from whilom.engine.model import records, scopes
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.results import CheckReport, Scope, WriteReport
from whilom.engine.model.scopes import Labels, Wildcard
from whilom.engine.ports.extractor import Extractor
from whilom.engine.ports.models import Embedder, LanguageModel, Reranker, Tokenizer
from whilom.engine.ports.write_policy import WritePolicy
from whilom.memory.asking import Asking
from whilom.memory.audit import Auditing, Metering
from whilom.memory.conversations import Conversations
from whilom.memory.cypher import CypherQueries
from whilom.memory.declarations import Declarations
from whilom.memory.erasure import Erasure
from whilom.memory.exports import Exports
from whilom.memory.extraction import Extracting
from whilom.memory.imports import Imports
from whilom.memory.minimisation import Minimising
from whilom.memory.privacy import Privacy
from whilom.memory.procedures import Procedures
from whilom.memory.quarantine import Quarantine
from whilom.memory.reads import Reads
from whilom.memory.recall import Recalling
from whilom.memory.retention import Consolidation, Forgetting
from whilom.memory.writes import Batch, Verbs
from whilom.runtime import writing
from whilom.runtime.budget import DEFAULT_MEGABYTES, IndexBudget
from whilom.runtime.connection import Clock, Connection, Location, checked_actor, checked_caller, open_store
from whilom.runtime.llm import Language
from whilom.runtime.models import DEFAULT, Models


class Memory(
    Extracting,
    Verbs[WriteReport],
    Declarations,
    Reads,
    Recalling,
    Asking,
    Imports,
    Erasure,
    Privacy,
    Auditing,
    CypherQueries,
    Exports,
    Quarantine,
    Conversations,
    Procedures,
    Forgetting,
    Consolidation,
    Metering,
    Minimising,
):
    """One tenant's memory, seen from one scope. It is safe to share between threads."""

    @property
    def tenant(self) -> str:
        return self._caller.tenant

    @property
    def scope(self) -> Scope:
        """The labels that this view writes with."""
        return Scope(scopes.decode(self._view.scope))

    def scoped(self, scope: Labels | Wildcard | None = None, /, **labels: str | int | UUID | Wildcard) -> "Memory":
        """A view with more labels. `whilom.ANY` reads every scope, or every value of one label."""
        view = self._view.narrowed(labels)
        return Memory(self._connection, self._caller._replace(view=view if scope is None else view.narrowed(scope)))

    def acting_as(self, actor: str) -> "Memory":
        """A view whose reads and writes the audit log puts down to `actor`: an opaque id, never a person's name."""
        return Memory(self._connection, self._caller._replace(actor=checked_actor(actor)))

    def batch(self) -> Batch:
        """Writes that are stored together or not at all: `with mem.batch() as batch: batch.set(...)`."""
        return Batch(self._connection, self._caller)

    def _submit(self, draft: records.Record, *following: records.Record) -> WriteReport:
        written, added, removed = writing.commit(self._connection, self._caller, _action(draft), [draft, *following])
        return writing.report(written[0], added, removed)

    def check(self, *, repair: bool = False) -> CheckReport:
        """Rebuilds the whole tenant's facts from its records and compares. `repair` stores the rebuilt ones."""
        if repair:
            return self._write("repair", lambda ledger: checking.repair(ledger.tx))
        return self._read("check", lambda tx, now: checking.check(tx))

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


def _action(draft: records.Record) -> str:
    verbs = {"episode": "remember", "retraction": "retract", "claim": draft.op}
    return verbs.get(draft.kind) or draft.kind


def open(
    store: Location = "whilom.db",
    *,
    tenant: str = "default",
    scope: Labels | Wildcard | None = None,
    actor: str | None = None,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
    clock: Clock | None = None,
    embedder: Embedder | str | None = DEFAULT,
    reranker: Reranker | str | None = None,
    tokenizer: Tokenizer | Location = DEFAULT,
    extractor: Extractor | LanguageModel | str = DEFAULT,
    llm: LanguageModel | str | None = None,
    policy: WritePolicy | None = None,
    create: bool = True,
    timeout: float = 60,
    audit_reads: bool = True,
    index_memory: float = DEFAULT_MEGABYTES,
) -> Memory:
    """Opens a SQLite file by its path, ":memory:", or Neo4j by a neo4j:// or bolt:// URI.

    `timeout` is how many seconds a call waits for a busy or unreachable store. With `create=False`, a
    missing file is an error. The three models are for `recall`, and are loaded when it first needs them.
    `index_memory` is about how many megabytes recall's index may take.
    """
    caller = checked_caller(tenant, scope, actor)
    if clock is not None and not callable(clock):
        raise InputError(f"clock must be a function that returns the time, not {shown(clock)}.")
    if policy is not None and (isinstance(policy, type) or not isinstance(policy, WritePolicy)):
        raise InputError("policy must be an object with a method `decide(proposal)`.")
    models = Models(embedder, reranker, tokenizer)
    language = Language(extractor, llm, models)
    budget = IndexBudget(index_memory)
    opened = open_store(store, auth=auth, database=database, create=create, timeout=timeout)
    connection = Connection(
        opened,
        caller.tenant,
        clock,
        audit_reads=audit_reads,
        models=models,
        language=language,
        policy=policy,
        index_budget=budget,
    )
    return Memory(connection, caller)
