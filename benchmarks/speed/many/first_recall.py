"""A new process's first recall in one scope of 100,000 records: from stored segments, and built from the records."""

import multiprocessing
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import whilom
from benchmarks.speed import recall, stand_in
from benchmarks.speed.lines import Ratio
from whilom.engine.bookkeeping import shelves
from whilom.runtime.handle import Handle

BUILDING = "building the index from the records"


def measure(quick):
    size, rounds = (6_000, 1) if quick else (100_000, 3)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        path, taken = Path(folder, "whilom.db"), []
        with whilom.open(path, embedder=stand_in.Embedder()) as mem:
            recall.fill(mem, size)
            mem.index()
            for _ in range(rounds):
                Handle.of(mem).connection.write_unlogged(_delete_segments)
                # The first builds the index, and stores it by itself for the second.
                (building, built), (loading, loaded) = _in_a_new_process(path), _in_a_new_process(path)
                assert built == loaded
                taken.append((*loading, *building))
    took, once_started, floor, floor_once_started = map(statistics.median, zip(*taken, strict=True))
    work = f"a process's first recall in one scope of {size:,} records, embedding aside"
    yield Ratio(work, took, BUILDING, floor, faster=5)
    yield Ratio("the same, but for loading the code and the tokenizer", once_started, BUILDING, floor_once_started)


def _delete_segments(tx):
    tx.put_items(shelves.SEGMENTS, dict.fromkeys(tx.items(shelves.SEGMENTS)))


def _in_a_new_process(path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_first_recall, path).result()


def _first_recall(path):
    """A recall in an empty memory comes first, to time by itself what any process pays. The first figure has both."""
    with whilom.open(path, tenant="empty", embedder=stand_in.Embedder()) as mem:
        starting, _ = stand_in.timed(mem.recall, "pump")
    with whilom.open(path, embedder=stand_in.Embedder()) as mem:
        seconds, answer = stand_in.timed(mem.recall, recall.questions(1)[0], floor=0)
    assert (bool(answer.items), answer.applied.unindexed) == (True, 0)
    return (starting + seconds, seconds), [item.id for item in answer.items]
