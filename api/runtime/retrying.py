"""Starts a call again when an erasure comes between two of its transactions, so that nothing erased is served."""

from collections.abc import Callable
from contextlib import suppress

from whilom.engine.bookkeeping import revisions
from whilom.engine.bookkeeping.revisions import Mark, Scopes
from whilom.engine.model.errors import UnavailableError
from whilom.engine.ports.store import Reader, T

_ATTEMPTS = 20


class ErasedMeanwhile(Exception):
    """Something that an earlier step read may be gone."""


def is_erased(mark: Mark, scopes: Scopes, tx: Reader) -> bool:
    """Whether text has gone since `mark` from one of these scopes."""
    return tx.head().revision != mark.revision and revisions.since(tx, mark).erased(scopes)


def check_not_erased(mark: Mark, scopes: Scopes, tx: Reader, now: int = 0) -> None:
    """Raises `ErasedMeanwhile` if it has. Given `mark` and `scopes`, it can be the work of a read."""
    if is_erased(mark, scopes, tx):
        raise ErasedMeanwhile


def retry_after_erasures(attempt: Callable[[], T], what: str) -> T:
    """Calls `attempt` until it doesn't raise `ErasedMeanwhile`. `what` ends the message of the last failure."""
    for _ in range(_ATTEMPTS):
        with suppress(ErasedMeanwhile):
            return attempt()
    raise UnavailableError(f"Erasures kept changing {what}. Try again.")
