"""Walks over many rows of a store, a page at a time."""

from collections.abc import Iterator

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


def containing(tx: Reader, text: str) -> Iterator[Record]:
    """At least the records that have `text` in any field. Text with no word in it takes a full scan."""
    # A few words narrow it enough, and a search engine takes only so many.
    if wanted := sorted(words.words(text), key=lambda word: (-len(word), word))[:16]:
        yield from tx.records("words", wanted)
    else:
        for page in record_pages(tx):
            yield from page
