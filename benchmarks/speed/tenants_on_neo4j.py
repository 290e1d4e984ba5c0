"""A tenant on Neo4j, before and after a thousand others join it. One server can't be timed turn about with itself."""

from benchmarks.speed import people, server, sides, tenants
from benchmarks.speed.lines import Ratio

OTHERS_FACTS = 10


def measure(quick):
    others, facts = 20 if quick else 1_000, people.facts(tenants.FACTS)
    uri, auth, _ = server.shared()

    def timings():
        with sides.ours(uri, auth) as side:
            sides.fill(side, facts)
            return tenants.timings((side,), facts, 30 if quick else 150)

    timings()
    before = timings()
    tenants.crowd(uri, auth, facts[:OTHERS_FACTS], others)
    for work, (took,) in timings().items():
        yield Ratio(f"{work}, Neo4j, with {others:,} more tenants", took, "before they came", *before[work])
