"""How names are shown: as the first trusted record to name each one spelt it, among those that the reader sees.

A store keeps one spelling of each name, the whole tenant's first, and its edges have that one. It also marks the
names that records spell in several ways, and only for those does `OwnSpelling` look for a reader's own.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from whilom.engine.model import names, trust
from whilom.engine.model.records import Edge, Name, Record
from whilom.engine.model.scopes import SHARED, View
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.timeline.visibility import PLAIN, Visibility

_FIRST_PAGE, _LARGEST_PAGE = 8, 20_000
_ENOUGH_PAGES = 3


class Spelling:
    """A transaction's view of the tenant's names. It loads what it is asked to `learn`."""

    def __init__(self, tx: Reader) -> None:
        self._tx = tx
        self._asked: set[str] = set()
        self._expected: set[str] = set()
        self._on_edges: dict[str, str] = {}
        self.known: dict[str, Name] = {}

    def expect(self, keys: Iterable[str]) -> None:
        """Notes names to load together, once one of them is wanted."""
        self._expected.update(keys)

    def glean(self, edges: Iterable[Edge]) -> None:
        """Takes spellings from stored edges, which saves loading them."""
        for edge in edges:
            self._on_edges |= {edge.subject_key: edge.subject, edge.predicate_key: edge.predicate}
            self._on_edges[edge.object_key] = edge.object[2:]

    def learn(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._asked:
            if self._expected:
                new |= self._expected - self._asked
                self._expected = set()
            self._asked |= new
            self.known |= self._tx.names(new)

    def __getitem__(self, key: str) -> str:
        if key not in self.known:
            if key in self._on_edges:
                return self._on_edges[key]
            self.learn([key])
        return self.known[key].spelling

    def adopt(self, tx: Writer, records: Collection[Record]) -> set[str]:
        """Stores the names in these records. Gives the keys of those that they are the first to spell."""
        return self.adopt_firsts(tx, first_spellings(records), any(record.scope != SHARED for record in records))

    def adopt_firsts(self, tx: Writer, firsts: Mapping[str, Name], scoped: bool) -> set[str]:
        self.learn(firsts)
        changed, adopted = {}, set()
        for key, name in firsts.items():
            known = self.known.get(key)
            if known is None or name.trusted > known.trusted:
                adopted.add(key)
            if (name := merged(known, name)) != known:
                changed[key] = name
        tx.put_names(changed.values())
        self.known |= changed
        head, varied = tx.head(), any(name.varied for name in changed.values())
        if varied > head.has_variants or scoped > head.has_scopes:
            tx.put_head(head._replace(has_variants=head.has_variants or varied, has_scopes=head.has_scopes or scoped))
        return adopted


class OwnSpelling:
    """Names as one view sees them. The tenant's own spelling could be one that only another scope has used."""

    def __init__(self, tx: Reader, view: View) -> None:
        self._tx, self._view, head = tx, view, tx.head()
        self._differs = head.has_variants and view != Visibility().view
        if self._differs and view == PLAIN.view:
            self._differs = head.has_scopes or head.has_restrictions

    def names(self, keys: Collection[str]) -> dict[str, str]:
        stored = self._tx.names(keys) if keys else {}
        return {key: name.spelling for key, name in stored.items()} | (self._own(stored) if self._differs else {})

    def edges(self, edges: list[Edge]) -> list[Edge]:
        """The edges with their names as this view spells them, in the same order."""
        if not (self._differs and edges):
            return edges
        keys = {key for edge in edges for key in (edge.subject_key, edge.predicate_key, edge.object_key)}
        own = self._own(self._tx.names({key for key in keys if key.startswith((names.ENTITY, names.PREDICATE))}))
        return [respelt(edge, own) for edge in edges] if own else edges

    def _own(self, stored: Mapping[str, Name]) -> dict[str, str]:
        """The view's spellings, for the names where they may differ from the tenant's."""
        if not (varied := [name for name in stored.values() if name.varied]):
            return {}
        shows = Visibility(self._view).shows
        seen = {record.seq for record in self._tx.records("seq", {name.seq for name in varied}) if shows(record)}
        hidden = {name.key: name for name in varied if name.seq not in seen}
        found = search(self._tx, hidden, lambda name: name.trusted, Visibility(self._view))
        # If it sees no record with the name, the key is all that it can be shown.
        return {key: found[key].spelling if key in found else names.fold(name.spelling) for key, name in hidden.items()}


def respelt(edge: Edge, spellings: Mapping[str, str]) -> Edge:
    return edge._replace(
        subject=spellings.get(edge.subject_key, edge.subject),
        predicate=spellings.get(edge.predicate_key, edge.predicate),
        object=names.ENTITY + spellings[edge.object_key] if edge.object_key in spellings else edge.object,
    )


def first_spellings(records: Iterable[Record]) -> dict[str, Name]:
    firsts: dict[str, Name] = {}
    for record in records:
        trusted = trust.effective(record) >= STANDARD
        for key, spelling in record.names().items():
            firsts[key] = merged(firsts.get(key), Name(key, spelling, record.seq, trusted))
    return firsts


def merged(earlier: Name | None, later: Name) -> Name:
    if earlier is None:
        return later
    first = later if later.trusted > earlier.trusted else earlier
    varied = earlier.varied or later.varied or earlier.spelling != later.spelling
    return first if first.varied == varied else first._replace(varied=varied)


def stored_spellings(tx: Reader, keys: Collection[str]) -> dict[str, Name]:
    """Works out the tenant's spellings of these names again, from its records.

    A name that very many records spell alike stays marked as varied, which costs its readers only a look.
    """
    varied, pages = {key for key, name in tx.names(keys).items() if name.varied}, Counter[str]()

    def is_settled(name: Name) -> bool:
        pages[name.key] += 1
        return name.trusted and (name.varied or name.key not in varied or pages[name.key] >= _ENOUGH_PAGES)

    found = search(tx, keys, is_settled)
    return found | {key: found[key]._replace(varied=True) for key in varied if pages[key] >= _ENOUGH_PAGES}


def search(
    tx: Reader, keys: Iterable[str], is_settled: Callable[[Name], bool], visibility: Visibility | None = None
) -> dict[str, Name]:
    """Reads the records with these names, in recorded order, until no later one can matter."""
    found: dict[str, Name] = {}
    wanted, after, scopes = set(keys), 0, visibility.view.scopes if visibility else None
    limit = max(_FIRST_PAGE, len(wanted))
    while wanted and (page := tx.records("name", wanted, scopes=scopes, after=after, limit=limit)):
        for key, name in first_spellings(filter(visibility.shows, page) if visibility else page).items():
            if key in wanted:
                found[key] = merged(found.get(key), name)
                if is_settled(found[key]):
                    wanted.remove(key)
        if len(page) < limit:
            break
        after, limit = page[-1].seq, max(limit, min(8 * limit, _LARGEST_PAGE))
    return found
