"""Reads a written date, and keeps how precise it was."""

import re
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from whilom.engine.errors import TimeError, shown

Precision = Literal["year", "month", "day", "instant"]


class Moment(NamedTuple):
    """The first instant of a written time. One without a zone is in UTC."""

    first: datetime
    precision: Precision


def parse(text: str) -> Moment:
    text = text.strip()
    try:
        if match := re.fullmatch(r"(\d{4})(?:-(\d\d))?", text):
            first = datetime(int(match[1]), int(match[2] or 1), 1, tzinfo=UTC)
            return Moment(first, "month" if match[2] else "year")
        return Moment(datetime.fromisoformat(text), "day" if len(text) <= 10 else "instant")
    except ValueError:
        raise TimeError(f"{shown(text)} is not a date. Write it as 2024-03-01.") from None
