"""Stores drafts in a transaction, and reports what that changed."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from whilom.engine.bookkeeping import jobs
from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.engine.extraction import replies
from whilom.engine.ledger.ledger import Caller, Ledger, Written
from whilom.engine.model import names, records, scopes, times, trust, turns
from whilom.engine.model.results import Fact, WriteReport
from whilom.engine.naming import resolving
from whilom.engine.naming.resolving import Resolver
from whilom.engine.naming.sieve import Sieve
from whilom.engine.timeline.declared import schema_in_force
from whilom.engine.timeline.spelling import OwnSpelling
from whilom.engine.timeline.visibility import PLAIN, Visibility
from whilom.queries.graph import effects
from whilom.runtime.connection import Connection
from whilom.runtime.shared_commits import SHORT_TEXT, Short

_MOST_NAMES = 100_000
_FEW_DRAFTS = 20
_SHORT_KINDS = ("claim", "episode", "note", "procedure")

_Firsts = dict[str, records.Record]
"""For each name's key, the first record of a write to have it."""


class Committed(NamedTuple):
    written: list[Written]
    added: tuple[Fact, ...]
    removed: tuple[Fact, ...]

    def record_ids(self) -> list[str]:
        shown = (id for one in self.written for found in one.similar for id in found.record_ids())
        return [*(id for fact in (*self.added, *self.removed) for id in fact.claims), *shown]


class _UsedNames:
    """The names that each view has lately written, which need no lookup. It keeps their hashes, and no text."""

    def __init__(self, connection: Connection) -> None:
        self._hashes: set[int] = set()
        self.sieve = Sieve()
        """For the names that are new."""

    def among(self, view: scopes.View, keys: Iterable[str]) -> set[str]:
        own = hash(view)
        return {key for key in keys if hash((own, key)) in self._hashes}

    def note(self, view: scopes.View, written: Iterable[Written]) -> None:
        own = hash(view)
        for record in (one.record for one in written):
            self.sieve.committed = max(self.sieve.committed, record.seq)
            if record.kind == "retraction" or len(self._hashes) > _MOST_NAMES:
                self._hashes = set()
            elif record.kind == "claim" and record.scope == view.scope and PLAIN.counts(record):
                keys = record.subject_key, record.predicate_key, record.object_key
                self._hashes.update([hash((own, key)) for key in keys])

    def drop(self, touched: Touched = EVERYTHING) -> None:
        self._hashes, self.sieve = set(), Sieve()

    close = drop


def commit(
    connection: Connection, caller: Caller, action: str, drafted: Sequence[records.Record], queued: Collection[str] = ()
) -> Committed:
    """Stores the drafts in one transaction. Those whose ids are `queued` are also queued for extraction."""
    used = connection.cache(_UsedNames)
    work = partial(_stored, drafted, queued, used)
    committed = connection.write(caller, action, Short(work, drafted) if _are_short(drafted) else work)
    used.note(caller.view, committed.written)
    return committed


def _are_short(drafted: Sequence[records.Record]) -> bool:
    """A retraction or an alias may rebuild any number of slots."""
    is_plain = len(drafted) <= _FEW_DRAFTS and all(draft.kind in _SHORT_KINDS for draft in drafted)
    return is_plain and sum(len(draft.text or "") for draft in drafted) <= SHORT_TEXT


def _stored(drafted: Sequence[records.Record], queued: Collection[str], used: _UsedNames, ledger: Ledger) -> Committed:
    before, sieve = ledger.tx.head(), used.sieve
    written = ledger.write(drafted)
    sieve.follow(before, ledger.tx.head(), [one.record for one in written if not one.duplicate])
    if ids := [one.record.id for draft, one in zip(drafted, written, strict=True) if draft.id in queued]:
        # As they now stand: a later write of the batch may have retracted one.
        jobs.enqueue(ledger.tx, list(filter(turns.is_live, ledger.tx.records("id", ids))))
    added, removed = changed(ledger)
    if ledger.reports_facts and (doubtful := _doubtful(ledger, written, removed, used)):
        written = _with_similar(ledger, written, doubtful, sieve)
    return Committed(written, added, removed)


def _doubtful(ledger: Ledger, written: list[Written], removed: Sequence[Fact], used: _UsedNames) -> _Firsts:
    """The names that may be new."""
    firsts = resolving.first_uses(one.record for one in written if not one.duplicate)
    known = used.among(ledger.view, firsts)
    # The names of a fact that has changed were there before.
    for fact in removed if len(known) < len(firsts) else ():
        known.update((names.entity_key(fact.subject), names.predicate_key(fact.predicate)))
    return {key: record for key, record in firsts.items() if key not in known}


def _with_similar(ledger: Ledger, written: list[Written], doubtful: _Firsts, sieve: Sieve) -> list[Written]:
    if ledger.view.scopes is not None:
        declared = schema_in_force(ledger.tx, Visibility(ledger.view))
        if not (doubtful := sieve.sift(ledger.tx, ledger.view.scopes, doubtful, declared)):
            return written
    found = Resolver(ledger.tx, Visibility(ledger.view)).of_writes(doubtful)
    return [one._replace(similar=found.get(one.record.id, ())) for one in written] if found else written


def changed(ledger: Ledger) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    """The facts that this transaction added, and those that it removed, as its caller sees them."""

    def seen(edges: Iterable[records.Edge]) -> set[records.Edge]:
        return set(OwnSpelling(ledger.tx, ledger.view).edges([edge for edge in edges if ledger.view.sees(edge.scope)]))

    if not ledger.reports_facts:
        return (), ()
    difference = effects.of(ledger)
    added, removed = seen(difference.added), seen(difference.removed)
    # An edge is in both if only another scope's spelling changed.
    return tuple(map(Fact.of, sorted(added - removed))), tuple(map(Fact.of, sorted(removed - added)))


def report(written: Written, added: tuple[Fact, ...] = (), removed: tuple[Fact, ...] = ()) -> WriteReport:
    record, level = written.record, trust.effective(written.record)
    similar = tuple(found.resolution for found in written.similar)
    return WriteReport(
        id=record.id,
        kind=record.kind,
        recorded_at=times.to_datetime(record.recorded_at),
        trust=trust.NAMES[level],
        scope=scopes.decode(record.scope),
        duplicate=written.duplicate,
        quarantined=level == trust.UNTRUSTED,
        stale=record.state.withdrawn_at is not None,
        restricted=record.state.restricted,
        scrubbed=dict(written.scrubbed),
        added=added,
        removed=removed,
        notes=(*replies.of_write(written), *map(resolving.resemblance, similar)),
        similar=similar,
    )
