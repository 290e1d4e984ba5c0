"""How names are shown: as the first trusted record to name each one spelt it."""

from collections.abc import Collection, Iterable, Mapping

from whilom.engine import trust
from whilom.engine.ports import Reader
from whilom.engine.records import Edge, Name, Record
from whilom.engine.trust import STANDARD


class Spelling:
    """A transaction's view of the tenant's names. It loads what it is asked to `learn`."""

    def __init__(self, tx: Reader) -> None:
        self._tx = tx
        self._asked: set[str] = set()
        self._expected: set[str] = set()
        self._on_edges: dict[str, str] = {}
        self.known: dict[str, Name] = {}

    def expect(self, keys: Iterable[str]) -> None:
        """These are loaded together, once one of them is wanted."""
        self._expected.update(keys)

    def glean(self, edges: Iterable[Edge]) -> None:
        """Stored edges show their names, which then need no loading."""
        for edge in edges:
            self._on_edges |= {edge.subject_key: edge.subject, edge.predicate_key: edge.predicate}
            self._on_edges[edge.object_key] = edge.object[2:]

    def learn(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._asked:
            self._asked |= new
            self.known |= self._tx.names(new)

    def __getitem__(self, key: str) -> str:
        if key not in self.known:
            if key in self._on_edges:
                return self._on_edges[key]
            expected, self._expected = self._expected, set()
            self.learn(expected)
        return self.known[key].spelling

    def adopt(self, records: Iterable[Record]) -> list[Name]:
        """The names that these new records are the first to spell."""
        return self.adopt_firsts(first_spellings(records))

    def adopt_firsts(self, firsts: Mapping[str, Name]) -> list[Name]:
        self.learn(firsts)
        adopted = [name for key, name in firsts.items() if _outranks(name, self.known.get(key))]
        self.known |= {name.key: name for name in adopted}
        return adopted


def first_spellings(records: Iterable[Record]) -> dict[str, Name]:
    firsts: dict[str, Name] = {}
    for record in records:
        trusted = trust.effective(record) >= STANDARD
        for key, spelling in record.names().items():
            if key not in firsts or trusted > firsts[key].trusted:
                firsts[key] = Name(key, spelling, record.seq, trusted)
    return firsts


def _outranks(name: Name, known: Name | None) -> bool:
    return known is None or name.trusted > known.trusted


def stored_spellings(tx: Reader, keys: Collection[str]) -> dict[str, Name]:
    found: dict[str, Name] = {}
    wanted, after = set(keys), 0
    while wanted and (page := tx.records("name", wanted, after=after, limit=max(100, len(wanted)))):
        for key, name in first_spellings(page).items():
            if key in wanted and (name.trusted or key not in found):
                found[key] = name
                if name.trusted:
                    wanted.remove(key)
        after = page[-1].seq
    return found
