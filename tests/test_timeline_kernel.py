"""The kernel alone is quick enough for thousands of random slots."""

import random

import pytest

from support import naive
from whilom.engine.timeline import Claim, timeline
from whilom.engine.times import OPEN, UNKNOWN


def kernel_facts(told):
    claims = [
        Claim(
            UNKNOWN if c.start is None else c.start,
            c.seq,
            c.op,
            c.value,
            OPEN if c.end is None else c.end,
            c.replacing,
        )
        for c in told
    ]
    return {
        (value, None if start == UNKNOWN else start, None if end == OPEN else end, tuple(seqs), contested)
        for value, start, end, seqs, contested in timeline(claims).facts
    }


@pytest.mark.parametrize("seed", range(8))
def test_the_kernel_agrees_with_the_naive_model(seed):
    rng = random.Random(seed)
    for _ in range(500):
        told = [naive.random_claim(rng, seq, rng.choice(("AB", "ABC"))) for seq in range(rng.randint(1, 10))]
        assert kernel_facts(told) == naive.Slot(told).facts(), told
