"""What a Cypher query takes, returns and raises, wherever it runs."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, time
from typing import Any, NamedTuple, Protocol, runtime_checkable

from whilom.engine.model.errors import LimitError, WhilomError


class CypherError(WhilomError):
    """A Cypher query is malformed, would write, or failed."""


class UnsupportedCypherError(CypherError):
    """The embedded engine isn't known to answer this form as Neo4j does."""


class CypherTimeoutError(CypherError):
    """A query ran past its time limit, and was stopped."""


class Node(dict[str, Any]):
    """A node's properties, with its `labels` in alphabetical order."""

    def __init__(self, labels: Iterable[str], properties: Mapping[str, Any]) -> None:
        super().__init__(sorted(properties.items()))
        self.labels = tuple(sorted(labels))


class Relationship(dict[str, Any]):
    """A relationship's properties, with its `type`."""

    def __init__(self, type: str, properties: Mapping[str, Any]) -> None:
        super().__init__(sorted(properties.items()))
        self.type = type


@dataclass(frozen=True)
class GraphPath:
    nodes: tuple[Node, ...]
    relationships: tuple[Relationship, ...]
    forward: tuple[bool, ...]
    """Whether each relationship points the way that the path goes."""


@dataclass(frozen=True)
class Duration:
    """Months, days and seconds are kept apart, since none is a fixed number of the next."""

    months: int = 0
    days: int = 0
    seconds: int = 0
    nanoseconds: int = 0
    """From 0 to 999,999,999, and added to `seconds` even where that is negative."""

    def __str__(self) -> str:
        """ISO 8601."""
        total = self.seconds * 10**9 + self.nanoseconds
        sign, back = "-" * (total < 0), "-" * (self.months < 0)
        minutes, nanos = divmod(abs(total), 60 * 10**9)
        seconds = f"{nanos // 10**9}.{nanos % 10**9:09}".rstrip("0").rstrip(".")
        years, months = divmod(abs(self.months), 12)
        date = [(back, years, "Y"), (back, months, "M"), ("", self.days, "D")]
        time = [(sign, minutes // 60, "H"), (sign, minutes % 60, "M"), (sign, nanos and seconds, "S")]
        long, short = ("".join(f"{s}{n}{unit}" for s, n, unit in parts if n) for parts in (date, time))
        return f"P{long}T{short}" if short else f"P{long or 'T0S'}"


class CypherResult(list[dict[str, Any]]):
    """A dict for each row. `columns` has their keys in order, even if there are no rows."""

    notes: tuple[str, ...] = ()
    """Why the rows may not be what the query's writer meant."""

    def __init__(self, columns: Iterable[str], rows: Iterable[Iterable[Any]] = ()) -> None:
        self.columns = tuple(columns)
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in rows)


def jsonable(value: Any) -> Any:
    """A value of a result, in the types that JSON has."""
    match value:
        case Node():
            return {"labels": list(value.labels), "properties": jsonable(dict(value))}
        case Relationship():
            return {"type": value.type, "properties": jsonable(dict(value))}
        case GraphPath():
            return jsonable(vars(value))
        case dict():
            return {name: jsonable(item) for name, item in value.items()}
        case list() | tuple():
            return [jsonable(item) for item in value]
        case date() | time():
            return value.isoformat().replace("+00:00", "Z")
        case bytes() | bytearray():
            return value.hex()
        case Duration():
            return str(value)
        case float() if not math.isfinite(value):
            return json.dumps(value)
    return value


class Query(NamedTuple):
    text: str
    parameters: Mapping[str, Any]
    timeout: float
    max_rows: int

    def too_slow(self) -> CypherTimeoutError:
        return CypherTimeoutError(
            f"The query was stopped after {self.timeout:g} s. Narrow its pattern, or raise the timeout."
        )

    def too_many_rows(self) -> LimitError:
        return LimitError(
            f"The query gives more than {self.max_rows:,} rows. Add a LIMIT, aggregate them, or raise max_rows."
        )


@runtime_checkable
class SpeaksCypher(Protocol):
    """A store that runs Cypher itself, over every tenant."""

    def cypher(self, query: Query) -> CypherResult: ...


def read_only(what: str) -> CypherError:
    return CypherError(
        f"{what} is refused: Cypher here only reads the graph. Write with Whilom's own verbs, such as set and erase, "
        "and load files with import."
    )


def out_of_range() -> CypherError:
    return CypherError("The query has a time outside the years 1 to 9999, which Python can't hold. Return its fields.")


def too_intricate() -> CypherError:
    return CypherError("The query nests too deeply. Split it up with WITH, and pass long lists as parameters.")


def unsupported(what: str, remedy: str = "Write it another way") -> UnsupportedCypherError:
    return UnsupportedCypherError(f"{what} is not supported on a projection. {remedy}, or run it natively on Neo4j.")
