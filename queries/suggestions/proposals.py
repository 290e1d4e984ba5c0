"""Puts the evidence on predicates and on entities together, as declarations and merges."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from whilom.engine.model import scopes, values
from whilom.engine.model.records import Edge, Match
from whilom.engine.naming import predicates
from whilom.engine.naming.results import Merge, SuggestedDeclaration, Suggestions
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.schema.schemas import Schema
from whilom.engine.timeline.declared import IS_A_KEY, schema_in_force
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph import paging
from whilom.queries.graph.facts import Finder
from whilom.queries.suggestions.merges import Pair, merges
from whilom.queries.suggestions.refusals import Refusals
from whilom.queries.suggestions.synonyms import Synonym, synonyms
from whilom.queries.suggestions.usage import Usage, by_predicate

_ENOUGH_SUBJECTS = 3


class Graph(NamedTuple):
    edges: list[Edge]
    declared: Schema
    refusals: Refusals

    def record_ids(self) -> list[str]:
        return [*(id for edge in self.edges for id in edge.claims), *self.refusals.ids]


def read(tx: Reader, visibility: Visibility) -> Graph:
    """Every fact of every time, but for entities' types, which declarations give."""
    finder = Finder(tx, visibility)
    edges: list[Edge] = []
    after: paging.Pair | None = paging.START
    while after is not None:
        placed, after = paging.step(finder, [Match()], after, scanning.PAGE)
        edges += (edge for edge in placed.values() if edge.predicate_key != IS_A_KEY)
    return Graph(edges, schema_in_force(tx, visibility), Refusals(tx, visibility))


def suggestions(edges: Sequence[Edge], declared: Schema, refusals: Refusals, scope: str) -> Suggestions:
    """Only names that all of `scope`'s readers see are merged, since an alias there would show them the others."""
    called = {edge.predicate_key: edge.predicate for edge in edges}
    entities: dict[str, str] = {}
    for edge in (edge for edge in edges if scopes.covers(scope, edge.scope)):
        entities[edge.subject_key] = edge.subject
        entities |= {edge.object_key: edge.object[2:]} if values.is_entity(edge.object_key) else {}
    # Each kind of evidence sharpens the other, so entities are paired before the predicates are, and again after.
    joining = _synonyms(edges, _same(merges(by_predicate(edges, {}), entities, refusals.pairs)), called, declared)
    joined = [_joined(edge, joining) for edge in edges]
    pairs = merges(by_predicate(joined, {}), entities, refusals.pairs)
    usage = by_predicate(joined, _same(pairs))
    members: dict[str, dict[str, Synonym]] = defaultdict(dict)
    for key, synonym in joining.items():
        members[synonym.of][called[key]] = synonym
    declarations, merged = [], list[Merge]()
    for key in sorted(usage.keys() - joining.keys()):
        proposal = _Proposal(called[key], declared)
        proposal.count_values(usage[key])
        proposal.join(members[key])
        merged += filterfalse(refusals.has, proposal.merges)
        if proposal.evidence and not refusals.has(suggested := proposal.suggested()):
            declarations.append(suggested)
    merged += (Merge(name=entities[pair.key], other=entities[pair.other], evidence=pair.evidence) for pair in pairs)
    return Suggestions(
        facts=len(edges), declarations=tuple(declarations), merges=tuple(merged), refused=refusals.listed()
    )


class _Proposal:
    """One predicate's declaration. It keeps what is already declared, which a new declaration would replace."""

    def __init__(self, predicate: str, declared: Schema) -> None:
        meaning = declared.meaning(predicate)
        self._predicate = meaning.declaration.predicate if meaning else predicate
        self._keys: dict[str, Any] = meaning.declaration.as_dict() if meaning else {}
        self.evidence: list[str] = []
        self.merges: list[Merge] = []

    def suggested(self) -> SuggestedDeclaration:
        return SuggestedDeclaration(predicate=self._predicate, keys=self._keys, evidence=tuple(self.evidence))

    def count_values(self, usage: Usage) -> None:
        several, tested = sum(usage.several), len(usage.several)
        known = predicates.parsed(self._predicate).meaning
        usual = known.declaration.one if known and not known.inverted else None
        if usual and usage.has_two_by_dates:
            usual = None
        if usual is None and tested >= _ENOUGH_SUBJECTS:
            one = True if not several else False if several * 2 >= tested else None
        else:
            one = usual
        if one is not None and "one" not in self._keys:
            self._keys["one"] = one
            counted = [f"two values at once for {several:,} of the {tested:,} with several facts"] * bool(tested)
            self.evidence.append("one: " + "; ".join(counted + ["it follows a starter schema"] * (usual is not None)))

    def join(self, members: Mapping[str, Synonym]) -> None:
        for name, synonym in members.items():
            if not synonym.inverted:
                self._keys["also"] = [*self._keys.get("also", ()), name]
            elif (inverse := self._keys.setdefault("inverse", name)) != name:
                # A declaration has one inverse.
                self.merges.append(Merge(name=inverse, other=name, kind="predicate", evidence=synonym.evidence))
                continue
            self.evidence.append(f"{name}: {synonym.evidence}")


def _synonyms(
    edges: Sequence[Edge], same: Mapping[str, str], called: Mapping[str, str], declared: Schema
) -> dict[str, Synonym]:
    """In two rounds, since two rare predicates that have joined may together show what they are."""
    fixed = set(filter(declared.meaning_of_key, called))
    first = synonyms(by_predicate(edges, same), called, fixed)
    second = synonyms(by_predicate((_joined(edge, first) for edge in edges), same), called, fixed)
    return second | {key: synonym.through(second) for key, synonym in first.items()}


def _same(pairs: Sequence[Pair]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for pair in pairs:
        kept, joining = groups.setdefault(pair.key, [pair.key]), groups.get(pair.other, [pair.other])
        kept += joining
        groups.update(dict.fromkeys(joining, kept))
    return {key: group[0] for key, group in groups.items()}


def _joined(edge: Edge, joining: Mapping[str, Synonym]) -> Edge:
    if not (synonym := joining.get(edge.predicate_key)) or (synonym.inverted and not values.is_entity(edge.object)):
        return edge
    edge = edge._replace(predicate_key=synonym.of)
    return edge._replace(subject_key=edge.object_key, object_key=edge.subject_key) if synonym.inverted else edge
