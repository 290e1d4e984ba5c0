"""Cypher over what a view sees."""

import math
import numbers
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Any

from whilom.engine.cypher.results import CypherResult, Duration, Query, SpeaksCypher
from whilom.engine.model import limits, names, times
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.times import Time
from whilom.engine.model.trust import Trust
from whilom.engine.model.values import Literal
from whilom.queries.saved import SavedQuery
from whilom.runtime import arguments
from whilom.runtime.connection import Viewpoint
from whilom.workflows import cypher

DEFAULT_ROWS = 100_000
DEFAULT_TIMEOUT = 30


def check_limits(timeout: object, max_rows: object) -> tuple[float, int]:
    return arguments.timeout(timeout), arguments.count(max_rows, "max_rows", limits.RESULT_ROWS)


class CypherQueries(Viewpoint):
    @property
    def has_native_cypher(self) -> bool:
        """Whether the store runs Cypher itself, as `all_tenants=True` needs."""
        return isinstance(self._connection.store, SpeaksCypher)

    def cypher(
        self,
        query: str | SavedQuery,
        parameters: Mapping[str, Any] | None = None,
        *,
        as_of: Time | None = None,
        known_at: Time | None = None,
        min_trust: Trust = "standard",
        all_tenants: bool = False,
        timeout: float = DEFAULT_TIMEOUT,
        max_rows: int = DEFAULT_ROWS,
    ) -> CypherResult:
        """Runs a query that only reads, over this view's records and the whole history of its facts.

        `as_of` filters nothing: it is the query's `$as_of`, by default now. With `all_tenants`, the store itself
        runs the query, over everything in it. More than `max_rows` rows is an error. The result's `notes` warn of
        an unused `as_of`, and of a time that is compared with a date or a string.
        """
        visibility = arguments.visibility(self._view, known_at, min_trust)
        given = _parameters(parameters)
        text = names.checked(query.text if isinstance(query, SavedQuery) else query, "The query", limits.QUERY_CHARS)
        check_limits(timeout, max_rows)
        arguments.flags(all_tenants=all_tenants)
        if as_of is not None and "as_of" in given:
            raise InputError("as_of is given both as an argument and among the parameters. Give only one.")
        run = cypher.Run(self._connection, self._caller, visibility)
        saved = query if isinstance(query, SavedQuery) else None
        result = run.answer(Query(text, given, timeout, max_rows), saved, as_of, all_tenants=all_tenants)
        result.notes = _cautions(text, given, as_of is not None or "as_of" in given, is_saved=saved is not None)
        return result


def _cautions(text: str, parameters: Mapping[str, Any], has_as_of: bool, *, is_saved: bool) -> tuple[str, ...]:
    from whilom.adapters.cypher import cautions

    notes = [cautions.UNUSED_AS_OF] if has_as_of and not cautions.uses_as_of(text) else []
    typed = {"tenant": "", **parameters, "as_of": times.to_datetime(0)}
    if not is_saved and cautions.compares_unlike_times(text, typed):
        notes.append(cautions.UNLIKE_TIME)
    return tuple(notes)


def _parameters(parameters: object) -> dict[str, Any]:
    """Turns them into values that mean the same on every store."""
    if parameters is None:
        return {}
    if not isinstance(parameters, Mapping):
        raise InputError(f"parameters can't be {shown(parameters)}. Give a dict, such as {{'name': 'Acme'}}.")
    return {_text(name, "A parameter's name"): _plain(value, f"${name}", 0) for name, value in parameters.items()}


def _text(value: object, what: str) -> str:
    return names.exact(value, what, limits.TEXT_CHARS, blank=True)


def _plain(value: object, what: str, depth: int) -> Any:
    limits.within(depth, limits.METADATA_DEPTH, what, "levels of nesting", "Flatten it.")
    match value:
        case None | bool():
            return value
        case Duration() if all(type(part) is int and abs(part) < 2**48 for part in vars(value).values()):
            return value
        case str() | Literal():
            return _text(value.text if isinstance(value, Literal) else value, what)
        case datetime():
            return times.to_datetime(times.instant(value, what))
        case date():
            return date(value.year, value.month, value.day)
        case timedelta():
            return Duration(0, value.days, value.seconds, value.microseconds * 1000)
        case numbers.Integral() if -(2**63) <= int(value) < 2**63:
            return int(value)
        case numbers.Real() if not isinstance(value, numbers.Integral) and math.isfinite(value):
            return float(value)
        case Mapping():
            return {_text(key, f"A key in {what}"): _plain(item, what, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item, what, depth + 1) for item in value]
    raise InputError(
        f"{what} can't hold {shown(value)}. Give strings, finite 64-bit numbers, booleans, dates, datetimes, "
        "durations or None, or lists and dicts of them."
    )
