"""Walks the graph as it stood at one time. Values are leaves: no walk goes through one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from whilom.engine.model import values
from whilom.engine.model.records import Edge, Match
from whilom.engine.model.results import Fact, Neighbour
from whilom.queries.graph import together
from whilom.queries.graph.facts import Finder
from whilom.queries.graph.together import NO_LABELS, ByLabels, Labels

Direction = Literal["out", "in", "both"]

Link = tuple[str, Labels, Edge]
"""The nearer entity, the labels of the way to it, and the fact that leads on from it."""
Reached = dict[str, dict[Labels, list[Link]]]
"""Each entity, under the labels of each way to it."""


class _Walk:
    """A breadth-first search from one entity."""

    def __init__(self, finder: Finder, along: Sequence[Match], start: str, direction: Direction) -> None:
        self._finder, self._along, self._direction = finder, along, direction
        aliases = finder.slots.aliases(finder.visibility.view.scope)
        aliases.learn([start])
        self.frontier: Reached = {aliases.canonical(start): {NO_LABELS: []}}
        self.reached: Reached = dict(self.frontier)

    def advance(self) -> Reached:
        ring: Reached = defaultdict(dict)
        ways = {key: ByLabels([(labels, labels) for labels in own]) for key, own in self.frontier.items()}
        for near, far, edge in self._steps():
            for both, labels in ways[near].joining(together.needed(self._finder.visibility.view, edge.scope)):
                if values.is_entity(far) and not self._has_reached(far, both):
                    ring[far].setdefault(both, []).append((near, labels, edge))
        self.reached |= {key: self.reached.get(key, {}) | own for key, own in ring.items()}
        self.frontier = ring
        return ring

    def _has_reached(self, key: str, labels: Labels) -> bool:
        """Whether a reader with these labels has a shorter way to it."""
        fewer = (frozenset(some) for size in range(len(labels) + 1) for some in combinations(labels, size))
        return key in self.reached and any(some in self.reached[key] for some in fewer)

    def _steps(self) -> Iterator[tuple[str, str, Edge]]:
        for outward in {"out": [True], "in": [False], "both": [True, False]}[self._direction]:
            matches = [
                match._replace(subject=key) if outward else match._replace(object=key)
                for key in self.frontier
                for match in self._along
            ]
            # Unless a predicate is named, a fact is followed as it is declared, and no shared type links two things.
            named = any(match.predicate for match in self._along)
            for edge in self._finder.facts(matches, turning=named):
                if edge.implied and not named:
                    continue
                near, far = (edge.subject_key, edge.object_key) if outward else (edge.object_key, edge.subject_key)
                # Across scopes, a fact may be kept under that scope's own name for this entity.
                if near not in self.frontier:
                    known_as = self._finder.slots.aliases(edge.scope).members(near)
                    near = next(key for key in known_as if key in self.frontier)
                yield near, far, edge

    def back_from(self, key: str, labels: Labels) -> list[Edge]:
        edges = []
        while links := self.reached[key][labels]:
            key, labels, edge = links[0]
            edges.append(edge)
        return edges


def neighbours(finder: Finder, along: Sequence[Match], start: str, depth: int, direction: Direction) -> list[Neighbour]:
    walk = _Walk(finder, along, start, direction)
    found: dict[str, Neighbour] = {}
    for distance in range(1, depth + 1):
        ring = walk.advance()
        for key in sorted(ring.keys() - found.keys()):
            edges = list(dict.fromkeys(edge for links in ring[key].values() for _, _, edge in links))
            name = edges[0].subject if edges[0].subject_key == key else edges[0].object[2:]
            found[key] = Neighbour(name=name, distance=distance, facts=tuple(map(Fact.of, edges)))
    return list(found.values())


def shortest_path(
    finder: Finder, along: Sequence[Match], start: str, goal: str, hops: int, direction: Direction
) -> list[Fact] | None:
    """Searches from both ends, each time from the one with less to look at."""
    opposite: dict[Direction, Direction] = {"out": "in", "in": "out", "both": "both"}
    forth, back = _Walk(finder, along, start, direction), _Walk(finder, along, goal, opposite[direction])
    for taken in range(hops + 1):
        if (path := min(_meetings(forth, back), key=len, default=None)) is not None:
            return list(map(Fact.of, path))
        if taken == hops or not min(forth, back, key=lambda walk: len(walk.frontier)).advance():
            break
    return None


def _meetings(forth: _Walk, back: _Walk) -> Iterator[list[Edge]]:
    for key in sorted(forth.reached.keys() & back.reached.keys()):
        rests = ByLabels([(labels, labels) for labels in back.reached[key]])
        for labels in forth.reached[key]:
            for _, rest in rests.joining(labels):
                yield [*reversed(forth.back_from(key, labels)), *back.back_from(key, rest)]
