"""One search for procedures. The embedder runs between its transactions."""

from collections.abc import Callable
from functools import partial

import numpy as np

from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.ledger.ledger import Caller
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.procedures.versions import Catalogue, FoundProcedure
from whilom.queries.recall.index.index import Floats
from whilom.queries.recall.rank import procedure_match
from whilom.runtime.connection import Connection
from whilom.runtime.indexing import Indexer
from whilom.runtime.retrying import check_not_erased, retry_after_erasures

# The best record gains this share on the worst, so outcomes decide only between procedures that fit about as well.
_SWAY = 0.4


def find(connection: Connection, caller: Caller, request: str, k: int, floor: float) -> list[FoundProcedure]:
    def attempt() -> list[FoundProcedure]:
        mark, catalogue = connection.read(
            caller, None, lambda tx, now: (Mark.of(tx.head()), Catalogue(tx, Visibility(caller.view), now))
        )
        if not (records := [version.record for version in catalogue.current]):
            return []
        relevance = procedure_match.by_both(request, records, connection.cache(Indexer).with_vectors(caller, records))
        check = partial(check_not_erased, mark, caller.view.scopes)
        found = connection.read(caller, None, partial(_ranked, catalogue, check, relevance, k, floor))
        connection.disclosed(caller, "find_procedures", found)
        return found

    return retry_after_erasures(attempt, "the tenant during this search")


def _ranked(
    catalogue: Catalogue, check: Callable[[Reader], None], relevance: Floats, k: int, floor: float, tx: Reader, now: int
) -> list[FoundProcedure]:
    check(tx)
    least = float(np.sort(relevance)[-k:][0]) * (1 - _SWAY)
    near = [(version, fit) for version, fit in zip(catalogue.current, relevance.tolist(), strict=True) if fit > 0]
    near = [(version, fit) for version, fit in near if fit >= max(floor, least)]
    found = [
        FoundProcedure(
            **dict(procedure),
            relevance=round(fit, 6),
            score=round(fit * (1 + _SWAY * (procedure.reliability - 0.5)), 6),
        )
        for procedure, (_, fit) in zip(catalogue.described(tx, [version for version, _ in near]), near, strict=True)
    ]
    return sorted(found, key=lambda procedure: -procedure.score)[:k]
