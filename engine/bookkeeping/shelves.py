"""The registry of shelves: the named key-value tables in which a store keeps a tenant's bookkeeping.

A store's `items` and `put_items` take a `Shelf`, and only this module makes one. Copies, archives and the clearing
of an interrupted copy go through `ALL`, so those shelves travel with their tenant. Each says below why it must.
"""

from whilom.engine.ports.store import Shelf

ALL: list[Shelf] = []
"""In the order in which an archive holds them."""


def _register(name: str) -> Shelf:
    ALL.append(shelf := Shelf(name))
    return shelf


AUDIT = _register("audit")
"""The audit log's entries, which the tenant's head must match."""
READERS = _register("readers")
"""The readers whose latest reads may be missing from the log, and whom an access report must still name."""
RECEIPTS = _register("receipts")
"""The receipts of erasures and restrictions, which are verified and replayed later."""
UNFINISHED = _register("unfinished")
"""How far each interrupted erasure got, so that it can be resumed."""
SUPPRESSED = _register("suppressed")
"""Keyed hashes of the names that no write may bring back."""
JOBS = _register("jobs")
"""The extraction queue and the workers' leases, so that no episode is skipped or extracted from twice."""
PROGRESS = _register("progress")
"""Where consolidation resumes, the expiries for the next receipt, which receipts cut a record or follow another, and
when each one's oldest record was stored."""
USES = _register("uses")
"""How often each record was recalled, which slows its decay."""
USAGE = _register("usage")
"""Each month's totals for reads, model calls and deleted records, which can't be computed again."""
UNSEEN = _register("unseen")
"""By receipt, the erased records that its caller couldn't see, and must not be shown when it asks again."""
OBSERVED = _register("observed")
"""Keyed hashes of each session's messages, so that a chat loop can't store one again after it was erased."""

JOURNAL = Shelf("journal")
"""What has changed during a move, and is still to be copied. It stays behind."""
LEFT_BEHIND = Shelf("left_behind")
"""The receipts whose text never reached this database, which is true of no other that the tenant is copied to."""
REVISIONS = Shelf("revisions")
"""What changed lately, for the caches of processes that have this store open. It stays behind in a copy."""
CENSUS = Shelf("census")
"""Sums over the stored records, and how long expiry has nothing to do. Both can be worked out again."""
SEGMENTS = Shelf("segments")
"""Parts of recall's index. They alone hold users' words, and can be built again."""

RESTRICTED = Shelf("restricted")
"""What each restriction hides, and what it watches for."""
SERVED = Shelf("served")
"""Which entries of the audit log served each record."""
INDEXES = (RESTRICTED, SERVED)
"""A copy has these too. An archive doesn't, and its import makes them again."""

COPIED = (*ALL, *INDEXES)
