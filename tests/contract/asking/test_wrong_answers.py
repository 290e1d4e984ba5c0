"""Questions that resemble one which the graph can answer, and mean something else."""

import pytest

import whilom
from support import traces
from whilom.engine.ports import scanning

FACTS = [
    ("Anna Kowalski", "works_at", "St Mary Hospital", "2015-01-01", "2021-01-01"),
    ("Anna Kowalski", "works_at", "Riverside Clinic", "2021-01-01"),
    ("Anna Kowalski", "treats", "Tom Becker"),
    ("Anna Kowalski", "treats", "Lucy Chen"),
    ("Anna Kowalski", "treats", "Omar Haddad", "2019-01-01", "2023-03-01"),
    ("Tom Becker", "takes", "Warfarin", "2021-01-01", "2024-01-01"),
    ("Tom Becker", "takes", "Metformin"),
    ("Tom Becker", "age", 64),
    ("Tom Becker", "lives_in", "Leeds"),
    ("Tom Becker", "child", "Mia Becker"),
    ("Tom Becker", "child", "Noah Becker"),
    ("Tom Becker", "is_vegetarian", False),
    ("Tom Becker", "smoker", "no"),
    ("Tom Becker", "allergy", "none"),
    ("Lucy Chen", "is_vegetarian", True),
    ("Lucy Chen", "does_not_eat", "Pork"),
    ("Lucy Chen", "former_employer", "Barclays"),
    ("Lucy Chen", "applied_to", "Google"),
    ("Lucy Chen", "mother_in_law", "Berta"),
    ("Lucy Chen", "manager_email", "kim@example.org"),
    ("Lucy Chen", "favourite_city", "Rome"),
    ("Lucy Chen", "lives_with", "Pia"),
    ("Lucy Chen", "birth_city", "Bonn"),
    ("Lucy Chen", "dog_name", "Fido"),
    ("Lucy Chen", "brother", "Max"),
    ("Lucy Chen", "sister", "Zoe"),
    ("Riverside Clinic", "located_in", "Leeds"),
    ("Riverside Clinic", "beds", 40),
    ("Riverside Clinic", "monthly_rent", 9000),
    ("Riverside Clinic", "director", "Priya Nair", "2019-01-01", "2026-03-01"),
    ("Riverside Clinic", "director", "Helen Park", "2026-03-01"),
    ("St Mary Hospital", "deputy_director", "Ravi Rao"),
    ("Audit", "blocks", "Launch"),
    ("Launch", "blocks", "Roadshow"),
]
ANSWERS = {
    "Where does Anna work?": ("Riverside Clinic",),
    "What does Tom take?": ("Metformin",),
    "What did Tom take in 2025?": ("Metformin",),
    "Has Tom stopped taking Warfarin?": (True,),
    "Has Tom stopped taking Metformin?": (False,),
    "Did Anna leave Riverside Clinic?": (False,),
    "Did Anna leave St Mary Hospital?": (True,),
    "Is Helen Park a former director of Riverside Clinic?": (False,),
    "Is Priya Nair a former director of Riverside Clinic?": (True,),
    "Who no longer treats Omar?": ("Anna Kowalski",),
    "Is Tom vegetarian?": (False,),
    "Is Lucy vegetarian?": (True,),
    "Is Tom a smoker?": (False,),
    "Does Tom have an allergy?": (False,),
    "Which of Anna's patients are vegetarian?": ("Lucy Chen",),
    "How many of Anna's patients are vegetarian?": (1,),
    "What does Lucy not eat?": ("Pork",),
    "Who is Lucy's former employer?": ("Barclays",),
    "What is Lucy's favourite city?": ("Rome",),
    "Who is the deputy director of St Mary Hospital?": ("Ravi Rao",),
    "What is the rent of Riverside Clinic?": (9000,),
    "What blocks Launch?": ("Audit",),
    "What does Launch block?": ("Roadshow",),
}
UNANSWERABLE = [
    "Do all of Anna's patients live in Leeds?",
    "Was Helen Park the first director of Riverside Clinic?",
    "Did Anna work at St Mary Hospital throughout 2014 to 2020?",
    "Does Riverside Clinic have no director?",
    "If Helen Park left, who directs Riverside Clinic?",
    "Who is the next director of Riverside Clinic?",
    "Who is the finance director of Riverside Clinic?",
    "Who is the director of St Mary Hospital?",
    "Who audited Riverside Clinic from 2019 to 2026?",
    "Who was the director of the largest museum in Norway from 2019 to 2026?",
    "What is the annual rent of Riverside Clinic?",
    "How many beds does Riverside Clinic need?",
    "Who wants to treat Lucy?",
    "Which elderly patients does Anna treat?",
    "Who works with Anna?",
    "Who lives near Leeds?",
    "Who lives outside Leeds?",
    "How many daughters does Tom have?",
    "Who is Tom's youngest child?",
    "How many siblings does Lucy have?",
    "Does Lucy eat pork?",
    "Where does Lucy work?",
    "Is Lucy at Google?",
    "Who is Lucy's mother?",
    "Who is Lucy's manager?",
    "What is Lucy's email?",
    "Where does Lucy live?",
    "Which city does Lucy live in?",
    "What is Lucy's name?",
]


def _clinic(**options):
    mem = whilom.open(":memory:", clock=lambda: "2030-01-01", **options)
    with mem.batch() as batch:
        for subject, predicate, value, *held in FACTS:
            start, end, *_ = [*(held or ["2010"]), None]
            batch.add(subject, predicate, value, valid_from=start, valid_to=end)
    return mem


@pytest.mark.parametrize("embedder", ["default", None])
def test_no_word_that_changes_the_answer_is_passed_over(embedder):
    with _clinic(embedder=embedder) as mem:
        answers = {question: mem.ask(question) for question in (*ANSWERS, *UNANSWERABLE)}
        assert {q: answer.values for q, answer in answers.items()} == ANSWERS | dict.fromkeys(UNANSWERABLE, ())
        assert all(answer.values == mem.ask(answer.query).values for answer in answers.values() if answer.values)


def test_a_word_that_is_said_twice_is_two_steps():
    with whilom.open(":memory:", embedder=None) as mem:
        mem.set("Acme", "account manager", "Tomas")
        mem.set("Tomas", "manager", "Noor")
        forms = ("is the manager of Acme's account manager", "manages Acme's account manager", "manages Acme's account")
        assert [mem.ask(f"Who {form}?").values for form in forms] == [("Noor",), ("Noor",), ("Tomas",)]


def test_a_fact_that_ended_on_a_months_first_day_answers_for_that_month_alone_and_says_so():
    with _clinic(embedder=None) as mem:
        answer = mem.ask("Who treated Omar in March 2023?")
        assert (answer.values, answer.confidence) == (("Anna Kowalski",), 0.5)
        assert "ended on 2023-03-01" in answer.reason
        assert mem.ask("Who was the director of Riverside Clinic in March 2026?").values == ("Helen Park",)
        assert mem.ask("Who treated Omar in April 2023?").values == ()
        assert mem.ask("Who treated Omar on 1 March 2023?").values == ()
        assert mem.ask("Who treats Omar?", as_of="2023-03").values == ()
        assert mem.ask("Who took Warfarin in 2024?").values == ()


def test_a_question_reads_no_other_users_names(place, clock, monkeypatch):
    monkeypatch.setattr(scanning, "PAGE", 2)
    mem = place.open(clock=clock, embedder=None)
    ann, anna, odd = (mem.scoped(user=user) for user in ("ann", "ann b", "-"))
    mem.set("Acme", "owner", "Dana")
    for town in ("Lyon", "Graz", "Oslo"):
        ann.add("Dana", "visited", town)
        anna.add("Zebedee", "visited", town)
    odd.add("Dana", "visited", "Bern")
    question = "Where has the owner of Acme visited?"
    fresh = place.open(clock=clock, embedder=None)
    assert set(fresh.scoped(user="ann").ask(question).values) == {"Lyon", "Graz", "Oslo"}
    assert fresh.scoped(user="-").ask(question).values == ("Bern",)
    assert "zebedee" not in traces.cached(fresh) or place.kind == "networkx"
    ann.add("Kim", "visited", "Pisa")
    assert fresh.scoped(user=whilom.ANY).ask("Who visited Lyon?").values == ("Dana", "Zebedee")
    assert fresh.scoped(user="ann").ask("Who visited Pisa?").values == ("Kim",)


def test_a_query_with_a_misspelt_name_says_so_without_showing_anyone_elses(firm):
    firm.scoped(user="bob").set("Dana", "plann", "Secret")
    owned = {"start": "Dana", "steps": [{"predicate": "owner", "inverse": True}], "returns": "count"}
    assert "No fact has the name 'Dana'" in firm.ask(owned).reason
    assert firm.ask(owned | {"start": "Maria Silva"}).reason is None
    others = {"predicate": "owner", "inverse": True, "where": [{"predicate": "plann", "op": "not", "value": "Pro"}]}
    reason = firm.ask({"start": "Dana Whitfield", "steps": [others]}).reason
    assert reason == "No fact has the predicate 'plann'. Did you mean 'plan'?"
