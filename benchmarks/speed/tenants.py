"""A tenant among a thousand in one SQLite file, beside the same tenant alone in its own."""

import random
import tempfile
from pathlib import Path

from benchmarks.speed import people, sides
from benchmarks.speed.lines import Ratio

FACTS = 100


def measure(quick):
    tenants, facts = 20 if quick else 1_000, people.facts(FACTS)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        shared, own = Path(folder, "shared.db"), Path(folder, "own.db")
        # The one that is timed is stored in the middle of them.
        crowd(shared, None, facts, tenants // 2)
        with sides.ours(shared) as among, sides.ours(own) as alone:
            sides.fill(among, facts)
            sides.fill(alone, facts)
            crowd(shared, None, facts, (tenants - 1) // 2)
            for work, (took, floor) in timings((among, alone), facts, 30 if quick else 300).items():
                yield Ratio(f"{work}, SQLite, one of {tenants:,} tenants", took, "that tenant alone", floor)


def crowd(location, auth, facts, tenants):
    """All have the same names and words, so only the tenant tells their rows apart."""
    for _ in range(tenants):
        with sides.ours(location, auth) as other:
            sides.fill(other, facts)


def timings(tenants, facts, count):
    """For each kind of work, each tenant's time."""
    rng = random.Random(1)
    asked = rng.choices(facts, k=count)
    lookups = sides.in_turns(tenants, "lookup", [(fact,) for fact in asked])
    recalls = sides.recalls(tenants, asked)
    writes = sides.in_turns(tenants, "write", people.changes(rng, facts, len(facts)))
    return {
        "as-of lookup": list(map(sides.median, lookups)),
        "recall p50": recalls,
        "one `set`": list(map(sides.median, writes)),
    }
