"""Cypher straight after one write among 100,000 facts on SQLite, beside the same query with no write before it."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import whilom
from benchmarks import harness
from benchmarks.speed import accounts
from benchmarks.speed.asking import fill
from benchmarks.speed.lines import Figure, Ratio

QUERY = """MATCH (:Entity {name: $name})-[f:FACT]->(value) WHERE f.valid_to IS NULL
    RETURN f.predicate AS predicate, coalesce(value.name, value.value) AS value"""


def measure(quick):
    size = 3_000 if quick else 100_000
    with tempfile.TemporaryDirectory() as folder, whilom.open(Path(folder, "whilom.db")) as mem:
        fill(mem, size, Path(folder, "facts.csv"))
        first = harness.timed(partial(mem.cypher, QUERY, {"name": accounts.subject(0)}))
        yield Figure(f"a process's first Cypher among {size:,} facts, which builds the projection", first, "s")
        own, others, repeat = [], [], []
        for turn in range(20 if quick else 200):
            query = partial(mem.cypher, QUERY, {"name": (name := accounts.subject(turn))})
            mem.set(name, *(written := ("seats", 1_000 + turn) if turn % 2 else ("plan", f"Tier {turn}")))
            own.append(harness.timed(query))
            repeat.append(harness.timed(query))
            mem.scoped(user=f"u{turn}").set("user", "plan", "Basic")
            others.append(harness.timed(query))
            assert written in [(row["predicate"], row["value"]) for row in query()]
        beside = "a repeat with no write", statistics.median(repeat)
        for whose, took in (("one write", own), ("another user's write", others)):
            yield Ratio(f"Cypher after {whose}, SQLite, {size:,} facts", statistics.median(took), *beside, at_most=3)
