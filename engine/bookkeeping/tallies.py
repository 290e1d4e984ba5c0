"""The units in which usage is counted: calendar months in UTC, bytes, and events by their size."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache

from whilom.engine.model import times

KB = 1_000

Tally = Counter[str]


def month_of(time: int) -> str:
    return month_around(time // times.DAY)[0]


@lru_cache(4096)
def month_around(day: int) -> tuple[str, int, int]:
    """The name, start and end of the month that has this day, counted from 1970."""
    when = times.to_datetime(day * times.DAY)
    name = f"{when.year:04}-{when.month:02}"
    return name, times.instant(datetime(when.year, when.month, 1, tzinfo=UTC), "month"), times.end(name, "month")


def size(text: str | None, metadata: str | None = None) -> int:
    return len((text or "").encode()) + len((metadata or "").encode())


def traffic(direction: str, sizes: Iterable[int]) -> Tally:
    tally = Tally()
    for each in sizes:
        kb = -(-each // KB)
        tally[f"{direction} {kb} events"] += 1
        tally[f"{direction} {kb} bytes"] += each
    return tally
