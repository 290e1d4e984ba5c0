"""Finds entities by what someone types of their names: some of the words, or their starts, with or without accents."""

from collections.abc import Iterable, Iterator
from itertools import islice

from whilom.engine.model import names, words
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.spelling import OwnSpelling
from whilom.engine.timeline.visibility import Visibility

_RECORDS, _NAMES_NEAR, _NAMES_SCANNED = 2_000, 200, 20_000
_MOST_TERMS, _MOST_CHECKED = 16, 300

Rank = tuple[int, int, str]
_INSIDE = 4
"""The last tier of a rank: the text is only somewhere inside the name."""


class _Typed:
    def __init__(self, text: str) -> None:
        self.folded, self.words = names.fold(text), _words(text)

    def rank(self, name: str) -> Rank | None:
        """Lower is better, and None is no match."""
        tier = self._tier(name, _words(name))
        return None if tier is None else (tier, len(name), name)

    def _tier(self, name: str, own: list[str]) -> int | None:
        if self.words and _each_begins_another(self.words, own):
            is_start = " ".join(own).startswith(" ".join(self.words))
            return 0 if own == self.words else 1 if set(self.words) <= set(own) else 2 if is_start else 3
        is_inside = self.folded in names.fold(name) or (self.words and " ".join(self.words) in " ".join(own))
        return _INSIDE if is_inside else None

    def may_match(self, key: str) -> bool:
        """A quick test, for a scan."""
        return not key.isascii() or all(word in key for word in self.words)


def _words(text: str) -> list[str]:
    return [token.text for token in words.tokens(text)]


def _each_begins_another(typed: list[str], own: list[str]) -> bool:
    left = list(own)
    for word in sorted(typed, key=len, reverse=True):
        if (found := next((other for other in left if other.startswith(word)), None)) is None:
            return False
        left.remove(found)
    return True


def search(tx: Reader, visibility: Visibility, text: str, limit: int) -> list[str]:
    """The best matches first. A name is found only through a record that the reader sees."""
    typed = _Typed(text)

    def counts(record: Record) -> bool:
        return record.kind != "procedure" and visibility.shows(record) and visibility.counts(record)

    def ranked(spelt: Iterable[tuple[str, str]]) -> dict[str, Rank]:
        entities = {key: name for key, name in spelt if key.startswith(names.ENTITY) and typed.may_match(key)}
        return {key: rank for key, name in entities.items() if (rank := typed.rank(name))}

    seen = ranked(
        pair for record in _records(tx, visibility, typed) if counts(record) for pair in record.names().items()
    )
    # The store's names are the whole tenant's, so each must be found again in a record.
    stored = ranked((name.key, name.spelling) for name in tx.names_near(names.entity_key(text), _NAMES_NEAR))
    if len(seen) < limit:
        stored |= ranked((name.key, name.spelling) for name in tx.names_near(names.ENTITY, _NAMES_SCANNED))
    unsure = set(sorted(stored.keys() - seen.keys(), key=stored.__getitem__)[:_MOST_CHECKED])
    ranks = {key: stored[key] for key in unsure} | seen
    scopes = visibility.view.scopes
    ordered = sorted(ranks, key=ranks.__getitem__)
    best = list(islice((k for k in ordered if k in seen or any(map(counts, scanning.naming(tx, [k], scopes)))), limit))
    # "Pres" is inside "Representative", which is of no use beside "President".
    best = [key for key in best if ranks[key][0] < _INSIDE] or best
    spelling = OwnSpelling(tx, visibility.view).names(best)
    return [spelling[key] for key in best]


def _records(tx: Reader, visibility: Visibility, typed: _Typed) -> Iterator[Record]:
    """Those with all the words, or all but the last, which may be half typed. No index has the parts of words."""
    scopes = visibility.view.scopes
    for whole in filter(None, (typed.words, typed.words[:-1])):
        yield from tx.records(
            "words", sorted(words.terms(" ".join(whole)))[:_MOST_TERMS], scopes=scopes, limit=_RECORDS
        )
    # So that other users' names don't crowd out the reader's own.
    if own := [scope for scope in scopes or () if scope != SHARED]:
        yield from tx.records("all", scopes=own, limit=_RECORDS)
