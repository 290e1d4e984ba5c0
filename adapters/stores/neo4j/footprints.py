"""Which parts of a tenant a transaction read or wrote, so that a read is repeated only for a commit that concerns it.

A part is a scope, a name's key, a shelf, an item, or a record that has gained a child. Each commit adds its parts, as
keyed hashes, to a short trail on the tenant's node. One that may have changed anything, as a deletion may, empties the
trail, so it holds no trace of what was erased.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from whilom.engine.bookkeeping import shelves
from whilom.engine.model.records import Head

Parts = Iterable[str] | None
"""None is the whole tenant."""

WORDS, VECTORS = "#words", "#vectors"
"""Parts too: the records whose words wait to be indexed, and all vectors."""

_HASH, _KEPT, _FEW_ITEMS = 4, 256, 8
# A trail is a seal, then a count of the parts ever added, and then the latest hashes.
_SEAL, _COUNT = slice(0, 8), slice(8, 16)


class Footprint:
    def __init__(self) -> None:
        self.parts: set[str] | None = set()

    def add(self, parts: Parts) -> None:
        if parts is None:
            self.parts = None
        elif self.parts is not None:
            self.parts.update(parts)

    def meets(self, parts: Parts) -> bool:
        return self.parts is None or parts is None or not self.parts.isdisjoint(parts)


def items_read(shelf: str, keys: Collection[str] | None) -> list[str]:
    return [shelf] if keys is None else [f"{shelf}/{key}" for key in ("", *keys)]


def items_written(shelf: str, keys: Collection[str]) -> list[str]:
    """The empty key stands for any. The audit log's are left out, since every write adds one."""
    return [
        shelf,
        *(f"{shelf}/{key}" for key in (keys if len(keys) <= _FEW_ITEMS and shelf != shelves.AUDIT else [""])),
    ]


def hashes(parts: Iterable[str], stamp: Mapping[str, Any]) -> set[bytes]:
    key = stamp.get("secret", "").encode()[:64]
    return {hashlib.blake2b(part.encode(errors="replace"), key=key, digest_size=_HASH).digest() for part in parts}


def extended(before: Mapping[str, Any], after: Mapping[str, Any], written: Footprint) -> bytes:
    """The trail of a commit that takes the tenant's node from `before` to `after`."""
    trail = bytes(before.get("trail", b""))
    if written.parts is None or len(written.parts) > _KEPT or before.get("secret") != after["secret"]:
        count, latest = _count(trail) + 1, b""
    else:
        added = hashes(written.parts, after)
        count, latest = _count(trail) + len(added), (trail[_COUNT.stop :] + b"".join(added))[-_KEPT * _HASH :]
    body = count.to_bytes(8) + latest
    return _seal(after, body) + body


def written_between(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> set[bytes] | None:
    """The hashes of the parts that were written from one state of the tenant's node to the next. None may be any."""
    old, new = (bytes(stamp.get("trail", b"")) for stamp in (earlier, later))
    if any(trail[_SEAL] != _seal(stamp, trail[_SEAL.stop :]) for stamp, trail in ((earlier, old), (later, new))):
        return None
    first = len(new) - (_count(new) - _count(old)) * _HASH
    if not _COUNT.stop <= first <= len(new) or earlier["secret"] != later["secret"]:
        return None
    return {new[at : at + _HASH] for at in range(first, len(new), _HASH)}


def _count(trail: bytes) -> int:
    return int.from_bytes(trail[_COUNT])


def _seal(stamp: Mapping[str, Any], body: bytes) -> bytes:
    """Ties a trail to the node's other properties, since a read can find some of them changed and others not yet."""
    fields = [stamp.get(field) for field in (*Head._fields, "version", "worded")]
    return hashlib.blake2b(repr(fields).encode() + body, digest_size=8).digest()
