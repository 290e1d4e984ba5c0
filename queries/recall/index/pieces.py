"""The vectors of a record, and of the pieces of passages that were too long for the embedder to read whole."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def widened(vectors: NDArray[Any]) -> Floats:
    """As `astype(np.float32)` for finite numbers, in a third of its time: it moves the bits, and mends the exponent."""
    if vectors.dtype == np.float32:
        return vectors
    bits = vectors.view("<i2").astype(np.int32)
    bits <<= 13
    bits &= np.int32(~0x70000000)
    wide = bits.view(np.float32)
    wide *= np.float32(2.0**112)
    return wide


class Embedding(NamedTuple):
    matrix: Floats
    """A row for each passage, and then one for each piece. That of a passage that the embedder can't read is zero."""
    owners: tuple[int, ...] = ()
    """For each piece, the number of its passage, whose own vector is the mean of its pieces'."""
    unchecked: bool = False
    """It was stored before passages were fitted to the embedder, which may not have read all of one."""

    @property
    def passages(self) -> Floats:
        return self.matrix[: len(self.matrix) - len(self.owners)]


class Pieces:
    """An index's vectors for pieces of long passages. One thread may change them while others search."""

    def __init__(self) -> None:
        self._held: tuple[NDArray[np.intp], Floats, int] = np.zeros(0, np.intp), np.zeros((0, 0), np.float32), 0

    def add(self, first_row: int, embedding: Embedding) -> None:
        rows, vectors, count = self._held
        if (end := count + len(embedding.owners)) > len(rows):
            rows, vectors = np.resize(rows, 2 * end), np.resize(vectors, (2 * end, embedding.matrix.shape[1]))
        rows[count:end] = np.add(embedding.owners, first_row)
        vectors[count:end] = embedding.matrix[len(embedding.passages) :]
        self._held = rows, vectors, end

    @property
    def nbytes(self) -> int:
        return self._held[1].nbytes

    def erase(self, erased: NDArray[np.intp]) -> None:
        rows, vectors, count = self._held
        kept = np.flatnonzero(~np.isin(rows[:count], erased))
        if len(kept) < count:
            self._held = rows[kept], vectors[kept], len(kept)

    def raised(self, cosines: Floats, rows: NDArray[np.intp], asked: Floats) -> Floats:
        """The cosines of these rows, each raised to that of its nearest piece."""
        owners, vectors, count = self._held
        if count and len(rows):
            order = np.argsort(rows, kind="stable")
            places = order.take(np.searchsorted(rows, owners[:count], sorter=order), mode="clip")
            theirs = np.flatnonzero(rows[places] == owners[:count])
            np.maximum.at(cosines, places[theirs], vectors[theirs] @ asked)
        return cosines
