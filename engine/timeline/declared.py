"""The declarations in force for a reader. Those of its scopes are read once, and kept until one changes."""

import json
import threading
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from whilom.engine.model import names, scopes
from whilom.engine.model.errors import InputError
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.scopes import SHARED, View
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.schema.declarations import IS_A, VALUE_TYPES, Declaration, declaration
from whilom.engine.schema.schemas import Schema

IS_A_KEY = names.predicate_key(IS_A)

_MOST_TENANTS, _MOST_SETS, _MOST_SCOPES = 1_000, 256, 2_000


class Judge(Protocol):
    """The part of a `Visibility` that says which declarations count."""

    @property
    def view(self) -> View: ...

    @property
    def is_present(self) -> bool: ...

    def counts(self, record: Record) -> bool: ...


class Reading(NamedTuple):
    """How claims are read under one direction of a declared predicate."""

    key: str
    spelling: str
    declaration: Declaration
    one: bool | None
    opposite: str | None
    """The key of the other direction, if that has a name."""
    backward: bool
    """This is the inverse. Facts are stored in the other direction."""
    subject_type: str | None
    object_type: str | None
    """The keys of entity types."""

    @property
    def time(self) -> str:
        return self.declaration.time


class InForce:
    """One schema, as the timeline looks things up in it."""

    def __init__(self, schema: Schema, named: Collection[str] = ()) -> None:
        """An entity type counts only if its key is `named`, since an erasure may have taken it."""
        self.schema = schema
        self.readings: dict[str, Reading] = {}
        self.members: dict[str, list[str]] = {}
        """For each declared name, all the names of its direction, the declared one first."""
        self.related: dict[str, tuple[str, ...]] = {}
        """For each direction, the keys of the names of both, and of their types."""
        gives_types = leaves_is_a_alone(schema)
        for declared in schema:
            self._add(declared, named if gives_types else ())
        self.typed = any(reading.subject_type or reading.object_type for reading in self.readings.values())
        inverses = {key for key, reading in self.readings.items() if reading.backward}
        self.may_turn: set[str | None] = {*inverses, None} if inverses else set()
        """The predicates whose facts may be stored in the other direction. None stands for any."""
        if self.typed and IS_A_KEY not in self.readings:
            self._add(Declaration(IS_A), ())
        self.canonical = {key: members[0] for key, members in self.members.items()}

    def _add(self, declared: Declaration, named: Collection[str]) -> None:
        subject, object = (
            names.entity_key(kind) if kind and kind not in VALUE_TYPES and names.entity_key(kind) in named else None
            for kind in (declared.subject, declared.object)
        )
        key, other = declared.key, declared.inverse and names.predicate_key(declared.inverse)
        self.readings[key] = Reading(key, declared.predicate, declared, declared.one, other, False, subject, object)
        keys = [key, *map(names.predicate_key, declared.also)]
        self.members |= dict.fromkeys(keys, keys)
        if other and declared.inverse:
            self.readings[other] = Reading(other, declared.inverse, declared, None, key, True, object, subject)
            self.members[other] = [other]
        directions = [key, other] if other else [key]
        types = [kind for kind in (subject, object) if kind]
        self.related |= dict.fromkeys(directions, (*keys, *directions[1:], *types, *[IS_A_KEY] * bool(types)))


def leaves_is_a_alone(schema: Schema) -> bool:
    """Whether `is_a` can hold the types that declarations give."""
    if not (meaning := schema.meaning_of_key(IS_A_KEY)):
        return True
    found = meaning.declaration
    return found.key == IS_A_KEY and found.time != "event" and not (found.inverse or entity_types([found]))


def entity_types(declarations: Iterable[Declaration]) -> list[str]:
    kinds = (kind for declared in declarations for kind in (declared.subject, declared.object))
    return list(dict.fromkeys(kind for kind in kinds if kind and kind not in VALUE_TYPES))


NOTHING = InForce(Schema())


def as_text(schema: Schema) -> str:
    """What a declaration record holds."""
    return json.dumps([{"predicate": one.predicate, **one.as_dict()} for one in schema], ensure_ascii=False)


def in_record(record: Record) -> list[Declaration]:
    """Reads `as_text`. An erasure may have cut pieces from it, so what no longer makes sense is left out."""
    found = []
    for entry in json.loads(record.text or "[]"):
        with suppress(InputError):
            keys = {key: value for key, value in entry.items() if key != "predicate" and value not in ([], "")}
            found.append(declaration(entry.get("predicate"), keys))
    return found


def _by_scope(records: Iterable[Record]) -> dict[str, list[Record]]:
    found: dict[str, list[Record]] = {}
    for record in records:
        found.setdefault(record.scope, []).append(record)
    return found


class Stored:
    """Every declaration record of some scopes, whether or not it counts."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = _by_scope(records)
        self.declarations: dict[str, list[Declaration]] = {}
        """By their record's id."""
        # Many users' scopes may declare the same.
        by_text: dict[str | None, list[Declaration]] = {}
        for record in records:
            if record.text not in by_text:
                by_text[record.text] = in_record(record)
            self.declarations[record.id] = by_text[record.text]
        self._every = every = [declared for some in by_text.values() for declared in some]
        self.types = set(map(names.entity_key, entity_types(every)))
        self.links = bool(self.types) or any(declared.inverse for declared in every)
        """Whether a claim can show in another slot than the one that it names."""
        self.scoped = bool(self.records.keys() - {SHARED})
        self._sets: dict[tuple[object, ...], InForce] = {(): NOTHING}
        self._usual: InForce | None = None

    def in_force(self, judge: Judge, scope: str) -> InForce:
        if (self.scoped and scope != SHARED) or not judge.is_present:
            return self._counting(judge, scope)
        if self._usual is None:
            self._usual = self._counting(judge, SHARED)
        return self._usual

    def _counting(self, judge: Judge, scope: str) -> InForce:
        visible = scopes.visible_from(scope) if self.scoped else (SHARED,)
        counting = [record for wider in visible for record in self.records.get(wider, ()) if judge.counts(record)]
        counting.sort(key=lambda record: (len(scopes.decode(record.scope)), record.seq))
        if (found := self._sets.get(said := tuple((record.text, record.about) for record in counting))) is None:
            if len(self._sets) > _MOST_SETS:
                self._sets = {(): NOTHING}
            found = self._sets[said] = self._combined(counting)
        return found

    def joined_with(self, keys: Collection[str]) -> set[str]:
        """The names of every declaration that has one of these keys as a name or as a type."""
        found: set[str] = set()
        for declared in self._every:
            own = set(map(names.predicate_key, declared.all_names))
            if not own.union(map(names.entity_key, entity_types([declared]))).isdisjoint(keys):
                found |= own
        return found

    def _combined(self, records: Sequence[Record]) -> InForce:
        """Of two declarations that use one name, the one that comes later here counts."""
        taken: set[str] = set()
        kept: list[Declaration] = []
        for record in reversed(records):
            for declared in reversed(self.declarations[record.id]):
                if taken.isdisjoint(keys := set(map(names.predicate_key, declared.all_names))):
                    taken |= keys
                    kept.append(declared)
        return InForce(Schema(reversed(kept)), {key for record in records for key in record.names()})


class _Tenant:
    """A tenant's declarations at one moment, for the scopes that were used lately."""

    def __init__(self, secret: str) -> None:
        self.secret = secret
        """It tells tenants apart in every store."""
        self.records: dict[int, list[Record]] = {}
        """By a scope's hash, like `_seen_from`, since to erase a user who declared nothing doesn't drop this."""
        self._seen_from: dict[int, Stored] = {}
        self._together: dict[frozenset[str], Stored] = {}
        """By the scopes that have any, so that all the users who have none of their own share one."""
        self._every: Stored | None = None

    def seen_from(self, tx: Reader, scope: str) -> Stored:
        if (found := self._seen_from.get(hash(scope))) is None:
            found = self._seen_from[hash(scope)] = self.of(tx, scopes.visible_from(scope))
        return found

    def of(self, tx: Reader, within: Collection[str] | None) -> Stored:
        if within is None:
            self._every = self._every or Stored(tx.records("kind", ["declaration"]))
            return self._every
        if max(len(self.records), len(self._seen_from)) > _MOST_SCOPES or len(self._together) > _MOST_SETS:
            self.records, self._seen_from, self._together = {}, {}, {}
        records = self._in(tx, within)
        if (found := self._together.get(declaring := frozenset(record.scope for record in records))) is None:
            found = self._together[declaring] = Stored(records)
        return found

    def _in(self, tx: Reader, within: Collection[str]) -> list[Record]:
        if self._every:
            return [record for scope in within for record in self._every.records.get(scope, ())]
        held = self.records
        if new := [scope for scope in within if hash(scope) not in held]:
            found = _by_scope(tx.records("kind", ["declaration"], scopes=new))
            held |= {hash(scope): found.get(scope, []) for scope in new}
        return [record for scope in within for record in held[hash(scope)]]


_held: dict[str, _Tenant] = {}
"""By `Head.declared`."""
_changing = threading.Lock()


def _tenant(tx: Reader) -> _Tenant | None:
    if not (stamp := tx.head().declared):
        return None
    if (held := _held.get(stamp)) is None:
        held = _Tenant(tx.head().secret)
        with _changing:
            _held[stamp] = held
            if len(_held) > _MOST_TENANTS:
                del _held[next(iter(_held))]
    return held


def stored(tx: Reader, within: Collection[str] | None = None) -> Stored | None:
    """At least those of these scopes, or of all. None if the tenant has never had a declaration."""
    return held.of(tx, within) if (held := _tenant(tx)) else None


def forget(secret: str, but: str = "") -> None:
    """Drops a tenant's declarations from memory, unless they are as `Head.declared` was at `but`."""
    with _changing:
        for stamp in [stamp for stamp, held in _held.items() if held.secret == secret and stamp != but]:
            del _held[stamp]


def note_change(tx: Writer) -> None:
    """Call it once a declaration has been stored, cut or deleted, or has a new state.

    The stamp is random, and no count, so that what a transaction read before it failed is never taken as current.
    """
    forget(tx.head().secret)
    tx.put_head(tx.head()._replace(declared=new_id()))


def in_force(tx: Reader, judge: Judge, scope: str) -> InForce:
    return held.seen_from(tx, scope).in_force(judge, scope) if (held := _tenant(tx)) else NOTHING


def schema_in_force(tx: Reader, visibility: Judge) -> Schema:
    """What is declared for a reader. It seldom costs a query."""
    return in_force(tx, visibility, visibility.view.scope).schema
