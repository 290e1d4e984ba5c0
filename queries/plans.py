"""What an erasure would do, worked out without changing anything."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from whilom.engine import erasing, records, restriction, scopes, upkeep
from whilom.engine.lens import Lens
from whilom.engine.model import Fact, Record
from whilom.engine.ports import Reader
from whilom.engine.proofs import ErasurePlan, Reached
from whilom.engine.records import Edge
from whilom.engine.selection import Reach, Selection
from whilom.engine.slots import Slots


def plan(tx: Reader, tenant: str, request: Selection, reach: Reach, now: int) -> ErasurePlan:
    doomed = reach.ids
    cited = {s for r in reach.records if reach.seeds.get(r.id, ("",))[0] == "claim" for s in r.sources} - doomed
    released = restriction.wrong_states(tx, doomed) if tx.head().has_restrictions else []
    return ErasurePlan(
        tenant=tenant,
        by=request.by,
        values=request.values,
        scope=scopes.decode(request.scope),
        mentions=request.mentions,
        names=spellings(reach),
        records=reached(reach),
        absent=tuple(id for id in request.values if id not in doomed) if request.by == "records" else (),
        sources_kept=tuple(map(Record.of, tx.records("id", cited))),
        released=tuple(map(Record.of, released)),
        **_facts(_difference(tx, reach, released), reach, now),
    )


def spellings(reach: Reach) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.spelling for name in reach.names))


def reached(reach: Reach) -> tuple[Reached, ...]:
    """Gives each record its strongest reason: matched itself, else derived, else only mentioning."""
    firm: set[str] = set()
    found: dict[str, Reached] = {}
    for record in reach.records:
        reason, via = reach.seeds.get(record.id, (None, None))
        if reason in (None, "mention"):
            if via := next((parent for parent in record.parents if parent in firm), None):
                reason = "derived"
            elif reason is None:
                via = next((parent for parent in record.parents if parent in found), None)
        if reason not in (None, "mention") or (reason is None and via is None):
            firm.add(record.id)
        found[record.id] = Reached(
            record=Record.of(record),
            reason=reason or ("derived" if via else "earlier"),
            via=via,
            mention_only=record.id not in firm,
        )
    return tuple(found.values())


def _difference(tx: Reader, reach: Reach, released: Collection[records.Record]) -> upkeep.Difference:
    """Doomed records are taken as unrestricted, or restricting a subject first would hide what is at stake."""
    revived = erasing.reinstated(tx, reach.records)
    freed = {record.id for record in released}
    counting = {record.id: Lens().counts(record) for record in released}
    counting |= {record.id: Lens().counts(record) for record in revived}
    counting |= restriction.unhidden(record for record in revived if record.id in freed)
    lenses = Lens(instead=restriction.unhidden(reach.records)), Lens(instead=counting | dict.fromkeys(reach.ids, False))
    changed = [*reach.records, *revived, *released]
    claims = [claim for lens in lenses for claim in upkeep.claims_touched(tx, changed, lens)]
    slots = {slot for lens in (*lenses, Lens()) for slot in Slots(tx, lens).sorted_into_slots(claims)}
    before, after = (upkeep.recomputed(Slots(tx, lens), slots) for lens in lenses)
    difference = upkeep.Difference()
    difference.note(before.added, before.removed)
    difference.follow_with(after)
    return difference


def _facts(difference: upkeep.Difference, reach: Reach, now: int) -> dict[str, tuple[Fact, ...]]:
    doomed = reach.ids
    before = _by_claim(difference.removed)
    after = _by_claim(difference.added)
    sorted_out: dict[str, list[Edge]] = {name: [] for name in ("own", "others", "kept", "restored", "changed")}
    for edge in sorted(difference.removed):
        if after.keys().isdisjoint(edge.claims):
            own = any(name.key == edge.subject_key and scopes.covers(edge.scope, name.scope) for name in reach.names)
            sorted_out["own" if own else "others"].append(edge)
    for edge in sorted(difference.added):
        formerly = {old for claim in edge.claims for old in before.get(claim, ())}
        if _holds([edge], now) and not _holds(formerly, now):
            sorted_out["restored"].append(edge)
        else:
            lost_a_claim = any(not doomed.isdisjoint(old.claims) for old in formerly)
            sorted_out["kept" if lost_a_claim else "changed"].append(edge)
    return {f"{name}_facts": tuple(map(Fact.of, edges)) for name, edges in sorted_out.items()}


def _by_claim(edges: Iterable[Edge]) -> dict[str, list[Edge]]:
    by_claim = defaultdict(list)
    for edge in edges:
        for claim in edge.claims:
            by_claim[claim].append(edge)
    return by_claim


def _holds(edges: Collection[Edge], now: int) -> bool:
    return any(edge.valid_from <= now < edge.valid_to for edge in edges)
