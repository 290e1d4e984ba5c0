"""Which claims ended a fact. It asks the timeline rules what would hold without them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from whilom.engine.model import names, times
from whilom.engine.model.records import Match, Record
from whilom.engine.model.results import Fact
from whilom.engine.model.times import OPEN
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.facts import Finder

_MOST_TRIED = 20


def of_fact(tx: Reader, visibility: Visibility, fact: Fact) -> list[Record]:
    if fact.valid_to is None:
        return []
    slot = Match(names.entity_key(fact.subject), names.predicate_key(fact.predicate))
    return _enders(Finder(tx, visibility), slot, fact.claims, times.instant(fact.valid_to, "The fact's end"))


def of_claim(tx: Reader, visibility: Visibility, claim: Record) -> list[Record]:
    """What ended the last fact that it supports."""
    if claim.kind != "claim" or claim.op == "end" or not visibility.counts(claim):
        return []
    finder, slot = Finder(tx, visibility), Match(claim.subject_key, claim.predicate_key)
    supported = [edge for edge in finder.facts([slot._replace(object=claim.object_key)]) if claim.id in edge.claims]
    last = max(supported, key=lambda edge: edge.valid_to, default=None)
    return _enders(finder, slot, last.claims, last.valid_to) if last and last.valid_to != OPEN else []


def _enders(finder: Finder, slot: Match, own: Collection[str], at: int) -> list[Record]:
    """Each claim that would end the fact of the claims `own` by itself. None if its own claims gave that end."""
    visibility, bearing = finder.visibility, finder.claims([slot])
    if finder.links:
        # A `set` in the inverse direction ends it from the slot of its value.
        named = {key for claim in bearing if claim.id in own for key in (claim.subject_key, claim.object_key)}
        bearing = finder.claims([slot, *(Match(None, slot.predicate, key) for key in named)])
    suspects = [c for c in bearing if at in (c.valid_from, c.valid_to) and c.id not in own and visibility.counts(c)]

    def goes_on_without(left_out: Sequence[Record]) -> bool:
        supposing = Finder(finder.tx, replace(visibility, instead={claim.id: False for claim in left_out}))
        holding = (edge for edge in supposing.facts([slot]) if edge.valid_from < at < edge.valid_to)
        return any(id in own for edge in holding for id in edge.claims)

    if not (suspects and goes_on_without(suspects)):
        return []
    if len(suspects) == 1:
        return suspects
    likeliest = sorted(suspects, key=lambda claim: (claim.op == "add", claim.valid_from != at))[:_MOST_TRIED]
    found = (one for one in likeliest if not goes_on_without([other for other in suspects if other is not one]))
    return sorted(found, key=lambda claim: claim.seq)
