"""Which scopes consolidation must look at, from what has happened since its last pass."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from whilom.engine.bookkeeping import revisions
from whilom.engine.bookkeeping.consolidation_state import ORIGIN, Cursor
from whilom.engine.model import scopes
from whilom.engine.model.kinds import CONSOLIDATED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader


class Visits(NamedTuple):
    """A scope is noted by the sequence number of its first record, since bookkeeping holds no labels."""

    now: dict[str, int]
    later: list[tuple[int, int]]
    """As `Cursor.waiting` has them."""


def since(tx: Reader, cursor: Cursor, until: int) -> Visits:
    """The scopes that have changed, and those whose work is due by `until`, are to be visited now."""
    if (changed := _changed(tx, cursor)) is None:
        firsts: dict[str, int] = {}
        bearing = set()
        for record in chain.from_iterable(scanning.record_pages(tx)):
            firsts.setdefault(record.scope, record.seq)
            if record.kind in CONSOLIDATED:
                bearing.add(record.scope)
        return Visits({scope: seq for scope, seq in firsts.items() if scope in bearing}, [])
    due = [seq for seq, at in cursor.waiting if at <= until]
    now = {record.scope: record.seq for record in (tx.records("seq", due) if due else ())}
    now |= {scope: first.seq for scope in changed for first in tx.records("all", scopes=[scope], limit=1)}
    visited = set(now.values())
    return Visits(now, [(seq, at) for seq, at in cursor.waiting if at > until and seq not in visited])


def _changed(tx: Reader, cursor: Cursor) -> Iterable[str] | None:
    """None is every scope."""
    if cursor.revision < 0 or (touched := revisions.since(tx, revisions.Mark(cursor.revision, cursor.seq))).everything:
        return None
    new = list(chain.from_iterable(scanning.record_pages(tx, after=cursor.seq)))
    linked = {id for record in new for id in (*record.supersedes, record.target) if id}
    # A retracted text no longer supersedes, in whichever scope it did.
    reached = tx.reach(linked, down=True) if linked else []
    reached += tx.records("id", {id for record in reached for id in record.supersedes}) if reached else []
    records = [record for record in new if record.origin != ORIGIN] + reached
    changed = [record.scope for record in records if record.kind in CONSOLIDATED]
    for scope in {record.scope for record in new if record.kind in ("alias", "declaration")}:
        if (within := scanning.narrower(tx, scope)) is None:
            return None
        changed += sorted(within)
    # A retraction or a release is a record, and has been followed above. These leave no such trail.
    if tx.head().revision != cursor.revision or (tx.head().has_restrictions and touched.changed(None)):
        changed += (scope for scope in scanning.every_scope(tx) if touched.changed(scopes.visible_from(scope)))
    return dict.fromkeys(changed)
