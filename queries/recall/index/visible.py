"""The rows of an index that pass a request's filters. Nothing else can be ranked, or bear on a rank."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from copy import copy
from functools import partial
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from whilom.engine.model import audiences
from whilom.engine.model.scopes import View
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.model.trust import STANDARD
from whilom.engine.timeline import supersession
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.recall.index.index import FACT, PRIVATE, PROCEDURE, UNSEARCHED, Floats, Mask, Rows
from whilom.queries.recall.index.joined import Joined, Part, Picked

T = TypeVar("T")
P = ParamSpec("P")


class Visible:
    """The rows that one reader may see, renumbered from 0 in recorded order.

    `rows` gives their numbers in the index. Searches share it.
    """

    def __init__(self, index: Joined, visibility: Visibility, since: int = UNKNOWN, before: int = OPEN) -> None:
        """`since` and `before` filter texts by their time. Facts and procedures are checked later, as candidates."""
        self.index, self.view, self._known_at = index, visibility.view, visibility.known_at
        self._allowed = allowed = index.each(partial(_allowed, visibility))
        allowed[_unserved(index, visibility.view)] = False
        self._counts = counts = allowed & index.each(lambda part: part.column("withdrawn_at") > visibility.known_at)
        for id, kept in visibility.instead.items():
            if not kept and (rows := index.rows_of(id)):
                counts[rows.start : rows.stop] = False
        found = np.flatnonzero(counts & index.each(partial(_searched, since, before)))
        self._in_order = len(index.parts) == 1 and index.parts[0].of.in_order
        if not self._in_order:
            found = found[np.argsort(Picked(index, found).column("seq"), kind="stable")]
        self._take(found)
        self._whole: Visible | None = None
        self.chosen = self.rows[:0]
        """For a part, its rows in the whole."""

    def _take(self, rows: Rows) -> None:
        self.rows, self.size = rows, len(rows)
        self._picked = Picked(self.index, rows, every=self._in_order and self.size == self.index.size)
        # The extra cell takes -1.
        self._own = np.full(len(self._counts) + 1, -1, np.int32)
        self._own[rows] = np.arange(self.size)
        self._columns: dict[str, NDArray[Any]] = {}
        self._made: dict[Hashable, Any] = {}

    def part(self, rows: Rows, neighbours: int = 0) -> "Visible":
        """Returns a subset of the rows, with `neighbours` turns on either side of each."""
        found = [rows]
        for side in ("previous", "following"):
            step = rows
            for _ in range(neighbours):
                step = self.own(self[side][step])
                found.append(step := step[step >= 0])
        part = copy(self)
        ordered = np.sort(np.concatenate(found))
        part._whole, part.chosen = self, ordered[np.diff(ordered, prepend=-1) > 0]
        part._take(self.rows[part.chosen])
        return part

    def among(self, rows: Rows) -> Rows:
        """Converts the whole's row numbers to this part's, leaving out the rows that aren't in it."""
        if self._whole is None:
            return rows
        own = self.own(self._whole.rows[rows])
        return own[own >= 0]

    def picked(self, values: NDArray[Any]) -> NDArray[Any]:
        """Takes this part's values from an array that has one for each row of the whole."""
        return values if self._whole is None else values[self.chosen]

    def once(self, make: Callable[Concatenate["Visible", P], T], /, *args: P.args, **none: P.kwargs) -> T:
        """Calls `make` and caches its result. Use it only for what doesn't depend on the question."""
        if (key := (make, args)) not in self._made:
            self._made[key] = make(self, *args, **none)
        made: T = self._made[key]
        return made

    def of_kind(self, kind: int) -> Mask:
        found: Mask = self["kind"] == kind
        return found

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in self._columns:
            trust = partial(_trust, self._known_at)
            self._columns[column] = self._picked.of(trust) if column == "trust" else self._picked.column(column)
        return self._columns[column]

    def own(self, rows: NDArray[Any]) -> Rows:
        """Converts the index's row numbers to those used here, with -1 for a row that isn't visible."""
        own: Rows = self._own.take(rows).astype(np.intp)
        return own

    def posted(self, term: str) -> Rows:
        posted = self.index.posted(term)
        if self._picked.is_one_whole or not len(posted):
            return posted.astype(np.intp)
        rows = self.own(posted)
        return rows[rows >= 0] if self._in_order else np.sort(rows[rows >= 0], kind="stable")

    def ever_posted(self, term: str) -> bool:
        """Whether any row has the term, counting retracted ones."""
        return bool(self._allowed[self.index.posted(term)].any())

    def with_all(self, terms: Iterable[str]) -> Rows:
        rows, *others = sorted(map(self.posted, terms), key=len) or [self.rows[:0]]
        for other in others:
            rows = rows[other.take(np.searchsorted(other, rows), mode="clip") == rows]
        return rows

    def id(self, row: int) -> str:
        largest, row = self.index.parts[0], self.rows.item(row)
        return largest.of.ids[row] if row < largest.size else self.index.id(row)

    def row(self, id: str) -> int:
        """Returns the row of a record's first passage, or -1."""
        return self._own.item(self.index.first_row(id))

    def passages(self, row: int) -> slice:
        """The rows of the record that this row is of."""
        parts, end = self["part"], row + 1
        while end < self.size and parts.item(end):
            end += 1
        return slice(row - parts.item(row), end)

    def also_called(self, key: str) -> list[str]:
        """A name's key, and those of its aliases."""
        keys = [key]
        for known in keys:
            for other, row in self.index.aliases(known):
                if self._counts[row] and other not in keys:
                    keys.append(other)
        return keys

    def superseded(self) -> dict[int, int]:
        """Returns when each superseded text became so, by the row of its first passage. See `timeline.supersession`."""
        ending = np.flatnonzero((self["kind"] != FACT) & (self["end"] < OPEN) & (self["part"] == 0))
        ends: dict[int, int] = dict(zip(ending.tolist(), self["end"][ending].tolist(), strict=True))
        links = np.array(list(self.index.links()), np.intp).reshape(-1, 3)
        sides = Picked(self.index, rows := links[:, :2].ravel())
        linked = list(map(_Linked, *(sides.column(name).tolist() for name in _Linked._fields[:-1]), rows.tolist()))
        scopes = self.index.scopes
        for holder, other, is_later in zip(linked[::2], linked[1::2], links[:, 2].tolist(), strict=True):
            older, newer = (other, holder) if is_later or other < holder else (holder, other)
            row = self._own.item(older.row)
            is_text = row >= 0 and older.kind != FACT and self._counts[newer.row]
            if is_text and supersession.reaches(self.view, scopes[newer.scope], scopes[older.scope]):
                ends[row] = min(ends.get(row, OPEN), newer.start)
        return ends

    def vectors(self, rows: Rows) -> Floats:
        """Returns these rows' vectors, with zeros for a row that has none."""
        return Picked(self.index, self.rows[rows]).vectors()

    def cosines(self, asked: Sequence[Floats]) -> list[Floats]:
        return self._picked.cosines(asked)

    def rough_cosines(self, asked: Floats, centre: Floats) -> Floats:
        def of_part(part: Part) -> Floats:
            # Read first: a row is marked only once it has its vector.
            embedded = part.column("embedded").copy()
            if (vectors := part.of.vectors) is None:
                return np.zeros(part.size, np.float32)
            return part.of.sketch.cosines(asked, centre, vectors, embedded)

        return self._picked.of(of_part)

    def embedded(self) -> Mask:
        """Marks the rows that have a vector so far."""
        return self.so_far("embedded")

    def so_far(self, column: str) -> Mask:
        """Reads afresh a column that changes as vectors come."""
        if len(self.index.parts) > 1 or self.size < self.index.size:
            # Most often all the rows are alike, which is quicker to see than to gather.
            marked = sum(np.count_nonzero(part.column(column)) for part in self.index.parts)
            if marked in (0, self.index.size):
                return np.full(self.size, bool(marked))
        return self._picked.column(column).copy()


class _Linked(NamedTuple):
    """One of two records of which one supersedes the other. The later compares greater."""

    start: int
    seq: int
    scope: int
    kind: int
    row: int


def _allowed(visibility: Visibility, part: Part) -> Mask:
    known = part.column("recorded_at") <= visibility.known_at
    trusted = _trust(visibility.known_at, part) >= visibility.min_trust
    allowed: Mask = known & trusted & ~(part.column("restricted") | part.column("erased"))
    return allowed


def _searched(since: int, before: int, part: Part) -> Mask:
    kind, start = part.column("kind"), part.column("start")
    in_time = (kind == FACT) | (((start >= since) | (kind == PROCEDURE)) & (start < before))
    searched: Mask = in_time & (kind != UNSEARCHED)
    return searched


def _unserved(index: Joined, view: View) -> NDArray[np.int32]:
    """The rows that `Visibility.serves` refuses, but for those in quarantine, which are out anyway."""
    rows = np.array([row for id in view.without for row in index.rows_of(id)], np.int32)
    if index.knows(PRIVATE) and (readers := audiences.readers(view)) is not None:
        others = index.posted(PRIVATE)
        for name in readers:
            others = others[~np.isin(others, index.posted(PRIVATE + name))]
        rows = np.concatenate([rows, others])
    return rows


def _trust(known_at: int, part: Part) -> NDArray[np.int8]:
    """Each row's trust, raised if it had been released from quarantine by then."""
    if not (ids := [id for id, turns in part.of.released.items() if bisect_right(turns, known_at) % 2]):
        return part.column("trust")
    raised = part.column("trust").copy()
    raised[[row for id in ids for row in part.of.rows_of.get(id, ()) if row < part.size]] = STANDARD
    return raised
