"""Finds signs in the graph that an item is outdated: a claim was replaced, or its ending waits in quarantine."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from whilom.engine.model import trust
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.trust import STANDARD
from whilom.queries.graph.facts import Finder
from whilom.queries.recall.index import terms
from whilom.queries.recall.index.index import FACT, FROM, UNSEARCHED
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.news import matters
from whilom.queries.recall.news.topics import Topic

_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-Z]\w+|\d+")


def successors(finder: Finder, lapsed: Collection[Record], present: int) -> list[Edge]:
    """The facts that have taken the place of these claims."""
    return [
        edge
        for claim in lapsed
        for edge in finder.facts([Match(claim.subject_key, claim.predicate_key, None, None, present, present + 1)])
        if edge.valid_from >= (claim.valid_from or 0) and (not finder.visibility.view.wild or edge.scope == claim.scope)
    ]


def is_explained(text: Record, topic: Topic, visible: Visible) -> bool:
    """Whether a text's names and numbers are all in its own claims, and those are on other matters than the item's."""
    old = topic.hit.candidate
    if not (old.edge or old.claim_asked) or not len(claims := visible.posted(FROM + text.id)):
        return False
    predicates = terms.terms(" ".join(visible.index.predicates[n] for n in visible["predicate"][claims].tolist()))
    if topic.words.intersection(predicates) or matters.named(predicates) @ matters.named(topic.words):
        return False
    specifics = set(terms.terms(" ".join(_NAME_OR_NUMBER.findall(text.text or ""))))
    return bool(specifics) and all(np.isin(claims, visible.posted(term)).any() for term in specifics)


def untrusted_claims(visible: Visible) -> dict[tuple[str, str], list[str]]:
    """Returns the ids of the view's untrusted claims, by subject and predicate. Visibility is checked on reading."""
    found: dict[tuple[str, str], list[str]] = {}
    for part in visible.index.parts:
        kind, slot, level, erased = map(part.column, ("kind", "slot", "trust", "erased"))
        claims = (level < STANDARD) & (slot >= 0) & ((kind == FACT) | (kind == UNSEARCHED)) & ~erased
        for row in np.flatnonzero(claims).tolist():
            found.setdefault(part.of.slot(slot[row])[1:], []).append(part.of.ids[row])
    return found


def ended_in_quarantine(finder: Finder, visible: Visible, edges: Sequence[Edge], present: int) -> set[Edge]:
    """Those of these current facts that would not hold if what waits in quarantine were released."""
    visibility, untrusted = finder.visibility, visible.once(untrusted_claims)
    slots = [Match(*edge[:2]) for edge in edges]
    ids = {
        id for match in finder.widened(slots) for id in untrusted.get((match.subject or "", match.predicate or ""), ())
    }
    at_any_trust = replace(visibility, min_trust=trust.UNTRUSTED)
    waiting = [
        claim.id
        for claim in (finder.tx.records("id", ids) if ids else ())
        if visibility.shows(claim) and at_any_trust.counts(claim) and not visibility.counts(claim)
    ]
    if not waiting:
        return set()
    released = Finder(finder.tx, replace(visibility, instead={**visibility.instead, **dict.fromkeys(waiting, True)}))
    holding = released.facts([slot._replace(since=present, before=present + 1) for slot in slots])
    kept = {id for edge in holding for id in edge.claims}
    return {edge for edge in edges if kept.isdisjoint(edge.claims)}
