"""The tools as an MCP server, over stdio or streamable HTTP."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any, cast

import whilom
from whilom.access import Perimeter, Pool, grant_of
from whilom.runtime import threads
from whilom.runtime.extras import needing
from whilom.tools import handshake, schemas, surrogates
from whilom.tools.definition import Json, Tool
from whilom.tools.settings import Settings
from whilom.tools.toolbox import Toolbox, definitions

with needing("mcp"):
    import anyio
    from mcp import types
    from mcp.server.context import ServerRequestContext
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
    from mcp.server.transport_security import TransportSecuritySettings

Context = ServerRequestContext[Any, Any]

PATH = "/mcp"


def server(toolbox_for: Callable[[Context], Toolbox]) -> Server[Any]:
    """On the SDK's low-level server, since its MCPServer drops an unknown argument without a word."""

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        # The descriptions are read from the store.
        listed = await threads.run("read", definitions, toolbox_for(context))
        return types.ListToolsResult(tools=[_listed(*definition) for definition in listed])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        result = await toolbox_for(context).acall(params.name, surrogates.restored(params.arguments))
        content: list[types.ContentBlock] = [types.TextContent(text=result.text)]
        return types.CallToolResult(content=content, structured_content=result.data, is_error=result.is_error)

    made: Server[Any] = Server(
        handshake.NAME,
        version=whilom.__version__,
        instructions=handshake.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        # Otherwise the SDK lists every tool before each call, to look for arguments that are mirrored in headers.
        get_tool_input_schema=lambda name: None,
    )
    # The SDK's only middleware reports to OpenTelemetry.
    made.middleware.clear()
    return made


def _listed(tool: type[Tool], description: str, schema: Json) -> types.Tool:
    return types.Tool(
        name=tool.tool,
        title=tool.tool.replace("_", " ").capitalize(),
        description=description,
        input_schema=schema,
        output_schema=schemas.RESULT,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect in ("overwrites", "erases"),
            idempotent_hint=tool.effect in ("reads", "erases"),
            open_world_hint=False,
        ),
    )


class _Unanswered:
    """A stream of messages to the client, less the SDK's answer to a request that has had one."""

    def __init__(self, stream: Any, answered: int | str | None) -> None:
        self._stream, self._answered = stream, answered

    async def send(self, sent: Any) -> None:
        if self._answered is not None and getattr(sent.message, "id", None) == self._answered:
            self._answered = None
        else:
            await self._stream.send(sent)

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def __aenter__(self) -> "_Unanswered":
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()


def serve_stdio(toolbox: Toolbox, opening: handshake.Opening) -> None:
    async def lines() -> AsyncIterator[str]:
        if opening.line:
            yield surrogates.hidden(opening.line).decode(errors="replace")
        async for line in anyio.wrap_file(sys.stdin.buffer):
            yield surrogates.hidden(line).decode(errors="replace")

    async def serve() -> None:
        made = server(lambda context: toolbox)
        async with stdio_server(cast(Any, lines())) as (reading, writing):
            await made.run(
                reading, cast(Any, _Unanswered(writing, opening.answered)), made.create_initialization_options()
            )

    asyncio.run(serve())


def http_app(pool: Pool, settings: Settings) -> Perimeter:
    """A token keeps those of its roles that the settings allow. There are no sessions, so any server can answer."""
    roles = settings.roles()

    def toolbox_for(context: Context) -> Toolbox:
        grant = grant_of(context.request.scope if context.request else {})
        kept = tuple(role for role in grant.roles if role in roles)
        return Toolbox(pool, replace(grant, roles=kept), settings.also, settings.budget)

    app = server(toolbox_for).streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        max_request_body_size=settings.body_bytes,
        # The perimeter checks Host and Origin, with the operator's lists.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app.add_middleware(surrogates.hidden_from)
    return Perimeter(app, pool, settings)
