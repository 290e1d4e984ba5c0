"""Runs a query, and makes from its walks what it asks to be returned."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from whilom.engine.asking.query import Query, Step, When
from whilom.engine.asking.results import Answer
from whilom.engine.model import scopes, times, values
from whilom.engine.model.records import Edge
from whilom.engine.model.results import Fact
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.timeline.coverage import Span
from whilom.queries.asking.graph import ALL_TIME, Graph, Size, size_of
from whilom.queries.asking.walks import SeparateScopes, Walk, Walker, Window, joined, spells
from whilom.queries.graph import together

Chain = tuple[Edge, ...]
Item = tuple[values.Value | timedelta, Sequence[Walk]]
"""One value of an answer, and the walks that it rests on."""

OVER_ALL_TIME = ("first", "last", "times", "when", "ended", "duration")
_NO_FACT = "No fact that holds at that time gives an answer."


class Found(NamedTuple):
    answer: Answer
    chains: tuple[Chain, ...] = ()
    """The facts behind each of the answer's values, in the order in which they were followed."""

    def each(self) -> Iterable[tuple[values.Value | timedelta, Chain]]:
        return zip(self.answer.values, self.chains, strict=True)


def nothing(reason: str, query: Query | None = None) -> Found:
    return Found(Answer(query=query, reason=reason))


def run(graph: Graph, query: Query, now: int, confidence: float = 1.0) -> Found:
    """`now` is the time of a query that gives none, and where "ever" stops."""
    walker = Walker(graph, now)
    try:
        window = walker.window(query.when or When(ever=query.returns in OVER_ALL_TIME))
        if not window.spans:
            return nothing("No fact gives the time that is asked about.", query)
        items = _Returning(walker, query, window).items()
    except SeparateScopes:
        return nothing("The time rests on separate scopes, where a name may mean different things. Ask in one.", query)
    if not items:
        return nothing(_NO_FACT, query)
    chains = tuple(_distinct([*(e for walk in walks for e in walk.edges), *window.anchors]) for _, walks in items)
    facts = tuple(map(Fact.of, _distinct(edge for chain in chains for edge in chain)))
    # Validating would turn a `Literal` or a date into another member of the union.
    answer = Answer.model_construct(
        values=tuple(value for value, _ in items), facts=facts, query=query, confidence=confidence
    )
    return Found(answer, chains)


def continued(first: Found, then: Found) -> Found:
    """`then` took one step from the values of `first`. Keeps the facts that one reader sees together with those."""
    wanted = {edge.scope for chain in first.chains for edge in chain} - {scopes.SHARED} or {scopes.SHARED}

    def fits(edge: Edge) -> bool:
        return not all(scopes.conflicts(edge.scope, scope) for scope in wanted)

    kept = [(value, own) for value, chain in then.each() if (own := tuple(filter(fits, chain)))]
    if not kept:
        return nothing(_NO_FACT, then.answer.query) if then.chains else then
    facts = tuple(dict.fromkeys((*first.answer.facts, *(Fact.of(edge) for _, own in kept for edge in own))))
    answer = then.answer.model_copy(update={"values": tuple(value for value, _ in kept), "facts": facts})
    return Found(answer, tuple((*first.chains[0], *own) for _, own in kept))


def _distinct(edges: Iterable[Edge]) -> Chain:
    return tuple(dict.fromkeys(edges))


class _Returning:
    def __init__(self, walker: Walker, query: Query, window: Window) -> None:
        self._walker, self._query, self._window = walker, query, window
        last = query.steps[-1]
        self._of_events = walker.graph.is_event(walker.graph.named(last.predicate, last.inverse))

    def items(self) -> list[Item]:
        returns = self._query.returns
        if returns in ("when", "ended", "times") or (returns == "duration" and self._window.is_instant):
            return self._of_spells()
        walks = self._walker.walks(self._query, self._window)
        by_node = _by_node(walks)
        match returns:
            case "count":
                return [(len(by_node), walks)]
            case "exists":
                return [(bool(walks), walks or self._near_misses())]
            case "sum":
                return _summed(walks)
            case "duration":
                self._walker.one_reader(edge for walk in walks for edge in walk.edges)
                held = self._held(walks)
                return [(timedelta(microseconds=held), walks)] if walks and held is not None else []
            case "first" | "last":
                pick = min if returns == "first" else max
                return _extremes({key: pick(walk.start for walk in own) for key, own in by_node.items()}, by_node, pick)
            case "greatest" | "least":
                return self._by_size(by_node, max if returns == "greatest" else min)
        return [_item(own) for own in sorted(by_node.values(), key=self._rank)]

    def _rank(self, walks: Sequence[Walk]) -> tuple[int, int, str]:
        """In a range, what held for most of it comes first. In an open one, what held last."""
        since, before = self._window.hull
        if since == UNKNOWN:
            return -max(min(walk.end, before) for walk in walks), 0, walks[0].key
        overlap = sum(self._window.overlap(*span) for span in joined(walk[2:4] for walk in walks))
        return -overlap, 0 if self._window.is_instant else -max(walk.start for walk in walks), walks[0].key

    def _near_misses(self) -> list[Walk]:
        """What a "no" rests on: the values that failed the last filter, and the same facts at an earlier time."""
        *steps, last = self._query.steps
        loose = self._query.model_copy(update={"steps": (*steps, last.model_copy(update={"where": ()}))})
        earlier = self._walker.walks(self._query, self._over((UNKNOWN, self._window.hull[0])))
        differing = self._walker.walks(loose, self._window) if last.where and self._query.start else []
        return [*sorted(earlier, key=lambda walk: -walk.end)[:1], *differing]

    def _over(self, span: Span) -> Window:
        """Another time, for the same reader."""
        return Window([span], labels=self._window.labels)

    def _held(self, walks: Sequence[Walk]) -> int | None:
        """For how much of the window, so far, any of these held. None if that has no known start."""
        spans = joined((walk.start, min(walk.end, self._walker.now)) for walk in walks)
        if spans and spans[0][0] == UNKNOWN:
            return None
        # A window that runs up to an instant has that instant in it, which is no length.
        return sum(self._window.overlap(*span) for span in spans) // times.SECOND * times.SECOND

    def _of_spells(self) -> list[Item]:
        found: list[tuple[Span, list[Walk]]] = []
        # A spell began when it began, though that was before the window.
        by_node = _by_node(self._walker.walks(self._query, self._over(ALL_TIME)))
        for own in by_node.values():
            for start, end in spells((walk[2:4] for walk in own), events=self._of_events):
                within = [walk for walk in own if start <= walk.start and walk.end <= end]
                so_far = self._of_events and self._window.is_instant and start <= self._window.hull[0]
                if so_far or any(map(self._window.admits, within)):
                    found.append(((start, end), within))
        walks = [walk for _, within in found for walk in within]
        if self._query.returns == "times":
            return [(len(found), walks)]
        if self._query.returns == "duration":
            self._walker.one_reader(edge for walk in walks for edge in walk.edges)
            start = min((start for (start, _), _ in found), default=UNKNOWN)
            return [] if start == UNKNOWN else [(timedelta(microseconds=self._window.hull[0] - start), walks)]
        by_time: dict[int, list[Walk]] = defaultdict(list)
        for (start, end), within in found:
            by_time[start if self._query.returns == "when" or self._of_events else end] += within
        return [(times.to_datetime(at), by_time[at]) for at in sorted(by_time) if at not in (UNKNOWN, OPEN)]

    def _by_size(self, by_node: dict[str, list[Walk]], pick: Callable[..., Size]) -> list[Item]:
        """Compares by `by`'s number, or how many values it has. Without it, by a node itself, or how long it held."""
        if by := self._query.by:
            walks = [walk for own in by_node.values() for walk in _stretches(own)]
            beyond = defaultdict(list)
            for walk in self._walker.stepped(walks, Step(predicate=by.predicate, inverse=by.inverse), self._window):
                beyond[walk.came_from].append(walk)
            sizes = _sizes(beyond, pick) or {key: Size(False, len(_by_node(own))) for key, own in beyond.items()}
            resting = {key: _behind(sizes.get(key), own, by_node[key]) for key, own in beyond.items()}
            return _extremes(sizes, resting, pick)
        if sizes := _sizes(by_node, pick):
            return _extremes(sizes, by_node, pick)
        held = {key: self._length(own) for key, own in by_node.items()}
        return [] if None in held.values() else _extremes(held, by_node, pick)

    def _length(self, walks: Sequence[Walk]) -> int | None:
        if not self._window.is_instant:
            return self._held(walks)
        start = min(walk.start for walk in walks)
        return None if start == UNKNOWN else self._window.hull[0] - start


def _by_node(walks: Iterable[Walk]) -> dict[str, list[Walk]]:
    found = defaultdict(list)
    for walk in walks:
        found[walk.key].append(walk)
    return found


def _stretches(walks: Sequence[Walk]) -> list[Walk]:
    """One walk for each reader and stretch of time, or a node that many walks reach would multiply them."""
    spans = defaultdict(list)
    for walk in walks:
        spans[walk.labels].append(walk[2:4])
    return [Walk(walks[0].key, "", *span, (), labels=labels) for labels, own in spans.items() for span in joined(own)]


def _behind(size: Size | None, beyond: Sequence[Walk], walks: Sequence[Walk]) -> list[Walk]:
    """The walks to a node and on from it, but for those of readers who don't see the number that is its size."""
    readers = {walk.labels for walk in beyond if size_of(walk.term) == size} or {together.NO_LABELS}
    return [walk for walk in (*walks, *beyond) if not all(together.conflict(walk.labels | one) for one in readers)]


def _item(walks: Sequence[Walk]) -> Item:
    return values.decode(walks[0].term), walks


def _sizes(groups: Mapping[str, Sequence[Walk]], pick: Callable[..., Size]) -> dict[str, Size]:
    """Each group's greatest or least number or, if there are no numbers at all, time."""
    sized = [(key, size) for key, own in groups.items() for walk in own if (size := size_of(walk.term))]
    of_times, sizes = all(size.is_time for _, size in sized), dict[str, Size]()
    for key, size in sized:
        if size.is_time == of_times:
            sizes[key] = pick(size, sizes.get(key, size))
    return sizes


def _extremes(
    sizes: Mapping[str, object], walks: Mapping[str, Sequence[Walk]], pick: Callable[..., object]
) -> list[Item]:
    """Every node that ties for the extreme."""
    extreme = pick(sizes.values(), default=None)
    return [_item(walks[key]) for key in sorted(sizes) if sizes[key] == extreme]


def _summed(walks: Sequence[Walk]) -> list[Item]:
    """Each fact counts once, however many walks reach it. Anything that is no number spoils the sum."""
    sizes = {walk.reached_by: size_of(walk.term) for walk in walks}.values()
    amounts = [size.amount for size in sizes if size and not size.is_time]
    if not amounts or len(amounts) < len(sizes):
        return []
    whole = all(isinstance(amount, int) for amount in amounts)
    return [(sum(amounts) if whole else math.fsum(amounts), walks)]
