"""Looks up the known names that resemble one, by index. A name is known only through a record that the reader sees."""

from collections.abc import Collection, Iterable, Iterator
from string import ascii_lowercase
from typing import NamedTuple

from whilom.engine.model import names, values, words
from whilom.engine.model.records import Name, Record
from whilom.engine.model.times import OPEN
from whilom.engine.naming import likeness, predicates
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.schema.schemas import Schema
from whilom.engine.timeline.visibility import Visibility

CANDIDATES = 5
_LONGEST_NAME = 120
_LONGEST_PROBED = 32
_MOST_TERMS = 16


class Alike(NamedTuple):
    name: str
    why: str
    record: Record | None
    """A claim or an alias that has the name. None for a predicate that is only declared."""


class _Reach(NamedTuple):
    """How far a search looks: names on each side in key order, and records for each word."""

    neighbours: int
    records: int
    predicates: int


_QUICK, _THOROUGH = _Reach(4, 8, 40), _Reach(100, 200, 1_000)


class NameFinder:
    """A `thorough` search takes a few milliseconds, which suits a question or an agent but not a program's writes.

    In each method, `before` leaves out the records from that sequence number on.
    """

    def __init__(self, tx: Reader, visibility: Visibility, *, thorough: bool = False) -> None:
        self._tx, self._visibility, self._thorough = tx, visibility, thorough
        self._reach = _THOROUGH if thorough else _QUICK

    def knows(self, key: str) -> bool:
        return bool(self.naming([key]))

    def naming(self, keys: Collection[str], before: int = OPEN) -> dict[str, Record]:
        """For each of these names that is known, the first claim or alias to have it."""
        return self._first_records(self._tx.names(keys).values(), before)

    def entities_like(self, name: str, before: int = OPEN) -> list[Alike]:
        """The likeliest first."""
        if len(name) > _LONGEST_NAME or not (own := likeness.parsed(name)).words:
            return []
        key = names.entity_key(name)
        # Names with numbers are mostly ids, whose neighbours all differ in their numbers.
        near = self._tx.names_near(key, 2 if own.numbers and not self._thorough else self._reach.neighbours)
        stored = {one.key: one for one in (*near, *self._tx.names(self._variants(own) - {key}).values())}
        alike = (one for one in stored.values() if one.key != key and _may_be(own, one.spelling))
        found = self._first_records(alike, before)
        for record in self._sharing_a_word(own) if self._thorough or not own.numbers else ():
            if self._counts(record, before):
                found = dict.fromkeys(filter(values.is_entity, record.names()), record) | found
        spelt = ((record.names()[other], record) for other, record in found.items() if other != key)
        compared = ((other, likeness.compare(own, likeness.parsed(other)), record) for other, record in spelt)
        return _best(compared, likeness.REASONS)

    def predicates_like(self, predicate: str, declared: Schema, before: int = OPEN) -> list[Alike]:
        """Those in use, and those that are `declared`."""
        key, own = names.predicate_key(predicate), predicates.parsed(predicate)

        def why(other: str) -> str | None:
            return None if names.predicate_key(other) == key else predicates.compare(own, predicates.parsed(other))

        near = self._tx.names_near(key, self._reach.predicates)
        stored = {one.key: one for one in (*near, *self._tx.names(predicates.synonym_keys(own)).values())}
        found = self._first_records((one for one in stored.values() if why(one.spelling)), before)
        spelt: dict[str, Record | None] = {name: None for one in declared for name in one.all_names}
        spelt |= {record.names()[other]: record for other, record in found.items()}
        return _best(((other, why(other), record) for other, record in spelt.items()), predicates.REASONS)

    def _counts(self, record: Record, before: int) -> bool:
        is_earlier = record.seq < before and record.kind in ("claim", "alias")
        return is_earlier and self._visibility.shows(record) and self._visibility.counts(record)

    def _first_records(self, stored: Iterable[Name], before: int) -> dict[str, Record]:
        """A store's own names are the whole tenant's, so each must be found again in a record that the reader sees."""
        earlier = [name for name in stored if name.seq < before]
        firsts = {r.seq: r for r in self._tx.records("seq", {name.seq for name in earlier})} if earlier else {}
        found = {}
        for name in earlier:
            naming = (r for r in self._may_name(name, firsts.get(name.seq)) if name.key in r.names())
            if record := next((record for record in naming if self._counts(record, before)), None):
                found[name.key] = record
        return found

    def _may_name(self, name: Name, first: Record | None) -> Iterator[Record]:
        """The cheapest first."""
        yield from [first] if first else []
        yield from scanning.naming(self._tx, [name.key], self._visibility.view.scopes)

    def _variants(self, own: likeness.Parsed) -> set[str]:
        """The keys of the likeliest other spellings."""
        core = own.core
        spellings = {joint.join(core) for joint in ("", " ", "-", "_")}
        if len(core) > 1 and not own.numbers:
            spellings |= {core[0], core[-1], f"{core[0]} {core[-1]}"}
        if self._thorough:
            spellings.update(*(_slips(" ".join(parts)) for parts in {core, own.words}))
        return {names.bounded(names.ENTITY + spelling) for spelling in spellings}

    def _sharing_a_word(self, own: likeness.Parsed) -> Iterator[Record]:
        numbers = [word for word in own.core if word.isdigit()]
        sought = [word for word in dict.fromkeys((own.core[-1], own.core[0])) if len(word) > 1 or len(own.core) == 1]
        for scope in self._visibility.view.scopes or [None]:
            # Names with one first word are neighbours in key order, unless other users' names lie between them.
            for word in sought if self._thorough or self._tx.head().has_scopes else sought[:1]:
                yield from self._with_words([word, *numbers], scope, self._reach.records)

    def _with_words(self, sought: list[str], scope: str | None, limit: int) -> list[Record]:
        wanted = sorted(words.terms(" ".join(sought)))[:_MOST_TERMS]
        return self._tx.records("words", wanted, scopes=[scope] if scope else None, limit=limit) if wanted else []


def _may_be(own: likeness.Parsed, other: str) -> bool:
    """The tenant's spelling may be another user's, with other capitals than the reader's own."""
    return bool(likeness.compare(own, likeness.parsed(other.title() if other.islower() else other)))


def _slips(text: str) -> Iterator[str]:
    for at in range(1, len(text) + 1) if len(text) <= _LONGEST_PROBED else ():
        start, rest = text[:at], text[at:]
        yield from (start + rest[1:], start + rest[:2][::-1] + rest[2:])
        yield from (start + letter + end for letter in ascii_lowercase + " " for end in (rest, rest[1:]))


def _best(compared: Iterable[tuple[str, str | None, Record | None]], reasons: tuple[str, ...]) -> list[Alike]:
    alike = (Alike(name, why, record) for name, why, record in compared if why)
    return sorted(alike, key=lambda one: (reasons.index(one.why), one.name))[:CANDIDATES]
