"""A summary of what a reader sees. It is made from the latest records, so it costs the same in a store of any size."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice

from whilom.engine.model import records, scopes, times, trust, values
from whilom.engine.model.passages import PASSAGE
from whilom.engine.model.records import Edge
from whilom.engine.model.results import Counts, Disclosed, Labels, Record, Result
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.declared import IS_A_KEY
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.overview import claimed, directory, newest

_RECORDS, _SCOPES_READ, _SCOPES_COUNTED = 10_000, 100, 1_000
_NAMES, _KINDS, _DOCUMENTS, _CHANGES = 24, 100, 50, 12

_InScope = tuple[str, str]
"""An entity's key, and a scope."""


class Entity(Result):
    """A name that two scopes use, and no wider one, is listed for each, since it may mean two people."""

    name: str
    scope: Labels
    facts: int


class EntityType(Result):
    name: str | None
    """None for the entities that have no `is_a`."""
    count: int
    entities: tuple[Entity, ...]
    """Those with the most facts."""


class DocumentVersion(Result):
    id: str
    """What `turns` takes."""
    title: str | None
    uri: str | None
    version: str | None
    scope: Labels
    recorded_at: datetime
    quarantined: bool


class Overview(Result):
    scopes: int
    users: int
    scopes_complete: bool
    """If not, those two are counts of the first 1,000 scopes."""
    records: int
    """How many of the latest records the rest is made from: up to 10,000, in up to 100 scopes."""
    complete: bool
    """Whether those are all."""
    turns: int
    facts: int
    types: tuple[EntityType, ...]
    predicates: Counts
    """The facts of each of the commonest hundred, at any time."""
    documents: tuple[DocumentVersion, ...]
    """The latest version of each of the latest 50, however old."""
    documents_complete: bool
    changes: tuple[Record, ...]
    """The latest claims, aliases and declarations to be written or retracted."""
    shown: Disclosed = ()

    def record_ids(self) -> tuple[str, ...]:
        return self.shown


def overview(tx: Reader, visibility: Visibility) -> Overview:
    listed = list(islice(directory.seen(tx, visibility.view), _SCOPES_COUNTED + 2))
    # The first is the shared one.
    counted = listed[: _SCOPES_COUNTED + 1]
    all_listed, used = counted == listed, directory.in_use(tx, visibility, counted)
    # The store can't narrow a search to open labels, but it can to the scopes that have them.
    within = listed if all_listed and not visibility.view.everything else visibility.view.scopes
    latest, complete = _latest(tx, visibility, within)
    claims = (record for record in latest if record.kind == "claim")
    edges = sorted(set(claimed.facts(tx, visibility, claims, with_types=True)))
    stated = list(filter(_is_stated, edges))
    types, naming = _types(edges)
    documents = list(islice(_documents(tx, visibility, within), _DOCUMENTS + 1))
    changes = _changes(tx, visibility, latest)
    return Overview(
        scopes=len(used),
        users=len(set(map(scopes.user, used)) - {None}),
        scopes_complete=all_listed,
        records=len(latest),
        complete=complete,
        turns=sum(map(directory.is_turn, latest)),
        facts=len(stated),
        types=types,
        predicates=dict(Counter(edge.predicate for edge in stated).most_common(_KINDS)),
        documents=tuple(_described(*pair, visibility) for pair in documents[:_DOCUMENTS]),
        documents_complete=len(documents) <= _DOCUMENTS,
        changes=tuple(Record.of(record, visibility.known_at) for record in changes),
        shown=(*naming, *(passage.id for _, passage in documents[:_DOCUMENTS]), *(record.id for record in changes)),
    )


def _is_stated(edge: Edge) -> bool:
    """Whether it is more than a type that a declaration gives."""
    return not (edge.implied and len(edge.claims) == 1)


def _latest(tx: Reader, visibility: Visibility, within: Collection[str] | None) -> tuple[list[records.Record], bool]:
    """Newest first, and whether there are no more."""
    found: list[records.Record] = []
    met = set()
    for record in filter(visibility.shows, newest.first(tx, "all", (), within)):
        met.add(record.scope)
        if len(found) == _RECORDS or len(met) > _SCOPES_READ:
            return found, False
        found.append(record)
    return found, True


def _types(edges: Sequence[Edge]) -> tuple[tuple[EntityType, ...], list[str]]:
    """Also returns a claim for each name that is shown. An entity has the type that it was last given."""
    typed = {
        (edge.subject_key, edge.scope): edge.object[2:]
        for edge in edges
        if edge.predicate_key == IS_A_KEY and values.is_entity(edge.object) and edge.valid_to == times.OPEN
    }
    counts, named = _entities(list(filter(_is_stated, edges)))
    by_type = defaultdict(list)
    for (key, scope), _ in counts.most_common():
        known = (typed.get((key, wider)) for wider in reversed(scopes.visible_from(scope)))
        by_type[next(filter(None, known), None)].append((key, scope))
    ranked = sorted(by_type.items(), key=lambda item: (item[0] is None, -len(item[1])))[:_KINDS]

    def entity(one: _InScope) -> Entity:
        return Entity(name=named[one][0], scope=scopes.decode(one[1]), facts=counts[one])

    listed = {kind: list(islice(_varied(own), _NAMES)) for kind, own in ranked}
    return (
        tuple(EntityType(name=kind, count=len(own), entities=tuple(map(entity, listed[kind]))) for kind, own in ranked),
        [named[one][1] for own in listed.values() for one in own],
    )


def _varied(entities: Sequence[_InScope]) -> Iterator[_InScope]:
    """Takes a name from only two scopes, or one that every user has would fill the list."""
    met = Counter[str]()
    for key, scope in entities:
        met[key] += 1
        if met[key] <= 2:
            yield key, scope


def _entities(edges: Sequence[Edge]) -> tuple[Counter[_InScope], dict[_InScope, tuple[str, str]]]:
    """Each entity's number of facts, and its name with a claim that has it, under the widest scope to name it."""
    counts, named = Counter[_InScope](), dict[_InScope, tuple[str, str]]()
    for edge in sorted(edges, key=lambda edge: len(edge.scope)):
        has_two = values.is_entity(edge.object) and edge.predicate_key != IS_A_KEY
        for key, name in [(edge.subject_key, edge.subject), *[(edge.object_key, edge.object[2:])] * has_two]:
            home = next((wider for wider in scopes.visible_from(edge.scope) if (key, wider) in named), edge.scope)
            counts[key, home] += 1
            named.setdefault((key, home), (name, edge.claims[0]))
    return counts, named


def _documents(
    tx: Reader, visibility: Visibility, within: Collection[str] | None
) -> Iterator[tuple[records.Record, records.Record]]:
    """Each document's latest head, with a passage, which has its name. One in quarantine hides no earlier version."""
    met = set()
    for head in filter(visibility.shows, newest.first(tx, "kind", ["version"], within)):
        which = head.scope, head.session, trust.effective(head, visibility.known_at) == trust.UNTRUSTED
        if not head.supersedes and which not in met and (passage := _first_passage(tx, visibility, head)):
            met.add(which)
            yield head, passage


def _first_passage(tx: Reader, visibility: Visibility, head: records.Record) -> records.Record | None:
    def first(found: Sequence[records.Record]) -> records.Record | None:
        own = (r for r in found if r.op == PASSAGE and head.id in r.sources and visibility.shows(r))
        return next(filter(replace(visibility, min_trust=trust.UNTRUSTED).counts, own), None)

    # It is the next record, unless that has gone.
    return first(tx.records("seq", [head.seq + 1])) or first(tx.reach([head.id], down=True))


def _described(head: records.Record, passage: records.Record, visibility: Visibility) -> DocumentVersion:
    shown = Record.of(passage, visibility.known_at)
    return DocumentVersion(
        id=head.id,
        title=shown.metadata.get("title"),
        uri=shown.uri,
        version=shown.version,
        scope=shown.scope,
        recorded_at=shown.recorded_at,
        quarantined=shown.trust == "untrusted",
    )


def _changes(tx: Reader, visibility: Visibility, latest: Sequence[records.Record]) -> list[records.Record]:
    """A retraction is given as the record that it withdrew. What is in quarantine has changed nothing."""

    def took_effect(record: records.Record) -> bool:
        is_trusted = trust.effective(record, visibility.known_at) >= trust.STANDARD
        return record.kind in ("claim", "alias", "declaration", "retraction") and is_trusted

    last = list(islice(filter(took_effect, latest), 4 * _CHANGES))
    targets = {record.id: record for record in tx.records("id", {r.target for r in last if r.target})}
    changed = (targets.get(record.target) if record.target else record for record in last)
    shown = {record.id: record for record in changed if record and visibility.shows(record) and took_effect(record)}
    return list(shown.values())[:_CHANGES]
