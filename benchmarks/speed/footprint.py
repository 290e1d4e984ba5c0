"""What a fact takes on disk, and in the memory of a process that looks facts up or recalls them."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.speed import people, sides
from benchmarks.speed.lines import Figure


def measure(quick):
    facts = people.facts(5_000 if quick else 100_000)
    with tempfile.TemporaryDirectory() as folder:
        path, small = Path(folder, "whilom.db"), Path(folder, "small.db")
        with sides.ours(small, tenant="one") as side:
            sides.fill(side, facts[:10])
        for step, args, what in (("load", [facts], "with its claim"), ("store_vectors", [], "with its vector too")):
            with sides.ours(path, tenant="one") as side:
                side(step, *args)
            yield Figure(
                f"on disk, SQLite, each of {len(facts):,} facts {what}", path.stat().st_size / len(facts), "bytes"
            )
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            idle, looking, recalling = pool.submit(_resident, small, path, facts[:: len(facts) // 1_000]).result()
    yield Figure("in memory, a process that has recalled among 10 facts, model aside", idle / 1e6, "MB")
    yield Figure(f"in memory, more after 1,000 lookups among {len(facts):,} facts", (looking - idle) / 1e6, "MB")
    yield Figure("in memory, more for each fact once it has recalled", (recalling - looking) / len(facts), "bytes")


def _resident(small, large, facts):
    process = psutil.Process()
    with sides.ours(small, tenant="one") as few, sides.ours(large, tenant="one") as many:
        sides.recalls((few,), facts[:1])
        idle = process.memory_info().rss
        for fact in facts:
            many("lookup", fact)
        looking = process.memory_info().rss
        sides.recalls((many,), facts[:20])
        return idle, looking, process.memory_info().rss
