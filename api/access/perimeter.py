"""ASGI middleware that checks a request's host, origin, token, rate and size before an app sees it."""

import json
import math
import re
import time
from collections.abc import Awaitable, Callable, Collection, MutableMapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from whilom.access.grants import AuthenticationError, Grant
from whilom.access.pool import Pool
from whilom.engine.model.errors import StoreError
from whilom.runtime import threads

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(:\d{1,5})?")
_GRANT = "whilom.grant"
_BUCKETS_KEPT = 10_000
_PREFLIGHT = {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": "authorization, content-type, last-event-id, "
    "mcp-method, mcp-name, mcp-protocol-version, mcp-session-id",
    "access-control-max-age": "600",
}


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    allowed_hosts: tuple[str, ...] = ()
    """The names by which clients reach the server, beside loopback's."""
    allowed_origins: tuple[str, ...] = ()
    """Other sites whose pages may call it."""
    body_bytes: int = Field(default=10_000_000, gt=0)
    requests_per_minute: int = Field(default=6_000, gt=0)
    """For each token, on each server."""

    @field_validator("allowed_hosts")
    @classmethod
    def _bare(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if not all((parts := _HOST.fullmatch(host.lower())) and not parts[2] for host in hosts):
            raise ValueError("give each host as a name with no scheme, port or wildcard, such as memory.example.com")
        return tuple(host.lower() for host in hosts)

    @field_validator("allowed_origins")
    @classmethod
    def _with_scheme(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(f"https?://{_HOST.pattern}", origin.lower()) for origin in origins):
            raise ValueError("give each origin with a scheme and no path or wildcard, such as https://app.example.com")
        return tuple(origin.lower() for origin in origins)


def grant_of(scope: Message) -> Grant:
    """The grant of the request with this ASGI scope."""
    if not isinstance(grant := scope.get(_GRANT), Grant):
        raise AuthenticationError("This request was not authenticated. Serve its path behind the perimeter.")
    return grant


def actor_of(scope: Message) -> str | None:
    """For a log: the token's id, if the request had a good one."""
    return grant_of(scope).actor if _GRANT in scope else None


class _Refusal(Exception):
    def __init__(self, status: int, kind: str, message: str, headers: dict[str, str] | None = None) -> None:
        self.status, self.headers = status, headers or {}
        self.body = json.dumps({"error": {"type": kind, "message": message}}).encode()


class Perimeter:
    def __init__(self, app: App, pool: Pool, limits: Limits | None = None, *, public: Collection[str] = ()) -> None:
        """The `public` paths can be fetched with no token. One that ends in /* stands for all that is under it."""
        self._app, self._pool, self._limits, self._public = app, pool, limits or Limits(), public
        self._buckets: dict[str | None, tuple[float, float]] = {}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close", "code": 1008})
        try:
            self._check_host(scope)
            if origin := self._other_origin(scope):
                send = _adding(send, _shared_with(origin))
                if scope["method"] == "OPTIONS":
                    return await _respond(send, 204, b"", _PREFLIGHT)
            if not self._is_public(scope):
                grant = scope[_GRANT] = await self._authenticated(scope)
                self._check_rate(grant)
                receive = await self._buffered(scope, receive)
        except _Refusal as refusal:
            headers = {"content-type": "application/json", "content-length": str(len(refusal.body))}
            return await _respond(send, refusal.status, refusal.body, headers | refusal.headers)
        return await self._app(scope, receive, send)

    def _check_host(self, scope: Message) -> None:
        """Refuses an unknown Host.

        Another site can point its name at this address, but can't change the name it sends.
        """
        parts = _HOST.fullmatch(_header(scope, b"host").lower())
        if not parts or parts[1] not in (*LOOPBACK, *self._limits.allowed_hosts):
            raise _Refusal(421, "HostError", "This server doesn't answer to that host. Start it with --allow-host.")

    def _other_origin(self, scope: Message) -> str | None:
        origin, host = _header(scope, b"origin").lower(), _header(scope, b"host").lower()
        if origin in ("", f"http://{host}", f"https://{host}"):
            return None
        if origin not in self._limits.allowed_origins:
            raise _Refusal(
                403, "OriginError", "Pages of that site can't call this server. Start it with --allow-origin."
            )
        return origin

    def _is_public(self, scope: Message) -> bool:
        path: str = scope["path"]
        listed = any(path.startswith(one[:-1]) if one.endswith("/*") else path == one for one in self._public)
        return listed and scope["method"] in ("GET", "HEAD")

    async def _authenticated(self, scope: Message) -> Grant:
        scheme, _, token = _header(scope, b"authorization").partition(" ")
        try:
            secret = token.strip() if scheme.lower() == "bearer" else ""
            return await threads.run("check", self._pool.authenticate, secret)
        except AuthenticationError as error:
            raise _Refusal(401, "AuthenticationError", str(error), {"www-authenticate": "Bearer"}) from None
        except StoreError:
            # The store's own message may name its address, and this caller is still a stranger.
            message = "The store can't be reached, so the token can't be checked. Try again."
            raise _Refusal(503, "UnavailableError", message, {"retry-after": "1"}) from None

    def _check_rate(self, grant: Grant) -> None:
        """A bucket that holds a minute's requests and refills evenly. Only the event loop's thread touches it."""
        now, most = time.monotonic(), self._limits.requests_per_minute
        left, then = self._buckets.pop(grant.actor, (most, now))
        left = min(most, left + (now - then) * most / 60)
        self._buckets[grant.actor] = left - (left >= 1), now
        if len(self._buckets) > _BUCKETS_KEPT:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            wait = math.ceil((1 - left) * 60 / most)
            message = f"This token may make {most:,} requests a minute. Wait, as Retry-After says."
            raise _Refusal(429, "RateError", message, {"retry-after": str(wait)})

    async def _buffered(self, scope: Message, receive: Receive) -> Receive:
        """It counts what arrives, since a chunked body declares no length."""
        most, declared = self._limits.body_bytes, _header(scope, b"content-length")
        too_large = _Refusal(413, "LimitError", f"The body is over the limit of {most:,} bytes. Send it in parts.")
        if declared.isdecimal() and (len(declared) > 20 or int(declared) > most):
            raise too_large
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > most:
                raise too_large
            if not message.get("more_body"):
                message = {"type": "http.request", "body": bytes(body), "more_body": False}
                break
        waiting = [message]

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        return replay


def _header(scope: Message, name: bytes) -> str:
    """A header's value. Repeats are joined, so that two of a header match nothing that one would."""
    return ",".join(value.decode("latin-1") for key, value in scope["headers"] if key == name)


def _shared_with(origin: str) -> dict[str, str]:
    exposed = "retry-after, mcp-session-id"
    return {"access-control-allow-origin": origin, "access-control-expose-headers": exposed, "vary": "Origin"}


def _encoded(headers: dict[str, str]) -> list[tuple[bytes, bytes]]:
    return [(name.encode(), value.encode()) for name, value in headers.items()]


def _adding(send: Send, headers: dict[str, str]) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": [*message.get("headers", ()), *_encoded(headers)]}
        await send(message)

    return sending


async def _respond(send: Send, status: int, body: bytes, headers: dict[str, str]) -> None:
    await send({"type": "http.response.start", "status": status, "headers": _encoded(headers)})
    await send({"type": "http.response.body", "body": body})
