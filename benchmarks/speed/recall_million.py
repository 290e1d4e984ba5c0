"""Recall among a million records in one tenant."""

from functools import partial

import whilom
from benchmarks.speed import recall
from benchmarks.speed.lines import Ratio


def measure(quick):
    size = 20_000 if quick else 1_000_000
    with recall.filled(size) as (path, embed), whilom.open(path) as mem:
        yield recall.first_recall(mem, size)
        floor, took = recall.p95s((partial(embed, [text]), partial(mem.recall, text)) for text in recall.questions(200))
        yield Ratio(f"recall p95, SQLite, {size:,} records", took, recall.EMBEDDING, floor)
