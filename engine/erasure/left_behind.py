"""Knows which erasures a store has no bytes of, though it can't scrub: those done before it was copied into."""

from collections.abc import Collection
from typing import NamedTuple, Protocol, runtime_checkable

from whilom.engine.bookkeeping import shelves
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Scrub, Store, Writer


@runtime_checkable
class KeepsDeletedText(Protocol):
    def is_unused(self) -> bool:
        """Whether no tenant was ever stored here, not even one that has been deleted since."""


class Erasures(NamedTuple):
    """Those that a tenant had before any of it was copied."""

    receipts: list[str]
    revision: int


def can_vouch(target: Store) -> bool:
    """Ask before anything is copied. A store that scrubs needs nobody to vouch for it."""
    return isinstance(target, KeepsDeletedText) and target.is_unused()


def so_far(source: Reader) -> Erasures:
    return Erasures([id for id, _ in scanning.items(source, shelves.RECEIPTS)], source.head().revision)


def vouch(erasures: Erasures, target: Writer) -> None:
    target.put_items(shelves.LEFT_BEHIND, dict.fromkeys(erasures.receipts, str(erasures.revision)))


def scrubs(tx: Reader, ids: Collection[str], state: Scrub, *, and_since: bool = False) -> dict[str, Scrub]:
    """The state of each receipt's bytes, given the store's. `and_since` asks about all erased after it too."""
    vouched = tx.items(shelves.LEFT_BEHIND, ids) if state == "logical" and ids else {}
    gone = {id for id, revision in vouched.items() if not and_since or revision == str(tx.head().revision)}
    return {id: "done" if id in gone else state for id in ids}
