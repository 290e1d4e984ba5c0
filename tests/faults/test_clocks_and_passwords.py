"""A clock that jumps back, and a Neo4j that refuses the password."""

import random
from datetime import timedelta

import neo4j
import pytest

import whilom
from support.children import assert_sound, opened
from support.fuzzing import SCALE
from support.ticks import objects, utc

JUMPS = [timedelta(seconds=1), timedelta(hours=2), -timedelta(microseconds=1), -timedelta(hours=1), -timedelta(400)]


def test_whatever_the_clock_does_the_last_write_is_current_and_the_past_stays_as_it_was(durable):
    for seed in range(SCALE):
        rng, now, told, believed = random.Random(seed), utc(2030, 1, 1), [], {}
        for step in range(15):
            now = rng.choice([*(now + jump for jump in JUMPS), utc(1970, 1, 1)]) if step else now
            now = max(now, utc(2030, 1, 1) + timedelta(days=step)) if step % 4 == 3 else now
            # Opened anew each time, so that only the store can know how late it has been.
            with opened(durable, f"-{seed}", clock=lambda now=now: now) as mem:
                said = mem.remember(f"The price is now {step}.", author=f"Clerk {step}")
                told.append(mem.set("Acme", "price", step, sources=[said.id]))
                assert objects(mem.facts("Acme")) == [step]
                assert f"Acme price {step}" in mem.recall("What is Acme's price?", floor=0).prompt
                believed[told[-1].recorded_at] = mem.history("Acme")
        with opened(durable, f"-{seed}", clock=lambda: utc(1970, 1, 1)) as mem:
            recorded = [record.recorded_at for record in mem.records()]
            assert recorded == sorted(recorded)
            assert {time: mem.history("Acme", known_at=time) for time in believed} == believed
            mem.retract(told[-1].id)
            assert mem.verify(mem.erase(subject="Clerk 13"), subject="Clerk 13").ok
            assert objects(mem.facts("Acme")) == [12]
            mem.end("Acme", "price")
            assert mem.facts("Acme") == []
            assert_sound(mem)


def test_a_clock_that_jumps_back_expires_nothing_and_drops_no_audit_entry(durable, clock):
    with opened(durable, clock=clock) as mem:
        mem.set_forgetting(episode_ttl_days=30)
        mem.set_audit_retention(30)
        mem.remember("Said before the jump.")
        right, clock.time = clock.time, utc(1970, 1, 1)
        mem.remember("Said during it.")
        mem.expire()
        clock.time = right + timedelta(hours=2)
        mem.expire()
        assert [record.text for record in mem.records()] == ["Said before the jump.", "Said during it."]
        assert mem.verify_audit().dropped == 0
        assert_sound(mem)


def test_a_wrong_password_is_a_clear_error_and_changes_nothing(make_place, shell, monkeypatch):
    """One try, since Neo4j locks an account after three."""
    place = make_place("neo4j")
    with opened(place) as mem:
        mem.set("Acme", "plan", "Basic")
        head = mem.audit_head()
        monkeypatch.setenv("WHILOM_NEO4J_USER", place.auth[0])
        monkeypatch.setenv("WHILOM_NEO4J_PASSWORD", "wrong-secret")
        ran = shell.run(f"set Acme plan Pro --store {place.location} --tenant {place.tenant}")
        assert (ran.status, ran.out) == (1, "")
        assert "refused the user name or password" in ran.err
        assert "wrong-secret" not in ran.err
        assert (mem.audit_head(), objects(mem.facts())) == (head, ["Basic"])


@pytest.mark.skipif(SCALE == 1, reason="It starts a Neo4j of its own, so it needs WHILOM_TEST_SCALE above 1.")
def test_a_missing_password_an_expired_one_and_a_locked_account_are_each_named(second_neo4j):
    with neo4j.GraphDatabase.driver(second_neo4j.uri, auth=second_neo4j.auth) as driver:
        driver.execute_query("CREATE OR REPLACE USER clerk SET PASSWORD 'first-secret'", database_="system")
    messages = []
    for auth in (None, ("clerk", "first-secret"), *[("clerk", "wrong-secret")] * 8):
        with pytest.raises(whilom.StoreError) as raised:
            whilom.open(second_neo4j.uri, auth=auth)
        messages.append(str(raised.value))
    assert not any("-secret" in message for message in messages)
    assert "WHILOM_NEO4J_PASSWORD" in messages[0]
    assert "must be changed" in messages[1]
    assert all("password" in message for message in messages[2:]), messages
    assert any("locked the account" in message for message in messages)
