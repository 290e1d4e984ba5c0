"""Rules out most searches for similar names without a query, by remembering the names in small scopes.

It keeps hashes of their features, and no text. Two names that are alike always share a feature, so what it lets
through is a superset, and a name that was retracted or rolled back costs only a search.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from whilom.engine.model import values
from whilom.engine.model.records import Head, Record
from whilom.engine.naming import likeness, predicates
from whilom.engine.ports.store import Reader
from whilom.engine.schema.schemas import Schema

_FEW_RECORDS = 100
"""No more are read to learn a scope, or to catch up with it. Past that its names are left to the store's indexes."""
_MOST_HASHES = 200_000
_SLIPS_WITHIN = 16
_SEVERAL = 0


@dataclass(slots=True)
class _Scope:
    run: int
    """The last run of writes in which it was up to date."""
    through: int = 0
    """It has the names of the committed records up to this sequence number."""
    is_large: bool = False
    spellings: set[int] = field(default_factory=set)
    owners: dict[int, int] = field(default_factory=dict)
    """For each feature, the key of the one name that has it, or `_SEVERAL`."""


class Sieve:
    """Use it only under the tenant's write lock, and `follow` each write before asking about it."""

    def __init__(self) -> None:
        self.committed = 0
        """A sequence number that is known to be committed. Whoever commits raises it."""
        self._scopes: dict[int, _Scope] = {}
        self._run = 0
        """Counts the unbroken runs of followed writes. The first began with an empty tenant."""
        self._last = _moment(Head())
        self._size = 0

    def follow(self, before: Head, after: Head, records: Sequence[Record]) -> None:
        """Notes the records of a write."""
        if self._size > _MOST_HASHES:
            self._scopes, self._size, self._run = {}, 0, self._run + 1
        is_next = self._last == _moment(before) and after.seq - before.seq == len(records) <= _FEW_RECORDS
        self._last = _moment(after)
        if not is_next:
            self._run += 1
            return
        for record in records:
            if not self._run or hash(record.scope) in self._scopes:
                self._note(self._scope(record.scope), record)

    def sift(
        self, tx: Reader, scopes: Collection[str], firsts: dict[str, Record], declared: Schema
    ) -> dict[str, Record]:
        """Those of these names, by key, that may resemble another in these scopes, or one that is declared."""
        if not (firsts := {key: record for key, record in firsts.items() if not declared.meaning_of_key(key)}):
            return {}
        held = {scope: self._scope(scope) for scope in scopes}
        if not any(one.is_large for one in held.values()):
            self._catch_up(tx, {scope: one for scope, one in held.items() if one.run != self._run})
        if any(one.is_large for one in held.values()):
            return firsts
        return {
            key: record
            for key, record in firsts.items()
            if (declared and not values.is_entity(key)) or _has_rival(key, record.names()[key], held.values())
        }

    def _scope(self, scope: str) -> _Scope:
        if (found := self._scopes.get(hash(scope))) is None:
            found = self._scopes[hash(scope)] = _Scope(run=0)
            self._size += 4
        if found.run == self._run:
            found.through = self.committed
        return found

    def _catch_up(self, tx: Reader, behind: dict[str, _Scope]) -> None:
        if not behind:
            return
        after = min(one.through for one in behind.values())
        records = tx.records("all", scopes=behind, after=after, limit=_FEW_RECORDS + 1)
        if len(records) <= _FEW_RECORDS:
            for record in records:
                self._note(behind[record.scope], record)
            for one in behind.values():
                one.run, one.through = self._run, self.committed
        elif len(behind) == 1:
            self._scopes[hash(next(iter(behind)))].is_large = True
        else:
            for scope, one in behind.items():
                self._catch_up(tx, {scope: one})

    def _note(self, scope: _Scope, record: Record) -> None:
        if scope.is_large or record.kind not in ("claim", "alias"):
            return
        for key, name in record.names().items():
            if (spelling := hash((key, name))) not in scope.spellings:
                scope.spellings.add(spelling)
                own, found = hash(key), features(key, name)
                self._size += len(found)
                for feature in found:
                    if scope.owners.setdefault(feature, own) != own:
                        scope.owners[feature] = _SEVERAL


def _moment(head: Head) -> tuple[int, int, int]:
    """With the time, since another writer may have used the sequence numbers of a write that was rolled back."""
    return head.seq, head.recorded_at, head.revision


def _has_rival(key: str, name: str, scopes: Iterable[_Scope]) -> bool:
    own, found = hash(key), features(key, name)
    return any(scope.owners.get(feature, own) != own for scope in scopes for feature in found)


def features(key: str, name: str) -> set[int]:
    """Hashes, of which two names share at least one if `likeness` or `predicates` finds them alike."""
    if values.is_entity(key):
        entity = likeness.parsed(name)
        core = entity.core
        found = ["".join(entity.words), "".join(core), *core]
        if len(initials := likeness.initials(core)) > 2:
            found.append(initials)
        found += _shortened(core[0]) if len(core) == 1 else ()
        return {hash((entity.numbers, one)) for one in found}
    words, stems, _, meaning = predicates.parsed(name)
    found = ["".join(words), words[0], *stems, *_shortened(words[0])]
    found += [meaning.declaration.predicate] if meaning else []
    return {hash(one) for one in found}


def _shortened(word: str) -> list[str]:
    """After one slip, a word and its original have one of these in common, or one is among the other's."""
    if len(word) < 5 or not word.isalpha():
        return []
    return [(word[:at] + word[at + 1 :])[:_SLIPS_WITHIN] for at in range(1, min(len(word), _SLIPS_WITHIN) + 1)]
