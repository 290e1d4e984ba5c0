"""The time that a write takes when 32 threads write for different users, beside one thread doing the same."""

import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

import whilom
from benchmarks import harness
from benchmarks.speed import server
from benchmarks.speed.lines import Ratio

THREADS = 32


def measure(quick):
    # Not in the folder for temporary files, which may be in memory.
    with tempfile.TemporaryDirectory(dir=".") as folder, whilom.open(Path(folder, "whilom.db"), embedder=None) as mem:
        yield compared(mem, "SQLite", each=20, blocks=3 if quick else 9, faster=1.5)
    uri, auth, _ = server.shared()
    with whilom.open(uri, auth=auth, tenant=uuid.uuid4().hex, embedder=None) as mem:
        yield compared(mem, "Neo4j", each=8, blocks=2 if quick else 7, faster=2.5, warming=1 if quick else 3)


def compared(mem, store, *, each, blocks, faster, warming=1):
    """In a block, each user changes their plan `each` times, always to a name that is new."""
    users, plans = [mem.scoped(user=f"user{number}") for number in range(THREADS)], count()

    def write(user):
        for _ in range(each):
            assert user.set("user", "plan", f"Plan {next(plans)}").added

    with ThreadPoolExecutor(THREADS) as pool:
        sides = partial(_finish, pool.map, write, users), partial(_finish, map, write, users)
        # This lets the JVM compile both sides, and SQLite's log reach its size.
        harness.medians([sides] * blocks * warming)
        together, alone = (seconds / (THREADS * each) for seconds in harness.medians([sides] * blocks))
    return Ratio(f"one `set`, {store}, among {THREADS} threads", together, "one thread", alone, faster=faster)


def _finish(mapping, write, users):
    list(mapping(write, users))
