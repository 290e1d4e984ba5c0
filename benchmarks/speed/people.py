"""Invented people with five facts each. All are current, so no side can narrow a search by time."""

import random
from itertools import product

PREDICATES = ("employer", "city", "plan", "team", "language")
SINCE, CHANGED = "2020-01-01", "2024-01-01"
VALUES = 200

_SYLLABLES = [first + second for first, second in product("bdfgklmnprtvz", "aiou")]
_WORDS = random.Random(0).sample(["".join(three).title() for three in product(_SYLLABLES, repeat=3)], 2_000)
_NAMES = _WORDS[len(PREDICATES) * VALUES :]


def _value(predicate, number):
    return _WORDS[PREDICATES.index(predicate) * VALUES + number]


def facts(size):
    """Each is (subject, predicate, object)."""
    rng = random.Random(size)
    pairs = (divmod(number, 500) for number in rng.sample(range(500 * 500), size // len(PREDICATES)))
    subjects = [f"{_NAMES[first]} {_NAMES[500 + last]}" for first, last in pairs]
    return [(who, what, _value(what, rng.randrange(VALUES))) for who, what in product(subjects, PREDICATES)]


def changes(rng, facts, count):
    """Pairs of a fact and the one that replaces it. Its value is one that is already stored."""
    values = {what: sorted({value for _, predicate, value in facts if predicate == what}) for what in PREDICATES}
    return [
        ((who, what, old), (who, what, rng.choice([value for value in values[what] if value != old])))
        for who, what, old in rng.sample(facts, count)
    ]


def after(facts, changes):
    replaced = dict(changes)
    return [replaced.get(fact, fact) for fact in facts]


def text(fact):
    return " ".join(fact)


def question(fact):
    return f"What is the {fact[1]} of {fact[0]}?"
