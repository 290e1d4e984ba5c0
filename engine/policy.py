"""The port for write policies. A policy only decides: it is given no store, and no action erases."""

import typing
from typing import Protocol, runtime_checkable

from whilom.engine.model import Record, Result

Action = typing.Literal["ADD", "UPDATE", "DELETE", "NOOP"]


class Proposal(Result):
    """A claim or a note that is about to be stored."""

    record: Record
    quote: str | None = None
    """For a claim, the words that support it."""
    related: tuple[Record, ...] = ()
    """What it could replace, all in its own scope: the claims that hold in its slot at its time, or similar notes."""
    echoes: tuple[Record, ...] = ()
    """Stored texts that a note says again, word for word, with no evidence of its own."""


class Decision(Result):
    action: Action
    reason: str
    targets: tuple[str, ...] = ()
    """Ids from `related`: the notes that an UPDATE supersedes, or the records that a DELETE retracts."""


@runtime_checkable
class WritePolicy(Protocol):
    def decide(self, proposal: Proposal) -> Decision:
        """It is called outside any transaction, so it may call a model."""
