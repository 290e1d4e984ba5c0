"""Turns records into a segment of the index, and a segment into the text that a store keeps, and back.

The text is JSON. Only its numbers are compressed, so that a search of a store's files for erased words can see into
it. A change to what is made of a record needs a new `stored_segments.SCHEME`.
"""

import base64
import json
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import Stemmer
from numpy.typing import NDArray

from whilom.engine.model import audiences, times, values
from whilom.engine.model.kinds import CONSOLIDATED_SUMMARY
from whilom.engine.model.records import Record
from whilom.engine.model.times import OPEN, SECOND, UNKNOWN
from whilom.engine.model.trust import STANDARD
from whilom.engine.timeline import supersession
from whilom.queries.recall.index import index, passages, terms
from whilom.queries.recall.index.index import ROW, UNSEARCHED, Segment, name_key

_MADE_WITH = f"{Stemmer.version()} {unicodedata.unidata_version} {ROW.descr}"
_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_CODES = {"claim": index.FACT, "episode": index.EPISODE, "note": index.NOTE, "procedure": index.PROCEDURE}


def of(records: Iterable[Record]) -> Segment:
    builder = _Builder()
    for record in records:
        builder.add(record)
    return builder.segment()


class _Builder:
    def __init__(self) -> None:
        self._rows: list[tuple[object, ...]] = []
        self._ids: list[str] = []
        self._postings: dict[str, list[int]] = defaultdict(list)
        self._numbers: dict[str, dict[Hashable, int]] = {name: {} for name in index.NUMBERED}
        self._aliases: list[tuple[str, str, int]] = []
        self._links: list[tuple[int, str, bool]] = []
        self._released: dict[str, Sequence[int]] = {}

    def add(self, record: Record) -> None:
        first = len(self._rows)
        if passages.searchable(record):
            self._rows += self._rows_of(record, _CODES[record.kind], passages.searched(record))
        elif record.kind == "alias" and record.op == "entity":
            self._rows += self._rows_of(record, UNSEARCHED, [""])
            self._aliases.append((name_key(record.subject or ""), name_key((record.object or "")[2:]), first))
        elif record.supersedes or (record.kind == "claim" and record.trust < STANDARD):
            self._rows += self._rows_of(record, UNSEARCHED, [""])
        else:
            return
        self._links += [(first, id, record.kind == "version") for id in record.supersedes]
        if record.state.released:
            self._released[record.id] = record.state.released

    def _rows_of(self, record: Record, kind: int, texts: Sequence[str]) -> Iterator[tuple[object, ...]]:
        start, end = supersession.dated(record), OPEN if record.valid_to is None else record.valid_to
        span = record.seq, record.recorded_at, index.withdrawn_at(record), start, end, _time_named(record)
        offset, place = (record.utc_offset or 0) * SECOND, self._place(record)
        importance = 0.5 if record.importance is None else record.importance
        labels = [] if kind == UNSEARCHED and record.kind != "version" else _labels(record)
        is_sole = record.kind == "claim" and record.op == "set"
        flags = is_sole, _is_an_assistants(record), record.state.restricted, kind == UNSEARCHED
        for part, text in enumerate(texts):
            found, row = terms.terms(text), len(self._ids)
            self._ids.append(record.id)
            for term in (*found, *terms.symbols(text), *labels):
                self._postings[term].append(row)
            length = terms.length(text, found)
            yield *span, offset, part, *place, len(text), kind, record.trust, length, importance, "?" in text, *flags

    def _place(self, record: Record) -> tuple[int, int, int, int]:
        """Its numbers for the columns in `NUMBERED`."""
        # A quarantined turn must not part the turns on either side of it.
        in_session = record.kind == "episode" and record.session and record.trust >= STANDARD
        is_claim = record.kind == "claim"
        slot = (record.scope, record.subject_key, record.predicate_key) if is_claim else ("", record.subject_key, "")
        return (
            self._number("scope", record.scope),
            self._number("session", (record.scope, record.session)) if in_session else -1,
            self._number("slot", slot) if record.subject else -1,
            self._number("predicate", passages.predicate(record)) if record.predicate else -1,
        )

    def _number(self, series: str, key: Hashable) -> int:
        numbers = self._numbers[series]
        return numbers.setdefault(key, len(numbers))

    def segment(self) -> Segment:
        return Segment(
            rows=np.array(self._rows, ROW),
            postings=np.fromiter(chain.from_iterable(self._postings.values()), np.int32),
            terms={term: len(rows) for term, rows in self._postings.items()},
            ids=self._ids,
            names={name: list(map(_as_text, numbers)) for name, numbers in self._numbers.items()},
            aliases=self._aliases,
            links=self._links,
            released=self._released,
        )


def _as_text(key: Hashable) -> str:
    return key if isinstance(key, str) else _json(key)


def packed(segment: Segment) -> str:
    return _json([_MADE_WITH, _compressed(segment.rows), _compressed(segment.postings.astype("<i4")), *segment[2:]])


def unpacked(stored: str) -> Segment | None:
    """None if it was made with libraries that may read text differently."""
    made_with, rows, postings, *rest = json.loads(stored)
    if made_with != _MADE_WITH:
        return None
    return Segment(_expanded(rows, ROW), _expanded(postings, np.dtype("<i4")), *rest)


def _compressed(items: NDArray[Any]) -> str:
    """All their first bytes come first, and so on, since those are much alike."""
    by_place = items.view(np.uint8).reshape(-1, items.itemsize).T
    return base64.b64encode(zlib.compress(by_place.tobytes())).decode()


def _expanded(text: str, kind: np.dtype[Any]) -> NDArray[Any]:
    by_place = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8).reshape(kind.itemsize, -1)
    return np.frombuffer(by_place.T.tobytes(), kind)


def _labels(record: Record) -> list[str]:
    labels = [index.OF + name_key(name) for name in record.about]
    # A note about Teo Vance needn't have his name in it, and is asked for by "Teo".
    labels += [index.OF_PART + key.split()[0] for name in record.about if " " in (key := name_key(name))]
    if audiences.stays_private(record):
        labels += {index.PRIVATE, index.PRIVATE + audiences.person(record)}
    if record.op == CONSOLIDATED_SUMMARY:
        labels.append(index.SUMMARY)
    if record.kind == "claim":
        labels += [index.OF + name_key(record.subject or ""), *(index.FROM + source for source in record.sources)]
        if record.object and values.is_entity(record.object):
            labels.append(index.TO + name_key(record.object[2:]))
    elif record.author and (parts := terms.tokens(record.author)):
        labels.append(index.BY + " ".join(parts))
        if len(parts) > 1 and not terms.is_unspaced(parts[0]):
            labels += [index.BY_PART + part for part in (parts[:1] if "@" in record.author else {parts[0], parts[-1]})]
    return labels


def _is_an_assistants(record: Record) -> bool:
    role = json.loads(record.metadata).get("role") if record.metadata and '"role"' in record.metadata else None
    return "assistant" in (role, record.author)


def _time_named(record: Record) -> int:
    """The time that a claim has as its value, as a birth year or a deadline is."""
    if record.kind == "claim" and record.object:
        value = values.decode(record.object)
        if isinstance(value, date) or (type(value) is int and 1000 <= value <= 2999):
            return times.instant(value, "A value")
    return UNKNOWN
