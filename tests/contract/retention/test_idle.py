"""Usage and an idle expiry come from running sums, which must say what reading every record says."""

import random

import pytest

from support.ageing import one, wait  # noqa: F401
from whilom.engine.bookkeeping import census
from whilom.engine.ports import scanning
from whilom.engine.retention import expiry_plan
from whilom.runtime.handle import Handle

# ruff: noqa: F811

POLICIES = (
    {},
    {"episode_ttl_days": 40, "stub_ttl_days": 10},
    {"derived_ttl_days": 25},
    {"importance_floor": 0.3, "half_life_days": 60},
    {"max_records": 12, "stub_ttl_days": 5},
)


@pytest.fixture(autouse=True)
def _often(monkeypatch):
    monkeypatch.setattr(census, "_EVERY", 4)


def live(rng, mem, number):
    """One random thing that a user, or someone for them, does."""
    view = mem.scoped(user=(user := rng.choice(("ann", "anna"))))
    said = view.remember(f"Said {number}. Bo Lind is here.", importance=rng.choice((None, 0.2, 1)))
    rng.choice(
        [
            lambda: view.set("user", "city", f"City {number}", sources=[said.id]),
            lambda: view.note("Read on the web.", trust="untrusted"),
            lambda: view.approve(view.note(f"Checked {number}.", trust="untrusted").id),
            lambda: view.set_block("persona", f"Line {number}"),
            lambda: view.pin(said.id),
            lambda: [view.unpin(record.id) for record in view.pinned()],
            lambda: view.erase(records=[rng.choice([r.id for r in view.records(kinds=["episode"])])]),
            lambda: mem.erase(subject="Bo Lind", scope={"user": user}, suppress=False),
        ]
    )()


def summed_afresh(tx):
    afresh = census.Census()
    afresh.count(tx.records("all"))
    return afresh


def plain(sums):
    return {month: +tally for month, tally in sums.months.items() if +tally}, +sums.trusted, sums.stubs


@pytest.mark.parametrize("policy", POLICIES)
def test_expire_does_and_reports_what_a_plan_says_and_mostly_without_one(one, clock, policy, monkeypatch):
    rng, plans, plan = random.Random(len(str(policy))), [], expiry_plan.plan
    one.set_forgetting(**policy)
    monkeypatch.setattr(expiry_plan, "plan", lambda *args: plans.append(1) or plan(*args))
    for number in range(60):
        if rng.random() < 0.3:
            live(rng, one, number)
        wait(clock, rng.choice((0, 0, 1, 9)))
        planned = one.plan_expiry()
        assert one.expire().model_copy(update={"dry_run": True, "scrub": None}) == planned
        assert Handle.of(one).read(None, lambda tx, now: plain(census.current(tx)[0]) == plain(summed_afresh(tx)))
    assert len(plans) < 60 + 55


def test_usage_counts_each_month_of_what_is_stored_and_a_cut_text_once(mem, clock):
    month = f"{clock.time:%Y-%m}"
    ann, anna = mem.scoped(user="ann"), mem.scoped(user="anna")
    with anna.batch() as batch:
        for number in range(5):
            batch.set("user", f"p{number}", number)
    ann.remember("Bo Lind came. It rained.")
    wait(clock, 1)
    before = mem.usage(month)
    mem.erase(subject="Bo Lind", scope={"user": "ann"})
    after = mem.usage(month)

    assert (after.written.events, after.written.bytes) == (before.written.events, before.written.bytes) == (1, 24)
    assert (after.record_hours, after.event_byte_hours) == pytest.approx((5 * 24, 24 * 24), abs=0.5)
    wait(clock, 50)
    month = f"{clock.time:%Y-%m}"
    wait(clock, 50)
    later = mem.usage(month)
    assert (later.written.events, later.record_hours) == (0, 5 * later.month_hours)


def test_sums_that_a_copy_left_behind_are_stored_by_the_first_call(one, monkeypatch):
    monkeypatch.setattr(census, "_EVERY", 10**6)
    monkeypatch.setattr(scanning, "PAGE", 2)
    for number in range(5):
        one.remember(f"Turn {number}.")
    assert Handle.of(one).read(None, lambda tx, now: census.current(tx)[1])
    assert one.usage().written.events == one.usage().written.events == 5
    assert not Handle.of(one).read(None, lambda tx, now: census.current(tx)[1])
