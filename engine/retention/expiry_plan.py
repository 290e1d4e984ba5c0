"""What a retention policy would remove now, worked out without changing anything."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from whilom.engine.bookkeeping import consolidation_state, recall_counts
from whilom.engine.model import audiences
from whilom.engine.model.kinds import CLOSED, CORE_BLOCKS, EXPIRING, Kind
from whilom.engine.model.records import Record
from whilom.engine.model.results import Result
from whilom.engine.model.scopes import View
from whilom.engine.model.times import DAY, OPEN
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Scrub
from whilom.engine.privacy import stubs
from whilom.engine.retention import decay, pins
from whilom.engine.retention.decay import ForgettingPolicy
from whilom.engine.retention.expiry_order import Dependence
from whilom.engine.timeline.rules import timeline
from whilom.engine.timeline.slots import Slots, as_claim
from whilom.engine.timeline.visibility import Visibility

Cause = Literal["episode_ttl", "derived_ttl", "importance_floor", "max_records"]
Hold = Literal["pinned", "restricted", "current", "needed"]

_EARLY = 1_000_000
"""Microseconds, for rounding."""


class Expired(Result):
    id: str
    kind: Kind
    cause: Cause


class Spared(Result):
    id: str
    kind: Kind
    cause: Cause
    reason: Hold


class ExpiryReport(Result):
    """It holds ids and counts, and no stored text."""

    dry_run: bool
    policy: ForgettingPolicy
    expired: tuple[Expired, ...]
    spared: tuple[Spared, ...]
    """Records that are due, and stay."""
    dropped: int
    """Stubs that nothing needs any more, with the lifted pins that went with them."""
    remaining: int
    """How many records count towards `max_records` afterwards."""
    scrub: Scrub | None = None
    """None if nothing was removed."""


class Plan(NamedTuple):
    report: ExpiryReport
    old: Sequence[Record] = ()
    stubs: Sequence[Record] = ()
    """One for each of `old`."""
    dropped: Sequence[Record] = ()
    """As they are stored now."""
    next_due: int = OPEN
    """Before this, time alone can't change the plan."""


def ended_lines(records: Iterable[Record]) -> set[str]:
    """The ids of the lines that a core block has lost, and of the markers that say so."""
    markers = (r for r in records if (r.kind, r.session, r.op) == ("working", CORE_BLOCKS, CLOSED))
    return {id for marker in markers for id in (marker.id, *marker.sources)}


def can_expire(record: Record) -> bool:
    return record.kind in EXPIRING and not (record.kind == "working" and record.session == CORE_BLOCKS)


def plan(tx: Reader, policy: ForgettingPolicy, now: int) -> Plan:
    records = [record for page in scanning.record_pages(tx) for record in page]
    choice = _Choice(tx, records, policy, now)
    going, made = choice.going(), dict[str, Record | None]()
    known = stubs.KnownNames(records if going else ())
    while unmade := going - made.keys():
        made |= {id: stubs.stub(choice.mortal[id], known, now) for id in unmade}
        if too_wide := [id for id in unmade if made[id] is None]:
            choice.held |= dict.fromkeys(too_wide, "needed")
            going = choice.going()
    after = [(made[record.id] if record.id in going else None) or record for record in records]
    dropped = _spent(after, now - round(policy.stub_ttl_days * DAY)) if policy.removes else set()
    replaced = [pair for pair in zip(records, after, strict=True) if pair[0].id in going and pair[0].id not in dropped]
    return Plan(
        choice.report(going, len(dropped)),
        [old for old, _ in replaced],
        [stub for _, stub in replaced],
        [record for record in records if record.id in dropped],
        min((at for at in choice.turning_points(records) if at > now), default=OPEN),
    )


def cause(record: Record, policy: ForgettingPolicy, strength: float, now: int) -> Cause | None:
    """Why a record that can expire is due, if it is."""
    why, days = _lifetime(record, policy)
    if days is not None and (now - kept_since(record)) / DAY >= days:
        return why
    return "importance_floor" if strength < (policy.importance_floor or 0) else None


def _lifetime(record: Record, policy: ForgettingPolicy) -> tuple[Cause, float | None]:
    if decay.kind_of(record) == "episode":
        return "episode_ttl", policy.episode_ttl_days
    return "derived_ttl", policy.derived_ttl_days if record.sources or record.kind == "outcome" else None


class _Choice:
    def __init__(self, tx: Reader, records: Sequence[Record], policy: ForgettingPolicy, now: int) -> None:
        self._policy, self._now = policy, now
        ended = ended_lines(records)
        self.mortal = {record.id: record for record in records if can_expire(record) or record.id in ended}
        used = recall_counts.every(tx)
        self._strengths = {
            id: decay.strength(record, kept_since(record), used.get(id), policy.half_life_days, now)
            for id, record in self.mortal.items()
        }
        causes = ((id, cause(record, policy, self._strengths[id], now)) for id, record in self.mortal.items())
        self._due: dict[str, Cause] = {id: why for id, why in causes if why}
        self.held: dict[str, Hold] = dict.fromkeys(_current(tx, self.mortal, now), "current")
        self.held |= dict.fromkeys(pins.pinned(records), "pinned")
        self.held |= {record.id: "restricted" for record in records if record.state.restricted or record.withheld}
        self._dependence = Dependence(self.mortal, records)
        # A flood of untrusted records must not push out the others, nor a full store empty the review queue.
        self._counted = {id for id, r in self.mortal.items() if r.trust >= STANDARD or r.state.released}

    def turning_points(self, records: Iterable[Record]) -> Iterator[int]:
        """When a record falls due, a stub may go, or a fact that holds a record back ends. Each is a little early."""
        policy, floor = self._policy, self._policy.importance_floor
        for id, record in self.mortal.items():
            if id in self._due:
                continue
            if (days := _lifetime(record, policy)[1]) is not None:
                yield max(kept_since(record) + int(days * DAY) - _EARLY, self._now + 1)
            if floor and (half_life := policy.half_life_days.get(decay.kind_of(record))):
                yield self._now + max(int(half_life * math.log2(self._strengths[id] / floor) * DAY) - _EARLY, 1)
        for record in records:
            if record.kind == "stub":
                yield stubs.expired_at(record) + round(policy.stub_ttl_days * DAY)
            elif record.kind == "claim" and self._due:
                yield from (record.valid_from or 0, record.valid_to or 0)

    def going(self) -> set[str]:
        due = [id for id in self._due if id not in self.held]
        going, cap = self._dependence.settled(due), self._policy.max_records
        if cap is None or len(self._counted - going) <= cap:
            return going
        weakest = sorted(self._counted.difference(self.held, due), key=self._weakness)

        def with_first(count: int) -> set[str]:
            return self._dependence.settled([*due, *weakest[:count]])

        return with_first(
            bisect_left(range(len(weakest)), True, key=lambda n: len(self._counted - with_first(n)) <= cap)
        )

    def _weakness(self, id: str) -> tuple[bool, float, int]:
        record = self.mortal[id]
        return record.state.withdrawn_at is None, self._strengths[id], record.seq

    def report(self, going: set[str], dropped: int) -> ExpiryReport:
        return ExpiryReport(
            dry_run=True,
            policy=self._policy,
            expired=tuple(
                Expired(id=id, kind=record.kind, cause=self._due.get(id, "max_records"))
                for id, record in self.mortal.items()
                if id in going
            ),
            spared=tuple(
                Spared(id=id, kind=self.mortal[id].kind, cause=why, reason=self.held.get(id, "needed"))
                for id, why in self._due.items()
                if id not in going
            ),
            dropped=dropped,
            remaining=len(self._counted - going),
        )


def kept_since(record: Record) -> int:
    """Returns when its retention period starts: the later of its own time and when it was recorded.

    An old chat that was imported today gets its full time, and so does an appointment.
    """
    return record.recorded_at if record.at is None else max(record.recorded_at, record.at)


def _current(tx: Reader, mortal: Mapping[str, Record], now: int) -> Iterator[str]:
    """The claims of facts that hold now or later, and those that an export still lists."""
    for edges in scanning.edge_pages(tx):
        # A type goes with the claims that give it, and keeps none of them.
        stated = (edge for edge in edges if not edge.implied or len(edge.claims) > 1)
        yield from (id for edge in stated if edge.valid_to > now for id in edge.claims)
    yield from _current_for_some(tx, mortal, now) if tx.head().has_private else ()
    # The next snapshot would start such a fact again, though someone else has ended or retracted it.
    feeds: dict[tuple[str | None, ...], dict[int, Record]] = defaultdict(dict)
    for record in mortal.values():
        if record.kind == "claim" and record.origin and not record.sources:
            feeds[record.origin, record.scope, record.subject_key, record.predicate_key][record.seq] = record
    for claims in feeds.values():
        facts = timeline(as_claim(claim, str) for claim in claims.values()).facts
        yield from (claims[fact.claims[-1]].id for fact in facts if fact.end > now)


def _current_for_some(tx: Reader, mortal: Mapping[str, Record], now: int) -> Iterator[str]:
    """Yields the claims of facts that are current for only some readers.

    A fact that a private claim has ended still holds for the readers who aren't served that claim.
    """
    slots = Slots(tx)
    counted = [record for record in mortal.values() if record.kind == "claim" and slots.visibility.counts(record)]
    for slot, claims in slots.sorted_into_slots(counted).items():
        people = {audiences.person(claim) for claim in claims if audiences.is_private(claim)}
        for person in people and {"", *people}:
            served = filter(Visibility(View(slot.scope, author=person)).serves, claims)
            yield from (id for edge in slots.compute(slot, served).edges if edge.valid_to > now for id in edge.claims)


def _spent(records: Sequence[Record], expired_by: int) -> set[str]:
    """The ids of the records that no answer, retry or erasure can need any more."""
    by_id = {record.id: record for record in records}
    # These retractions are bookkeeping, and go with their targets. A user's own outlives its target.
    attendants = {
        r.id: r.target
        for r in records
        if r.kind == "retraction" and r.target and not r.sources
        if r.origin == consolidation_state.ORIGIN or by_id[r.target].kind == "pin"
    }

    def may_go(record: Record) -> bool:
        if record.kind == "pin":
            return record.state.withdrawn_at is not None
        if record.kind != "stub" or stubs.expired_at(record) > expired_by:
            return record.id in attendants
        if record.origin == consolidation_state.ORIGIN:
            # Or its inputs would be summarised again.
            return all(by_id[id].kind == "stub" for id in record.sources)
        # Without the key, importing an old row again would start a fact that has ended.
        return not (record.op == "claim" and record.key)

    needed = _with_ancestors(records, {r.id for r in records if r.state.restricted or not may_go(r)})
    # Erasing a claim's subject takes the episode that it came from, in all its versions.
    leading = needed | {r.id for r in records if r.rectifies}
    needed |= {r.id for r in records if r.kind == "stub" and r.op == "claim" and not leading.isdisjoint(r.sources)}
    needed = _with_ancestors(records, needed)
    return {r.id for r in records if r.id not in needed and attendants.get(r.id) not in needed}


def _with_ancestors(records: Sequence[Record], ids: set[str]) -> set[str]:
    found = set(ids)
    for record in reversed(records):
        if record.id in found:
            found.update(record.parents)
    return found
