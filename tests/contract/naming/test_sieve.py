"""The sieve spares a write its search for similar names only where the search would find none."""

from contextlib import suppress
from itertools import combinations

import pytest

from whilom.engine.model import names
from whilom.engine.naming import likeness, predicates
from whilom.engine.naming.resolving import Resolver
from whilom.engine.naming.sieve import features

ENTITIES = """Acme; ACME Inc; The Acme Co; Ac-me; Acme Labs; IBM; International Business Machines; Priya Nair;
    Nair, Priya; P. Nair; P Nair; Priya K. Nair; Priya; Nair; Dr Priya Nair; Priya Nayr; Pryia; Priyaa; Pria; Sam Lee;
    Samuel Lee; Sam Lee Jr; Plan 7; Plan-7; plan7; Núñez; Nunez; Llanfairpwllgwyngyllgogerych; Basic; Basics; Bxsic;
    Llanfairpwllgwyngyllgogerich; Llanfairpwllgwynygllgogerych; Llanfairpwllgwygnyllgogerych"""
PREDICATES = """lives_in home_city residence livesIn owns owned_by owner_of phone phone_number work_phone employer
    works_at works_for colour color colours has_colour plan_name planname chair chairs chaired_by seat_cuont seat_count
    seats_count saets_count"""


def slipped(word):
    for at in range(1, len(word)):
        start, rest = word[:at], word[at:]
        yield from (start + rest[1:], start + rest[:2][::-1] + rest[2:], start + "q" + rest, start + "q" + rest[1:])


def test_names_that_are_alike_share_a_feature():
    entities = [name.strip() for name in ENTITIES.split(";")]
    pairs = [*combinations(entities, 2), *((name, other) for name in entities for other in slipped(name))]
    alike = [(names.ENTITY, *pair) for pair in pairs if likeness.why_alike(*pair)]
    words = PREDICATES.split()
    pairs = [*combinations(words, 2), *((name, other) for name in words for other in slipped(name))]
    alike += [(names.PREDICATE, *pair) for pair in pairs if predicates.compare(*map(predicates.parsed, pair))]
    assert len(alike) > 1_000
    assert [pair for kind, *pair in alike if not features(kind, pair[0]) & features(kind, pair[1])] == []


@pytest.fixture
def searches(monkeypatch):
    made = []
    real = Resolver.of_writes
    monkeypatch.setattr(Resolver, "of_writes", lambda self, firsts: made.extend(firsts) or real(self, firsts))
    return made


def candidates(report):
    return [name for one in report.similar for name in one.candidates]


def test_other_users_names_cause_no_search_and_another_process_is_caught_up_with(place, searches):
    mem, other = place.open(), place.open()
    ann = mem.scoped(user="ann")
    other.scoped(user="anna").set("user", "employer", "Acme Inc")
    assert (candidates(ann.set("user", "employer", "Acme")), searches) == ([], [])
    other.scoped(user="ann").add("user", "knows", "Priya Nair")
    other.add("Globex", "is_in", "Lisbon")
    assert candidates(ann.add("user", "knows", "P. Nair")) == ["Priya Nair"]
    assert candidates(ann.set("user", "employer", "Globex Ltd")) == ["Globex"]


def test_a_write_that_was_rolled_back_hides_no_other_with_its_sequence_number(make_place):
    place, failing = make_place("sqlite"), []
    mem, other = place.open(), place.open()
    write = mem._connection.store.write
    mem._connection.store.write = lambda tenant, work: write(tenant, lambda tx: [work(tx), 1 / (not failing)][0])
    mem.add("Acme", "knows", "Ann")
    failing.append(True)
    with suppress(ZeroDivisionError):
        mem.add("Acme", "knows", "Bob")
    failing.clear()
    other.add("Acme", "knows", "Priya Nair")
    assert candidates(mem.add("Acme", "knows", "P. Nair")) == ["Priya Nair"]


def test_a_scope_too_large_to_learn_is_searched(make_place):
    place = make_place("sqlite")
    with place.open().batch() as batch:
        for name in [*(f"Order {number}" for number in range(150)), "Priya Nair"]:
            batch.add("Acme", "has", name)
    assert candidates(place.open().scoped(user="ann").add("user", "knows", "P. Nair")) == ["Priya Nair"]
