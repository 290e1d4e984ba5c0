"""What consolidation writes, and how far it has got."""

import json
from typing import NamedTuple

from whilom.engine.bookkeeping import settings, shelves
from whilom.engine.model.results import Result
from whilom.engine.ports.store import Reader, Writer

ORIGIN = "consolidation"
PAUSED = "consolidation_paused"


class ConsolidationReport(Result):
    """The ids of what it stored, and of the summaries that it retracted as stale."""

    summaries: tuple[str, ...] = ()
    entity_summaries: tuple[str, ...] = ()
    overviews: tuple[str, ...] = ()
    """Summaries of summaries."""
    proposals: tuple[str, ...] = ()
    retracted: tuple[str, ...] = ()


class Cursor(NamedTuple):
    seq: int = 0
    revision: int = -1
    waiting: tuple[tuple[int, int], ...] = ()
    """For each scope with work left: the sequence number of its first record, and when the work is due."""


def cursor(tx: Reader) -> Cursor:
    try:
        seq, revision, waiting = json.loads(tx.items(shelves.PROGRESS, [ORIGIN])[ORIGIN])
        return Cursor(int(seq), int(revision), tuple((int(number), int(due)) for number, due in waiting))
    except (KeyError, TypeError, ValueError, OverflowError):
        # The lineage says what is done, so starting again only costs a reading.
        return Cursor()


def put_cursor(tx: Writer, reached: Cursor) -> None:
    tx.put_items(shelves.PROGRESS, {ORIGIN: json.dumps(reached)})


def is_paused(tx: Reader) -> bool:
    return bool(settings.get(tx.head(), PAUSED))


def is_wanted(tx: Reader) -> bool:
    if is_paused(tx):
        return False
    # The second read goes through an index of every scope's episodes.
    return cursor(tx).seq > 0 or len(tx.records("kind", ["episode", "outcome", "stub"], limit=2)) == 2
