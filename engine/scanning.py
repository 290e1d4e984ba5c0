"""Walks over many rows of a store, a page at a time."""

from collections.abc import Collection, Iterator

from whilom.engine import words
from whilom.engine.ports import Reader
from whilom.engine.records import Match, Record

PAGE = 2_000


def record_pages(tx: Reader, after: int = 0) -> Iterator[list[Record]]:
    while page := tx.records("all", after=after, limit=PAGE):
        yield page
        after = page[-1].seq


def pair_pages(tx: Reader, *, told: bool) -> Iterator[list[tuple[str, str]]]:
    after = ("", "")
    while page := tx.pairs(Match(), told=told, after=after, limit=PAGE):
        yield page
        after = page[-1]


def naming(tx: Reader, keys: Collection[str], scopes: Collection[str]) -> Iterator[Record]:
    """Starts with a small page, since its callers mostly want only the first."""
    after, limit = 0, 8
    while page := tx.records("name", keys, scopes=scopes, after=after, limit=limit):
        yield from page
        after, limit = page[-1].seq, PAGE


def containing(tx: Reader, text: str) -> Iterator[Record]:
    """At least the records that have `text` in any field. Text with no word in it takes a full scan."""
    # A few words narrow it enough, and a search engine takes only so many.
    if wanted := sorted(words.words(text), key=lambda word: (-len(word), word))[:16]:
        yield from tx.records("words", wanted)
    else:
        for page in record_pages(tx):
            yield from page


def items(tx: Reader, shelf: str) -> Iterator[tuple[str, str]]:
    after = ""
    while page := tx.items(shelf, after=after, limit=PAGE):
        yield from page.items()
        after = next(reversed(page))
