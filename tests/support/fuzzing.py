"""Hypothesis strategies that spoil good input, and a limit on the work that one input may cause."""

import copy
import json
import os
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
_PLACES = st.integers(0, 2**16)


def fuzzed(examples, **strategies):
    """The same inputs on every run at one scale. Another scale gives more, and other ones."""
    settings = hypothesis.settings(
        max_examples=examples * SCALE,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
    )
    return lambda test: hypothesis.seed(SCALE)(settings(hypothesis.given(**strategies)(test)))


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


@st.composite
def spoilt_text(draw, samples, words=()):
    """A sample with a few of its tokens dropped, replaced, repeated or cut off."""
    tokens = re.findall(r"\w+|\W", draw(st.sampled_from(samples)))
    others = st.sampled_from(AWKWARD) | st.sampled_from([*words, *tokens]) | st.text(max_size=3)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(_PLACES) % (len(tokens) + 1)
        end = at + draw(st.integers(1, 4))
        match draw(st.sampled_from(["replace", "replace", "insert", "insert", "drop", "repeat", "cut"])):
            case "replace":
                tokens[at : at + 1] = [draw(others)]
            case "insert":
                tokens.insert(at, draw(others))
            case "drop":
                del tokens[at:end]
            case "repeat":
                tokens[at:end] = [("".join(tokens[at:end]) * draw(st.sampled_from([2, 40, 3000])))[:30_000]]
            case "cut":
                del tokens[at:]
    return "".join(tokens)


@st.composite
def spoilt_bytes(draw, texts):
    """Mostly UTF-8. Sometimes another encoding, or with bytes that belong to none."""
    encoding = draw(st.sampled_from(["utf-8"] * 8 + ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]))
    data = draw(texts).encode(encoding, "replace" if encoding == "cp1252" else "surrogatepass")
    if draw(st.integers(0, 7)) == 7:
        at = draw(_PLACES) % (len(data) + 1)
        return data[:at] + draw(st.binary(max_size=4)) + data[at + 1 :]
    return data


@st.composite
def spoilt_json(draw, samples):
    """A sample that is still JSON, with a few values missing, of another type, or taken from elsewhere in it."""
    holder = [copy.deepcopy(draw(st.sampled_from(samples)))]
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(holder[0]))):
            break
        (parent, key), (other, its) = (places[draw(_PLACES) % len(places)] for _ in range(2))
        match draw(st.sampled_from(["replace", "replace", "replace", "drop", "borrow", "graft", "spoil"])):
            case "replace":
                parent[key] = copy.deepcopy(draw(st.sampled_from(JSON_VALUES)))
            case "drop":
                del parent[key]
            case "borrow":
                parent[key] = copy.deepcopy(other[its])
            case "graft" if isinstance(parent, dict):
                parent[str(its)] = copy.deepcopy(other[its])
            case "spoil" if isinstance(parent[key], str) and parent[key]:
                parent[key] = draw(spoilt_text([parent[key]]))
    return holder[0]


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
