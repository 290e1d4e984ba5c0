"""The FastAPI application."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.security import HTTPBearer
from pydantic import StrictStr
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import whilom
from whilom.access import AccessError, Limits, Perimeter, Pool, grant_of
from whilom.access.tokens import Permissions, permissions
from whilom.engine.bookkeeping.costs import Amount, Rate, Workload, Worksheet
from whilom.engine.bookkeeping.usage import Usage
from whilom.engine.model.errors import InputError, WhilomError
from whilom.memory.memory import Memory
from whilom.queries.saved import SavedQuery
from whilom.runtime import threads
from whilom.server import failures, indirect, wire
from whilom.server.answers import Download, Items, Value
from whilom.server.observing import Metrics, Observed
from whilom.server.operations import Operation, operations

PAGE_PATH = "/ui"

_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": failures.Failure, "description": meaning}
    for status, meaning in (("4XX", "The request was refused."), ("5XX", "The server failed."))
}
# Only for the OpenAPI document: the perimeter has checked the token by now.
_BEARER = Depends(HTTPBearer(auto_error=False, description="From `whilom token create`."))
_NO_TELEMETRY: Any = dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False)


def create_app(
    mem: Memory,
    limits: Limits | None = None,
    *,
    page: ASGIApp | None = None,
    prepare: Callable[[Memory], None] | None = None,
) -> FastAPI:
    """Serves every tenant of the memory's store to its tokens. `page` is served under /ui, with no token.

    `prepare` gets each other tenant's memory before its first use. The caller closes `mem` afterwards.
    """
    pool, metrics = Pool(mem, prepare=prepare), Metrics()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(pool.close)

    app = FastAPI(
        title="Whilom",
        version=whilom.__version__,
        summary=whilom.__doc__,
        routes=list(_router().routes),
        lifespan=lifespan,
        # Both pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        telemetry=_NO_TELEMETRY,
        exception_handlers={
            WhilomError: failures.of_whilom,
            HTTPException: failures.of_http,
            RequestValidationError: failures.of_arguments,
        },
    )
    app.state.pool, app.state.metrics, app.state.tenant = pool, metrics, mem.tenant
    routes = frozenset(getattr(route, "path", "") for route in app.routes)
    public = ["/health", "/openapi.json"]
    if page is not None:
        for path in ("/", PAGE_PATH):
            app.add_route(path, _to_the_page, include_in_schema=False)
        app.mount(PAGE_PATH, page)
        public += ["/", PAGE_PATH, f"{PAGE_PATH}/*"]
    app.add_middleware(Perimeter, pool=pool, limits=limits, public=public)
    app.add_middleware(Observed, metrics=metrics, routes=routes)
    return app


async def _to_the_page(request: Request) -> Response:
    # Relative, so that it holds behind a proxy that adds a prefix.
    return RedirectResponse(f".{PAGE_PATH}/")


async def _no_query(request: Request) -> None:
    if request.scope["query_string"]:
        raise InputError("Arguments go in the body as JSON. A URL is logged on its way, so it takes none.")


@cache
def _router() -> APIRouter:
    router = APIRouter(responses=_FAILURES, generate_unique_id_function=lambda route: route.name)
    guarded = [_BEARER, Depends(_no_query)]
    for operation in operations().values():
        _route(router, operation, guarded)
    indirect.add_routes(router, guarded)

    @router.get("/v1/whoami", dependencies=guarded, tags=["any role"])
    async def whoami(request: Request) -> Permissions:
        """What this token may do."""
        return permissions(grant_of(request.scope))

    @router.get("/v1/saved_queries", dependencies=guarded, tags=["any role"])
    async def saved_queries() -> Items[SavedQuery]:
        """The queries that the route cypher runs by name."""
        return Items[SavedQuery](items=list(whilom.saved_queries().values()), cursor=None)

    @router.post("/v1/needs_recall", dependencies=guarded, tags=["any role"])
    async def needs_recall(body: NeedsRecallArguments) -> Value[bool]:
        """False for greetings, thanks, acknowledgements and navigation, in English."""
        return Value[bool](value=await threads.run("read", whilom.needs_recall, body.message))

    @router.post("/v1/cost", dependencies=guarded, tags=["any role"])
    async def cost(body: CostArguments) -> Worksheet:
        """Prices the answer of the route usage, or a supposed workload."""
        workload = body.workload.model_dump(exclude_unset=True) if body.workload else {}
        try:
            return await threads.run(
                "read", whilom.cost, body.usage, rates=body.rates, clamp_kb=body.clamp_kb, **workload
            )
        except ArithmeticError:
            raise InputError("These numbers can't be priced. Send usage back as it was given.") from None

    @router.head("/health", include_in_schema=False)
    @router.get("/health", tags=["operations"])
    async def health(request: Request) -> Value[str]:
        """Whether the store answers. It needs no token."""
        await threads.run("check", request.app.state.pool.ping)
        return Value[str](value="ok")

    @router.get("/metrics", dependencies=guarded, tags=["operations"], response_class=_Text)
    async def metrics(request: Request) -> Response:
        """Prometheus metrics. They count every tenant's requests, so they are for an analyst of the server's own."""
        grant = grant_of(request.scope)
        grant.require("analyst", "/metrics", tenant_wide=True)
        if grant.tenant != request.app.state.tenant:
            raise AccessError(
                "/metrics covers every tenant. Use a token of the tenant that the server was started with."
            )
        counted: Metrics = request.app.state.metrics
        return counted.response()

    return router


class NeedsRecallArguments(wire.Body):
    message: StrictStr


class CostArguments(wire.Body):
    usage: Annotated[Usage, wire.AS_RESULT] | None = None
    workload: Workload | None = None
    rates: list[Rate] | None = None
    clamp_kb: tuple[Amount, Amount] | None = None


class _Text(Response):
    media_type = "text/plain"


class _File(Response):
    media_type = "application/octet-stream"


def _route(router: APIRouter, operation: Operation, guarded: list[Any]) -> None:
    async def allowed(request: Request) -> None:
        grant_of(request.scope).check(operation.name)

    def respond(request: Request, body: wire.Body) -> Response:
        answer = operation.run(request.app.state.pool, grant_of(request.scope), body or operation.body())
        if isinstance(answer, Download):
            return _File(answer)
        return Response(answer.model_dump_json(), media_type="application/json")

    async def endpoint(request: Request, body: wire.Body) -> Response:
        if operation.name in threads.ONLY_READ or operation.rule.roles == ("read",):
            return await threads.run("read", respond, request, body)
        return await run_in_threadpool(respond, request, body)

    endpoint.__annotations__["body"] = operation.body
    if not any(field.is_required() for field in operation.body.model_fields.values()):
        endpoint.__defaults__ = (None,)
    roles, tenant_wide = operation.rule
    needs = f"It needs the role {' and '.join(f'`{role}`' for role in roles)}{', and any scope' * tenant_wide}."
    shape: Any = {"response_class": _File} if operation.answer is Download else {"response_model": operation.answer}
    router.post(
        operation.path,
        name=operation.name.replace(".", "_"),
        description=f"{operation.summary}\n\n{needs}".strip(),
        tags=[roles[0]],
        dependencies=[*guarded, Depends(allowed)],
        **shape,
    )(endpoint)
