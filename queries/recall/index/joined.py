"""The indexes of the scopes that a view sees, read as one. Nothing of them is copied."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whilom.queries.recall.index.index import NO_ROWS, NUMBERED, Floats, Index, Rows, Slot
from whilom.queries.recall.index.pieces import widened

_NEIGHBOURS = ("previous", "following")
_ROWS_AT_ONCE = 256
"""Their vectors fit the processor's cache."""


class Part(NamedTuple):
    """An index as far as it had come, and where its numbers start among the joined ones."""

    of: Index
    changes: int
    size: int
    first: int
    names: dict[str, range]

    def column(self, name: str) -> NDArray[Any]:
        return self.of.columns[name][: self.size]

    def renumbered(self, name: str, cells: NDArray[Any]) -> NDArray[Any]:
        if name in _NEIGHBOURS:
            return np.where((cells >= 0) & (cells < self.size), cells + self.first, -1)
        if name in NUMBERED and self.names[name].start:
            return np.where(cells >= 0, cells + self.names[name].start, -1)
        return cells


class Joined:
    """Numbers the rows of one index after those of another, the largest first. It never sees rows that come later."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self.parts: list[Part] = []
        self.size = 0
        counts = dict.fromkeys(NUMBERED, 0)
        filled = sorted((index for index in indexes if index.size), key=lambda index: -index.size)
        for index in filled or indexes[:1]:
            # In this order, since another thread may be adding to it: names come before their rows.
            changes, size = index.changes, index.size
            names = {name: range(count, count + len(index.names[name].keys)) for name, count in counts.items()}
            self.parts.append(Part(index, changes, size, self.size, names))
            self.size, counts = self.size + size, {name: numbers.stop for name, numbers in names.items()}
        self.slot_count = counts["slot"]

    @property
    def state(self) -> object:
        """Two with the same state have the same rows, under the same numbers."""
        return [part[:3] for part in self.parts]

    @cached_property
    def scopes(self) -> list[str]:
        return self._names("scope")

    @cached_property
    def predicates(self) -> list[str]:
        """One that several scopes use is listed for each."""
        return self._names("predicate")

    def _names(self, name: str) -> list[str]:
        return [key for part in self.parts for key in part.of.names[name].keys[: len(part.names[name])]]

    def slot(self, number: int) -> Slot:
        part = next(part for part in self.parts if number < part.names["slot"].stop)
        return part.of.slot(number - part.names["slot"].start)

    def id(self, row: int) -> str:
        for index, _, size, first, _ in self.parts:
            if row < first + size:
                return index.ids[row - first]
        raise IndexError(row)

    def locate(self, id: str) -> tuple[Part, range] | None:
        """The part that has a record, and its rows there."""
        for part in self.parts:
            if (rows := part.of.rows_of.get(id)) and rows.start < part.size:
                return part, rows
        return None

    def first_row(self, id: str) -> int:
        """That of a record's first passage, or -1."""
        for index, _, size, first, _ in self.parts:
            if (rows := index.rows_of.get(id)) and rows.start < size:
                return first + rows.start
        return -1

    def rows_of(self, id: str) -> range:
        if not (found := self.locate(id)):
            return range(0)
        part, rows = found
        return range(part.first + rows.start, part.first + rows.stop) if part.first else rows

    def knows(self, term: str) -> bool:
        return self.knows_any((term,))

    def knows_any(self, terms: Collection[str]) -> bool:
        return any(part.of.knows_any(terms) for part in self.parts)

    def posted(self, term: str) -> NDArray[np.int32]:
        """Returns the rows that have a term, in order, once for each occurrence."""
        found = []
        for index, _, size, first, _ in self.parts:
            if len(rows := index.posted(term)):
                rows = rows if rows[-1] < size else rows[rows < size]
                found.append(rows + np.int32(first) if first else rows)
        return found[0] if len(found) == 1 else np.concatenate(found) if found else NO_ROWS

    def aliases(self, key: str) -> list[tuple[str, int]]:
        """Each other name of a name's key, with the row of the alias that says so."""
        return [
            (other, first + row)
            for index, _, size, first, _ in self.parts
            for other, row in index.aliases.get(key, ())
            if row < size
        ]

    def links(self) -> Iterator[tuple[int, int, bool]]:
        """The first rows of a record and of one that it supersedes, and whether it is the later whatever the dates."""
        for part in self.parts:
            for row, id, is_later in part.of.links[:]:
                if row < part.size and (other := self.rows_of(id)) and other.start != part.first + row:
                    yield part.first + row, other.start, is_later

    def each(self, of_part: Callable[[Part], NDArray[Any]]) -> NDArray[Any]:
        """Joins arrays that have a value for each row of a part."""
        return of_part(self.parts[0]) if len(self.parts) == 1 else np.concatenate([*map(of_part, self.parts)])

    @property
    def has_vectors(self) -> bool:
        return any(part.of.vectors is not None for part in self.parts)

    def predicate_vectors(self, numbers: Sequence[int], embed: Callable[[Sequence[str]], Floats]) -> Floats:
        """These predicates' vectors. A scope has few, so they are made as they are needed, and not stored."""
        names, found = self.predicates, dict[str, Floats]()
        for part in self.parts:
            held, own = part.of.predicate_vectors, part.names["predicate"]
            if new := [names[number] for number in numbers if number in own and names[number] not in held]:
                held.update(zip(new, embed(new), strict=True))
            found |= held
        return np.array([found[names[number]] for number in numbers])

    def nearest(self, id: str, asked: Floats) -> float | None:
        """The cosine of a record's nearest passage. None if it has no vector, or the embedder can read none of it."""
        rows = np.array(self.rows_of(id), np.intp)
        picked = Picked(self, rows)
        if not len(rows := rows[picked.column("embedded") & ~picked.column("unread")]):
            return None
        return float(Picked(self, rows).cosines([asked])[0].max())


class Picked:
    """Reads the values of some rows of a `Joined`, in any order."""

    def __init__(self, joined: Joined, rows: Rows, *, every: bool = False) -> None:
        """`every` says that these are all of its rows, in order."""
        self._parts, self._rows = joined.parts, rows
        self.is_one_whole = every and len(joined.parts) == 1
        later = np.flatnonzero(rows >= joined.parts[0].size) if len(joined.parts) > 1 else rows[:0]
        self._others: list[tuple[Part, Rows, Rows]] = []
        for part in joined.parts[1:]:
            own = rows[later] - part.first
            inside = (own >= 0) & (own < part.size)
            self._others.append((part, later[inside], own[inside]))

    def _gathered(self, values: Callable[[Part, Rows], NDArray[Any]]) -> NDArray[Any]:
        """All rows are read from the first part, which is the largest. The others' few are then put right."""
        first = self._parts[0]
        found = values(first, self._rows)
        for part, places, rows in self._others:
            found[places] = values(part, rows)
        return found

    def of(self, of_part: Callable[[Part], NDArray[Any]]) -> NDArray[Any]:
        """Takes these rows' values from arrays that have one for each row of a part."""
        if self.is_one_whole:
            return of_part(self._parts[0])
        return self._gathered(lambda part, rows: of_part(part).take(rows, axis=0, mode="clip"))

    def column(self, name: str) -> NDArray[Any]:
        if self.is_one_whole:
            return self._parts[0].renumbered(name, self._parts[0].column(name))
        return self._gathered(lambda part, rows: part.renumbered(name, part.column(name).take(rows, mode="clip")))

    def vectors(self) -> Floats:
        """Their vectors, with zeros for a row that has none."""
        width = next((part.of.vectors.shape[1] for part in self._parts if part.of.vectors is not None), 1)
        return self._gathered(lambda part, rows: widened(_vectors(part, width).take(rows, axis=0, mode="clip")))

    def cosines(self, asked: Sequence[Floats]) -> list[Floats]:
        """For each vector, each row's cosine to it, or that of the nearest of the row's pieces."""

        def of_part(part: Part, rows: Rows) -> Floats:
            vectors = _vectors(part, len(asked[0]))
            # Gathering rows costs more than multiplying them.
            if len(rows) * 4 >= part.size and vectors.dtype == np.float32:
                found = np.stack([(vectors @ vector).take(rows, mode="clip") for vector in asked])
            else:
                found = np.empty((len(asked), len(rows)), np.float32)
                for first in range(0, len(rows), _ROWS_AT_ONCE):
                    some = slice(first, first + _ROWS_AT_ONCE)
                    own = widened(vectors.take(rows[some], axis=0, mode="clip"))
                    found[:, some] = [own @ vector for vector in asked]
            for cosines, vector in zip(found, asked, strict=True):
                part.of.pieces.raised(cosines, rows, vector)
            return found.T

        return list(np.ascontiguousarray(self._gathered(of_part).T))


def _vectors(part: Part, width: int) -> NDArray[Any]:
    """One row of zeros stands for all the rows of a part that has no vectors yet."""
    return np.zeros((1, width), np.float32) if part.of.vectors is None else part.of.vectors[: part.size]
