"""One shape for every error, and a status for each kind."""

import difflib
import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from whilom.access import AccessError, AuthenticationError
from whilom.access.previews import PreviewChangedError
from whilom.engine.cypher.results import CypherError
from whilom.engine.erasure.results import ErasurePlan, PlanChangedError
from whilom.engine.model.errors import (
    InputError,
    KeyConflictError,
    ModelError,
    NotFoundError,
    ScopeError,
    StoreError,
    UnavailableError,
    WhilomError,
    shown,
)
from whilom.engine.privacy.identity import AmbiguousSubjectError

log = logging.getLogger("whilom.server")

_STATUS: dict[type, int] = {
    AuthenticationError: 401,
    AccessError: 403,
    NotFoundError: 404,
    KeyConflictError: 409,
    PlanChangedError: 409,
    PreviewChangedError: 409,
    ScopeError: 409,
    InputError: 422,
    CypherError: 422,
    StoreError: 500,
    UnavailableError: 503,
    ModelError: 503,
    # Chiefly a missing extra.
    WhilomError: 501,
}
_MOST_CAUSES = 4
_HTTP = {
    400: ("InputError", "The body can't be read. Send a JSON object in UTF-8."),
    404: ("RouteError", "There is no such route. /openapi.json lists them."),
    405: ("RouteError", "This route takes another method. The Allow header says which."),
}


class Problem(BaseModel):
    type: str = Field(description="The name of the error's class in Python.")
    message: str
    plan: ErasurePlan | None = Field(default=None, description="With PlanChangedError, the new plan.")
    choices: list[str] | None = Field(default=None, description="With AmbiguousSubjectError, each user, for take.")


class Failure(BaseModel):
    error: Problem


def failure(status: int, kind: str, message: str, headers: Mapping[str, str] | None = None, **more: Any) -> Response:
    body = json.dumps({"error": {"type": kind, "message": message, **more}})
    return Response(body, status, headers, "application/json")


async def of_whilom(request: Request, error: Exception) -> Response:
    status, kind = next(_STATUS[base] for base in type(error).__mro__ if base in _STATUS), type(error).__name__
    if isinstance(error, StoreError):
        # Its message names the store's path or address, which is for the operator.
        log.error("%s: %s", kind, error)
        remedy = "is busy or can't be reached. Try again." if status == 503 else "failed. See the server's log."
        return failure(status, kind, f"The store {remedy}", {"retry-after": "1"} if status == 503 else None)
    more: dict[str, Any] = {"plan": error.plan.model_dump(mode="json")} if isinstance(error, PlanChangedError) else {}
    if isinstance(error, AmbiguousSubjectError):
        more["choices"] = error.choices
    return failure(status, kind, str(error), **more)


async def of_http(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return failure(error.status_code, *_HTTP.get(error.status_code, ("RouteError", error.detail)), error.headers)


async def of_arguments(request: Request, error: Exception) -> Response:
    assert isinstance(error, RequestValidationError)
    body = request.scope["route"].body_field.field_info.annotation
    return failure(422, "InputError", explained(error.errors(), body))


def explained(found: Sequence[Any], body: type[BaseModel]) -> str:
    """Pydantic's errors in a body, as a sentence or two. Each one's `loc` starts with where the body is."""
    problems = sorted(found, key=lambda problem: problem["type"] != "extra_forbidden")
    kind, path = problems[0]["type"], problems[0]["loc"][1:]
    if kind == "json_invalid" or not path:
        message = "The body must be a JSON object of arguments, sent with Content-Type: application/json."
    elif kind == "extra_forbidden":
        known = body.model_fields if len(path) == 1 else {}
        close = difflib.get_close_matches(str(path[-1]), known, 1)
        remedy = f"Did you mean {close[0]}?" if close else "/openapi.json lists those that there are."
        message = f"There is no argument {shown(path[-1])}. {remedy}"
    elif kind == "missing" and len(path) == (4 if path[0] == "writes" else 1):
        message = f"The argument {_place(path)} is missing. Add it to the body."
    elif kind == "union_tag_not_found":
        message = f'{_place(path)} has no verb. Add one, as in "verb": "set".'
    else:
        own = (problem["msg"][:200] for problem in problems if problem["loc"][1:2] == path[:1])
        first, *others = list(dict.fromkeys(own))[:_MOST_CAUSES]
        causes = ", or ".join([first, *(cause.removeprefix("Input should be ") for cause in others)])
        message = f"{_place(path)} can't be used. {causes}."
    return message


def _place(path: tuple[str | int, ...]) -> str:
    """For a write of a batch, its position and its argument too."""
    return ".".join(map(str, (*path[:2], *path[3:4]))) if path[0] == "writes" else str(path[0])
