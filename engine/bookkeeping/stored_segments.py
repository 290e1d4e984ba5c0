"""Keeps the segments of recall's index, and deletes each with the first change to one of its records.

A segment is of a scope's records past one sequence number and up to another. It has their words, so it is deleted in
the very transaction that erases one. Each scope that has segments has an item that lists their bounds.
"""

import hmac
import json
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from whilom.engine.bookkeeping import shelves
from whilom.engine.model.records import FORMAT
from whilom.engine.ports.store import Reader, Writer

SCHEME = 1
"""The version of what a segment has of a record. One of another version is built again."""
_AT_ONCE = 32

Bounds = tuple[int, int]


class Stored(NamedTuple):
    passages: str
    """For recall's own search. It is one line."""
    names: str
    """For the directory by which a question is put to the graph."""


def bounds(tx: Reader, scope: str) -> list[Bounds]:
    """Those of a scope's segments, in order. No two overlap."""
    key = _key(tx, scope)
    return _listed(key, tx.items(shelves.SEGMENTS, [key]).get(key)) or []


def get(tx: Reader, scope: str, of: Bounds) -> Stored | None:
    """None if it is missing or damaged, or is of other records or of another version."""
    key = f"{_key(tx, scope)}.{of[1]}"
    body = _opened(_place(scope, of), tx.items(shelves.SEGMENTS, [key]).get(key, ""))
    return None if body is None else Stored(*body.split("\n", 1))


def put(tx: Writer, scope: str, new: Bounds, segment: Stored) -> None:
    """Stores a segment, in the place of any that it overlaps."""
    key = _key(tx, scope)
    held = _held(tx, key, tx.items(shelves.SEGMENTS, [key]).get(key))
    kept = [(after, last) for after, last in held if last <= new[0] or after >= new[1]]
    item = {f"{key}.{new[1]}": _sealed(_place(scope, new), "\n".join(segment))}
    tx.put_items(shelves.SEGMENTS, _changes(key, held, sorted([*kept, new])) | item)


def delete(tx: Writer, changed: Mapping[str, Collection[int]]) -> None:
    """Deletes the segments that have any of these records, which are given as sequence numbers by scope."""
    keys = {_key(tx, scope): seqs for scope, seqs in changed.items() if seqs}
    for key, item in tx.items(shelves.SEGMENTS, keys).items() if keys else ():
        seqs, held = sorted(keys[key]), _held(tx, key, item)
        kept = [(after, last) for after, last in held if bisect_right(seqs, after) == bisect_right(seqs, last)]
        if kept != held:
            tx.put_items(shelves.SEGMENTS, _changes(key, held, kept))


def delete_all(tx: Writer) -> None:
    while some := tx.items(shelves.SEGMENTS, limit=_AT_ONCE):
        tx.put_items(shelves.SEGMENTS, dict.fromkeys(some))


def _held(tx: Writer, key: str, item: str | None) -> list[Bounds]:
    """The bounds in a scope's list. If that is damaged, all its segments go, since no erasure could find them."""
    if (held := _listed(key, item)) is not None:
        return held
    gone = [key]
    while (found := next(iter(tx.items(shelves.SEGMENTS, after=gone[-1], limit=1)), "")).startswith(key):
        gone.append(found)
    tx.put_items(shelves.SEGMENTS, dict.fromkeys(gone))
    return []


def _listed(key: str, item: str | None) -> list[Bounds] | None:
    body = "[]" if item is None else _opened(key, item)
    return None if body is None else [(after, last) for after, last in json.loads(body)]


def _changes(key: str, held: Iterable[Bounds], kept: Collection[Bounds]) -> dict[str, str | None]:
    gone: dict[str, str | None] = {f"{key}.{last}": None for _, last in set(held).difference(kept)}
    return gone | {key: _sealed(key, json.dumps(kept)) if kept else None}


def _place(scope: str, of: Bounds) -> str:
    return f"{SCHEME} {FORMAT} {of} {scope}"


def _sealed(place: str, body: str) -> str:
    return f"{_checksum(place, body)}\n{body}"


def _opened(place: str, item: str) -> str | None:
    checksum, _, body = item.partition("\n")
    return body if checksum == _checksum(place, body) else None


def _checksum(place: str, body: str) -> str:
    return f"{zlib.crc32(body.encode(), zlib.crc32(place.encode())):08x}"


def _key(tx: Reader, scope: str) -> str:
    return hmac.digest(tx.head().secret.encode(), f"segments\0{scope}".encode(), "sha256").hex()[:32]
