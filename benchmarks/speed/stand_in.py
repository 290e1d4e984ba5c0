"""The embedder that every side is given, and a stopwatch that stands still while a stand-in for a model runs."""

import contextlib
import functools
import re
import time
import zlib

import numpy as np

WIDTH = 384
"""As wide as the default model's vectors."""

_aside = 0.0


@contextlib.contextmanager
def aside():
    global _aside
    start = time.perf_counter()
    yield
    _aside += time.perf_counter() - start


def timed(call, *args, **options):
    """Returns the seconds, and the call's result."""
    start = time.perf_counter() - _aside
    result = call(*args, **options)
    return time.perf_counter() - _aside - start, result


@functools.cache
def _word(word):
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(WIDTH, np.float32)


def _vectors(texts):
    """Each is the sum of a random vector for each word, so it is dense, and near those that share its words."""
    sums = np.array([sum(map(_word, re.findall(r"\w+", text.lower()))) for text in texts]).reshape(-1, WIDTH)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def lists(texts):
    with aside():
        return _vectors(texts).tolist()


class Embedder:
    name = "stand-in"

    def embed(self, texts):
        with aside():
            return _vectors(texts)
