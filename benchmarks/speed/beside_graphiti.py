"""Whilom beside Graphiti on one Neo4j. Recall is also timed with Whilom on SQLite."""

import random
import tempfile
from pathlib import Path

from benchmarks.speed import people, server, sides
from benchmarks.speed.lines import Ratio
from benchmarks.speed.peers import process

BULK, SEARCH = "Graphiti's `save_bulk`", "Graphiti's `search`"


def measure(quick):
    size, count = (500, 15) if quick else (10_000, 150)
    rng, facts = random.Random(1), people.facts(size)
    uri, auth, _ = server.shared()
    with (
        tempfile.TemporaryDirectory() as folder,
        sides.ours(Path(folder, "whilom.db")) as on_sqlite,
        sides.ours(uri, auth) as first,
        sides.ours(uri, auth) as ours,
    ):
        # Each side loads twice, and the first lets the JVM compile. Whilom's loads come before Graphiti's indexes,
        # which would take in its entities too.
        sides.fill(first, facts)
        alone, whole = sides.fill(ours, facts)
        with process.running("graphiti", uri, auth) as graphiti:
            graphiti("load", facts)
            theirs, _ = graphiti("load", facts)
            graphiti("settle")
            sides.fill(on_sqlite, facts)
            for side in (ours, graphiti, on_sqlite):
                sides.check(side, facts)
            yield Ratio(f"bulk load, Neo4j, {size:,} facts and their vectors", whole, BULK, theirs, faster=3)
            yield Ratio(f"bulk load, Neo4j, {size:,} facts, vectors left for later", alone, BULK, theirs)

            took, theirs, embedded = sides.recalls((ours, graphiti, on_sqlite), rng.sample(facts, count))
            yield Ratio(f"recall p50, Neo4j, {size:,} facts", took, SEARCH, theirs, faster=5)
            yield Ratio(f"recall p50, SQLite, {size:,} facts", embedded, SEARCH, theirs, faster=5)

            yield from _writes(ours, graphiti, facts, people.changes(rng, facts, 5 * count))


def _writes(ours, graphiti, facts, changes):
    def by_hand(method, *change):
        return graphiti("save", *change)

    # Most go by the quick route, first, so that the JVM has compiled Whilom's statements by the second comparison.
    work, most = f"structured write, Neo4j, {len(facts):,} facts", len(changes) * 4 // 5
    took, theirs = map(sides.mean, sides.in_turns((ours, by_hand), "write", changes[:most]))
    saving = Ratio(work, took, "Graphiti's `save_bulk`, old edge in hand", theirs)
    took, theirs = map(sides.mean, sides.in_turns((ours, graphiti), "write", changes[most:]))
    for side in (ours, graphiti):
        sides.check(side, people.after(facts, changes))
    yield Ratio(work, took, "Graphiti's `add_triplet`", theirs, faster=10)
    yield saving
