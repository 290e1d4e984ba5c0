"""Copies a tenant between any two stores, with its ids, recorded times, lineage, receipts and audit chain."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import islice
from operator import methodcaller

from whilom.engine.bookkeeping import audit, departures, revisions, shelves
from whilom.engine.model.errors import InputError, StoreError, shown
from whilom.engine.model.records import Head, Name, Record, new_id
from whilom.engine.model.results import Result
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Store, T, Writer


class CopyReport(Result):
    tenant: str
    records: int
    facts: int
    audit_head: str


def is_free(head: Head) -> bool:
    return head.copying or not (head.seq or head.audit_seq)


def check_free(target: Store, tenant: str) -> None:
    if not is_free(target.read(tenant, lambda tx: tx.head())):
        raise InputError(f"The target already has the tenant {shown(tenant)}. Copy into a store that doesn't.")


class Arrival:
    """Fills a tenant in many transactions. Until the last, the tenant is marked as not to be used."""

    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant = store, tenant
        # A second arrival clears what this one has stored, and this one must then not finish.
        self._mark = Head(copying=True, secret=new_id())

    def begin(self) -> None:
        """Marks the tenant, and removes what an interrupted arrival left."""

        def mark(tx: Writer) -> None:
            if not is_free(tx.head()):
                raise InputError("The target was written to as the copy began. Copy into a store that is not in use.")
            departures.check_newcomer(tx)
            tx.put_head(self._mark)

        self._store.write(self._tenant, mark)
        self._clear()

    def write(self, work: Callable[[Writer], T]) -> T:
        def if_still_ours(tx: Writer) -> T:
            if tx.head().secret != self._mark.secret:
                raise StoreError("Another copy or import into this tenant has begun. Let that one finish.")
            return work(tx)

        return self._store.write(self._tenant, if_still_ours)

    def abandon(self) -> None:
        self._clear()
        self.write(lambda tx: tx.put_head(Head()))

    def _clear(self) -> None:
        while self.write(_clear_some):
            pass


def copy(source: Store, target: Store, tenant: str, progress: Callable[[int, int], None]) -> CopyReport:
    arrival = Arrival(target, tenant)
    # The read may be run again, so the mark stays until it has succeeded.
    head, report = source.read(tenant, lambda tx: (tx.head(), _copy_rows(tx, arrival, tenant, progress)))
    arrival.write(partial(open_with, head))
    return report


def open_with(head: Head, tx: Writer) -> None:
    """The last step of a copy or a move. `head` is the source's."""
    tx.put_head(departures.without(head))
    revisions.start_log(tx)


def _copy_rows(source: Reader, arrival: Arrival, tenant: str, progress: Callable[[int, int], None]) -> CopyReport:
    arrival.begin()
    write = arrival.write
    head, records, facts = source.head(), 0, 0
    for page in scanning.record_pages(source):
        progress(page[0].seq - 1, head.seq)
        names = source.names({key for record in page for key in record.names()})
        write(partial(_add_records, page, names.values(), source.vectors([record.seq for record in page])))
        records += len(page)
    for edges in scanning.edge_pages(source):
        write(methodcaller("swap_edges", (), edges))
        facts += len(edges)
    for shelf in shelves.COPIED:
        items = scanning.items(source, shelf)
        while some := dict(islice(items, scanning.PAGE)):
            write(methodcaller("put_items", shelf, some))
    progress(head.seq, head.seq)
    return CopyReport(tenant=tenant, records=records, facts=facts, audit_head=audit.head(source))


def _add_records(records: list[Record], names: Collection[Name], vectors: Mapping[int, bytes], tx: Writer) -> None:
    tx.put_names(names)
    tx.add_records(records)
    tx.put_vectors(vectors)


def _clear_some(tx: Writer) -> bool:
    """Removes part of what the tenant holds. Returns whether there was any."""
    if edges := next(scanning.edge_pages(tx), None):
        tx.swap_edges(edges, ())
    elif records := next(scanning.record_pages(tx), None):
        tx.delete_records(records)
        # A name comes back with any later record of the new copy that has it.
        tx.put_names((), drop={key for record in records for key in record.names()})
    else:
        held = {shelf: tx.items(shelf, limit=scanning.PAGE) for shelf in shelves.COPIED}
        for shelf, items in held.items():
            tx.put_items(shelf, dict.fromkeys(items))
        return any(held.values())
    return True
