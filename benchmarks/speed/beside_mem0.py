"""Whilom on SQLite beside Mem0: on its default local store, Qdrant, which has the targets, and on FAISS."""

import random
import tempfile
from pathlib import Path

from benchmarks.speed import people, sides
from benchmarks.speed.lines import Ratio
from benchmarks.speed.peers import process

ON_QDRANT, ON_FAISS = "Mem0", "Mem0 on FAISS"


def measure(quick):
    size, count = (1_000, 30) if quick else (10_000, 150)
    rng, facts = random.Random(1), people.facts(size)
    # Not in the folder for temporary files, which may be in memory.
    with (
        tempfile.TemporaryDirectory(dir=Path.cwd()) as folder,
        sides.ours(Path(folder, "whilom.db")) as ours,
        process.running("mem0", "qdrant", folder) as qdrant,
        process.running("mem0", "faiss", folder) as faiss,
    ):
        # The peers' processes have done their imports, and so must this one.
        with sides.ours(Path(folder, "first.db")) as first:
            sides.fill(first, facts[:10])
        alone, whole = sides.fill(ours, facts)
        (on_qdrant, _), (on_faiss, _) = qdrant("load", facts), faiss("load", facts)
        for side in (ours, qdrant, faiss):
            sides.check(side, facts)
        work = f"bulk load, SQLite, {size:,} facts"
        yield Ratio(f"{work} and their vectors", whole, ON_QDRANT, on_qdrant, faster=20)
        yield Ratio(f"{work}, vectors left for later", alone, ON_QDRANT, on_qdrant)
        yield Ratio(f"{work} and their vectors", whole, ON_FAISS, on_faiss)

        took, on_qdrant, on_faiss = sides.recalls((ours, qdrant, faiss), rng.sample(facts, count))
        yield Ratio(f"recall p50, SQLite, {size:,} facts", took, ON_QDRANT, on_qdrant, faster=5)
        yield Ratio(f"recall p50, SQLite, {size:,} facts", took, ON_FAISS, on_faiss)

        changes = people.changes(rng, facts, 4 * count)
        took, on_qdrant = map(sides.mean, sides.in_turns((ours, qdrant), "write", changes))
        # Each of these rewrites its whole store, so a few will do.
        few = changes[: count // 5]
        (on_faiss,) = map(sides.mean, sides.in_turns((faiss,), "write", few))
        sides.check(ours, people.after(facts, changes))
        for side, told in ((qdrant, changes), (faiss, few)):
            sides.check(side, facts + [new for _, new in told])
        yield Ratio(f"structured write, SQLite, {size:,} facts", took, ON_QDRANT, on_qdrant, faster=3)
        yield Ratio(f"structured write, SQLite, {size:,} facts", took, ON_FAISS, on_faiss)
