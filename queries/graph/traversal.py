"""Walks the graph as it stood at one time. Values are leaves: no walk goes through one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from whilom.engine.model import values
from whilom.engine.model.records import Edge, Match
from whilom.engine.model.results import Fact, Neighbour
from whilom.queries.graph import together
from whilom.queries.graph.facts import Finder
from whilom.queries.graph.together import NO_LABELS, ByLabels, Labels

Direction = Literal["out", "in", "both"]

Readers = frozenset[Labels]
"""The labels of each way to an entity. Entities share one such set, or many users' ways would multiply them."""
_ANYONE: Readers = frozenset([NO_LABELS])


class _Arrival(NamedTuple):
    """How some readers first reach an entity."""

    distance: int
    readers: Readers
    links: Sequence[tuple["_Arrival", Edge]]
    """The nearer entities, and the facts that lead on from them."""


class _Walk:
    """A breadth-first search from one entity."""

    def __init__(self, finder: Finder, along: Sequence[Match], start: str, direction: Direction) -> None:
        self._finder, self._along, self._direction = finder, along, direction
        aliases = finder.slots.aliases(finder.visibility.view.scope)
        aliases.learn([start])
        self.frontier = {aliases.canonical(start): _Arrival(0, _ANYONE, ())}
        self.reached = {key: [arrival] for key, arrival in self.frontier.items()}
        self._indexed: dict[Readers, ByLabels[Labels]] = {}
        self._distance = 0

    def advance(self) -> dict[str, _Arrival]:
        links: dict[str, list[tuple[_Arrival, Edge]]] = defaultdict(list)
        arriving: dict[str, set[Readers]] = defaultdict(set)
        for near, far, edge in self._steps():
            if values.is_entity(far) and (readers := self._new_to(far, self._across(self.frontier[near], edge))):
                links[far].append((self.frontier[near], edge))
                arriving[far].add(readers)
        self._distance += 1
        self.frontier = {key: _Arrival(self._distance, _all_of(arriving[key]), own) for key, own in links.items()}
        for key, arrival in self.frontier.items():
            self.reached.setdefault(key, []).append(arrival)
        return self.frontier

    def joining(self, arrival: _Arrival, labels: Labels) -> Iterable[tuple[Labels, Labels]]:
        """For each of its readers that doesn't conflict with `labels`, the labels of both, and that reader's."""
        if arrival.readers not in self._indexed:
            self._indexed[arrival.readers] = ByLabels([(own, own) for own in sorted(arrival.readers, key=sorted)])
        return self._indexed[arrival.readers].joining(labels)

    def _needed(self, edge: Edge) -> Labels:
        return together.needed(self._finder.visibility.view, edge.scope)

    def _across(self, near: _Arrival, edge: Edge) -> Readers:
        labels = self._needed(edge)
        return frozenset(both for both, _ in self.joining(near, labels)) if labels else near.readers

    def _new_to(self, key: str, readers: Readers) -> Readers:
        for earlier in self.reached.get(key, ()):
            readers = frozenset() if earlier.readers in (readers, _ANYONE) else readers - earlier.readers
        return readers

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

    def back_from(self, arrival: _Arrival, labels: Labels) -> list[Edge]:
        edges = []
        while arrival.links:
            arrival, labels, edge = next(
                (near, own, edge)
                for near, edge in arrival.links
                for both, own in self.joining(near, self._needed(edge))
                if both == labels
            )
            edges.append(edge)
        return edges


def _all_of(sets: set[Readers]) -> Readers:
    """Those who need no label stand for every reader."""
    if _ANYONE in sets:
        return _ANYONE
    return next(iter(sets)) if len(sets) == 1 else frozenset().union(*sets)


def neighbours(finder: Finder, along: Sequence[Match], start: str, depth: int, direction: Direction) -> list[Neighbour]:
    walk = _Walk(finder, along, start, direction)
    found: dict[str, Neighbour] = {}
    for distance in range(1, depth + 1):
        ring = walk.advance()
        for key in sorted(ring.keys() - found.keys()):
            edges = [edge for _, edge in ring[key].links]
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
        if (path := _meeting(forth, back)) is not None:
            return list(map(Fact.of, path))
        if taken == hops or not min(forth, back, key=lambda walk: len(walk.frontier)).advance():
            break
    return None


def _meeting(forth: _Walk, back: _Walk) -> list[Edge] | None:
    """The shortest path that one reader has through an entity that both searches have reached."""
    met = sorted(forth.reached.keys() & back.reached.keys())
    pairs = (pair for key in met for pair in product(forth.reached[key], back.reached[key]))
    for one, other in sorted(pairs, key=lambda pair: pair[0].distance + pair[1].distance):
        for _, labels in forth.joining(one, NO_LABELS):
            for _, rest in back.joining(other, labels):
                return [*reversed(forth.back_from(one, labels)), *back.back_from(other, rest)]
    return None
