"""Follows a query's steps through the graph, keeping the time for which each chain of facts held together."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from whilom.engine.asking.query import Anchor, Filter, Query, Step, When
from whilom.engine.model import times, values
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.records import Edge
from whilom.engine.model.times import DAY, OPEN, UNKNOWN
from whilom.engine.timeline.coverage import Span
from whilom.queries.asking.graph import ALL_TIME, Graph, Link, check_fan_out, size_of
from whilom.queries.graph import together
from whilom.queries.graph.together import NO_LABELS, ByLabels, Labels

_BREAK = 31 * DAY
"""A shorter gap, as between two terms of office, doesn't end a spell."""
_COMPARED = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Walk(NamedTuple):
    """A chain of facts, and where it ends."""

    key: str
    term: str
    start: int
    end: int
    edges: tuple[Edge, ...]
    came_from: str = ""
    reached_by: Edge | None = None
    """The fact of its last step. Those of filters follow it in `edges`."""
    labels: Labels = NO_LABELS


def _begun(key: str, labels: Labels = NO_LABELS) -> Walk:
    return Walk(key, "", UNKNOWN, OPEN, (), labels=labels)


class SeparateScopes(Exception):
    """A time would be made from facts that no one reader sees together."""


class Window(NamedTuple):
    """The time that a `When` stands for. A walk must overlap one of its spans."""

    spans: list[Span]
    begun_after: int | None = None
    anchors: tuple[Edge, ...] = ()
    labels: Labels = NO_LABELS
    """Those of the anchors."""

    @property
    def hull(self) -> Span:
        return (self.spans[0][0], self.spans[-1][1]) if self.spans else (OPEN, OPEN)

    @property
    def is_instant(self) -> bool:
        return self.hull[1] == self.hull[0] + 1

    def overlap(self, start: int, end: int) -> int:
        return sum(max(min(end, before) - max(start, since), 0) for since, before in self.spans)

    def admits(self, walk: Walk) -> bool:
        return self.overlap(walk.start, walk.end) > 0 and (self.begun_after is None or walk.start > self.begun_after)


ANY_TIME = Window([ALL_TIME])


def joined(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """Sorts spans, and joins those that overlap or are at most `gap` apart."""
    whole: list[Span] = []
    for start, end in sorted(spans):
        if whole and start <= whole[-1][1] + gap:
            whole[-1] = (whole[-1][0], max(whole[-1][1], end))
        else:
            whole.append((start, end))
    return whole


def spells(spans: Iterable[Span], *, events: bool = False) -> list[Span]:
    return sorted(set(spans)) if events else joined(spans, _BREAK)


def _span(edge: Edge, window: Window) -> Span:
    """An event is in a range if it happened then. At an instant, every event so far counts."""
    return edge.valid_from, edge.valid_to if window.is_instant else min(edge.valid_to, edge.over)


class Walker:
    def __init__(self, graph: Graph, now: int) -> None:
        self.graph, self.now = graph, now

    def window(self, when: When) -> Window:
        if when.at or when == When():
            at = times.instant(when.at, "at") if when.at else self.now
            spans = [(at, at + 1)]
        else:
            since = times.instant(when.since, "since") if when.since else UNKNOWN
            # Nothing that is yet to begin counts, unless the query names a time that reaches it.
            until = times.end(when.until, "until") if when.until else OPEN if since >= self.now else self.now + 1
            spans = [(since, until)]
        window = Window(spans)
        for relation, anchor in (("before", when.before), ("after", when.after), ("during", when.during)):
            if anchor:
                window = self._anchored(window, relation, anchor)
        return window

    def _anchored(self, window: Window, relation: str, anchor: Anchor) -> Window:
        edges, held = self._anchor(anchor)
        begun_after = window.begun_after
        if not held or relation == "during":
            wanted = held
        elif relation == "before":
            wanted = [(UNKNOWN, held[0][0])]
        elif anchor.part == "whole" and not self.graph.is_event(self.graph.named(anchor.predicate)):
            begun_after, end = spells(held)[0]
            wanted = [(end, OPEN)]
        else:
            wanted = [(held[0][0] + (anchor.part == "end"), OPEN)]
        shared = ((max(one[0], other[0]), min(one[1], other[1])) for one in window.spans for other in wanted)
        anchors = (*window.anchors, *edges)
        return Window(joined(s for s in shared if s[0] < s[1]), begun_after, anchors, self.one_reader(anchors))

    def one_reader(self, edges: Iterable[Edge]) -> Labels:
        labels = NO_LABELS.union(*map(self._needed, edges))
        if together.conflict(labels):
            raise SeparateScopes
        return labels

    def _needed(self, edge: Edge) -> Labels:
        return together.needed(self.graph.finder.visibility.view, edge.scope)

    def _by_labels(self, links: Iterable[Link]) -> ByLabels[Link]:
        return ByLabels([(self._needed(link.edge), link) for link in links])

    def _anchor(self, anchor: Anchor) -> tuple[list[Edge], list[Span]]:
        way = self.graph.named(anchor.predicate, not anchor.subject)
        others = set(self.graph.keys(anchor.object)) if anchor.subject and anchor.object else None
        found = self.graph.links(set(self.graph.keys(anchor.subject or anchor.object)), way).values()
        edges = [link.edge for links in found for link in links if others is None or link.key in others]
        held = [_span(edge, ANY_TIME) for edge in edges]
        if anchor.part == "whole":
            return edges, joined(held)
        whole = spells(held, events=self.graph.is_event(way))
        if anchor.part == "start":
            return edges, [(start, start + 1) for start, _ in whole if start != UNKNOWN]
        return edges, [(end - 1, end) for _, end in whole if end != OPEN]

    def walks(self, query: Query, window: Window) -> list[Walk]:
        walks = [_begun(key, window.labels) for key in self.graph.keys(query.start)] if query.start else None
        for step in query.steps:
            if step.when:
                walks = self._at_its_own_time(walks, step, self.window(step.when), window.labels)
            else:
                walks = self.stepped(walks, step, window)
        return list(filter(window.admits, walks or ()))

    def _at_its_own_time(self, walks: Sequence[Walk] | None, step: Step, window: Window, labels: Labels) -> list[Walk]:
        """`window` is the step's own, and `labels` are those of the query's."""
        grouped = defaultdict(list)
        for walk in walks or ():
            grouped[walk.key].append((walk.labels, walk))
        by_key = {key: ByLabels(own) for key, own in grouped.items()}
        from_anywhere = ByLabels([(labels, _begun(""))])
        fresh = None if walks is None else [_begun(key, window.labels) for key in by_key]
        way, found = self.graph.named(step.predicate, step.inverse), []
        for last in filter(window.admits, self.stepped(fresh, step, window)):
            for both, walk in by_key.get(last.came_from, from_anywhere).joining(last.labels):
                edges = (*walk.edges, *last.edges, *window.anchors)
                found.append(last._replace(start=walk.start, end=walk.end, edges=edges, labels=both))
            check_fan_out(len(found), way)
        return found

    def stepped(self, walks: Sequence[Walk] | None, step: Step, window: Window) -> list[Walk]:
        way = self.graph.named(step.predicate, step.inverse)
        links = self.graph.links(None if walks is None else {walk.key for walk in walks}, way, window.hull)
        onward, found = {key: self._by_labels(own) for key, own in links.items()}, []
        for walk in [_begun(key, window.labels) for key in links] if walks is None else walks:
            for link, start, end, labels in self._overlapping(walk, onward.get(walk.key), window):
                edges = (*walk.edges, link.edge)
                found.append(Walk(link.key, link.term, start, end, edges, walk.key, link.edge, labels))
            check_fan_out(len(found), way)
        return self._filtered(found, step, window)

    def _overlapping(
        self, walk: Walk, links: ByLabels[Link] | None, window: Window
    ) -> Iterator[tuple[Link, int, int, Labels]]:
        """The links that hold at one time with the walk, and for one reader."""
        for labels, link in links.joining(walk.labels) if links else ():
            start, end = _span(link.edge, window)
            start, end = max(start, walk.start), min(end, walk.end)
            if window.overlap(start, end):
                yield link, start, end, labels

    def _filtered(self, walks: list[Walk], step: Step, window: Window) -> list[Walk]:
        for test in step.where:
            passes = self._test(test)
            if test.predicate is None:
                walks = [walk for walk in walks if passes(walk.key, walk.term) != (test.op == "not")]
                continue
            way = self.graph.named(test.predicate, test.inverse)
            links = self.graph.links({walk.key for walk in walks}, way, window.hull).items()
            passing = {key: self._by_labels(one for one in own if passes(one.key, one.term)) for key, own in links}
            kept: list[Walk] = []
            for walk in walks:
                held = list(self._overlapping(walk, passing.get(walk.key), window))
                if test.op != "not":
                    kept += (
                        walk._replace(start=start, end=end, edges=(*walk.edges, link.edge), labels=labels)
                        for link, start, end, labels in held
                    )
                elif not held:
                    kept.append(walk)
                check_fan_out(len(kept), way)
            walks = kept
        return walks

    def _test(self, test: Filter) -> Callable[[str, str], bool]:
        """Whether a node, given by its key and its term, is one that the filter names."""
        if test.op in ("is", "not"):
            keys = set(self.graph.keys(test.value))
            return lambda key, term: not keys or key in keys
        if (bound := size_of(values.encode(test.value[0]))) is None:
            raise InputError(f"{test.op} compares numbers or dates, and {shown(test.value[0])} is neither.")

        def passes(key: str, term: str) -> bool:
            size = size_of(term)
            return size is not None and size.is_time == bound.is_time and _COMPARED[test.op](size, bound)

        return passes
