"""How vectors are stored, and which embedder a tenant's belong to.

A record's vectors are a header, the count and the numbers of `Embedding.owners`, and then its matrix. All are
little-endian and of 16 bits.
"""

import struct
from collections.abc import Collection, Mapping, Sequence
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whilom.engine.bookkeeping import settings
from whilom.engine.model.errors import EmbedderMismatchError, shown
from whilom.engine.model.records import Head
from whilom.engine.ports.store import Reader, Writer
from whilom.queries.recall.index.pieces import Embedding

SCHEME = 2
"""The version of `passages` and of this layout. Vectors of an unknown one count as missing."""
_WITHOUT_PIECES = 1

_HEADER = struct.Struct("<BIH")


class Identity(NamedTuple):
    name: str
    width: int
    fingerprint: list[float]
    """Part of a fixed sentence's vector, since two models in folders can have one name."""
    generation: int = 0
    """Re-embedding raises it, which turns all earlier vectors into missing ones at a stroke."""

    def same_as(self, other: "Identity") -> bool:
        return self[:2] == other[:2] and np.allclose(self.fingerprint, other.fingerprint, atol=0.01)


def owner(head: Head) -> Identity | None:
    held = settings.get(head, settings.EMBEDDER)
    return Identity(**held) if held else None


def check(head: Head, ours: Identity) -> None:
    if (theirs := owner(head)) and not theirs.same_as(ours):
        which = shown(ours.name) if ours.name != theirs.name else "another model of that name"
        raise EmbedderMismatchError(
            f"This tenant was indexed with the embedder {shown(theirs.name)}, and is opened with {which}. Open it "
            "with the first, or re-embed it with `whilom index --rebuild --embedder ...` or index(rebuild=True)."
        )


def start_again(tx: Writer, ours: Identity) -> None:
    theirs = owner(tx.head())
    settings.put(tx, settings.EMBEDDER, ours._replace(generation=theirs.generation + 1 if theirs else 0)._asdict())
    tx.put_head(tx.head()._replace(revision=tx.head().revision + 1))


def store(tx: Writer, ours: Identity, vectors: Mapping[int, Embedding]) -> int:
    """Stores vectors, and returns how many times the tenant's vectors have now been written."""
    check(tx.head(), ours)
    if (identity := owner(tx.head())) is None:
        settings.put(tx, settings.EMBEDDER, (identity := ours)._asdict())
    header = _header(SCHEME, identity)
    tx.put_vectors({seq: header + _packed(embedding) for seq, embedding in vectors.items()})
    tx.put_head(tx.head()._replace(vector_writes=tx.head().vector_writes + 1))
    return tx.head().vector_writes


class Many(NamedTuple):
    """Stored vectors. Most records have just one, and those are decoded together."""

    places: NDArray[np.intp]
    """Of the records that have a row in `matrix`, among those that were asked for."""
    matrix: NDArray[np.float16]
    others: dict[int, Embedding]
    """By place."""


def stored(tx: Reader, seqs: Collection[int]) -> dict[int, Embedding]:
    identity = owner(tx.head())
    return _decoded(tx.vectors(seqs), identity) if seqs and identity else {}


def many(tx: Reader, seqs: Sequence[int]) -> Many | None:
    if (identity := owner(tx.head())) is None:
        return None
    held, start = tx.vectors(seqs), _header(SCHEME, identity) + bytes(2)
    layout = np.dtype([("start", f"V{len(start)}"), ("vector", "<f2", (identity.width,))])
    blobs = list(map(held.get, seqs, repeat(b"")))
    sizes = np.fromiter(map(len, blobs), np.intp, len(blobs))
    usual = sizes == layout.itemsize
    table = np.frombuffer(b"".join(compress(blobs, usual.tolist())), layout)
    usual[usual] = current = table["start"] == np.void(start)
    others = {place: blobs[place] for place in np.flatnonzero(~usual & (sizes > 0)).tolist()}
    matrix = (table if current.all() else table[current])["vector"]
    return Many(np.flatnonzero(usual), matrix, _decoded(others, identity))


def _decoded(blobs: Mapping[int, bytes], identity: Identity) -> dict[int, Embedding]:
    schemes = {_header(scheme, identity): scheme for scheme in (_WITHOUT_PIECES, SCHEME)}
    return {
        key: embedding
        for key, blob in blobs.items()
        if (scheme := schemes.get(blob[: _HEADER.size])) and (embedding := _unpacked(blob, scheme, identity.width))
    }


def _header(scheme: int, identity: Identity) -> bytes:
    return _HEADER.pack(scheme, identity.generation, identity.width)


def _packed(embedding: Embedding) -> bytes:
    count = len(embedding.owners)
    return struct.pack(f"<{count + 1}H", count, *embedding.owners) + embedding.matrix.astype("<f2").tobytes()


def _unpacked(blob: bytes, scheme: int, width: int) -> Embedding | None:
    """Decodes a stored embedding. Returns None if it is damaged."""
    start, count = _HEADER.size, 0
    if scheme == SCHEME:
        count = int.from_bytes(blob[start : start + 2], "little")
        start += 2 + 2 * count
    rows, rest = divmod(len(blob) - start, 2 * width)
    if rest or rows <= count:
        return None
    owners = struct.unpack_from(f"<{count}H", blob, start - 2 * count)
    matrix = np.frombuffer(blob, "<f2", offset=start).astype(np.float32).reshape(rows, width)
    return Embedding(matrix, owners, unchecked=scheme != SCHEME)
