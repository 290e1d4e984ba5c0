"""Serves the explorer's files. They hold no data: the page asks the API for that, with a token."""

import base64
import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from whilom.access import grant_of
from whilom.engine.model import scopes, times, wording
from whilom.engine.model.errors import InputError

# Not `mimetypes`: on Windows the registry can call a script plain text, and a browser then refuses it.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "cross-origin-opener-policy": "same-origin",
}


class Door:
    """Trades a code for a token, once. An address ends up in histories and logs, so it carries only the code."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._codes: dict[str, Callable[[], None]] = {}

    def code(self, used: Callable[[], None] = lambda: None) -> str:
        code = secrets.token_urlsafe(24)
        self._codes[code] = used
        return code

    def enter(self, code: str) -> str | None:
        if (used := self._codes.pop(code, None)) is None:
            return None
        used()
        return self._token


def page(door: Door | None = None, *, store_flags: Sequence[str] = ()) -> ASGIApp:
    """For `whilom.server.create_app`. With no `door`, the page asks for a token.

    `store_flags` name the store in the commands that the page suggests. Every token is told them.
    """
    files = dict(_files(resources.files("whilom.ui") / "static"))

    async def enter(request: Request) -> Response:
        token = door and door.enter(request.headers.get("authorization", "").removeprefix("Bearer "))
        if token:
            return JSONResponse({"token": token})
        message = "This address has been used, and each works once. The terminal that runs Whilom shows a new one."
        return JSONResponse({"error": {"type": "AuthenticationError", "message": message}}, 401)

    async def file(request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in files:
            return Response("The explorer has no such file.", 404, _HEADERS, "text/plain")
        return Response(files[name], 200, _HEADERS, _TYPES[PurePosixPath(name).suffix])

    async def flags(request: Request) -> Response:
        grant = grant_of(request.scope)
        words = [*store_flags, *(["--tenant", grant.tenant] if grant.tenant != "default" else [])]
        words += (word for label in wording.labels(scopes.decode(grant.view.scope)) for word in ("--scope", label))
        return JSONResponse({"value": shlex.join(words)})

    # A POST is never public, so the token has been checked.
    private = {"/key": _key, "/time": _time, "/flags": flags}
    posts = [Route(path, answer, methods=["POST"]) for path, answer in private.items()]
    return Router([Route("/enter", enter), *posts, Route("/{name:path}", file)])


async def _time(request: Request) -> Response:
    """Reads a time as every route does, so that each of the page's boxes takes the same ones."""
    try:
        text = (await request.json())["text"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError('Send a time, as in {"text": "1 June 2023"}.') from None
    return JSONResponse({"value": times.text(times.instant(text, "The time"))})


def _key(request: Request) -> Response:
    """The key with which the page seals its addresses."""
    key = request.app.state.pool.address_key(grant_of(request.scope))
    return JSONResponse({"value": base64.urlsafe_b64encode(key).decode()})


def _files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files(entry, f"{prefix}{entry.name}/")
        elif PurePosixPath(entry.name).suffix in _TYPES:
            yield prefix + entry.name, entry.read_bytes()
