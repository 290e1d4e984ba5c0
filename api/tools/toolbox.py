"""The tools that one grant has, and the dispatcher."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from whilom.access import AccessError, Grant, Pool, Role
from whilom.access.pool import unguarded
from whilom.asynchronous import AsyncMemory, synchronous
from whilom.engine.model import drafts, limits, quoting, scopes
from whilom.engine.model.errors import InputError, WhilomError, shown
from whilom.engine.model.results import Result
from whilom.engine.model.scopes import ANY
from whilom.engine.model.trust import Trust
from whilom.memory.memory import Memory
from whilom.queries.graph import cleared
from whilom.runtime import arguments, threads
from whilom.runtime.handle import Handle
from whilom.tools import (
    asking,
    forgetting,
    mending,
    naming,
    pinning,
    procedures,
    reading,
    remembering,
    schemas,
    updating,
    working,
    writing,
)
from whilom.tools import budget as budgets
from whilom.tools.agent import Agent
from whilom.tools.definition import Json, Tool

BUDGET = 2_000

TOOLS: tuple[type[Tool], ...] = (
    *(reading.Recall, asking.Ask, reading.Facts, reading.History, reading.Why, naming.Names),
    *(remembering.Remember, writing.StateFact, updating.UpdateFact, writing.EndFact, writing.CorrectFact),
    *(naming.ProposeAlias, forgetting.Forget),
)

Group = Literal["working", "procedures", "pins"]
GROUPS: dict[str, tuple[type[Tool], ...]] = {
    "working": (working.RecallInSession, working.Context, working.Jot, working.SetBlock),
    "procedures": (procedures.FindProcedures, procedures.SaveProcedure, procedures.RecordOutcome),
    "pins": (pinning.Pin,),
}


class ToolResult(Result):
    text: str
    """What to give the model: `data` as JSON, or the error's message."""
    data: Json | None
    is_error: bool


class Toolbox:
    """Who the caller is comes from the grant alone. No argument of any tool can change it."""

    def __init__(self, pool: Pool, grant: Grant, also: Iterable[Group], budget: int) -> None:
        self._pool, self._grant, self._budget = pool, replace(grant, for_a_model=True), _checked_budget(budget)
        self._labels = grant.view.any_of
        groups = [arguments.choice(str(name), "also", list(GROUPS)) for name in drafts.several(also, "also")]
        self._offered = [*TOOLS, *(tool for group in groups for tool in GROUPS[group])]
        self._tools = {tool.tool: tool for tool in self._offered if _allowed(tool, grant)}

    def _definitions(self, *, all_required: bool = False) -> list[tuple[type[Tool], str, Json]]:
        agent = Agent(unguarded(self._pool, self._grant).connection, self._grant, self._grant.view)
        schema = partial(schemas.arguments, labels=self._labels, ceiling=self._grant.ceiling, all_required=all_required)
        return [(tool, schemas.description(tool, agent), schema(tool)) for tool in self._tools.values()]

    def openai(self, api: Literal["responses", "chat"] = "responses") -> list[Any]:
        """Strict function definitions, for the Responses API or for Chat Completions."""
        flat = arguments.choice(api, "api", ("responses", "chat")) == "responses"
        functions = (
            {"name": tool.tool, "description": description, "parameters": schema, "strict": True}
            for tool, description, schema in self._definitions(all_required=True)
        )
        return [{"type": "function", **(function if flat else {"function": function})} for function in functions]

    def anthropic(self) -> list[Any]:
        """Definitions for the Messages API."""
        return [
            {"name": tool.tool, "description": description, "input_schema": schema}
            for tool, description, schema in self._definitions()
        ]

    def call(self, name: str, arguments: object = None) -> ToolResult:
        """`arguments` is a dict, or JSON. A refusal is returned and not raised, so that the model can read it."""
        try:
            data = self._run(self._tool(name), _as_dict(arguments))
        except WhilomError as error:
            return ToolResult(text=str(error), data=None, is_error=True)
        return ToolResult(text=quoting.as_json(data), data=data, is_error=False)

    async def acall(self, name: str, arguments: object = None) -> ToolResult:
        only_reads = any(tool.tool == name and tool.effect == "reads" for tool in self._offered)
        return await threads.run("read" if only_reads else None, self.call, name, arguments)

    def _tool(self, name: object) -> type[Tool]:
        if isinstance(name, str) and name in self._tools:
            return self._tools[name]
        if any(tool.tool == name for tool in self._offered):
            raise AccessError(f"This caller is not allowed {name}. Only the operator can change that.")
        raise InputError(f"There is no tool {shown(name)}. The tools are: {', '.join(self._tools) or 'none'}.")

    def _run(self, tool: type[Tool], given: Json) -> Json:
        labels = schemas.scope(given.pop("scope", None), self._labels) if self._labels else None
        handle = unguarded(self._pool, self._grant)
        call = schemas.parsed(tool, given, handle.connection.now())
        grant = self._grant_for(call, handle)
        mem = self._pool.memory(grant, labels)
        call = call.made_by(Agent(handle.connection, grant, grant.within(labels)))
        where = {"any_scope": True} if labels is None and self._grant.view.everything else {"scope": dict(mem.scope)}
        for share in tool.shares:
            answer = call.run(mem, int(self._budget * share))
            result = budgets.fitted(
                answer._replace(applied=answer.applied | where), self._budget, partial(_count, handle)
            )
            if budgets.is_whole(result):
                break
        return result

    def _grant_for(self, call: Tool, handle: Handle) -> Grant:
        """The grant for one call. If that can reach retracted records, those that a framework cleared are hidden."""
        grant = self._grant
        if not (isinstance(call, reading.Why) or getattr(call, "known_at", None)):
            return grant
        ids = handle.read(None, lambda tx, now: cleared.ids(tx, grant.view))
        return replace(grant, view=replace(grant.view, without=ids))


class Tools(Toolbox):
    """A view's tools, for a model that you call yourself. Add the role "erase" for `forget`."""

    def __init__(
        self,
        mem: Memory | AsyncMemory,
        *,
        author: str | None = None,
        trust: Trust = "standard",
        roles: Iterable[Role] = ("read", "write"),
        also: Iterable[Group] = (),
        budget: int = BUDGET,
    ) -> None:
        own = synchronous(mem)
        _, caller, view = Handle.of(own)
        if view.everything and view.scope != scopes.SHARED:
            raise InputError("This view has labels and also reads every scope. Give one with labels, or with ANY.")
        labels: scopes.Labels = {**own.scope, **dict.fromkeys(view.any_of, ANY)}
        scope = ANY if view.everything else labels
        grant = Grant.of(own.tenant, roles=roles, scope=scope, author=author, trust=trust, actor=caller.actor)
        super().__init__(Pool(own), grant, also, budget)


def _count(handle: Handle, text: str) -> int:
    try:
        return handle.connection.models.tokenizer()[1](text)
    except WhilomError:
        # A write has been stored by now, and must not look as if it had failed.
        return len(text.encode())


def definitions(toolbox: Toolbox) -> list[tuple[type[Tool], str, Json]]:
    """Each tool, its description and its arguments' schema. It is no method, since those of `Tools` are promised."""
    return toolbox._definitions()  # noqa: SLF001


def _allowed(tool: type[Tool], grant: Grant) -> bool:
    if tool.must_read and "read" not in grant.roles:
        return False
    # What is written from a view of every scope would be shared with all of them.
    return grant.allows(tool.needs) and not (grant.view.everything and tool.effect in ("adds", "overwrites"))


def _checked_budget(budget: object) -> int:
    if (tokens := arguments.count(budget, "budget", limits.TEXT_CHARS)) < budgets.LEAST:
        raise InputError(f"A budget of {tokens} tokens leaves no room for an answer. Give at least {budgets.LEAST}.")
    return tokens


def _as_dict(given: object) -> Json:
    if isinstance(given, str):
        try:
            given = json.loads(given.strip() or "{}")
            given = mending.decoded(given) if isinstance(given, str) else given
        except (ValueError, RecursionError):
            raise InputError("The arguments are not valid JSON. Send one JSON object.") from None
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"The arguments are a {type(given).__name__}. Send one JSON object.")
    return dict(given or {})
