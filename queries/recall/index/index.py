"""The searchable passages of one scope, in memory: a row each.

Rows are only added, and an erased one is emptied where it stands. So one thread may change it while others search.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate, compress, pairwise
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray

from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.model.times import OPEN
from whilom.engine.model.trust import STANDARD
from whilom.engine.recall.results import RecallKind
from whilom.queries.recall.index import terms
from whilom.queries.recall.index.pieces import Embedding, Pieces
from whilom.queries.recall.index.sketch import Sketch

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]
Slot = tuple[str, str, str]
"""A claim's scope, and the keys of its subject and predicate. Any other record has only its subject's."""

KINDS: tuple[RecallKind, ...] = get_args(RecallKind)
FACT, EPISODE, NOTE, PROCEDURE, UNSEARCHED = range(5)
"""An unsearched row is that of an alias, or of another record that only bears on which rows are found."""

# Beside terms, rows are posted under these prefixes, which no term has.
BY, BY_PART, OF, TO, FROM = "by:", "part:", "of:", "to:", "from:"
OF_PART = "of-part:"
SUMMARY = "op:summary"
PRIVATE = "private:"
"""Alone, and with the name of the person that a row is private to."""

NO_ROWS = np.frombuffer(b"", np.int32)
NUMBERED = ("scope", "session", "slot", "predicate")
"""These columns hold a place in the list of that name, or -1."""
_OF_RECORDS = {
    **dict.fromkeys(("seq", "recorded_at", "withdrawn_at", "start", "end", "dated", "offset"), "<i8"),
    **dict.fromkeys(("part", *NUMBERED, "chars"), "<i4"),
    **dict.fromkeys(("kind", "trust"), "i1"),
    **dict.fromkeys(("length", "importance"), "<f4"),
    **dict.fromkeys(("asks", "sole", "assistant", "restricted", "embedded"), "?"),
}
ROW = np.dtype(list(_OF_RECORDS.items()))
_COLUMNS = {
    **_OF_RECORDS,
    **dict.fromkeys(("previous", "following"), "<i4"),
    # The first two come with the vectors: the embedder can read none of it, and `Embedding.unchecked`.
    **dict.fromkeys(("unread", "unchecked", "erased"), "?"),
}

_ROOM_FOR_WIDE = 32_768
# About what Python's own objects take.
_BYTES_EMPTY, _BYTES_A_ROW, _BYTES_A_TERM, _BYTES_A_NAME = 9_000, 330, 200, 300


def name_key(name: str) -> str:
    return " ".join(terms.tokens(name))


def withdrawn_at(record: Record) -> int:
    return OPEN + 1 if record.state.withdrawn_at is None else record.state.withdrawn_at


class Segment(NamedTuple):
    """The rows of a run of records, numbered from 0: what an index is built from, and what is stored of it."""

    rows: NDArray[np.void]
    postings: NDArray[np.int32]
    """The rows of each term in turn."""
    terms: dict[str, int]
    """Each with its number of postings."""
    ids: list[str]
    """For each row."""
    names: dict[str, list[str]]
    """For each of `NUMBERED`. A session and a slot are JSON lists that start with their scope."""
    aliases: list[tuple[str, str, int]]
    """The keys of two names, with the row of the alias that joins them."""
    links: list[tuple[int, str, bool]]
    """A record's first row, the id of one that it supersedes, and whether it is the later whatever their dates."""
    released: dict[str, Sequence[int]]
    """`State.released`, by id."""


class Numbering:
    """Numbers keys in the order in which they come."""

    def __init__(self, blank: str) -> None:
        self.keys: list[str] = []
        self._numbers: dict[str, int] = {}
        self._blank = blank

    def numbers(self, keys: Sequence[str]) -> NDArray[np.int32]:
        """Their numbers, and then -1, so that the -1 of a row that has none takes that."""
        new = [key for key in keys if key not in self._numbers]
        self._numbers.update(zip(new, range(len(self.keys), len(self.keys) + len(new)), strict=True))
        self.keys += new
        return np.array([*map(self._numbers.__getitem__, keys), -1], np.int32)

    def forget(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            del self._numbers[self.keys[number]]
            self.keys[number] = self._blank


class Index:
    def __init__(self) -> None:
        self.size = 0
        self.erased = 0
        """How many of its rows are empty."""
        self.in_order = True
        """Whether its rows are in recorded order."""
        self.changes = 0
        """Counts the changes to rows that it had already, apart from their vectors."""
        self.columns: dict[str, NDArray[Any]] = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}
        self.vectors: NDArray[Any] | None = None
        """See `_precision`."""
        self.sketch, self.pieces = Sketch(), Pieces()
        self.ids: list[str] = []
        self.rows_of: dict[str, range] = {}
        blanks = SHARED, "", '["", "", ""]', ""
        self.names = dict(zip(NUMBERED, map(Numbering, blanks), strict=True))
        self.predicate_vectors: dict[str, Floats] = {}
        self.aliases: dict[str, list[tuple[str, int]]] = {}
        """For a name's key, each other name of it, with the row of the alias that says so."""
        self.links: list[tuple[int, str, bool]] = []
        self.released: dict[str, Sequence[int]] = {}
        self._postings: dict[str, array[int]] = defaultdict(partial(array, "i"))
        self._posted = 0
        self._last_turns: dict[int, int] = {}

    @property
    def nbytes(self) -> int:
        """About how much memory it takes."""
        names = sum(len(numbering.keys) for numbering in self.names.values())
        objects = _BYTES_A_ROW * self.size + _BYTES_A_TERM * len(self._postings) + _BYTES_A_NAME * names
        vectors = 0 if self.vectors is None else self.vectors.nbytes + self.pieces.nbytes
        width = 0 if self.vectors is None else self.vectors[:1].nbytes
        return _BYTES_EMPTY + objects + 4 * self._posted + vectors + width * len(self.predicate_vectors)

    def posted(self, term: str) -> NDArray[np.int32]:
        """Returns the rows that have a term, in order, once for each occurrence."""
        # A copy, since a view would stop the array from growing.
        return np.frombuffer(rows.tobytes(), np.int32) if (rows := self._postings.get(term)) else NO_ROWS

    def knows_any(self, terms: Collection[str]) -> bool:
        return any(map(self._postings.__contains__, terms))

    def slot(self, number: int) -> Slot:
        scope, subject, predicate = json.loads(self.names["slot"].keys[number])
        return scope, subject, predicate

    def has(self, id: str) -> bool:
        return id in self.rows_of and not self.columns["erased"][self.rows_of[id].start]

    def add(self, segment: Segment) -> None:
        first, size = self.size, self.size + len(segment.rows)
        if first == size:
            return
        self._make_room(size)
        for name in _OF_RECORDS:
            cells = segment.rows[name]
            numbering = self.names.get(name)
            self.columns[name][first:size] = numbering.numbers(segment.names[name])[cells] if numbering else cells
        self._post(segment.terms, segment.postings + np.int32(first))
        self.ids += segment.ids
        starts = (np.flatnonzero(segment.rows["part"] == 0) + first).tolist()
        spans = map(range, starts, [*starts[1:], size])
        self.rows_of.update(zip(map(self.ids.__getitem__, starts), spans, strict=True))
        for name, other, row in segment.aliases:
            self.aliases.setdefault(name, []).append((other, first + row))
            self.aliases.setdefault(other, []).append((name, first + row))
        self.links += [(first + row, id, is_later) for row, id, is_later in segment.links]
        self._set_released(segment.released)
        self._chain(np.arange(first, size))
        self.size = size

    def _make_room(self, size: int) -> None:
        if size > len(self.columns["seq"]):
            room = size + size // 2
            if self.vectors is not None:
                self.vectors = _grown(self.vectors, room, _precision(room))
            self.columns = {name: _grown(column, room, column.dtype) for name, column in self.columns.items()}

    def _post(self, counts: Mapping[str, int], rows: NDArray[np.int32]) -> None:
        packed, postings = rows.tobytes(), self._postings
        for term, (start, end) in zip(counts, pairwise(accumulate(counts.values(), initial=0)), strict=True):
            postings[term].frombytes(packed[4 * start : 4 * end])
        self._posted += len(rows)

    def _chain(self, rows: Rows) -> None:
        """Links each of these rows, which are in recorded order, to the turn before it in its session."""
        previous, last = [], self._last_turns
        for row, session in zip(rows.tolist(), self.columns["session"][rows].tolist(), strict=True):
            previous.append(last.get(session, -1) if session >= 0 else -1)
            last[session] = row
        before = np.array(previous, np.int32)
        self.columns["previous"][rows], self.columns["following"][rows] = before, -1
        self.columns["following"][before[before >= 0]] = rows[before >= 0]

    def _chain_again(self, rows: Rows | slice) -> None:
        """Links anew all the turns of these rows' sessions."""
        session = self.columns["session"][: self.size]
        sessions = np.setdiff1d(session[rows], [-1])
        for number in sessions.tolist():
            self._last_turns.pop(number, None)
        turns = np.flatnonzero(np.isin(session, sessions) & ~self.columns["erased"][: self.size])
        self._chain(turns[np.argsort(self.columns["seq"][turns], kind="stable")])

    def put_back(self, segment: Segment) -> None:
        """Adds records that are older than its last, as one is that has been cut."""
        self.in_order = False
        self.add(segment)
        self._chain_again(slice(self.size - len(segment.rows), self.size))
        self.changes += 1

    def set_states(self, records: Sequence[Record]) -> None:
        for record in records:
            rows = self.rows_of[record.id]
            self.columns["withdrawn_at"][rows] = withdrawn_at(record)
            self.columns["restricted"][rows] = record.state.restricted
        self._set_released({record.id: record.state.released for record in records})
        self.changes += bool(records)

    def _set_released(self, released: Mapping[str, Sequence[int]]) -> None:
        # Replaced and not changed, since another thread may be reading it.
        if any(turns or id in self.released for id, turns in released.items()):
            self.released = {id: turns for id, turns in {**self.released, **released}.items() if turns}

    def erase(self, seqs: Collection[int]) -> None:
        """Empties these records' rows, and forgets each word and name that only they had."""
        erased = self.columns["erased"][: self.size]
        rows = np.flatnonzero(np.isin(self.columns["seq"][: self.size], list(seqs)) & ~erased)
        if not len(rows):
            return
        erased[rows] = True
        self._unpost(erased)
        self._forget_names(rows, erased)
        self.links = [link for link in self.links if not erased[link[0]]]
        self._set_released({self.ids[row]: () for row in rows.tolist()})
        self._chain_again(rows)
        self.columns["embedded"][rows] = False
        if self.vectors is not None:
            self.vectors[rows] = 0
        self.pieces.erase(rows)
        self.sketch.erase(rows)
        self.erased, self.changes = self.erased + len(rows), self.changes + 1

    def _unpost(self, erased: Mask) -> None:
        postings = self._postings
        ends = np.cumsum(np.fromiter(map(len, postings.values()), np.intp, len(postings)))
        places = np.flatnonzero(erased[np.frombuffer(b"".join(postings.values()), np.int32)])
        touched = np.zeros(len(postings), bool)
        touched[np.searchsorted(ends, places, side="right")] = True
        for term in list(compress(postings, touched.tolist())):
            rows = self.posted(term)
            if kept := rows[~erased[rows]].tobytes():
                postings[term] = array("i", kept)
            else:
                del postings[term]
        self._posted -= len(places)

    def _forget_names(self, rows: Rows, erased: Mask) -> None:
        for name, numbering in self.names.items():
            column = self.columns[name][: self.size]
            theirs = np.setdiff1d(column[rows], [-1])
            numbering.forget(theirs[~np.isin(theirs, column[~erased], kind="table")].tolist())
        used = set(self.names["predicate"].keys)
        self.predicate_vectors = {name: one for name, one in self.predicate_vectors.copy().items() if name in used}
        aliases = {name: [one for one in others if not erased[one[1]]] for name, others in self.aliases.items()}
        self.aliases = {name: others for name, others in aliases.items() if others}

    def set_vectors(self, rows: Rows, matrix: NDArray[Any], *, unchecked: bool = False) -> None:
        """Stores a vector for each of these rows, unless it has been erased meanwhile."""
        if self.vectors is None:
            room = len(self.columns["seq"])
            self.vectors = np.zeros((room, matrix.shape[1]), _precision(room))
        if (erased := self.columns["erased"][rows]).any():
            rows, matrix = rows[~erased], matrix[~erased]
        if matrix.shape[1] == self.vectors.shape[1]:
            self.vectors[rows] = matrix
            # A vector's first number is seldom zero, so few have to be read whole.
            unread = matrix[:, 0] == 0
            unread[unread] = ~matrix[unread].any(axis=1)
            self.columns["unread"][rows], self.columns["unchecked"][rows] = unread, unchecked
            self.columns["embedded"][rows] = True

    def set_embedding(self, rows: range, embedding: Embedding) -> None:
        """Stores the vectors of the record that has these rows."""
        fits = self.vectors is None or self.vectors.shape[1] == embedding.matrix.shape[1]
        if fits and len(embedding.passages) == len(rows) and not self.columns["erased"][rows.start]:
            if embedding.owners:
                self.pieces.add(rows.start, embedding)
            self.set_vectors(np.arange(rows.start, rows.stop), embedding.passages, unchecked=embedding.unchecked)

    def without_vectors(self) -> Rows:
        """The first rows of the records that could be found, and have no vectors."""
        size = self.size
        column = {name: cells[:size] for name, cells in self.columns.items()}
        wanted = column["trust"] >= STANDARD
        wanted[[row for id in self.released for row in self.rows_of.get(id, ()) if row < size]] = True
        return np.flatnonzero(wanted & ~column["embedded"] & ~column["erased"] & (column["part"] == 0))


def _precision(room: int) -> DTypeLike:
    """Vectors are rounded to 16 bits anyway. They are held so in a large index, of which a search reads only a few."""
    return np.float16 if room > _ROOM_FOR_WIDE else np.float32


def _grown(column: NDArray[Any], room: int, kind: DTypeLike) -> NDArray[Any]:
    grown = np.zeros((room, *column.shape[1:]), kind)
    grown[: len(column)] = column
    return grown
