"""A later text in the same words, but of another thing, is no news of an item."""

import pytest

import whilom

RULE = "Only {} may sign off repairs to the {} at {}."
BOUGHT = "We bought the {} at {} from supplier {}."


@pytest.fixture(params=["default", None])
def mem(request):
    with whilom.open(":memory:", embedder=request.param) as mem:
        yield mem


def first(mem, question, texts):
    for month, text in enumerate(texts, 1):
        mem.remember(text, at=f"2024-{month:02}-01")
    item = mem.recall(question).items[0]
    return item.text, item.perhaps_outdated


def test_the_rule_for_another_site_or_machine_does_not_come_first(mem):
    rules = [("Emil", "freezer", "Riga"), ("Bob", "conveyor", "Riga"), ("Ana", "freezer", "Gdansk")]
    texts = [RULE.format(*rule) for rule in rules]
    assert first(mem, "Who may sign off repairs to the freezer at Riga?", texts) == (texts[0], False)


def test_another_machines_number_outdates_nothing_and_its_own_does(mem):
    question, texts = "Which supplier did the boiler at Cork come from?", [BOUGHT.format("boiler", "Cork", 70)]
    texts += [BOUGHT.format("conveyor", "Cork", 80), BOUGHT.format("boiler", "Split", 23)]
    assert first(mem, question, texts) == (texts[0], False)
    mem.remember(again := BOUGHT.format("boiler", "Cork", 12), at="2024-09-01")
    assert mem.recall(question).items[0].text == again
