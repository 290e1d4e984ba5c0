"""The row `users` on Neo4j. Each size has a server of its own, since tenants share indexes."""

import contextlib

from benchmarks import harness
from benchmarks.speed.many import crowd, users


def measure(quick):
    sizes = (40, 80) if quick else (1_000, 10_000)
    with contextlib.ExitStack() as stack:
        places = [stack.enter_context(harness.neo4j_server.running(heap="2g", page_cache="3g"))[:2] for _ in sizes]
        for place, size in zip(places, sizes, strict=True):
            with users.opened(*place) as mem:
                crowd.fill(mem, range(size))
        yield from users.compare("Neo4j", places, sizes, 1 if quick else users.ROUNDS, 1.5)
