"""Wordings that must not lead to another person's data, or to a value of another time. With and without a model."""

import multiprocessing
from datetime import date

import pytest

import whilom
from whilom.runtime.indexing import Indexer


@pytest.fixture(params=["default", None])
def mem(request):
    with whilom.open(":memory:", embedder=request.param, clock=lambda: "2025-06-15") as memory:
        yield memory


def texts(answer):
    return [item.text for item in answer.items]


def objects(answer):
    return [item.fact.object for item in answer.items if item.fact]


def test_a_fact_about_someone_else_is_not_the_answer(mem):
    mem.set("Bob", "manager", "Alice")
    mem.set("Alice", "salary", 90_000)
    mem.set("Alice", "phone number", whilom.Literal("555 0100"))
    for question in ("What is Bob's salary?", "What is Bob's phone number?", "what is carol's salary?", "Carol salary"):
        assert not [text for text in texts(mem.recall(question)) if text.startswith("Alice")], question
    assert 90_000 in objects(mem.recall("What is the salary of Bob's manager?"))


def test_a_yes_or_no_question_gets_the_named_subjects_fact(mem):
    mem.set("Dock 14", "status", "closed")
    mem.set("Dock 15", "status", "open")
    assert texts(mem.recall("Is Dock 14 open?", floor=0))[0] == "Dock 14 status closed"
    assert "Dock 15 status open" not in texts(mem.recall("Is Dock 14 open?"))


def test_one_persons_i_is_not_anothers(mem):
    mem.remember("I live in Pune.", author="Priya Nair")
    mem.set("Priya Nair", "lives in", "Pune")
    assert mem.recall("Where do I live?", asker="Zed").abstained
    assert mem.recall("Where does Priya Shah live?").applied.names == ()
    assert len(mem.recall("Where do I live?", asker="Priya Nair").items) == 2
    assert len(mem.recall("What do you know about me?", asker="Priya Nair").items) == 2


@pytest.fixture
def plans(mem):
    for plan, start in (("Basic", "2024-02"), ("Pro", "2025-01"), ("Max", "2026-01")):
        mem.set("Acme", "plan", plan, valid_from=start)
    return mem


@pytest.mark.parametrize(
    "question",
    [
        "Which plan should I use to bill Acme?",
        "What plan is Acme on? I forgot it earlier.",
        "I need to change Acme's plan, what is it?",
        "I was wondering what plan Acme is on",
        "Acme signed up in February 2024. What plan are they on?",
        "Acme visited us in 2018; what plan are they on?",
        "Will you tell me what plan Acme is on?",
        "I'm going to call Acme. What plan are they on?",
        "What plan has Acme been on since March 2025?",
    ],
)
def test_a_question_about_the_present_gets_only_the_present(plans, question):
    assert objects(plans.recall(question, floor=0)) == ["Pro"]


@pytest.mark.parametrize(
    "question",
    [
        "Acme signed up in February 2024. What plan were they on?",
        "What plan did Acme use to be on?",
        "What was Acme's old plan?",
        "What was Acme's first plan?",
        "Which plan did Dr. Lee's client Acme have in 2024?",
    ],
)
def test_a_question_about_the_past_gets_it_first(plans, question):
    assert objects(plans.recall(question, floor=0))[0] == "Basic"


def test_a_month_with_no_tense_may_be_the_coming_one(mem):
    mem.set("Licence", "due", date(2025, 9, 1), valid_from="2025-01-01")
    assert objects(mem.recall("What is due in September?")) == [date(2025, 9, 1)]


def test_an_event_is_an_end_of_a_fact_or_all_of_it(mem):
    for city, start in (("Paris", 2015), ("Berlin", 2019), ("Lyon", 2023)):
        mem.set("Al", "lives in", city, valid_from=start)
    mem.set("Al", "works at", "Initech", valid_from=2016, valid_to=2021)

    def cities(question):
        return [found for found in objects(mem.recall(question, floor=0)) if found != "Initech"]

    assert cities("Where did Al live after Paris?") == ["Berlin", "Lyon"]
    assert set(cities("Where did Al live when she worked at Initech?")) == {"Paris", "Berlin"}
    assert cities("Where did Al live when she joined Initech?") == ["Paris"]
    assert cities("Where did Al live when she left Initech?") == ["Berlin"]


def test_a_habit_is_no_event(mem):
    mem.remember("We ship an order every day.", at=2020)
    steps = mem.procedure("Ship an order", "Check the address.", at=2024)
    answer = mem.recall("What do I check before I ship an order?")
    assert (answer.items[0].id, answer.applied.times) == (steps.id, ())


def test_an_event_at_the_end_of_time_is_no_error(mem):
    mem.remember("The pump is fixed.", at="9999-12-31T23:59:59.999999")
    assert texts(mem.recall("What was the state after the pump was fixed?", floor=0)) == ["The pump is fixed."]


def test_a_procedure_is_in_force_from_its_date_and_in_its_scope(mem):
    first = mem.procedure("Refund", "Call finance to change the order.", at=2024, trust="verified")
    second = mem.procedure("Refund", "Use the portal.", at=2025)
    mem.procedure("Refund", "Use vouchers.", at=2026)
    local = mem.scoped(region="IN").procedure("Refund", "Use UPI.", at=2020)

    def found(question, **filters):
        return [item.id for item in mem.recall(question, floor=0, **filters).items]

    assert found("How do I change a refund?") == found("refund", during=("2025-03", "2025-04")) == [second.id]
    assert found("How did we refund in March 2024?") == [first.id]
    assert found("How do I refund?", scope={"region": "IN"}) == [local.id]
    assert mem.recall("refund").contradictions == (whilom.Contradiction(kind="displaced", ids=(second.id, first.id)),)


def test_a_text_that_rests_on_claims_that_no_longer_hold_says_so(mem):
    told = mem.remember("Acme is on the Basic plan.", at=2024)
    mem.retract(mem.set("Acme", "plan", "Basic", sources=[told.id]).id)
    claim = mem.set("Acme", "seats", 5, valid_from=2024)
    mem.note("Acme is a small account.", sources=[claim.id])

    def flags():
        return {item.kind: item.superseded for item in mem.recall("Acme", kinds=["episode", "note"], floor=0).items}

    assert flags() == {"episode": True, "note": False}
    mem.set("Acme", "seats", 500, valid_from=2025)
    assert flags() == {"episode": True, "note": True}


def test_the_later_of_two_disagreeing_notes_comes_first_and_is_flagged_even_alone(mem):
    new, old = mem.note("Alice lives in Lyon.", at=2024), mem.note("Alice lives in Paris.", at=2020)
    answer = mem.recall("Does Alice live in Paris?", k=1)
    assert answer.contradictions == (whilom.Contradiction(kind="disagreement", ids=(new.id, old.id)),)


def test_later_news_in_other_words_is_not_left_out():
    with whilom.open(":memory:") as mem:
        mem.remember("I live in Paris.", author="Alice", at=2020)
        mem.remember("I moved to Lyon.", author="Alice", at=2024)
        assert "I moved to Lyon." in texts(mem.recall("Where does Alice live now?"))


def test_vowel_signs_do_not_split_a_word(mem):
    mem.remember("राम दिल्ली में रहता है।")
    mem.remember("मेरी कार का रंग नीला है।")
    assert texts(mem.recall("कार का रंग"))[0] == "मेरी कार का रंग नीला है।"


def test_a_small_budget_keeps_the_sentence_that_answers(mem):
    filler = "The committee met and adjourned. " * 12
    mem.note(f"{filler}The vault code is 4471. {filler}")
    assert "The vault code is 4471." in mem.recall("What is the vault code?", budget=150).prompt


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_that_is_forked_while_the_index_loads_can_recall(mem):
    mem.remember("The kiln is hot.")
    mem.recall("kiln")
    with mem._connection.cache(Indexer).shards.every()[0].loading:
        child = multiprocessing.get_context("fork").Process(target=lambda: mem.recall("kiln").items[0], daemon=True)
        child.start()
    child.join(60)
    assert child.exitcode == 0
