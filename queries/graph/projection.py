"""What one reader sees, as nodes and relationships, and how that changes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from whilom.engine.bookkeeping import revisions
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.cypher import schema
from whilom.engine.cypher.patches import Patch, Place, Properties
from whilom.engine.model import names, times, trust, values
from whilom.engine.model.records import Edge, Name, Record
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.timeline import rebuild, spelling
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph import affected
from whilom.queries.graph.affected import Affected
from whilom.queries.graph.facts import Finder

# Past these, to start afresh is no slower. The child's limit on memory also has room for only so much growth.
_MOST_NEW, _MOST_REMOVED, _MOST_GROWTH = 20_000, 5_000, 250_000


class News(NamedTuple):
    """What a `Mirror` read from the store."""

    mark: Mark
    records: Sequence[Record]
    """Those that are new, or have a new state."""
    names: Mapping[str, Name]
    facts: Affected


class Mirror:
    """Remembers what a projection holds, and so works out the patch that brings it up to date.

    A projection has the records that `visibility` shows, the names in them, and the facts that `history` gives.
    """

    def __init__(self, visibility: Visibility, tenant: str) -> None:
        self._visibility, self._scopes, self._owned = visibility, visibility.view.scopes, {"tenant": tenant}
        self.mark: Mark | None = None
        self._records: dict[str, Place] = {}
        self._names: dict[str, tuple[Place, Name]] = {}
        self._facts: dict[str, dict[str, dict[Edge, tuple[Place, Place, int]]]] = {}
        """By subject and predicate."""
        self._numbers = self._numbers_at_first = 0

    def read(self, tx: Reader) -> News | None:
        """None if the projection must be built afresh. It changes nothing, since a transaction may be run again."""
        finder = Finder(tx, self._visibility)
        if self.mark is None:
            records = list(_shown(tx, self._visibility))
            named = _as_spelt(finder, spelling.first_spellings(records))
            return News(Mark.of(tx.head()), records, named, affected.everything(finder))
        if (changed := self._changed(tx, self.mark)) is None:
            return None
        named = _as_spelt(finder, self._firsts(tx, changed))
        facts = affected.everything(finder) if self._respell_a_predicate(named) else affected.by(finder, changed)
        if len(self._outdated(facts)) > _MOST_REMOVED:
            return None
        return News(Mark.of(tx.head()), list(filter(self._visibility.shows, changed)), named, facts)

    def _changed(self, tx: Reader, mark: Mark) -> list[Record] | None:
        """The view's records that are new or have a new state. None if one was erased, hidden or shown again."""
        touched, view = revisions.since(tx, mark), self._visibility.view
        if touched.erased(self._scopes) or (seqs := touched.records(self._scopes)) is None:
            return None
        new = tx.records("all", scopes=self._scopes, after=mark.seq, limit=_MOST_NEW)
        if len(new) == _MOST_NEW or self._numbers > self._numbers_at_first + _MOST_GROWTH:
            return None
        restated = tx.records("seq", older) if (older := [seq for seq in seqs if seq <= mark.seq]) else []
        if any(self._visibility.shows(record) != (record.id in self._records) for record in restated):
            return None
        return [record for record in (*restated, *new) if view.sees(record.scope)]

    def _firsts(self, tx: Reader, changed: Sequence[Record]) -> dict[str, Name]:
        """The names in these records, each as the first record that is shown has it."""
        firsts = {key: self._names[key][1] for record in changed for key in record.names() if key in self._names}
        for key, name in spelling.first_spellings(filter(self._visibility.shows, changed)).items():
            firsts[key] = spelling.merged(firsts.get(key), name)
        at_stake = rebuild.names_at_stake(record for record in changed if record.id in self._records)
        return firsts | spelling.search(tx, at_stake, lambda name: name.trusted, self._visibility)

    def _respell_a_predicate(self, named: Mapping[str, Name]) -> bool:
        known = (key for key in named if key.startswith(names.PREDICATE) and key in self._names)
        return any(named[key].spelling != self._names[key][1].spelling for key in known)

    def _outdated(self, news: Affected) -> list[Edge]:
        subjects = self._facts if news.subjects is None else news.subjects
        pairs = {*news.pairs, *((key, predicate) for key in subjects for predicate in self._facts.get(key, ()))}
        current = set(news.facts)
        return [edge for s, p in pairs for edge in self._facts.get(s, {}).get(p, ()) if edge not in current]

    def apply(self, news: News) -> Patch:
        """Takes in what was `read`, and returns what the projection must do to match."""
        patch = Patch()
        for edge in self._outdated(news.facts):
            patch.removed.append(self._facts[edge.subject_key][edge.predicate_key].pop(edge))
        for name in news.names.values():
            self._put_name(patch, name)
        for edge in news.facts.facts:
            self._put_fact(patch, edge)
        for record in news.records:
            self._put_record(patch, record)
        if self.mark is None:
            self._numbers_at_first = self._numbers
        self.mark = news.mark
        return patch

    def _put_name(self, patch: Patch, name: Name) -> None:
        properties = {"name": name.spelling, "key": name.key, "seq": name.seq}
        if name.key not in self._names:
            place = self._node(patch, ("Predicate" if name.key.startswith(names.PREDICATE) else "Entity",), properties)
        else:
            place, held = self._names[name.key]
            patch.altered += [(place, properties)] if held[:3] != name[:3] else []
        self._names[name.key] = place, name

    def _put_fact(self, patch: Patch, edge: Edge) -> None:
        held = self._facts.setdefault(edge.subject_key, {}).setdefault(edge.predicate_key, {})
        if edge in held:
            return
        start = self._names[edge.subject_key][0]
        if values.is_entity(edge.object):
            end = self._names[edge.object_key][0]
        else:
            end = self._node(patch, ("Value",), {"value": _plain(edge.object), "type": values.type_of(edge.object)})
        held[edge] = start, end, self._link(patch, "FACT", start, end, _present(_fact(edge)) | self._owned)

    def _put_record(self, patch: Patch, record: Record) -> None:
        properties = _record(record, self._visibility)
        if place := self._records.get(record.id):
            patch.altered.append((place, {name: properties.get(name) for name in ("trust", "withdrawn_at")}))
            return
        place = self._records[record.id] = self._node(patch, ("Record", record.kind.title()), properties)
        for key in record.names():
            if key != record.predicate_key:
                self._link(patch, "ABOUT", place, self._names[key][0], self._owned)
        for id in record.parents:
            if id in self._records:
                self._link(patch, "DERIVED_FROM", place, self._records[id], self._owned)

    def _node(self, patch: Patch, labels: tuple[str, ...], properties: dict[str, Any]) -> Place:
        self._numbers += 1
        patch.nodes.append((self._numbers, labels, _present(properties) | self._owned))
        return labels[0], self._numbers

    def _link(self, patch: Patch, type: str, start: Place, end: Place, properties: Properties) -> int:
        self._numbers += 1
        patch.relationships.append((self._numbers, type, start, end, properties))
        return self._numbers


def _as_spelt(finder: Finder, firsts: Mapping[str, Name]) -> dict[str, Name]:
    spelt = finder.spelling.names(firsts)
    return {key: first._replace(spelling=spelt[key]) for key, first in firsts.items()}


def _shown(tx: Reader, visibility: Visibility) -> Iterator[Record]:
    for page in scanning.record_pages(tx, visibility.view.scopes):
        yield from filter(visibility.shows, page)


def _fact(edge: Edge) -> dict[str, Any]:
    return {
        "predicate": edge.predicate,
        "valid_from": times.bound(edge.valid_from),
        "valid_to": times.bound(edge.valid_to),
        "claims": list(edge.claims),
        "trust": trust.NAMES[edge.trust],
        "scope": edge.scope,
        "contested": edge.contested,
        "statement": edge.statement or None,
        "time": None if edge.time == "state" else edge.time,
    }


def _record(record: Record, visibility: Visibility) -> dict[str, Any]:
    withdrawn_at = record.state.withdrawn_at
    fields = record._asdict() | {
        "trust": trust.NAMES[trust.effective(record, visibility.known_at)],
        "withdrawn_at": withdrawn_at if withdrawn_at is not None and withdrawn_at <= visibility.known_at else None,
    }
    return {
        name: _READERS[type](fields[name]) if type in _READERS else fields[name]
        for name, type in schema.RECORD_PROPERTIES.items()
        if fields[name] not in (None, "", ())
    }


def _plain(term: str) -> object:
    value = values.decode(term)
    return value.text if isinstance(value, values.Literal) else value


def _present(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value is not None}


_READERS: dict[str, Any] = {"time": times.bound, "value": _plain, "texts": list}
