"""Restrictions are kept up change by change, and end as they would if they were worked out from the records."""

import os
import random
from contextlib import suppress

import pytest

import whilom
from support import traces
from support.people import PRIYA, texts
from whilom.engine.bookkeeping import shelves

SCALE = int(os.environ.get("WHILOM_TEST_SCALE", "1"))
NAMES = ("Ann Lee", "Ann Leeds", "Ronald McDonald", "Sam", "user", "u1", "u2", "ann@example.com")
SPELLINGS = (*NAMES, "Lee, Ann", "Ronald Mc Donald", "Ann Lee Smith", "Ann", "nobody", "+44 7700 900123")
SCOPES = ({}, {}, {"user": "u1"}, {"user": "u2"}, {"user": "u3"}, {"team": "t"}, {"team": "t", "user": "u1"})


def act(rng, mem, ids):
    """One call, drawn from all that can change what a restriction hides."""
    scope, name, other = rng.choice(SCOPES), rng.choice(NAMES), rng.choice(SPELLINGS)
    view, text = mem.scoped(scope), f"We saw {other} at dock {rng.randrange(9)}. She was with {rng.choice(SPELLINGS)}."
    old = rng.choice(ids) if ids else None
    cited = {"sources": [old] if old and rng.random() < 0.4 else [], "author": rng.choice((None, *NAMES[:4]))}
    trust = {"trust": "untrusted"} if rng.random() < 0.15 else {}
    calls = [
        *[lambda: view.remember(text, metadata={"role": rng.choice(("user", "user", "assistant"))}, **cited)] * 4,
        *[lambda: view.note(text, **cited, **trust)] * 2,
        *[lambda: mem.restrict(name, scope=scope or None, mentions=rng.random() < 0.8)] * 2,
        lambda: view.note("It is over.", supersedes=[old]),
        lambda: view.set(name, "knows", other, **cited, **trust),
        lambda: view.set(name, "email", "ann@example.com", **cited, **trust),
        lambda: view.set(name, "phone", "+44 7700 900123"),
        lambda: view.set("user", "name", name),
        lambda: view.alias(name, other, **trust),
        lambda: view.retract(old),
        lambda: view.approve(old),
        lambda: view.rectify(old, text=text),
        lambda: mem.erase(records=[old], scrub=False),
        lambda: mem.erase(subject=name, scope=scope or None, scrub=False),
        lambda: [mem.unrestrict(one.subject, scope=one.scope or None) for one in mem.restrictions()[:1]],
    ]
    with suppress(whilom.InputError, whilom.NotFoundError, whilom.ScopeError):
        done = rng.choice(calls)()
        ids += [done.id] if isinstance(done, whilom.WriteReport) else []


def test_after_every_change_they_hide_what_they_would_from_scratch(place):
    hidden = 0
    for seed in range(SCALE * {"networkx": 4, "sqlite": 1, "neo4j": 1}[place.kind]):
        rng, ids, mem = random.Random(seed), [], place.open(str(seed), embedder=None, audit_reads=False)
        mem.restrict(rng.choice(NAMES))
        for step in range(40 if place.kind != "neo4j" else 8):
            act(rng, mem, ids)
            assert place.kind == "neo4j" or mem.check().ok, (seed, step)
        assert mem.check().ok, seed
        hidden += len(mem._connection.store.read(mem.tenant, lambda tx: tx.records("restricted")))
    assert hidden


@pytest.fixture
def one(make_place):
    return make_place("sqlite").open(embedder=None)


def index(mem):
    return mem._connection.store.read(mem.tenant, lambda tx: tx.items(shelves.RESTRICTED))


def lose(mem, start):
    lost = dict.fromkeys(key for key in index(mem) if key.startswith(start))
    mem._connection.store.write(mem.tenant, lambda tx: tx.put_items(shelves.RESTRICTED, lost))


def test_a_name_that_arrives_with_other_spacing_is_hidden_and_a_part_of_it_is_not(one):
    one.restrict("Ronald McDonald")
    one.note("Ronald Mc Donald rang. Ronald Smith did too.")
    assert texts(one) == ["Ronald Smith did too."]


@pytest.mark.parametrize("start", ["on:", "by:", "of:"])
def test_check_finds_a_damaged_index_and_a_repair_mends_it(one, start):
    one.note("Old.", author=PRIYA)
    made = one.restrict(PRIYA)
    lose(one, start)
    assert one.check().misjudged == (made.id,)
    assert one.check(repair=True).repaired
    assert (one.note("New.", author=PRIYA).restricted, one.check().ok) == (True, True)


def test_check_finds_an_index_that_has_another_secret(one):
    made = one.restrict(PRIYA)
    one._connection.store.write(one.tenant, lambda tx: tx.put_head(tx.head()._replace(secret="0" * 64)))
    assert one.check().misjudged == (made.id,)


@pytest.mark.parametrize("through", ["archive", "copy"])
def test_a_restriction_hides_what_comes_after_the_tenant_has_moved(place, tmp_path, through):
    moved = place.open(embedder=None)
    with whilom.open(":memory:", tenant=moved.tenant, embedder=None) as first:
        first.note("Old.", author=PRIYA)
        first.restrict(PRIYA)
        if through == "archive":
            first.scoped(whilom.ANY).export(tmp_path / "all.jsonl")
            moved.import_archive(tmp_path / "all.jsonl")
        else:
            whilom.copy(first, moved)
    moved.note("New.", author=PRIYA)
    moved.note("Priya Nair rang. Priya Naird did too.")
    assert (texts(moved), moved.check().ok) == (["Priya Naird did too."], True)


def test_a_missing_index_is_built_by_the_next_write(one):
    one.note("Hers.", author=PRIYA)
    one.note("His.", author="Bo Chen")
    for name in (PRIYA, "Bo Chen"):
        one.restrict(name)
    lose(one, "")
    one.unrestrict("Bo Chen")
    assert (texts(one), one.note("New.", author=PRIYA).restricted, one.check().ok) == (["His."], True, True)


def test_the_index_has_no_name_and_goes_with_the_subject(place):
    mem = place.open(embedder=None)
    mem.scoped(user="u_81f3").remember("Hello.", author=PRIYA)
    mem.note("Priya Nair rang. It rained.")
    mem.restrict(PRIYA)
    assert [word for word in ("priya", "nair", "u_81f3") if word in str(index(mem)).lower()] == []
    mem.erase(subject=PRIYA)
    assert (index(mem), "priya" in traces.held(place, mem)) == ({"-": "[]"}, False)
