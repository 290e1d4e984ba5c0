"""How names are shown: as the first trusted record to name each one spelt it."""

from collections.abc import Collection, Iterable, Mapping

from whilom.engine import trust
from whilom.engine.ports import Reader
from whilom.engine.records import Name, Record
from whilom.engine.trust import STANDARD


class Spelling:
    """A transaction's view of the tenant's names. It loads what it is asked to `learn`."""

    def __init__(self, tx: Reader) -> None:
        self._tx = tx
        self._asked: set[str] = set()
        self.known: dict[str, Name] = {}

    def learn(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._asked:
            self._asked |= new
            self.known |= self._tx.names(new)

    def __getitem__(self, key: str) -> str:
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
