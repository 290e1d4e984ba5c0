"""The names in a tenant's claims, by their words, and the predicates that each has been used with.

It only says where to look. It has claims that a reader may not see, so whatever is found here is then read from the
store.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from whilom.engine.bookkeeping import revisions, stored_segments
from whilom.engine.bookkeeping.revisions import Mark, Touched
from whilom.engine.model import values, words
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import View
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.declared import IS_A_KEY
from whilom.queries.asking.graph import Way
from whilom.queries.asking.questions.english import STOP

_LONGEST_NAME, _MANY = 300, 1_000
_MOST_SCOPES, _MOST_ENTRIES = 500, 500_000
_STORED_AT_ONCE = 200_000
_ASIDE = re.compile(r"(?<=\S)\s*\(.*\)\s*$")


def name_words(name: str) -> tuple[str, ...]:
    return tuple(token.text for token in words.tokens(name))


def core_words(name: str) -> tuple[str, ...]:
    """Without an aside at its end, as in "Mercury (planet)"."""
    return name_words(_ASIDE.sub("", name) if name.endswith(")") else name)


class _Entry(NamedTuple):
    """What the directory has of one record."""

    scope: str
    kind: str
    predicate: str
    names: tuple[str, ...]

    @classmethod
    def of(cls, record: Record) -> "_Entry | None":
        if record.kind == "claim" or (record.kind == "alias" and record.op == "entity"):
            return cls(record.scope, record.kind, record.predicate_key, (record.subject_key, record.object_key))
        return cls(record.scope, record.kind, "", tuple(record.names())) if record.kind == "declaration" else None


def packed(records: Iterable[Record]) -> str:
    """What a stored segment keeps for the directory: a line of sequence numbers, and a line for each one's entry.

    A change to it, or to `_Entry.of`, needs a new `stored_segments.SCHEME`.
    """
    entries = {record.seq: entry[1:] for record in records if (entry := _Entry.of(record))}
    return "\n".join(json.dumps(one, ensure_ascii=False) for one in (list(entries), *entries.values()))


def _stored(tx: Reader, scope: str, after: int) -> tuple[dict[int, str], int, int | None]:
    """The lines of the stored segments that follow on from `after`, where they end, and where a later one starts."""
    lines: dict[int, str] = {}
    for start, end in (bounds for bounds in stored_segments.bounds(tx, scope) if bounds[1] > after):
        is_next = start == after and len(lines) < _STORED_AT_ONCE
        if not (segment := stored_segments.get(tx, scope, (start, end)) if is_next else None):
            return lines, after, start if start > after else end
        seqs, *entries = segment.names.split("\n")
        lines.update(zip(json.loads(seqs), entries, strict=True))
        after = end
    return lines, after, None


class _Book:
    """The names in one scope. One thread may change it while others read, so they read only by copying."""

    def __init__(self) -> None:
        self.entries = 0
        self.ways: dict[str, dict[Way, int]] = {}
        self.by_word: dict[str, set[str]] = {}
        self.by_words: dict[tuple[str, ...], set[str]] = {}
        self.predicates: dict[str, int] = {}
        self._uses: dict[str, int] = {}

    def count(self, entry: _Entry, step: int) -> None:
        """Adds the entry `step` times. One of -1 takes it out again."""
        self.entries += step
        if entry.kind == "claim":
            _change(self.predicates, entry.predicate, step)
        for place, key in enumerate(entry.names):
            if not (key and values.is_entity(key)):
                continue
            if key not in self.ways:
                self._enter(key)
            if entry.kind == "claim":
                _change(self.ways[key], Way(entry.predicate, place == 1), step)
            elif entry.kind == "declaration":
                # A declared type gives facts that no claim states, and there may be any number of them.
                _change(self.ways[key], Way(IS_A_KEY, True), step * _MANY)
            if not _change(self._uses, key, step):
                self._strike(key)

    def _enter(self, key: str) -> None:
        self.ways[key] = {}
        for index, form in self._forms(key):
            index.setdefault(form, set()).add(key)

    def _strike(self, key: str) -> None:
        del self.ways[key]
        for index, form in self._forms(key):
            index[form].remove(key)
            if not index[form]:
                del index[form]

    def _forms(self, key: str) -> list[tuple[dict[Any, set[str]], object]]:
        """Each index with what the name is found by there."""
        name = key[2:_LONGEST_NAME]
        whole = name_words(name)
        forms = {whole, core_words(name) if name.endswith(")") else whole}
        if 1 < len(whole) < 8 and all(map(str.isalpha, whole)):
            forms.update(("", "".join(word[0] for word in whole if word not in skipped)) for skipped in ((), STOP))
        return [*((self.by_word, word) for word in set(whole)), *((self.by_words, form) for form in forms)]


def _change(counts: dict[Any, int], key: object, step: int) -> int:
    counts[key] = count = counts.get(key, 0) + step
    if not count:
        del counts[key]
    return count


class _Part:
    """What has been read for one scope, or for the views that read across scopes."""

    def __init__(self) -> None:
        self.mark = Mark()
        self.read_to = 0
        """It has the records up to this one, as they were at `mark`."""
        self.has_records = False
        self.books: dict[str, _Book] = defaultdict(_Book)
        self.entries: dict[int, _Entry] = {}
        self.due: set[int] = set()
        """Records that were taken out for an erasure, which may have left some of them."""

    def add(self, record: Record) -> None:
        if entry := _Entry.of(record):
            self.entries[record.seq] = entry
            self.books[entry.scope].count(entry, 1)

    def add_stored(self, scope: str, lines: dict[int, str]) -> None:
        """Each distinct line is read and counted once."""
        counts, entries = Counter(lines.values()), {}
        for line, (kind, predicate, names) in zip(counts, json.loads(f"[{','.join(counts)}]"), strict=True):
            entries[line] = entry = _Entry(scope, kind, predicate, tuple(names))
            self.books[scope].count(entry, counts[line])
        self.entries.update(zip(lines, map(entries.__getitem__, lines.values()), strict=True))

    def remove(self, seqs: Iterable[int]) -> None:
        for seq in seqs:
            if entry := self.entries.pop(seq, None):
                self.due.add(seq)
                self.books[entry.scope].count(entry, -1)
                if not self.books[entry.scope].entries:
                    del self.books[entry.scope]


class Page(NamedTuple):
    """What one scope has, or every scope with None, beyond what the directory had."""

    scope: str | None
    part: _Part
    stale: set[int]
    """The records to take out. Those that are left of them are among `records`."""
    records: list[Record]
    mark: Mark
    read_to: int
    stored: dict[int, str]
    """By sequence number, the entries that came from stored segments."""


class Wanted(NamedTuple):
    """How far the directory has got with a scope."""

    scope: str | None
    part: _Part
    mark: Mark
    read_to: int
    due: set[int]

    def read(self, tx: Reader) -> Page:
        head = tx.head()
        is_revised = self.read_to and self.mark.revision != head.revision
        touched = revisions.since(tx, self.mark) if is_revised else revisions.NOTHING
        if (erased := _erased(touched, self.scope)) is None:
            return Wanted(self.scope, _Part(), Mark(), 0, set()).read(tx)
        stale, after = {seq for seq in erased | self.due if seq <= self.read_to}, self.read_to
        left = [record for record in tx.records("seq", stale) if self.scope in (None, record.scope)] if stale else []
        stored, new, read_to = self._beyond(tx, after)
        return Page(self.scope, self.part, stale, left + new, Mark.of(head), read_to, stored)

    def _beyond(self, tx: Reader, after: int) -> tuple[dict[int, str], list[Record], int]:
        """Stored entries or else a page of records, and how far they go. The page ends where a segment starts."""
        newest, until = tx.head().seq, None
        if self.scope is not None and (not after or after < self.mark.seq):
            stored, end, until = _stored(tx, self.scope, after)
            if end > after:
                return stored, [], end
        new = tx.records("all", scopes=_within(self.scope), after=after, limit=scanning.PAGE) if after < newest else []
        read_to = min(new[-1].seq if len(new) == scanning.PAGE else newest, until or newest)
        return {}, [record for record in new if record.seq <= read_to], read_to


def _within(scope: str | None) -> list[str] | None:
    return None if scope is None else [scope]


def _erased(touched: Touched, scope: str | None) -> set[int] | None:
    return touched.records(_within(scope)) if touched.erased(_within(scope)) else set()


class Directory:
    """It has only the scopes that were asked from lately, so one user's question doesn't read what others hold."""

    def __init__(self) -> None:
        self._parts: dict[str | None, _Part] = {}
        """The latest is last."""

    def wanted(self, view: View) -> list[Wanted]:
        parts = {scope: self._parts.get(scope) or _Part() for scope in _scopes(view)}
        return [Wanted(scope, part, part.mark, part.read_to, set(part.due)) for scope, part in parts.items()]

    def add(self, page: Page) -> None:
        part = page.part
        self._parts.pop(page.scope, None)
        part.remove(page.stale)
        part.due -= page.stale
        part.has_records |= bool(page.records or page.stored)
        part.add_stored(page.scope or "", page.stored)
        for record in page.records:
            part.add(record)
        part.mark, part.read_to = page.mark, page.read_to
        self._parts[page.scope] = part

    def forget(self, touched: Touched) -> None:
        """Takes out what an erasure changed, without reading the store."""
        for scope, part in list(self._parts.items()):
            if (seqs := _erased(touched, scope)) is not None:
                part.remove(seqs)
            # No erasure touches a scope that has no record, yet its label may be the erased user's.
            if seqs is None or (not part.entries and (seqs or not part.has_records)):
                del self._parts[scope]

    def seen_from(self, view: View, seq: int) -> "Listing | None":
        """None until the view's scopes have been read up to `seq`."""
        parts = [part for scope in _scopes(view) if (part := self._parts.get(scope)) and not part.due]
        if sum(part.read_to == seq for part in parts) < len(_scopes(view)):
            return None
        self._make_room(but=len(parts))
        return Listing([book for part in parts for scope, book in part.books.items() if view.sees(scope)])

    def _make_room(self, but: int) -> None:
        """Drops the parts that were used longest ago, and never the last `but`."""
        entries = sum(len(part.entries) for part in self._parts.values())
        while len(self._parts) > but and (len(self._parts) > _MOST_SCOPES or entries > _MOST_ENTRIES):
            entries -= len(self._parts.pop(next(iter(self._parts))).entries)


def _scopes(view: View) -> Sequence[str | None]:
    return view.scopes or [None]


class Listing:
    """The part of the directory that is in one view's scopes."""

    def __init__(self, books: list[_Book]) -> None:
        self._books = books

    def __bool__(self) -> bool:
        return bool(self._books)

    def with_word(self, word: str) -> set[str]:
        """Don't change or loop over the result, which may be the directory's own set."""
        found = [keys for book in self._books if (keys := book.by_word.get(word))]
        return found[0] if len(found) == 1 else set().union(*found)

    def called(self, form: tuple[str, ...]) -> set[str]:
        return set().union(*(book.by_words.get(form, ()) for book in self._books))

    def with_initials(self, initials: str) -> set[str]:
        return self.called(("", initials))

    def ways(self, key: str) -> list[tuple[Way, int]]:
        """How many claims lead on from a name, in each way. A way comes once for each scope that has it."""
        return [item for book in self._books for item in list(book.ways.get(key, {}).items())]

    def predicates(self) -> dict[str, int]:
        """How many claims each predicate's key has, the most used first."""
        uses = Counter[str]()
        for book in self._books:
            uses.update(dict(book.predicates))
        return dict(uses.most_common())
