"""An erasure or a restriction finds its records before it takes the lock, and misses nothing that came between."""

from itertools import count

import pytest

import whilom
from support.people import PRIYA, texts
from support.watching import before_each_write
from whilom.engine.privacy import findings


@pytest.fixture
def pair(place):
    """Two handles on one store. The second stands for another process."""
    mem, other = (place.open(embedder=None, audit_reads=False) for _ in range(2))
    yield mem, other
    assert mem.check().ok


def once(*writes):
    waiting = list(writes)

    def intrude():
        while waiting:
            waiting.pop(0)()

    return intrude


@pytest.mark.parametrize("call", ["erase", "restrict"])
def test_what_is_written_or_changed_after_the_search_is_caught(pair, call):
    mem, other = pair
    own = mem.scoped(user="u1").remember("Hello.", author=PRIYA)
    mem.note("Annie Oakes has a cough. It rained.")
    mem.note("Omar Haddad left. Priya Nair came. It snowed.")
    mistake = mem.alias(PRIYA, "Bo Chen")
    mem.note("Bo Chen rang.")
    mem.scoped(user="u2").remember("Mine.", author="Priya Nairn")
    meanwhile = once(
        lambda: other.scoped(user="u1").note("A late word."),
        lambda: other.scoped(user="u1").set("Acme", "mood", "Calm", sources=[own.id]),
        lambda: other.alias(PRIYA, "Annie Oakes"),
        lambda: other.retract(mistake.id),
        lambda: other.erase(subject="Omar Haddad"),
    )
    with before_each_write(mem, meanwhile):
        getattr(mem, call)(subject=PRIYA)
    assert (texts(mem), mem.scoped(whilom.ANY).facts()) == (["It rained.", "It snowed.", "Bo Chen rang.", "Mine."], [])


def test_a_cut_is_made_in_the_text_as_another_erasure_has_left_it(pair):
    mem, other = pair
    mem.note("Omar Haddad left. Priya Nair came. It snowed.")
    with before_each_write(mem, once(lambda: other.erase(subject="Omar Haddad"))):
        mem.erase(subject=PRIYA)
    assert texts(mem) == ["It snowed."]


def test_a_plan_is_refused_for_what_came_just_before_the_lock(pair):
    mem, other = pair
    mem.note("Old.", author=PRIYA)
    plan = mem.plan_erasure(subject=PRIYA)
    with before_each_write(mem, once(lambda: other.note("New.", author=PRIYA))), pytest.raises(whilom.PlanChangedError):
        mem.erase(plan)
    assert texts(mem) == ["Old.", "New."]


def test_it_finishes_though_the_subject_writes_before_every_lock(pair):
    mem, other = pair
    numbers, written = count(), []
    mem.scoped(user="u1").note("First.")
    with before_each_write(mem, lambda: written.append(other.scoped(user="u1").note(f"Word {next(numbers)}.").id)):
        receipt = mem.erase(scope={"user": "u1"})
    # One write erases, and the next only forgets the request.
    assert (len(written), len(receipt.records), written[0] in receipt.records) == (2, 2, True)


@pytest.mark.parametrize("call", ["erase", "restrict"])
@pytest.mark.parametrize(("news", "examined"), [("It rained.", 0), ("Priya Nair rang.", 1)])
def test_only_what_is_new_is_examined_under_the_lock(make_place, monkeypatch, call, news, examined):
    mem = make_place("sqlite").open(embedder=None, audit_reads=False)
    for number in range(5):
        mem.note(f"Priya Nair paid bill {number}. Fine.")
    seen, examine = [], findings.examine
    monkeypatch.setattr(findings, "examine", lambda *args, **options: seen.append(1) or examine(*args, **options))
    with before_each_write(mem, once(lambda: mem.note(news), seen.clear)):
        getattr(mem, call)(subject=PRIYA)
    assert (len(seen), "Priya" in str(texts(mem))) == (examined, False)
