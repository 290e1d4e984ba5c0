"""Hypothesis strategies that spoil good input, and a limit on the work that one input may cause."""

import copy
import json
import os
import random
import re
import signal
from contextlib import contextmanager

import hypothesis
from hypothesis import strategies as st

import whilom

SCALE = int(os.environ.get("WHILOM_TEST_SCALE", "1"))
HANG_SECONDS = 20

AWKWARD = [
    *"\0\t\r\n \"'\\`,;|:=#/%$.-+*()[]{}<>",
    *"\x1a\x85\xa0\u2028\ufeff\u202e\u0301\U0001f642\u0130\xdf\xb2\u0663\uff11\ud800",
    *("", "0", "-1", "00", "13", "31", "60", "0001", "9999", "10000", "1e999", "1e-999", "NaN", "null", "true"),
    *("9" * 19, "9" * 400, "9" * 5000, "\\u0000", "\\ud800", "0001-01-01T00:00+14:00", "9999-12-31T23:59:59-12:00"),
]
JSON_VALUES = [
    *(None, True, False, 0, -1, 1.5, 2**63, -(10**30), 10**400, 1e308, float("nan"), float("inf")),
    *([], {}, [[]], [{}], [None], [1], ["x"], {"": None}, {"text": 1}, "x" * 1001, " ", "0001", "9999-12-31", *AWKWARD),
]
# Hypothesis's own choices favour the first few, and would leave most of a sample unspoilt.
_CHANCE = st.binary(min_size=8, max_size=8).map(random.Random)


def fuzzed(examples, **strategies):
    """The same inputs on every run at one scale. Another scale gives more, and other ones."""
    settings = hypothesis.settings(
        max_examples=examples * SCALE,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
    )
    given = hypothesis.given(**{name: strategy.map(_noted) for name, strategy in strategies.items()})
    return lambda test: hypothesis.seed(SCALE)(settings(given(test)))


def _noted(value):
    """A failure would otherwise show only the seed that its input was made from."""
    hypothesis.note(value)
    return value


class Hang(BaseException):
    """Not an Exception, so that the product can't catch it."""


@contextmanager
def survived():
    """Gives a list that holds the WhilomError, if one is raised. Processor time is limited, so load can't fail it."""

    def give_up(*_):
        raise Hang

    refusals, before = [], signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        yield refusals
    except whilom.WhilomError as error:
        refusals.append(error)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def spoilt_text(samples, words=()):
    """A sample with a few of its tokens dropped, replaced, repeated or cut off."""
    return _CHANCE.map(lambda rng: _spoilt(rng, rng.choice(samples), words))


def _spoilt(rng, text, words=()):
    tokens = re.findall(r"\w+|\W", text)
    pools = [AWKWARD, [*words, *tokens], [str(rng.randrange(100)), chr(rng.randrange(0x3000))]]
    for _ in range(rng.choice([1, 1, 2, 3])):
        at = rng.randrange(len(tokens) + 1)
        end, other = at + rng.randint(1, 4), rng.choice(rng.choice(pools))
        match rng.choice(["replace", "replace", "replace", "insert", "insert", "drop", "repeat", "cut"]):
            case "replace":
                tokens[at : at + 1] = [other]
            case "insert":
                tokens.insert(at, other)
            case "drop":
                del tokens[at:end]
            case "repeat":
                tokens[at:end] = [("".join(tokens[at:end]) * rng.choice([2, 2, 40, 40, 1100]))[:10_000]]
            case "cut":
                del tokens[at:]
    return "".join(tokens)


def spoilt_bytes(texts):
    """Mostly UTF-8. Sometimes another encoding, or with bytes that belong to none."""
    return st.builds(_encoded, _CHANCE, texts)


def _encoded(rng, text):
    encoding = rng.choice(["utf-8"] * 12 + ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
    data = text.encode(encoding, "replace" if encoding == "cp1252" else "surrogatepass")
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.randbytes(rng.randrange(5)) + data[at + 1 :] if rng.random() < 0.1 else data


def spoilt_json(samples):
    """A sample that is still JSON, with a few values missing, of another type, or taken from elsewhere in it."""
    return _CHANCE.map(lambda rng: _reshaped(rng, copy.deepcopy(rng.choice(samples))))


def _reshaped(rng, value):
    for _ in range(rng.choice([1, 1, 2, 3])):
        if not (places := list(_places(value))):
            break
        (parent, key), (other, its) = rng.choices(places, k=2)
        match rng.choice(["replace", "replace", "drop", "borrow", "graft", "spoil"]):
            case "drop":
                del parent[key]
            case "borrow":
                parent[key] = copy.deepcopy(other[its])
            case "graft" if isinstance(parent, dict):
                parent[str(its)] = copy.deepcopy(other[its])
            case "spoil" if isinstance(parent[key], str) and parent[key]:
                parent[key] = _spoilt(rng, parent[key])
            case _:
                parent[key] = copy.deepcopy(rng.choice(rng.choice([JSON_VALUES, AWKWARD])))
    return value


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def json_files(samples, write=json.dumps):
    """Files with the wrong shape, and files that aren't quite JSON."""
    shapes = spoilt_json(samples).map(write)
    return spoilt_bytes(st.one_of(shapes, shapes.map(str), spoilt_text([*map(write, samples)])))
