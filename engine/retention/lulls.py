"""Tells that expiry has nothing to do, without reading every record as a plan does.

A plan that removes nothing leaves a lull: it stands until a time, for the records that it saw. Of those recorded since,
only the oldest can be due, so only they are read. In any doubt the answer is that a plan is needed.
"""

import math

from whilom.engine.bookkeeping import shelves
from whilom.engine.bookkeeping.census import Census
from whilom.engine.model.kinds import CORE_BLOCKS, EXPIRING
from whilom.engine.model.records import Head, Record
from whilom.engine.model.results import Result
from whilom.engine.model.times import DAY, OPEN
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.retention import decay, expiry_plan
from whilom.engine.retention.decay import ForgettingPolicy
from whilom.engine.retention.expiry_plan import ExpiryReport, Plan, Spared

_KEY = "lull"


class _Lull(Result):
    policy: ForgettingPolicy
    seq: int = 0
    revision: int = 0
    until: int = OPEN
    spared: tuple[Spared, ...] = ()


def note(seen: Head, plan: Plan, tx: Writer) -> None:
    """`plan` was made at `seen`, and removes nothing."""
    if tx.head().revision == seen.revision:
        report = plan.report
        lull = _Lull(
            policy=report.policy, seq=seen.seq, revision=seen.revision, until=plan.next_due, spared=report.spared
        )
        tx.put_items(shelves.CENSUS, {_KEY: lull.model_dump_json()})


def report(tx: Reader, census: Census, now: int) -> ExpiryReport | None:
    """What a plan would report, if it is sure that nothing would be removed."""
    policy, head = decay.policy(tx.head()), tx.head()
    noted = map(_Lull.model_validate_json, tx.items(shelves.CENSUS, [_KEY]).values())
    standing = (one for one in noted if (one.policy, one.revision) == (policy, head.revision) and now < one.until)
    lull = next(standing, _Lull(policy=policy))
    blocks = [record for record in tx.records("session", [CORE_BLOCKS]) if record.kind == "working"]
    remaining = _remaining(tx, census, blocks)
    if remaining > (policy.max_records or math.inf) or (lull.spared and policy.reinforce):
        return None
    if policy.removes and lull.seq != head.seq:
        # A new record may free what was held, or end a block's line that is long overdue.
        is_holding = lull.spared or (census.stubs and head.has_restrictions)
        has_ended = any(record.seq > lull.seq and record.text is None for record in blocks)
        if is_holding or has_ended or _may_be_due(tx, lull, census, now):
            return None
    return ExpiryReport(dry_run=False, policy=policy, expired=(), spared=lull.spared, dropped=0, remaining=remaining)


def _remaining(tx: Reader, census: Census, blocks: list[Record]) -> int:
    """How many count towards `max_records`."""
    ended = expiry_plan.ended_lines(blocks)
    targets = {release.target or "" for release in tx.records("kind", ["release"])}
    released = [r for r in (tx.records("id", targets) if targets else ()) if r.trust < STANDARD and r.state.released]
    standing_lines = sum(record.trust >= STANDARD and record.id not in ended for record in blocks)
    more = sum(expiry_plan.can_expire(record) or record.id in ended for record in released)
    return sum(census.trusted[kind] for kind in EXPIRING) - standing_lines + more


def _may_be_due(tx: Reader, lull: _Lull, census: Census, now: int) -> bool:
    policy = lull.policy
    if census.stubs and not lull.seq:
        return True
    if any(pin.state.withdrawn_at is not None for pin in tx.records("kind", ["pin"])):
        return True
    lifetimes = [days for days in (policy.episode_ttl_days, policy.derived_ttl_days) if days is not None]
    latest = now if policy.importance_floor else now - min(lifetimes, default=math.inf) * DAY
    after = lull.seq
    for limit in (8, scanning.PAGE):
        page = tx.records("all", after=after, limit=limit)
        old = [record for record in page if record.recorded_at <= latest]
        for record in filter(expiry_plan.can_expire, old):
            # As if it had never been recalled, which can only make it due sooner.
            strength = decay.strength(record, expiry_plan.kept_since(record), None, policy.half_life_days, now)
            if expiry_plan.cause(record, policy, strength, now):
                return True
        if len(old) < limit:
            return False
        after = page[-1].seq
    return True
