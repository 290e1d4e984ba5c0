"""Streams a tenant's records and facts to an export, and counts what it hands out."""

from collections.abc import Callable, Iterator, Sequence

from whilom.engine.model.kinds import HIDDEN
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.results import Result
from whilom.engine.model.scopes import SHARED, View
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.engine.transfer import archive
from whilom.engine.transfer.archive import Part
from whilom.queries.graph import paging
from whilom.queries.graph.facts import Finder


class ExportReport(Result):
    format: str
    records: int
    """0 unless it is an archive."""
    facts: int
    """0 for JSON Lines, which holds only records."""
    whole_tenant: bool
    """It is an archive with every scope, the restricted records, the audit log and the tenant's secret."""
    notes: tuple[str, ...]


def has_scoped_records(tx: Reader, view: View) -> bool:
    """Whether `view` sees any record that has a scope. A token is no one's data, so it doesn't count."""
    seen = (scope for scope in view.scopes or scanning.every_scope(tx) if scope != SHARED and view.sees(scope))
    records = (record for scope in seen for page in scanning.record_pages(tx, [scope]) for record in page)
    return tx.head().has_scopes and any(record.kind not in HIDDEN for record in records)


class Walk:
    def __init__(self, tx: Reader, view: View, progress: Callable[[str, int, int], None]) -> None:
        self._tx, self._view, self._progress = tx, view, progress
        self.served: dict[str, None] = {}
        self.scopes: set[str] = set()
        self.records = self.facts = 0

    def parts(self, *, whole: bool) -> Iterator[Part]:
        for part in archive.of_tenant(self._tx) if whole else archive.of_view(self._tx, self._view):
            if isinstance(part, Record):
                if self.records % scanning.PAGE == 0:
                    self._progress("Exporting records", part.seq, self._tx.head().seq)
                self.records += 1
                self.served[part.id] = None
            yield part

    def edges(self, visibility: Visibility, wanted: Sequence[Match]) -> Iterator[Edge]:
        after: paging.Pair | None = paging.START
        while after is not None:
            self._progress("Exporting facts", self.facts, max(self.facts, self._tx.head().seq))
            placed, after = paging.step(Finder(self._tx, visibility), wanted, after, scanning.PAGE)
            for edge in placed.values():
                self.facts += 1
                self.served.update(dict.fromkeys(edge.claims))
                self.scopes.add(edge.scope)
                yield edge
