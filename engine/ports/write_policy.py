"""The port for write policies. A policy only decides: it is given no store, and no action erases."""

import typing
from datetime import datetime
from typing import Protocol, runtime_checkable

from whilom.engine.model.results import Record, Result

Action = typing.Literal["ADD", "UPDATE", "DELETE", "NOOP"]


class Decision(Result):
    action: Action
    reason: str
    targets: tuple[str, ...] = ()
    """Ids from `related`: the notes that an UPDATE supersedes, or the records that a DELETE retracts."""
    corrects: bool = False
    """The claim is to prevail over those in `overtaken_by`."""
    keeps_history: bool = False
    """The DELETE of a note stores it, and makes the targets past in place of retracting them."""


class Proposal(Result):
    """A claim or a note that is about to be stored."""

    record: Record
    quote: str | None = None
    """For a claim, the words that support it."""
    said_at: datetime | None = None
    """For a claim, the time of its turn."""
    related: tuple[Record, ...] = ()
    """What it could replace, all in its own scope: the claims that hold in its slot at its time, or similar notes.
    An `add` to a long list is shown only the latest 32 of its other values."""
    echoes: tuple[Record, ...] = ()
    """Stored texts that a note says again, word for word, with no evidence of its own."""
    overtaken_by: tuple[Record, ...] = ()
    """The claims that begin later and say otherwise, if all are its speaker's undated words in earlier turns."""
    wrong: tuple[Record, ...] = ()
    """A claim of the fact that its turn corrects or takes back. Any action but NOOP lets it."""
    advice: Decision | None = None
    """The learned model's decision, for a note or an undeclared predicate that has something `related`."""


@runtime_checkable
class WritePolicy(Protocol):
    def decide(self, proposal: Proposal) -> Decision:
        """Decides what to do with a proposal. It is called outside any transaction, so it may call a model."""
