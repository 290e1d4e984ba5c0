"""The rows of an index that pass a request's filters. Nothing else can be ranked, or bear on a rank."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whilom.engine import supersession
from whilom.engine.lens import Lens
from whilom.engine.times import OPEN, UNKNOWN
from whilom.engine.trust import STANDARD
from whilom.queries.recall.index import FACT, PROCEDURE, UNSEARCHED, Floats, Index, Mask, Rows


class Visible:
    """Its own rows count from 0. `rows` gives their numbers in the index."""

    def __init__(self, index: Index, lens: Lens, since: int = UNKNOWN, before: int = OPEN) -> None:
        """The range is on the time of a text. Facts and procedures last, and are checked as they become candidates."""
        self.index, size = index, index.size
        self._all = all = {name: column[:size] for name, column in index.columns.items()}
        self._view = lens.view
        if index.released:
            all["trust"] = _with_releases(index, all["trust"], lens.known_at)
        told = (all["recorded_at"] <= lens.known_at) & (all["trust"] >= lens.min_trust) & ~all["restricted"]
        if not lens.view.everything:
            scopes = index.scopes[:]
            seen = lens.view.sees if (own := lens.view.scopes) is None else set(own).__contains__
            told &= np.fromiter(map(seen, scopes), bool, len(scopes))[all["scope"]]
        self._told = told
        self._counts = counts = told & (all["withdrawn_at"] > lens.known_at)
        for id, kept in lens.instead.items():
            if not kept and (rows := index.rows_of.get(id)):
                counts[rows.start : rows.stop] = False
        lasts = all["kind"] == PROCEDURE
        in_time = (all["kind"] == FACT) | (((all["start"] >= since) | lasts) & (all["start"] < before))
        self.rows = np.flatnonzero(counts & in_time & (all["kind"] != UNSEARCHED))
        self.size = len(self.rows)
        # The extra cell takes -1, and any row that was added after this was made.
        self._own = np.full(size + 1, -1, np.intp)
        self._own[self.rows] = np.arange(self.size)
        self._columns: dict[str, NDArray[Any]] = {}

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in self._columns:
            whole = self._all[column]
            self._columns[column] = whole if len(whole) == self.size else whole[self.rows]
        return self._columns[column]

    def own(self, rows: NDArray[Any]) -> Rows:
        """Rows of the index as rows here, or -1."""
        own: Rows = self._own[np.minimum(rows, len(self._own) - 1)]
        return own

    def posted(self, term: str) -> Rows:
        rows = self.own(self.index.posted(term))
        return rows[rows >= 0]

    def ever_posted(self, term: str) -> bool:
        """Counting rows that have been retracted."""
        rows = self.index.posted(term)
        return bool(self._told[rows[rows < len(self._told)]].any())

    def with_all(self, terms: Iterable[str]) -> Rows:
        each = [self.posted(term) for term in terms]
        return reduce(np.intersect1d, each) if each else self.rows[:0]

    def id(self, row: int) -> str:
        return self.index.ids[int(self.rows[row])]

    def row(self, id: str) -> int:
        """That of a record's first passage, or -1."""
        rows = self.index.rows_of.get(id)
        return int(self._own[min(rows[0], len(self._own) - 1)]) if rows else -1

    def also_called(self, key: str) -> list[str]:
        """A name's key, and those of its aliases."""
        keys = [key]
        for known in keys:
            for other, row in self.index.aliases.get(known, ()):
                if row < len(self._counts) and self._counts[row] and other not in keys:
                    keys.append(other)
        return keys

    def superseded(self) -> dict[int, int]:
        """From when texts are superseded, by the row of each one's first passage. See `engine.supersession`."""
        ends: dict[int, int] = {}
        start, scope, scopes = self._all["start"], self._all["scope"], self.index.scopes
        links = self.index.links()
        links = links[links.max(axis=1) < len(self._counts)]
        texts = (self._own[links[:, 0]] >= 0) & (self._all["kind"][links[:, 0]] != FACT)
        for older, newer in links[texts & self._counts[links[:, 1]]].tolist():
            if supersession.reaches(self._view, scopes[scope[newer]], scopes[scope[older]]):
                row = int(self._own[older])
                ends[row] = min(ends.get(row, OPEN), int(start[newer]))
        return ends

    def cosines(self, vector: Floats) -> Floats:
        if (vectors := self.index.vectors) is None:
            return np.zeros(self.size, np.float32)
        # Gathering rows costs more than multiplying them.
        few = self.size * 4 < len(self._counts)
        return vectors[self.rows] @ vector if few else (vectors[: len(self._counts)] @ vector)[self.rows]

    def embedded(self) -> Mask:
        """Which have a vector by now."""
        return self.index.columns["embedded"][self.rows]


def _with_releases(index: Index, trust: NDArray[np.int8], known_at: int) -> NDArray[np.int8]:
    ids = (id for id, turns in index.released.items() if bisect_right(turns, known_at) % 2)
    raised = trust.copy()
    raised[[row for id in ids for row in index.rows_of.get(id, ()) if row < len(trust)]] = STANDARD
    return raised
