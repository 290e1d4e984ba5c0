"""A whole recall among 100,000 records on SQLite, beside the embedding of its question alone."""

import contextlib
import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import whilom
from benchmarks import harness
from benchmarks.remembering import Remembering
from benchmarks.speed.lines import Figure, Ratio

THINGS = ("pump", "valve", "invoice", "ticket", "parcel", "server", "contract", "boiler", "laptop", "van")
EVENTS = ("was replaced", "failed its test", "is overdue", "was approved", "moved to the north site", "was cancelled")
QUESTIONS = (
    "What happened to {} {}?",
    "What is the status of {} {}?",
    "Who said that {} {} is overdue?",
    "Was a {} broken at site {}?",
)
EMBEDDING = "embedding the question"


def measure(quick):
    size = 6_000 if quick else 100_000
    with filled(size) as (path, embed), whilom.open(path) as mem:
        asked = questions(40 if quick else 400)
        yield first_recall(mem, size)
        floor, took = p95s((partial(embed, [text]), partial(mem.recall, text)) for text in asked)
        yield Ratio(f"recall p95, SQLite, {size:,} records", took, EMBEDDING, floor, at_most=5)
        floor, took = p95s(_after_writes(mem, embed, asked[:200]))
        yield Ratio("the same, each straight after a write", took, EMBEDDING, floor, at_most=10)

        with whilom.open(path, tenant="small") as beside, whilom.open(path.with_name("alone.db")) as alone:
            for small in (beside, alone):
                fill(small, 3)
                small.recall(asked[0])
            floor, took = harness.medians((partial(alone.recall, text), partial(beside.recall, text)) for text in asked)
        yield Ratio("recall p50 in a tenant of 3 records, beside those", took, "that tenant alone", floor, at_most=1.25)


@contextlib.contextmanager
def filled(size):
    """Half are turns in sessions of 20, and half are claims about 2,000 things. Yields the file and the model."""
    with tempfile.TemporaryDirectory() as folder:
        path, embedder = Path(folder, "whilom.db"), Remembering()
        with whilom.open(path, embedder=embedder) as mem:
            fill(mem, size)
            mem.index()
        yield path, embedder.model.embed


def questions(count):
    pick = random.Random(0)
    return [QUESTIONS[n % len(QUESTIONS)].format(pick.choice(THINGS), pick.randrange(200)) for n in range(count)]


def first_recall(mem, size):
    seconds = harness.timed(partial(mem.recall, questions(1)[0]))
    return Figure(f"a process's first recall among {size:,} records, with its models", seconds * 1000, "ms")


def p95s(pairs):
    """Timed turn about, so that both sides meet the same noise."""
    return np.percentile([[harness.timed(call) for call in pair] for pair in pairs], 95, axis=0).tolist()


def _after_writes(mem, embed, asked):
    for n, text in enumerate(asked):
        mem.remember(f"Crane {n} {EVENTS[n % len(EVENTS)]}.", session="later", author="U0")
        yield partial(embed, [text]), partial(mem.recall, text)


def fill(mem, size):
    pick = random.Random(size)
    for first in range(0, size, 10_000):
        with mem.batch() as batch:
            for n in range(first, min(size, first + 10_000)):
                thing, event = f"{pick.choice(THINGS)} {pick.randrange(200)}", pick.choice(EVENTS)
                if n % 2:
                    batch.remember(f"The {thing} {event}.", session=str(n // 40), author=f"U{n % 50}")
                else:
                    batch.set(thing.title(), "status", event, valid_from=f"{1000 + n * 1000 // size}-0{1 + n % 9}")
