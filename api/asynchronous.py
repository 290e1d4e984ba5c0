"""`Memory` for asyncio. Each call runs the one synchronous implementation in a thread."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from itertools import islice
from types import TracebackType
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, get_origin

from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.results import Scope, WriteReport
from whilom.memory import memory
from whilom.memory.conversations import Conversation
from whilom.memory.memory import Memory
from whilom.memory.writes import Batch, Verbs
from whilom.runtime import threads

P = ParamSpec("P")
R = TypeVar("R")
Sync = TypeVar("Sync")

_ITEMS_PER_HOP = 500


class _Twin(Generic[Sync]):
    def __init__(self, sync: Sync) -> None:
        self.sync = sync
        """The object that does the work, for code that isn't async."""


def _awaited(method: Callable[Concatenate[Any, P], R]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def call(self: _Twin[Any], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await threads.run(_lane(method), _bound(self, method), *args, **kwargs)

    return call


def _streamed(method: Callable[Concatenate[Any, P], Iterator[R]]) -> Callable[Concatenate[Any, P], AsyncIterator[R]]:
    @wraps(method)
    async def call(self: _Twin[Any], /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[R]:
        items = await threads.run(_lane(method), _bound(self, method), *args, **kwargs)
        while some := await threads.run(_lane(method), lambda: list(islice(items, _ITEMS_PER_HOP))):
            for item in some:
                yield item

    return call


def _view(method: Callable[Concatenate[Any, P], Memory]) -> "Callable[Concatenate[Any, P], AsyncMemory]":
    @wraps(method)
    def call(self: _Twin[Any], /, *args: P.args, **kwargs: P.kwargs) -> "AsyncMemory":
        return AsyncMemory(_bound(self, method)(*args, **kwargs))

    return call


def _opened(open: Callable[P, Memory]) -> "Callable[P, Coroutine[Any, Any, AsyncMemory]]":
    @wraps(open)
    async def call(*args: P.args, **kwargs: P.kwargs) -> "AsyncMemory":
        return AsyncMemory(await asyncio.to_thread(open, *args, **kwargs))

    return call


def _lane(method: Callable[..., object]) -> threads.Lane | None:
    return "read" if method.__name__ in threads.ONLY_READ and method is not Conversation.recall else None


def _bound(twin: _Twin[Any], method: Callable[..., R]) -> Callable[..., R]:
    """By name, so that a subclass's override is the one that runs."""
    bound: Callable[..., R] = getattr(twin.sync, method.__name__)
    return bound


def _complete(twin: type, original: type) -> None:
    """Gives the twin each public method that its body doesn't name. Naming one only tells editors its types."""
    for name, method in inspect.getmembers(original, inspect.isfunction):
        if not name.startswith("_") and not hasattr(twin, name):
            streams = get_origin(method.__annotations__.get("return")) is Iterator
            setattr(twin, name, (_streamed if streams else _awaited)(method))


class AsyncBatch(_Twin[Batch]):
    """`async with mem.batch() as batch`. Its writes are only collected, so they are not awaited."""

    async def __aenter__(self) -> Batch:
        return self.sync.__enter__()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        await asyncio.to_thread(self.sync.__exit__, kind, error, trace)


class AsyncConversation(_Twin[Conversation]):
    add = _awaited(Conversation.add)
    cached = _awaited(Conversation.cached)
    context = _awaited(Conversation.context)
    finish = _awaited(Conversation.finish)
    jot = _awaited(Conversation.jot)
    recall = _awaited(Conversation.recall)  # type: ignore[arg-type]  # Its **options could hold "self".
    scratchpad = _awaited(Conversation.scratchpad)
    set_block = _awaited(Conversation.set_block)
    tool_result = _awaited(Conversation.tool_result)

    @property
    def session(self) -> str:
        return self.sync.session


class AsyncMemory(_Twin[Memory]):
    """A `Memory` whose methods are awaited. Cancelling a call stops the wait: one that has begun runs to its end."""

    def __init__(self, sync: Memory) -> None:
        if not isinstance(sync, Memory):
            raise InputError(f"{shown(sync)} is not a Memory. Give one, or use `await AsyncMemory.open(...)`.")
        super().__init__(sync)

    open = staticmethod(_opened(memory.open))
    scoped = _view(Memory.scoped)
    acting_as = _view(Memory.acting_as)

    access = _awaited(Memory.access)
    access_page = _awaited(Memory.access_page)
    add = _awaited(Memory.add)
    alias = _awaited(Memory.alias)
    approve = _awaited(Memory.approve)
    audit_head = _awaited(Memory.audit_head)
    audit_log = _streamed(Memory.audit_log)
    audit_retention = _awaited(Memory.audit_retention)
    auto_consolidation = _awaited(Memory.auto_consolidation)
    blocks = _awaited(Memory.blocks)
    changes = _awaited(Memory.changes)
    check = _awaited(Memory.check)
    claims = _awaited(Memory.claims)
    close = _awaited(Memory.close)
    consolidate = _awaited(Memory.consolidate)
    correct = _awaited(Memory.correct)
    corroborators = _awaited(Memory.corroborators)
    cypher = _awaited(Memory.cypher)
    declare = _awaited(Memory.declare)
    end = _awaited(Memory.end)
    erase = _awaited(Memory.erase)
    erase_many = _awaited(Memory.erase_many)
    expire = _awaited(Memory.expire)
    export = _awaited(Memory.export)
    extract = _awaited(Memory.extract)
    facts = _awaited(Memory.facts)
    find_procedures = _awaited(Memory.find_procedures)
    forgetting = _awaited(Memory.forgetting)
    history = _awaited(Memory.history)
    resolve = _awaited(Memory.resolve)
    suggest_schema = _awaited(Memory.suggest_schema)
    import_archive = _awaited(Memory.import_archive)
    import_chat = _awaited(Memory.import_chat)
    import_exported_csv = _awaited(Memory.import_exported_csv)
    import_file = _awaited(Memory.import_file)
    import_graphiti = _awaited(Memory.import_graphiti)
    import_mcp_memory = _awaited(Memory.import_mcp_memory)
    import_mem0 = _awaited(Memory.import_mem0)
    import_rdf = _awaited(Memory.import_rdf)
    index = _awaited(Memory.index)
    iter_facts = _streamed(Memory.iter_facts)
    jobs = _awaited(Memory.jobs)
    minimisation = _awaited(Memory.minimisation)
    minimise = _awaited(Memory.minimise)
    neighbours = _awaited(Memory.neighbours)
    note = _awaited(Memory.note)
    observe = _awaited(Memory.observe)
    outcome = _awaited(Memory.outcome)
    page_facts = _awaited(Memory.page_facts)
    pin = _awaited(Memory.pin)
    pinned = _awaited(Memory.pinned)
    plan_erasure = _awaited(Memory.plan_erasure)
    plan_expiry = _awaited(Memory.plan_expiry)
    procedure = _awaited(Memory.procedure)
    procedures = _awaited(Memory.procedures)
    propose = _awaited(Memory.propose)
    quarantined = _awaited(Memory.quarantined)
    recall = _awaited(Memory.recall)
    ask = _awaited(Memory.ask)
    receipts = _awaited(Memory.receipts)
    recipients = _awaited(Memory.recipients)
    record = _awaited(Memory.record)
    records = _streamed(Memory.records)
    rectify = _awaited(Memory.rectify)
    reject = _awaited(Memory.reject)
    # Memory's own is overloaded, and a type checker would take only the first overload.
    remember = _awaited(Verbs[WriteReport].remember)
    replay = _awaited(Memory.replay)
    require_labels = _awaited(Memory.require_labels)
    required_labels = _awaited(Memory.required_labels)
    restrict = _awaited(Memory.restrict)
    restrictions = _awaited(Memory.restrictions)
    retract = _awaited(Memory.retract)
    schema = _awaited(Memory.schema)
    scrub = _awaited(Memory.scrub)
    set = _awaited(Memory.set)
    set_audit_retention = _awaited(Memory.set_audit_retention)
    set_auto_consolidation = _awaited(Memory.set_auto_consolidation)
    set_block = _awaited(Memory.set_block)
    set_corroborators = _awaited(Memory.set_corroborators)
    set_forgetting = _awaited(Memory.set_forgetting)
    set_minimisation = _awaited(Memory.set_minimisation)
    share = _awaited(Memory.share)
    shortest_path = _awaited(Memory.shortest_path)
    sparql = _awaited(Memory.sparql)
    to_networkx = _awaited(Memory.to_networkx)
    tune = _awaited(Memory.tune)
    unpin = _awaited(Memory.unpin)
    unrestrict = _awaited(Memory.unrestrict)
    unsuppress = _awaited(Memory.unsuppress)
    usage = _awaited(Memory.usage)
    verify = _awaited(Memory.verify)
    verify_audit = _awaited(Memory.verify_audit)
    why = _awaited(Memory.why)
    work = _awaited(Memory.work)

    @property
    def tenant(self) -> str:
        return self.sync.tenant

    @property
    def scope(self) -> Scope:
        return self.sync.scope

    @property
    def has_native_cypher(self) -> bool:
        return self.sync.has_native_cypher

    def batch(self) -> AsyncBatch:
        return AsyncBatch(self.sync.batch())

    def conversation(self, session: str) -> AsyncConversation:
        return AsyncConversation(self.sync.conversation(session))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # Shielded, or a cancellation that came while it waited for a thread would leave the store open.
        await asyncio.shield(self.close())

    def __repr__(self) -> str:
        return f"<whilom.AsyncMemory tenant={self.tenant!r} scope={self.scope!r}>"


_complete(AsyncMemory, Memory)
_complete(AsyncConversation, Conversation)


def synchronous(mem: Memory | AsyncMemory) -> Memory:
    """For what takes either."""
    if not isinstance(mem, Memory | AsyncMemory):
        raise InputError(f"{shown(mem)} is not a memory. Give what whilom.open() returns.")
    return mem.sync if isinstance(mem, AsyncMemory) else mem
