"""Brings a tenant that an earlier release wrote up to the current format."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from whilom.engine.bookkeeping import audit, revisions, shelves
from whilom.engine.model import scopes, times
from whilom.engine.model.errors import InputError
from whilom.engine.model.records import FORMAT, Record
from whilom.engine.model.times import OPEN
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Store, Writer
from whilom.engine.privacy import restriction, stubs
from whilom.engine.timeline import rebuild
from whilom.engine.timeline.rebuild import Difference
from whilom.engine.timeline.spelling import Spelling
from whilom.engine.upgrade import audiences, name_keys

_NAMES_A_STEP = 200


def upgrade(store: Store, tenant: str) -> None:
    """Migrates the tenant to the current format.

    Every step can be repeated and only the last marks the tenant, so an interrupted upgrade just starts again.
    """
    _merge_names(store, tenant)
    after: int | None = 0
    while after is not None:
        after = store.write(tenant, partial(_reindex_page, after))
    store.write(tenant, _finish)
    # Replacing a record makes a scrub due, and until then no receipt verifies.
    if store.scrub(None) == "pending":
        store.scrub(5)


def _merge_names(store: Store, tenant: str) -> None:
    def rekey(after: int, tx: Writer) -> tuple[int, set[name_keys.Move]]:
        page = tx.records("all", after=after, limit=scanning.PAGE) if tx.head().format < FORMAT else []
        return page[-1].seq if page else 0, name_keys.rekey(tx, page)

    after, moves = store.write(tenant, partial(rekey, 0))
    while after:
        logging.getLogger("whilom.upgrade").info("Upgrading the store: names, record %d.", after)
        after, more = store.write(tenant, partial(rekey, after))
        moves |= more
    waiting = iter(sorted(moves))
    while some := list(islice(waiting, _NAMES_A_STEP)):
        store.write(tenant, partial(name_keys.merge, moves=some))


def _reindex_page(after: int, tx: Writer) -> int | None:
    """Reindexes a page of records, and returns its last sequence number, or None when there are no more.

    Format 1 indexed words with their accents, and no phone numbers. It didn't mark names that are spelt two ways.
    """
    if tx.head().format >= FORMAT or not (page := tx.records("all", after=after, limit=scanning.PAGE)):
        return None
    logging.getLogger("whilom.upgrade").info("Upgrading the store: record %d of %d.", page[-1].seq, tx.head().seq)
    tx.reindex(page)
    Spelling(tx).adopt(tx, page)
    _fold_foreign_spellings(tx, [record for record in page if record.kind == "stub"])
    _open_the_endless(tx, page)
    _end_the_expiring(tx, page)
    audiences.assign(tx, tx.records("all", after=after, limit=scanning.PAGE))
    return page[-1].seq


def _open_the_endless(tx: Writer, page: Sequence[Record]) -> None:
    """Makes claims that end on 9999-12-31 open-ended.

    Format 1 took 9999-12-31 for a stated end, so such a value showed again once a later one had ended.
    """
    ending = (record for record in page if record.kind == "claim" and record.valid_to != OPEN)
    if claims := [claim for claim in ending if times.unless_endless(claim.valid_to or 0) == OPEN]:
        with rebuild.rebuilding(tx, claims, Difference()):
            tx.replace_records(claims, [claim._replace(valid_to=OPEN) for claim in claims])


def _end_the_expiring(tx: Writer, page: Sequence[Record]) -> None:
    """Gives notes from Mem0 their expiry date as `valid_to`.

    Format 1 kept the last day of a memory from Mem0 only as metadata.
    """
    for note in page:
        if note.kind == "note" and note.valid_to is None and (note.uri or "").startswith("mem0:"):
            with suppress(KeyError, InputError):
                last_day = times.instant(json.loads(note.metadata or "{}")["expiration_date"], "The last day")
                if (end := times.unless_endless(last_day + times.DAY)) != OPEN:
                    tx.replace_records([note], [note._replace(valid_to=end)])


def _fold_foreign_spellings(tx: Writer, page: Sequence[Record]) -> None:
    """Folds the names in stubs that took their spelling from another scope.

    Format 1 gave a stub the names that its text had mentioned as the tenant first spelt them, in any scope.
    """
    known = tx.names({key for stub in page for key in stub.names()})
    scope_of = {record.seq: record.scope for record in tx.records("seq", {name.seq for name in known.values()})}
    for stub in page:
        mentioned = stub.names().keys() - stubs.named(stub)
        if foreign := {key for key in mentioned if not scopes.covers(stub.scope, scope_of[known[key].seq])}:
            tx.replace_records([stub], [folded := stubs.with_folded(stub, foreign)])
            Spelling(tx).adopt(tx, [folded])


def _finish(tx: Writer) -> None:
    if tx.head().format < FORMAT:
        tx.put_head(tx.head()._replace(format=FORMAT))
        # An interrupted erasure's findings were made by the old rules, and its rerun starts afresh.
        tx.put_items(shelves.UNFINISHED, dict.fromkeys(tx.items(shelves.UNFINISHED)))
        restriction.refresh(tx, Difference())
        revisions.start_log(tx)
        while audit.index_more(tx):
            pass
