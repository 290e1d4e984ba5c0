"""From some claims to the facts that they bear on, reading only the scopes that those claims are in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from whilom.engine.model import scopes, values
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.scopes import View
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.declared import IS_A_KEY
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.facts import Finder


def facts(tx: Reader, visibility: Visibility, claims: Iterable[Record], *, with_types: bool = False) -> Iterator[Edge]:
    """Every fact, of any time, in the claims' slots. `with_types` adds the types of the entities that they name."""
    by_scope = defaultdict(list)
    for claim in filter(visibility.counts, claims):
        by_scope[claim.scope].append(claim)
    with_types = with_types and bool(tx.names([IS_A_KEY]))
    for scope, own in by_scope.items():
        finder = Finder(tx, replace(visibility, view=_standing_in(visibility.view, scope)))
        pairs = {(claim.subject_key, claim.predicate_key) for claim in own}
        if finder.links:
            pairs.update(slot[:2] for slot in finder.slots.reached(own, with_types=False))
        if with_types:
            pairs.update((key, IS_A_KEY) for claim in own for key in claim.names() if values.is_entity(key))
        found = finder.facts([Match(*pair) for pair in pairs], turning=False)
        yield from (edge for edge in found if edge.scope == scope or (with_types and edge.predicate_key == IS_A_KEY))


def _standing_in(view: View, scope: str) -> View:
    """A view with open labels would fetch each slot from every user's scope."""
    if view.everything:
        return View(scope)
    return replace(view, scope=scopes.union(view.scope, [scope]), any_of=frozenset())
