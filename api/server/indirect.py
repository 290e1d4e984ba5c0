"""The routes that run another route: to preview a write and confirm it, and to give an answer as CSV."""

from collections.abc import Iterator
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field, StrictStr, ValidationError

from whilom.access import Grant, grant_of
from whilom.access.previews import Preview, Rehearsal
from whilom.adapters.transfer import csv_export
from whilom.engine.asking.results import Answer
from whilom.engine.model import wording
from whilom.engine.model.errors import InputError
from whilom.runtime import threads
from whilom.server import failures, wire
from whilom.server.answers import Rows
from whilom.server.operations import Operation, operations

_OF_A_FACT = ("subject", "predicate", "object", "valid_from", "valid_to", "trust", "scope", "statement")


class _Call(wire.Body):
    arguments: dict[str, Any] = Field(description="The body that the method's own route takes.")
    scope: dict[str, Any] | Literal["any"] | None = Field(default=None, description="As among the arguments.")

    def inner(self) -> dict[str, Any]:
        return self.arguments if self.scope is None else self.arguments | {"scope": self.scope}


class PreviewArguments(_Call):
    method: Literal["set", "add", "end", "correct", "retract", "alias", "declare", "batch", "approve", "reject"]


class ConfirmArguments(PreviewArguments):
    confirm: StrictStr


class CsvArguments(_Call):
    method: Literal["cypher", "ask"]


class _Csv(Response):
    media_type = "text/csv"


def add_routes(router: APIRouter, guarded: list[Any]) -> None:
    options: dict[str, Any] = {"dependencies": guarded, "tags": ["the method's role"]}

    @router.post("/v1/preview", **options)
    def preview(request: Request, body: PreviewArguments) -> Preview:
        """All the facts that a write would change. It stores nothing, and needs the role `read` too."""
        return _rehearsed(request, body, None)

    @router.post("/v1/confirm", **options)
    def confirm(request: Request, body: ConfirmArguments) -> Preview:
        """Makes a write if it still does what its preview showed. Otherwise it stores nothing, and answers 409."""
        return _rehearsed(request, body, body.confirm)

    @router.post("/v1/csv", response_class=_Csv, **options)
    async def csv(request: Request, body: CsvArguments) -> Response:
        """A whole answer as CSV, in which no spreadsheet finds a formula."""
        return await threads.run("read", _as_csv, request, body)


def _as_csv(request: Request, body: CsvArguments) -> Response:
    operation, given = _checked(grant := grant_of(request.scope), body.method, body.inner())
    answer = operation.run(request.app.state.pool, grant, given)
    assert isinstance(answer, Rows | Answer)
    rows = [answer.columns, *(row.values() for row in answer.rows)] if isinstance(answer, Rows) else _rows(answer)
    return _Csv("".join(csv_export.table(rows)))


def _checked(grant: Grant, method: str, arguments: dict[str, Any]) -> tuple[Operation, wire.Body]:
    grant.check(method)
    operation = operations()[method]
    try:
        return operation, operation.body.model_validate(arguments)
    except ValidationError as error:
        problems = [{**problem, "loc": ("arguments", *problem["loc"])} for problem in error.errors()]
        raise InputError(failures.explained(problems, operation.body)) from None


def _rehearsed(request: Request, body: PreviewArguments, confirm: str | None) -> Preview:
    operation, given = _checked(grant := grant_of(request.scope), body.method, body.inner())
    rehearsal = Rehearsal(request.app.state.pool, grant, [body.method, body.inner()], confirm)
    return rehearsal.of(lambda: operation.run(rehearsal, grant, given))


def _rows(answer: Answer) -> Iterator[list[Any]]:
    """A row for each value, one for the reason if it has one, and one for each fact."""
    plain, blank = answer.model_dump(mode="json"), [None] * len(_OF_A_FACT)
    yield ["part", "value", *_OF_A_FACT]
    yield from (["answer", value, *blank] for value in plain["values"])
    if answer.reason:
        yield ["note", answer.reason, *blank]
    for fact in plain["facts"]:
        fact["scope"] = ", ".join(wording.labels(fact["scope"]))
        yield ["fact", None, *(fact[name] for name in _OF_A_FACT)]
