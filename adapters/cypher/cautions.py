"""Notes on a query that runs, and likely doesn't mean what its writer did. They hold none of its text."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from whilom.adapters.cypher.clauses import translate
from whilom.adapters.cypher.tokens import Token, tokens, unquoted
from whilom.engine.cypher.results import CypherError
from whilom.engine.cypher.schema import NODE_PROPERTIES

UNUSED_AS_OF = (
    "This query doesn't use $as_of, so that had no effect on it. To keep to the facts of that time, add: "
    "WHERE (f.valid_from IS NULL OR f.valid_from <= $as_of) AND (f.valid_to IS NULL OR $as_of < f.valid_to)"
)
UNLIKE_TIME = (
    "This query compares a time with a date or a string. In Cypher those are never equal or in order, so rows and "
    "counts may be wrong. Write datetime('2024-03-01'), or compare date(f.valid_from) with a date."
)

_TIMES = {name for name, kind in NODE_PROPERTIES.items() if kind == "time"}
# In the letters of `_shape`.
_UNLIKE = re.compile(r"\.t<(?:s(?![.+])|d\()|(?:s|d\(s?\))<w\.t|(?<=[{,])t:(?:s|d\()|a<(?:s|d\()|(?:s|d\(s?\))<a")


def uses_as_of(text: str) -> bool:
    return any(token.kind == "parameter" and unquoted(token.text[1:]) == "as_of" for token in tokens(text))


def compares_unlike_times(text: str, parameters: Mapping[str, Any]) -> bool:
    """A query that only Neo4j can read is judged by its looks, and any other by the types of its parts."""
    shape = "".join(_shape(token, parameters) for token in tokens(text) if not token.blank)
    if "s" not in shape and "d" not in shape:
        return False
    try:
        return translate(text, parameters).program.compares_unlike_times
    except CypherError:
        return bool(_UNLIKE.search(shape))


def _shape(token: Token, parameters: Mapping[str, Any]) -> str:
    """A letter for a token: a time's property, a time, a string or a date, `date`, a comparison, or another word."""
    if token.kind == "parameter":
        value = parameters.get(unquoted(token.text[1:]))
        return "a" if isinstance(value, datetime) else "s" if isinstance(value, str | date | list | dict) else "w"
    if token.kind == "symbol":
        return "<" if token.text in ("<", "<=", ">", ">=", "=", "<>") else token.text
    name = unquoted(token.text)
    return "s" if token.kind == "string" else "t" if name in _TIMES else "d" if name.lower() == "date" else "w"
