"""One bit for each number of each vector. It is read in a thirtieth of the time, and gives a rough cosine."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whilom.queries.recall.index.pieces import Floats, widened

_ROWS_AT_ONCE = 256


class Sketch:
    """The sign bits of an index's vectors. They are computed on first use, since a small memory doesn't need them."""

    def __init__(self) -> None:
        self._bits = np.zeros((0, 0), np.uint64)
        self._drawn = np.zeros(0, bool)
        self.drawing = threading.Lock()

    def cosines(self, vector: Floats, centre: Floats, vectors: NDArray[Any], embedded: NDArray[np.bool_]) -> Floats:
        """Estimates each row's cosine to `vector`, measured from `centre`, for as many rows as `embedded` has."""
        size, width = len(embedded), len(vector)
        differing = np.zeros(size, np.uint16)
        for theirs, word in zip(self._current(centre, vectors, embedded), _signs(vector[None], centre), strict=True):
            differing += np.bitwise_count(theirs[:size] ^ word)
        cosines: Floats = np.cos(differing * np.float32(np.pi / width))
        return cosines

    def erase(self, rows: NDArray[np.intp]) -> None:
        with self.drawing:
            self._bits[:, rows[rows < len(self._drawn)]] = 0

    def _current(self, centre: Floats, vectors: NDArray[Any], embedded: NDArray[np.bool_]) -> NDArray[np.uint64]:
        with self.drawing:
            if (more := len(vectors) - len(self._drawn)) > 0:
                words = -(-len(centre) // 64)
                self._bits = np.pad(self._bits, [(0, words - len(self._bits)), (0, more)])
                self._drawn = np.pad(self._drawn, (0, more))
            new = np.flatnonzero(embedded & ~self._drawn[: len(embedded)])
            for first in range(0, len(new), _ROWS_AT_ONCE):
                rows = new[first : first + _ROWS_AT_ONCE]
                self._bits[:, rows] = _signs(widened(vectors[rows]), centre)
            self._drawn[new] = True
            return self._bits


def _signs(vectors: Floats, centre: Floats) -> NDArray[np.uint64]:
    """Packs the vectors' sign bits, a column for each vector, so that a comparison reads memory in order."""
    packed = np.packbits(vectors > centre, axis=1)
    if spare := -packed.shape[1] % 8:
        packed = np.pad(packed, [(0, 0), (0, spare)])
    return packed.view(np.uint64).T
