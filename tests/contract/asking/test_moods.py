"""What is the case doesn't answer what can, must or might be, nor the other way round."""

import pytest

import whilom

FACTS = [
    ("Anna", "works_at", "Acme"),
    ("Anna", "lives_in", "Leeds"),
    ("Anna", "speaks", "Polish"),
    ("Anna", "email", "anna@example.org"),
    ("Anna", "reports_to", "Tom"),
    ("Tom", "can_approve", "Refunds"),
    ("Tom", "wants_to_learn", "Welsh"),
    ("Tom", "must_complete", "Fire Training"),
    ("Tom", "plans_to_join", "Globex"),
    ("Tom", "takes", "Warfarin"),
    ("Tom", "should_avoid", "Grapefruit"),
    ("Tom", "wants", "Bike"),
    ("Acme", "plan", "Pro"),
    ("Acme", "owner", "Dana"),
    ("Acme", "internet_provider", "Zen"),
    ("May", "lives_in", "Rome"),
]
UNANSWERABLE = [
    *(f"Where {modal} Anna work?" for modal in ("can", "could", "may", "might", "must", "shall", "should", "would")),
    *(f"Where does Anna {verb} to live?" for verb in ("want", "hope", "plan", "intend", "have", "need")),
    *(f"Where is Anna {word} to work?" for word in ("able", "allowed", "supposed", "likely")),
    *(f"where {denial} anna work" for denial in ("can't", "cant", "cannot", "doesn't", "doesnt")),
    "Where'd Anna like to work?",
    "Can you tell me where Anna can work?",
    "Where could Anna work from 2020 to 2024?",
    "What can Tom take?",
    "Who would be the owner of Acme?",
    "What plan does Acme want?",
    "What plan is Acme considering?",
    "Suppose Anna moved. Where does she live?",
    "What did Tom complete?",
    "What did Tom join?",
    "Does Tom approve Refunds?",
]
POLITE = [
    "Can you tell me where Anna works?",
    "May I ask where Anna works?",
    "Would you mind telling me where Anna works?",
    "Would you happen to know where Anna works?",
    "I'd like to know where Anna works.",
    "I can't remember where Anna works",
    "Where does Anna work, if you can tell me?",
    "Where does Anna work, could you tell me?",
]
ANSWERS = {
    "Could I have Anna's email?": "anna@example.org",
    "Can you check whether Anna works at Acme?": True,
    "What languages can Anna speak?": "Polish",
    "Can Anna speak Polish?": True,
    "Who may approve Refunds?": "Tom",
    "Can Tom approve Refunds?": True,
    "What can Anna's manager approve?": "Refunds",
    "What does Tom want to learn?": "Welsh",
    "What would Tom like to learn?": "Welsh",
    "What does Tom want?": "Bike",
    "What does Tom have to complete?": "Fire Training",
    "What does Tom plan to join?": "Globex",
    "What should Tom avoid?": "Grapefruit",
    "What plan is Acme on?": "Pro",
    "Who is the internet provider of Acme?": "Zen",
    "Where does May live?": "Rome",
} | dict.fromkeys(POLITE, "Acme")


@pytest.mark.parametrize("embedder", ["default", None])
def test_a_question_is_answered_only_by_a_fact_in_its_own_mood(embedder):
    with whilom.open(":memory:", embedder=embedder) as mem:
        for fact in FACTS:
            mem.set(*fact, valid_from="2020")
        expected = {question: (value,) for question, value in ANSWERS.items()} | dict.fromkeys(UNANSWERABLE, ())
        assert {question: mem.ask(question).values for question in expected} == expected
        assert "what can, should or might be" in mem.ask("Where can Anna work?").reason
        assert mem.recall("Where can Anna work?").answer is None
