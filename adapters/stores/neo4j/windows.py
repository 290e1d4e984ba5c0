"""The recent facts and claims of the slots that a transaction is about to write, fetched ahead in one statement."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.times import UNKNOWN
from whilom.engine.ports.store import T

FEW_EDGES = 6

SlotKey = tuple[str, str, str]
"""A subject, a predicate and a scope."""


class Window(NamedTuple):
    asked: Match
    """A slot from a time on, or one value of it."""
    edges: list[Edge]
    claims_since: int
    claims: list[Record] | None
    """Those of a value come with the slot's sweeping ones. None if they were too many."""


def slot_of(row: Record | Edge) -> SlotKey:
    return row.subject_key, row.predicate_key, row.scope


def likely(drafts: Iterable[Record], last_write: int) -> list[Match]:
    """The edges that the writing of these drafts will probably ask for. A wrong guess costs only a statement."""
    matches = []
    for draft in drafts:
        start = last_write + 1 if draft.valid_from is None and not draft.sources else draft.valid_from
        if draft.kind == "claim" and start is not None and start > UNKNOWN + 1:
            value = None if draft.sweeping else draft.object_key
            matches.append(
                Match(draft.subject_key, draft.predicate_key, value, draft.scope, start - 1, limit=FEW_EDGES)
            )
    return matches


def is_window(match: Match) -> bool:
    is_slot = all(_slot(match)) and match.since != UNKNOWN
    return is_slot and match == Match(*match[:5], limit=FEW_EDGES)


class Windows:
    """Each read gives what the store would, or None if only the store can say."""

    def __init__(self) -> None:
        self._by_slot: dict[SlotKey, list[Window]] = {}

    def add(self, window: Window) -> None:
        self._by_slot.setdefault(_slot(window.asked), []).append(window)

    def drop(self, slots: Iterable[SlotKey] | None) -> None:
        """Call it with the slots that are being written. None is all."""
        if slots is None:
            self._by_slot.clear()
        for slot in slots or () if self._by_slot else ():
            self._by_slot.pop(slot, None)

    def known(self, matches: Iterable[Match], read: Callable[["Windows", Match], T | None]) -> Iterator[T]:
        """What `read` gives for each match, as far as the first that only the store can answer."""
        for match in matches:
            if (rows := read(self, match)) is None:
                return
            yield rows

    def edges(self, match: Match) -> list[Edge] | None:
        for asked, edges, _, _ in self._by_slot.get(_slot(match), ()):
            if asked == match:
                return list(edges)
            if asked.object in (None, match.object) and asked.since <= match.since and len(edges) < (asked.limit or 0):
                return [edge for edge in edges if edge.valid_to > match.since and _fits(edge, match)][: match.limit]
        return None

    def claims(self, match: Match) -> list[Record] | None:
        for asked, _, since, claims in self._by_slot.get(_slot(match), ()):
            if claims is not None and since <= match.since and (match.sweeping or asked.object in (None, match.object)):
                return [claim for claim in claims if _has_claim(match, claim)]
        return None


def _slot(match: Match) -> SlotKey:
    return match.subject or "", match.predicate or "", match.scope or ""


def _fits(row: Record | Edge, match: Match) -> bool:
    return match.object in (None, row.object_key) and (row.valid_from or 0) < match.before


def _has_claim(match: Match, claim: Record) -> bool:
    reaches = claim.state.horizon is not None and claim.state.horizon >= match.since
    is_of_kind = (claim.sweeping or not match.sweeping) and (claim.audience is not None or not match.private)
    return reaches and is_of_kind and _fits(claim, match)
