"""The shapes of answers. Each is a JSON object, so that a later release can add to it."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from whilom.engine.extraction.results import ExtractionReport
from whilom.engine.model import limits
from whilom.engine.model.errors import InputError
from whilom.engine.model.results import Fact, Resolution, WriteReport

Item = TypeVar("Item")
Limit = Annotated[int, Field(ge=1, le=limits.PAGE_FACTS)]

PAGE = 100


class Value(BaseModel, Generic[Item]):
    value: Item


class Items(BaseModel, Generic[Item]):
    items: list[Item]
    cursor: str | None = Field(
        description="Send it back, with the same arguments, for the next page. Null on the last."
    )


class Facts(Items[Fact]):
    similar: list[Resolution] = Field(description="If nothing was found: what the unknown names resemble.")


class Remembered(WriteReport):
    extraction: ExtractionReport | None = Field(default=None, description="Only with extract.")


class Rows(BaseModel):
    columns: list[str]
    rows: list[dict[str, Any]]
    notes: list[str] = Field(description="Why the rows may not be what was meant, such as an as_of that is unused.")


class Download(bytes):
    """A file's content."""


def page(listed: Sequence[Item], limit: int, cursor: str | None) -> tuple[list[Item], str | None]:
    """One page of a list. Its cursor names the last item, so an earlier change neither repeats nor skips one."""
    start = 0 if cursor is None else _resumed(listed, cursor)
    end = start + limit
    return list(listed[start:end]), f"{end}.{_mark(listed[end - 1])}" if end < len(listed) else None


def position(cursor: str | None) -> int:
    """For a list whose cursor is a sequence number."""
    if cursor is not None and not re.fullmatch("[0-9]{1,15}", cursor):
        raise _not_a_cursor()
    return int(cursor or 0)


def _resumed(listed: Sequence[object], cursor: str) -> int:
    if not (parts := re.fullmatch(r"([0-9]{1,15})\.([0-9a-f]{16})", cursor)):
        raise _not_a_cursor()
    for index in sorted(range(len(listed)), key=lambda index: abs(index + 1 - int(parts[1]))):
        if _mark(listed[index]) == parts[2]:
            return index + 1
    raise InputError("The item at this cursor has changed or gone. Start again, with known_at if the route has it.")


def _mark(item: object) -> str:
    return hashlib.sha256(json.dumps(to_jsonable_python(item)).encode()).hexdigest()[:16]


def _not_a_cursor() -> InputError:
    return InputError("This is not a cursor from an earlier page. Send that page's cursor unchanged, or none.")
