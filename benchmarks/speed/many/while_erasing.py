"""Users' recalls while another process erases a user every second, beside the same recalls with no erasure."""

import multiprocessing
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import whilom
from benchmarks.speed import stand_in
from benchmarks.speed.lines import Ratio
from benchmarks.speed.many import crowd

_RECALLS_A_SECOND = 10
"""So few that a tenth of them come straight after an erasure, and a 95th percentile can't leave those out."""


def measure(quick):
    size, rounds, seconds = (40, 1, 1) if quick else (1_000, 5, 4)
    rng, quiet, erasing = random.Random(0), [], []
    with (
        tempfile.TemporaryDirectory(dir=".") as folder,
        whilom.open(path := crowd.file(size, Path(folder)), embedder=stand_in.Embedder()) as mem,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as eraser,
    ):
        views = [mem.scoped(user=crowd.label(number)) for number in range(size // 10)]
        for view in views:
            view.recall(crowd.QUESTION)
        doomed = iter(range(size - 1, 0, -1))
        eraser.submit(_erase, path, [next(doomed)]).result()
        for _ in range(rounds):
            quiet += _recalls(rng, views, seconds)
            erasures = eraser.submit(_erase, path, [next(doomed) for _ in range(seconds)])
            erasing += _recalls(rng, views, seconds)
            erasures.result()
    work = f"recall p95 among {size:,} users, embedding aside, while another process erases one every second"
    yield Ratio(work, np.percentile(erasing, 95).item(), "no erasures", np.percentile(quiet, 95).item(), at_most=2)


def _paced(items, interval):
    start = time.monotonic()
    for done, item in enumerate(items):
        time.sleep(max(start + done * interval - time.monotonic(), 0))
        yield item


def _recalls(rng, views, seconds):
    for view in _paced(rng.choices(views, k=seconds * _RECALLS_A_SECOND), 1 / _RECALLS_A_SECOND):
        took, answer = stand_in.timed(view.recall, crowd.QUESTION)
        assert "I live in" in answer.prompt
        yield took


def _erase(path, numbers):
    with whilom.open(path) as mem:
        for number in _paced(numbers, 1):
            receipt = mem.erase(scope={"user": crowd.label(number)})
            assert len(receipt.records) == crowd.TURNS + crowd.FACTS
