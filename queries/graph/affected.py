"""Says which of a reader's facts may differ after some records were stored or given a new state."""

from collections.abc import Collection
from typing import NamedTuple

from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.timeline import declared
from whilom.engine.timeline.visibility import Aliases
from whilom.queries.graph.facts import Finder, Pair


class Affected(NamedTuple):
    facts: list[Edge]
    """As they are now. They take the place of those that the reader had for `pairs` and for `subjects`."""
    pairs: Collection[Pair]
    subjects: Collection[str] | None
    """None is every subject."""


def everything(finder: Finder) -> Affected:
    return Affected(finder.facts([Match()]), (), None)


def by(finder: Finder, changed: Collection[Record]) -> Affected:
    """It reads only the slots that claims and aliases of entities bear on. Other aliases and declarations read all."""
    if any(record.kind == "declaration" or (record.kind, record.op) == ("alias", "predicate") for record in changed):
        return everything(finder)
    claims = [record for record in changed if record.kind == "claim"]
    if joined := _joined(finder, [record for record in changed if record.kind == "alias"]):
        scopes = finder.visibility.view.scopes
        # A declared type is the value of facts whose claims don't name it.
        if (held := declared.stored(finder.tx, scopes)) and not joined.isdisjoint(held.types):
            return everything(finder)
        naming = finder.tx.records("name", joined, scopes=scopes)
        claims += [record for record in naming if record.kind == "claim" and finder.visibility.view.sees(record.scope)]
    pairs = _pairs(finder, claims)
    found = finder.facts([Match(*pair) for pair in pairs], turning=False)
    return Affected([edge for edge in found if edge[:2] in pairs], pairs, joined)


def _joined(finder: Finder, aliases: Collection[Record]) -> set[str]:
    """Every key that these aliases join, or joined."""
    if not (keys := {key for alias in aliases for key in (alias.subject_key, alias.object_key)}):
        return keys
    known = Aliases(finder.tx, finder.visibility, finder.visibility.view.scopes)
    known.learn(keys)
    return {member for key in keys for member in known.members(key)}


def _pairs(finder: Finder, claims: Collection[Record]) -> set[Pair]:
    slots = finder.slots
    reached = slots.reached(claims)
    # A `set` in the inverse direction bears on other subjects' facts: in wider scopes too, and until it is retracted.
    sweeping = {slots.as_written(claim) for claim in claims if claim.sweeping}
    inverse = {
        slot._replace(scope=scope)
        for slot in reached | sweeping
        if (reading := slots.reading(slot)) and reading.backward
        for scope in finder.visibility.view.scopes or [slot.scope]
    }
    crossed = slots.load({slot: [slot.match()] for slot in inverse})
    reached.update(slots.slot_of(claim) for some in crossed.values() for claim in some.values())
    return {slot[:2] for slot in reached}
