"""What an erasure would do, worked out without changing anything."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import get_args

from whilom.engine.erasure import erase, requests
from whilom.engine.erasure.results import ErasurePlan, ScopeChoice
from whilom.engine.model import records, scopes, words
from whilom.engine.model.records import Edge
from whilom.engine.model.results import Fact, Record
from whilom.engine.model.scopes import View
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import cuts, restriction
from whilom.engine.privacy.consequences import Change
from whilom.engine.privacy.identity import Label
from whilom.engine.privacy.mentions import Doubt
from whilom.engine.privacy.results import Reached
from whilom.engine.privacy.selection import Reach, Selection
from whilom.engine.timeline import rebuild
from whilom.engine.timeline.slots import Slots
from whilom.engine.timeline.spelling import OwnSpelling
from whilom.engine.timeline.visibility import Visibility


def plan(tx: Reader, tenant: str, request: Selection, reach: Reach, now: int, view: View) -> ErasurePlan:
    """Names are spelt as `view` has them."""
    changes, who = reach.outcome.changes, reach.identity
    cited = {id for change in changes.values() if change.reason == "claim" for id in change.record.sources}
    released = [
        new
        for old, new in restriction.after_erasing(tx, reach.doomed)
        if (old.state.restricted or old.withheld) and new.id not in changes
    ]
    return ErasurePlan(
        tenant=tenant,
        by=request.by,
        values=request.values,
        scope=scopes.decode(request.scope),
        mentions=request.mentions,
        take=request.take,
        keep=request.keep,
        code=requests.code(request, reach),
        names=spellings(reach),
        users=tuple(who.users) if who else (),
        contacts=tuple(who.contacts) if who else (),
        doubtful=tuple(who.doubtful) if who else (),
        records=reached(changes),
        possible=possible(reach),
        scopes=tuple(_choice(tx, label, request.scope) for label in sorted(reach.undecided)),
        absent=tuple(id for id in request.values if id not in changes) if request.by == "records" else (),
        sources_kept=tuple(map(Record.of, tx.records("id", cited - changes.keys() - reach.outcome.possible.keys()))),
        released=tuple(map(Record.of, released)),
        **_facts(_difference(tx, reach.doomed, released), reach, now, OwnSpelling(tx, view)),
    )


def beyond(plan: ErasurePlan, reach: Reach, *, with_possible: bool) -> int:
    """How many records would now lose more than the plan showed."""
    shown = {one.record.id: one for one in plan.records}
    listed = {one.record.id for one in plan.possible}
    now = [one for one in reached(reach.outcome.changes) if _loses_more(one, shown.get(one.record.id))]
    return len(now) + (len(reach.outcome.possible.keys() - listed) if with_possible else 0)


def _loses_more(now: Reached, planned: Reached | None) -> bool:
    return (
        planned is None
        or (planned.stays and not set(now.cut) <= set(planned.cut))
        or (planned.stays and not now.stays and not now.cut)
    )


def spellings(reach: Reach) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.spelling for name in reach.identity.names)) if reach.identity else ()


def reached(changes: Mapping[str, Change]) -> tuple[Reached, ...]:
    by_mention: set[str] = set()
    for id, change in changes.items():
        if change.reason in ("mention", *get_args(Doubt)) or (change.reason == "derived" and change.via in by_mention):
            by_mention.add(id)
    return tuple(_reached(c, "theirs" if c.theirs else "sure", id in by_mention) for id, c in changes.items())


def possible(reach: Reach) -> tuple[Reached, ...]:
    return tuple(_reached(change, "possible", True) for change in reach.outcome.possible.values())


def _reached(change: Change, group: str, mention_only: bool) -> Reached:
    whole = words.whole(change.record)
    return Reached.model_validate(
        {
            "record": Record.of(whole),
            "reason": change.reason,
            "via": change.via,
            "mention_only": mention_only,
            "group": group,
            "stays": change.how in ("cut", "bare"),
            "cut": tuple(cuts.taken(whole, change.spans)),
        }
    )


def in_undecided_scopes(tx: Reader, reach: Reach, within: str) -> list[Reached]:
    """The records that are not listed otherwise, and are the subject's if their scope is."""
    held = {record.id: record for label in sorted(reach.undecided) for record in _labelled(tx, label, within)}
    listed = reach.outcome.changes.keys() | reach.outcome.possible.keys()
    changes = (Change(record, "scope", None, False, "erase") for id, record in held.items() if id not in listed)
    return [_reached(change, "possible", False) for change in changes]


def _labelled(tx: Reader, label: Label, within: str) -> list[records.Record]:
    return [record for record in scanning.labelled(tx, label) if scopes.covers(record.scope, within)]


def _choice(tx: Reader, label: Label, within: str) -> ScopeChoice:
    held = _labelled(tx, label, within)
    authors = tuple(dict.fromkeys(record.author for record in held if record.author))
    return ScopeChoice(id="=".join(label), records=len(held), authors=authors)


def _difference(
    tx: Reader, doomed: Collection[records.Record], released: Collection[records.Record]
) -> rebuild.Difference:
    """Doomed records are taken as unrestricted, or restricting a subject first would hide what is at stake."""
    revived = erase.reinstated(tx, doomed)
    freed = {record.id for record in released}
    counting = {record.id: Visibility().counts(record) for record in released}
    counting |= {record.id: Visibility().counts(record) for record in revived}
    counting |= restriction.unhidden(record for record in revived if record.id in freed)
    counting |= {record.id: False for record in doomed}
    visibilities = Visibility(instead=restriction.unhidden(doomed)), Visibility(instead=counting)
    changed = [*doomed, *revived, *released]
    claims = [claim for visibility in visibilities for claim in rebuild.claims_touched(tx, changed, visibility)]
    slots = {slot for visibility in (*visibilities, Visibility()) for slot in Slots(tx, visibility).reached(claims)}
    before, after = (rebuild.recomputed(Slots(tx, visibility), slots) for visibility in visibilities)
    difference = rebuild.Difference()
    difference.note(before.added, before.removed)
    difference.follow_with(after)
    return difference


def _facts(
    difference: rebuild.Difference, reach: Reach, now: int, spelling: OwnSpelling
) -> dict[str, tuple[Fact, ...]]:
    doomed = {record.id for record in reach.doomed}
    before = _by_claim(difference.removed)
    after = _by_claim(difference.added)
    sorted_out: dict[str, list[Edge]] = {name: [] for name in ("own", "others", "kept", "restored", "changed")}
    for edge in sorted(difference.removed):
        if after.keys().isdisjoint(edge.claims):
            sorted_out["own" if requests.is_own(edge, reach) else "others"].append(edge)
    for edge in sorted(difference.added):
        formerly = {old for claim in edge.claims for old in before.get(claim, ())}
        if _holds([edge], now) and not _holds(formerly, now):
            sorted_out["restored"].append(edge)
        else:
            lost_a_claim = any(not doomed.isdisjoint(old.claims) for old in formerly)
            sorted_out["kept" if lost_a_claim else "changed"].append(edge)
    return {f"{name}_facts": tuple(map(Fact.of, spelling.edges(edges))) for name, edges in sorted_out.items()}


def _by_claim(edges: Iterable[Edge]) -> dict[str, list[Edge]]:
    by_claim = defaultdict(list)
    for edge in edges:
        for claim in edge.claims:
            by_claim[claim].append(edge)
    return by_claim


def _holds(edges: Collection[Edge], now: int) -> bool:
    return any(edge.valid_from <= now < edge.valid_to for edge in edges)
