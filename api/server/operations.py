"""The table of routes. Each is a method of `Memory` or `Conversation`, with its name, arguments and rule."""

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr

from whilom.access import Grant, Pool
from whilom.access.browsing import Browsing
from whilom.access.overviews import Overviews
from whilom.access.previews import Rehearsal
from whilom.access.rules import RULES, Rule
from whilom.engine.model.errors import ScopeError
from whilom.engine.model.results import WriteReport
from whilom.memory.conversations import Conversation
from whilom.memory.memory import Memory
from whilom.server import answers, calls, wire
from whilom.server.answers import Download, Items, Value

NOT_ROUTED = {
    "acting_as": "The actor is the token.",
    "close": "The store is the server's.",
    "conversation": "The routes under /v1/conversation/ take a session.",
    "has_native_cypher": "No token may query every tenant.",
    "import_archive": "It needs an empty tenant, and an archive can hold tokens.",
    "import_graphiti": "It would have the server connect to an address from a request.",
    "iter_facts": "The route facts is paged.",
    "page_facts": "The route facts is paged.",
    "scope": "See whoami.",
    "scoped": "Routes take a scope.",
    "tenant": "See whoami.",
    "to_networkx": "Export GraphML.",
}

_SCOPE = (
    dict[str, StrictStr | StrictInt] | Literal["any"] | None,
    Field(default=None, description='Labels beside the token\'s own, or "any" to read all that the token reaches.'),
)
_PAGING: wire.Fields = {
    "limit": (wire.on_the_wire(answers.Limit), answers.PAGE),
    "cursor": (StrictStr | None, None),
}


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    body: type[wire.Body]
    answer: Any
    call: Callable[..., Any]
    takes_a_view: bool
    """Its `scope` picks the view. Otherwise it has none, or the method's own argument of that name."""

    @property
    def path(self) -> str:
        return f"/v1/{self.name.replace('.', '/')}"

    @property
    def rule(self) -> Rule:
        return RULES[self.name]

    def run(self, pool: Pool | Rehearsal, grant: Grant, body: wire.Body) -> BaseModel | Download:
        given = body.given()
        scope: Any = given.pop("scope", None) if self.takes_a_view else "any"
        if scope is None and grant.view.any_of and "write" in self.rule.roles:
            raise ScopeError(
                f"This token leaves {min(grant.view.any_of)} open, so with no scope this write would be shared. "
                'Give its labels, or "scope": {} to share it.'
            )
        # With no scope a token has just its own labels, so a client that forgets one doesn't read every user.
        answer: BaseModel | Download = self.call(pool.memory(grant, None if scope == "any" else scope or {}), **given)
        return answer


def _operation(
    name: str,
    *,
    via: Callable[..., Any] | None = None,
    like: Callable[..., Any] | None = None,
    omit: Collection[str] = (),
    fields: wire.Fields | None = None,
    paged: bool = False,
    returns: Any = None,
) -> Operation:
    """A route that calls the method, or `via`. It takes the arguments of `like`, or of what it calls, and `fields`."""
    method = _method(name)
    call = via or (lambda mem, **given: getattr(mem, name)(**given))
    arguments = wire.fields_of(like or via or method, (*omit, *(fields or ()))) | (fields or {})
    rule = RULES[name]
    takes_a_view = "scope" not in arguments and (not rule.tenant_wide or name.startswith("import_") or name == "tune")
    arguments |= ({"scope": _SCOPE} if takes_a_view else {}) | (_PAGING if paged else {})
    returns = returns or get_type_hints(via or method)["return"]
    answer, answering = _answering(WriteReport if isinstance(returns, TypeVar) else returns, call, paged)
    summary = " ".join(((via and via.__doc__) or inspect.getdoc(method) or "").split())
    return Operation(name, summary, wire.model(name, arguments), answer, answering, takes_a_view)


def _method(name: str) -> Callable[..., Any]:
    owner, _, method = name.rpartition(".")
    owners = (Conversation,) if owner else (Memory, Browsing, Overviews)
    found: Callable[..., Any] = next(getattr(one, method) for one in owners if hasattr(one, method))
    return found


def _answering(returns: Any, call: Callable[..., Any], paged: bool) -> tuple[Any, Callable[..., Any]]:
    if isinstance(returns, type) and issubclass(returns, BaseModel | Download):
        return returns, call
    if get_origin(returns) not in (list, Iterator):
        value: Any = Value[None if returns is NoneType else returns]  # type: ignore[misc]
        return value, lambda mem, **given: value(value=call(mem, **given))
    items: Any = Items[get_args(returns)[0]]  # type: ignore[misc]

    def whole(mem: Memory, **given: Any) -> Any:
        return items(items=call(mem, **given), cursor=None)

    def in_pages(mem: Memory, limit: int = answers.PAGE, cursor: str | None = None, **given: Any) -> Any:
        found, after = answers.page(list(call(mem, **given)), limit, cursor)
        return items(items=found, cursor=after)

    return items, in_pages if paged else whole


def _each(names: str, **options: Any) -> Iterable[Operation]:
    return (_operation(name, **options) for name in names.split())


def _import(name: str, **fields: tuple[Any, Any]) -> Operation:
    def call(mem: Memory, content: str, **given: Any) -> Any:
        return getattr(mem, name)(calls.upload(content), **given)

    call.__annotations__["return"] = get_type_hints(Memory.import_file)["return"]
    content = StrictStr, Field(description="The text of the file.")
    omit = ("path", "source", "encoding")
    return _operation(name, via=call, like=getattr(Memory, name), omit=omit, fields={"content": content} | fields)


def _in_a_conversation(verb: str, like: Callable[..., Any] | None = None) -> Operation:
    def call(mem: Memory, session: str, **given: Any) -> Any:
        return getattr(mem.conversation(session), verb)(**given)

    method, fields = getattr(Conversation, verb), {"session": (StrictStr, ...)}
    returns = get_type_hints(method)["return"]
    return _operation(
        f"conversation.{verb}", via=call, like=like or method, omit=["scope"], fields=fields, returns=returns
    )


@cache
def operations() -> dict[str, Operation]:
    """A route for each method that has an access rule, unless `NOT_ROUTED` says why not."""
    special = {operation.name: operation for operation in _special()}
    # The route records stands for page_records.
    routed = (name for name in RULES if name not in NOT_ROUTED and name != "page_records")
    return {name: special.get(name) or _plain(name) for name in routed}


def _plain(name: str) -> Operation:
    owner, _, verb = name.rpartition(".")
    return _in_a_conversation(verb) if owner else _operation(name)


def _special() -> tuple[Operation, ...]:
    """The routes whose arguments or answers differ from their methods'."""
    return (
        _operation("remember", returns=answers.Remembered),
        _operation("batch", via=calls.batch, fields={"writes": (calls.WRITES, ...)}),
        _operation("declare", via=calls.declare, fields={"declarations": (calls.DECLARATIONS, ...)}),
        _operation("facts", via=calls.facts, like=Memory.page_facts),
        _operation("records", via=calls.records),
        _operation("history", via=calls.history, like=Memory.history, fields=_PAGING),
        *_each("changes neighbours claims receipts recipients restrictions", paged=True),
        *_each("quarantined jobs procedures pinned", paged=True),
        _operation("recall", omit=["scope"]),
        _operation("cypher", via=calls.cypher),
        _operation("sparql", via=calls.sparql),
        _operation("export", via=calls.export),
        _import("import_file", skip_bad=(StrictBool, False)),
        *map(_import, ("import_exported_csv", "import_rdf", "import_chat", "import_mem0", "import_mcp_memory")),
        _operation("erase", via=calls.erase),
        _operation("erase_many", via=calls.erase_many, like=Memory.erase_many),
        _operation("scrub", via=calls.scrub),
        _operation("audit_log", via=calls.audit_log, like=Memory.audit_log, fields=_PAGING),
        _operation("work", omit=["stop"]),
        _in_a_conversation("recall", like=Memory.recall),
        _operation("tune", fields={"questions": (list[dict[str, Any]], ...)}),
    )
