"""Fills an empty tenant from an archive, and computes its names, states and edges anew."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import groupby, islice
from operator import methodcaller

from whilom.engine.bookkeeping import audit, open_readers, revisions
from whilom.engine.erasure import receipts
from whilom.engine.model import audiences
from whilom.engine.model.errors import FileError, FormatError, InputError, WhilomError, shown
from whilom.engine.model.records import Head, Match, Record, State
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Store, Writer
from whilom.engine.privacy import restriction
from whilom.engine.timeline import declared, lineage, rebuild
from whilom.engine.timeline.lineage import Withdrawals
from whilom.engine.timeline.slots import Slots
from whilom.engine.timeline.spelling import Spelling, stored_spellings
from whilom.engine.transfer.archive import Item, Part
from whilom.engine.transfer.copying import Arrival, CopyReport, is_free

Progress = Callable[[str, int, int], None]
Pair = tuple[str, str]


def check_empty(store: Store, tenant: str) -> None:
    if not is_free(store.read(tenant, lambda tx: tx.head())):
        raise InputError(
            f"The tenant {shown(tenant)} is in use, and an archive's recorded times and audit log can't be merged "
            "with another's. Import it into a new store, or under a new --tenant."
        )


def restore(store: Store, tenant: str, parts: Iterator[Part], event: audit.Event, progress: Progress) -> CopyReport:
    """Loads the archive's parts. `event` begins the audit log of an archive that has none."""
    head = next(parts)
    assert isinstance(head, Head)
    arrival = Arrival(store, tenant)
    try:
        arrival.begin()
        ids = _load(arrival, parts, lambda seq: progress("Storing", seq, head.seq))
        arrival.write(_check_shelves)
        while arrival.write(audit.index_more):
            pass
        _put_states(arrival, arrival.write(_withdrawn))
        # A released alias can widen a restriction, and a restriction can suspend a release.
        _put_releases(arrival)
        arrival.write(restriction.mend)
        _put_releases(arrival)
        arrival.write(_note_declarations)
        facts = _rebuild(arrival, lambda done: progress("Computing facts", done, max(done, len(ids))))
        audit_head = arrival.write(partial(_finish, head, event._replace(written=ids)))
    except BaseException:
        # If the store is out of reach, the tenant stays marked, and the next attempt clears it.
        with suppress(WhilomError):
            arrival.abandon()
        raise
    finally:
        with suppress(WhilomError):
            store.scrub(5)
    return CopyReport(tenant=tenant, records=len(ids), facts=facts, audit_head=audit_head)


def _load(arrival: Arrival, parts: Iterator[Part], progress: Callable[[int], None]) -> list[str]:
    ids: list[str] = []
    while page := list(islice(parts, scanning.PAGE)):
        records = [part for part in page if isinstance(part, Record)]
        arrival.write(partial(_add, records, [part for part in page if isinstance(part, Item)]))
        if records:
            ids += (record.id for record in records)
            progress(records[-1].seq)
    return ids


def _add(records: list[Record], items: list[Item], tx: Writer) -> None:
    head, kinds = tx.head(), {record.kind for record in records}
    tx.put_head(
        head._replace(
            has_aliases=head.has_aliases or "alias" in kinds,
            has_restrictions=head.has_restrictions or "restriction" in kinds,
            has_private=head.has_private or any(map(audiences.is_private_claim, records)),
        )
    )
    Spelling(tx).adopt(tx, records)
    tx.add_records(records)
    for shelf, some in groupby(items, lambda item: item.shelf):
        tx.put_items(shelf, {item.key: item.value for item in some})


def _check_shelves(tx: Reader) -> None:
    """Refuses bookkeeping that would crash a later read. A broken audit chain is evidence, and is kept as it is."""
    try:
        receipts.every(tx)
        open_readers.every(tx)
        audit.check(tx, None)
        with suppress(FormatError):
            for _ in audit.walk(tx):
                pass
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise FileError("A receipt or an audit entry in the archive is malformed. Export it again.") from None


def _withdrawn(tx: Reader) -> dict[str, State]:
    if not (retractions := tx.records("kind", ["retraction"])):
        return {}
    withdrawals = Withdrawals(retractions)
    records = (record for page in scanning.record_pages(tx) for record in page)
    return {record.id: State(time) for record in records if (time := withdrawals.time_of(record)) is not None}


def _put_states(arrival: Arrival, states: Mapping[str, State]) -> None:
    waiting = iter(states.items())
    while some := dict(islice(waiting, scanning.PAGE)):
        arrival.write(methodcaller("put_states", some))


def _put_releases(arrival: Arrival) -> None:
    if arrival.write(methodcaller("records", "kind", ["release"], limit=1)):
        changed = arrival.write(lineage.misreleased)
        _put_states(arrival, {record.id: record.state for record in changed})
        arrival.write(lambda tx: tx.put_names(stored_spellings(tx, rebuild.names_at_stake(changed)).values()))


def _note_declarations(tx: Writer) -> None:
    if tx.records("kind", ["declaration"], limit=1):
        declared.note_change(tx)


def _rebuild(arrival: Arrival, progress: Callable[[int], None]) -> int:
    """Computes the facts, a page of slots to a transaction, where `check` would hold the whole tenant in one."""
    facts = done = 0
    after = ("", "")
    while page := arrival.write(methodcaller("pairs", Match(), from_claims=True, after=after, limit=scanning.PAGE)):
        claims, added = arrival.write(partial(_rebuild_some, page))
        facts, done, after = facts + added, done + claims, page[-1]
        progress(done)
    return facts


def _rebuild_some(pairs: list[Pair], tx: Writer) -> tuple[int, int]:
    claims = [claim for found in tx.claims([Match(*pair) for pair in pairs]) for claim in found]
    slots = Slots(tx)
    difference = rebuild.recomputed(slots, slots.reached(claims))
    difference.apply(tx)
    return len(claims), len(difference.added)


def _finish(head: Head, event: audit.Event, tx: Writer) -> str:
    found = tx.head()
    declared.forget(found.secret)
    tx.put_head(
        head._replace(
            has_aliases=found.has_aliases,
            has_restrictions=found.has_restrictions,
            has_private=found.has_private,
            has_scopes=found.has_scopes,
            has_variants=found.has_variants,
            declared=found.declared,
            secret=head.secret or secrets.token_hex(32),
        )
    )
    # The restrictions' index is keyed with the secret, which until now was the arrival's mark.
    restriction.refresh(tx, rebuild.Difference())
    revisions.start_log(tx)
    if not head.audit_seq:
        audit.append(tx, [event])
    return audit.head(tx)
