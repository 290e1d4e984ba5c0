"""Whilom's side of a comparison, and how sides are timed turn about and checked.

A side is called with a method's name and its arguments, and returns the seconds that it took and its result.
"""

import contextlib
import csv
import statistics
import tempfile
import uuid
from pathlib import Path

import whilom
from benchmarks.speed import people, stand_in

RESULTS = 10
BLOCK = 10
MUST_FIND = 0.9


class Whilom:
    def __init__(self, mem):
        self.mem = mem

    def __call__(self, method, *args):
        return stand_in.timed(getattr(self, method), *args)

    def load(self, facts):
        with tempfile.TemporaryDirectory() as folder:
            with stand_in.aside(), (path := Path(folder, "people.csv")).open("w", newline="") as file:
                header = ("subject", "predicate", "object", "valid_from")
                csv.writer(file).writerows([header, *((*fact, people.SINCE) for fact in facts)])
            self.mem.import_file(path, single=people.PREDICATES)

    def load_users(self, facts_by_user):
        for user, facts in facts_by_user.items():
            with self.mem.scoped(user=user).batch() as batch:
                for fact in facts:
                    batch.set(*fact, valid_from=people.SINCE)
        self.store_vectors()

    def store_vectors(self):
        return self.mem.index().embedded

    def stored(self):
        return [people.text((fact.subject, fact.predicate, fact.object)) for fact in self.mem.iter_facts()]

    def write(self, old, new):
        (_,) = self.mem.set(*new, valid_from=people.CHANGED).removed

    def lookup(self, fact):
        (found,) = self.mem.facts(*fact[:2], as_of=people.SINCE)
        assert found.object == fact[2]

    def recall(self, question, count, user=None):
        answer = (self.mem.scoped(user=user) if user else self.mem).recall(question, k=count)
        assert answer.applied.embedder, answer.notes
        return [item.text for item in answer.items]


@contextlib.contextmanager
def ours(location, auth=None, tenant=None):
    with whilom.open(location, auth=auth, tenant=tenant or uuid.uuid4().hex, embedder=stand_in.Embedder()) as mem:
        yield Whilom(mem)


def fill(side, facts):
    """Whilom stores vectors in a step of its own. Returns the seconds without that step, and with it."""
    loading, _ = side("load", facts)
    indexing, count = side("store_vectors")
    assert count == len(facts)
    return loading, loading + indexing


def check(side, facts):
    assert sorted(side("stored")[1]) == sorted(map(people.text, facts)), "A side doesn't hold what it was given."


def in_turns(sides, method, calls):
    """Each side makes all the calls, a block at a turn. Returns each side's list of (seconds, result)."""
    made = [[] for _ in sides]
    for first in range(0, len(calls), BLOCK):
        for side, results in zip(sides, made, strict=True):
            results += [side(method, *args) for args in calls[first : first + BLOCK]]
    return made


def _warm(results):
    """The first third lets indexes load and the JVM compile."""
    return [seconds for seconds, _ in results[len(results) // 3 :]]


def median(results):
    return statistics.median(_warm(results))


def mean(results):
    """For writes, whose checkpoints a median would leave out."""
    return statistics.fmean(_warm(results))


def recalls(sides, facts):
    """Each side's median time to find one of these facts."""
    made = in_turns(sides, "recall", [(people.question(fact), RESULTS) for fact in facts])
    for results in made:
        found = sum(people.text(fact) in texts for fact, (_, texts) in zip(facts, results, strict=True))
        assert found >= MUST_FIND * len(facts), f"A side found only {found} of {len(facts)} facts."
    return list(map(median, made))
