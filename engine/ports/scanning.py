"""Walks over many rows of a store, a page at a time."""

from collections.abc import Collection, Iterator

from whilom.engine.model import scopes, words
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.ports.store import By, Reader, Shelf

PAGE = 2_000


def record_pages(tx: Reader, scopes: Collection[str] | None = None, *, after: int = 0) -> Iterator[list[Record]]:
    while page := tx.records("all", scopes=scopes, after=after, limit=PAGE):
        yield page
        after = page[-1].seq


def claim_pages(tx: Reader) -> Iterator[list[Record]]:
    for matches in _pair_pages(tx, from_claims=True):
        yield [claim for found in tx.claims(matches) for claim in found]


def edge_pages(tx: Reader) -> Iterator[list[Edge]]:
    for matches in _pair_pages(tx, from_claims=False):
        yield [edge for found in tx.edges(matches) for edge in found]


def _pair_pages(tx: Reader, *, from_claims: bool) -> Iterator[list[Match]]:
    after = ("", "")
    while page := tx.pairs(Match(), from_claims=from_claims, after=after, limit=PAGE):
        yield [Match(*pair) for pair in page]
        after = page[-1]


def naming(tx: Reader, keys: Collection[str], scopes: Collection[str] | None) -> Iterator[Record]:
    """Yields the records that name these keys."""
    return _few_first(tx, "name", keys, scopes)


def _few_first(tx: Reader, by: By, wanted: Collection[str], scopes: Collection[str] | None) -> Iterator[Record]:
    """The first page is small, since most callers want only one record."""
    after, limit = 0, 8
    while page := tx.records(by, wanted, scopes=scopes, after=after, limit=limit):
        yield from page
        if len(page) < limit:
            return
        after, limit = page[-1].seq, PAGE


def latest(tx: Reader, by: By, wanted: str, scope: str, before: int, count: int) -> list[Record]:
    """The last `count` records of a kind or a session in one scope, before a sequence number. Oldest first.

    A store gives the oldest first, so the search starts a little way back, and goes further only if it must.
    """
    found: list[Record] = []
    reach = 4 * count
    while len(found) < count and before > 1:
        after = max(before - 1 - reach, 0)
        found = [*between(tx, by, wanted, scope, after, before), *found]
        before, reach = after + 1, reach * 16
    return found[-count:]


def between(tx: Reader, by: By, wanted: str, scope: str, after: int, before: int) -> Iterator[Record]:
    """Yields the records of a kind or a session in one scope, between two sequence numbers."""
    limit = 64
    while after + 1 < before:
        page = tx.records(by, [wanted], scopes=[scope], after=after, limit=limit)
        yield from (record for record in page if record.seq < before)
        after, limit = page[-1].seq if len(page) == limit else before, min(limit * 4, PAGE)


def containing(tx: Reader, text: str, scopes: Collection[str] | None = None) -> Iterator[Record]:
    """Finds at least the records that have `text` in any field. Text with no word in it takes a full scan."""
    # A few words narrow it enough, and a search engine takes only so many.
    if wanted := sorted(words.words(text), key=lambda word: (-len(word), word))[:16]:
        yield from tx.records("words", wanted, scopes=scopes)
    else:
        for page in record_pages(tx, scopes):
            yield from page


def labelled(tx: Reader, label: tuple[str, str]) -> Iterator[Record]:
    """Yields the records whose scope has this label with this value."""
    return _few_first(tx, "label", [scopes.encode(dict([label]))], None)


def every_scope(tx: Reader) -> Iterator[str]:
    after, limit = "", 8
    while page := tx.scopes(after=after, limit=limit):
        yield from page
        after, limit = page[-1], min(8 * limit, 512)


def narrower(tx: Reader, scope: str) -> set[str] | None:
    """This scope, and those in use that have all its labels. None, as for any scope, if they hold too much to list."""
    if scope == scopes.SHARED or len(held := tx.records("label", [scope], limit=PAGE)) == PAGE:
        return None
    return {scope, *(record.scope for record in held)}


def around(tx: Reader, scope: str) -> set[str] | None:
    """All that is visible from the `narrower` scopes."""
    within = narrower(tx, scope)
    return within and {wider for one in within for wider in scopes.visible_from(one)}


def items(tx: Reader, shelf: Shelf) -> Iterator[tuple[str, str]]:
    after = ""
    while page := tx.items(shelf, after=after, limit=PAGE):
        yield from page.items()
        after = next(reversed(page))


def starting(tx: Reader, shelf: Shelf, prefix: str) -> Iterator[tuple[str, str]]:
    """Yields the items whose keys go on from a prefix, each with the rest of its key. Most prefixes have few."""
    after, limit = prefix, 4
    while True:
        page = [item for item in tx.items(shelf, after=after, limit=limit).items() if item[0].startswith(prefix)]
        yield from ((key.removeprefix(prefix), value) for key, value in page)
        if len(page) < limit:
            return
        after, limit = page[-1][0], min(8 * limit, PAGE)
