"""The indexes that SQLite and Neo4j both keep of claims and of edges, and which one serves a match."""

from collections.abc import Callable
from typing import Literal

from whilom.engine.model.records import Match, Record
from whilom.engine.ports.store import Reader

Index = Literal["subject", "object", "predicate", "scope"]

KEYS: dict[Index, tuple[str, ...]] = {
    "subject": ("tenant", "subject_key", "predicate_key", "scope"),
    "object": ("tenant", "object_key", "scope", "subject_key", "predicate_key"),
    "predicate": ("tenant", "predicate_key", "scope", "subject_key"),
    "scope": ("tenant", "scope", "subject_key", "predicate_key"),
}
_FEW_SCOPES = 8


def serving(subject: bool, predicate: bool, value: bool, scope: bool) -> Index:
    """Each says whether the match gives that key. With a scope, the index is one that seeks to it."""
    if value and (scope or not (subject and predicate)):
        return "object"
    if predicate:
        return "subject" if subject else "predicate"
    return "scope" if scope else "subject"


def pairs(tx: Reader, match: Match, page: Callable[[Match], list[tuple[str, str]]]) -> list[tuple[str, str]]:
    """Joins the `page` of each scope, if they are few. Across them, two of the indexes would have to be sorted."""
    out_of_order = match.scope is None and serving(*(key is not None for key in match[:4])) != "subject"
    if out_of_order and len(scopes := tx.scopes(limit=_FEW_SCOPES + 1)) <= _FEW_SCOPES:
        return sorted({pair for scope in scopes for pair in page(match._replace(scope=scope))})
    return page(match)


def has_more_names(record: Record) -> bool:
    """Whether it may name something that these indexes don't find it by, so that its names need their own."""
    return bool(record.kind != "claim" or record.replacing or record.about)
