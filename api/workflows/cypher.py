"""Runs one Cypher query, on the store itself or on a copy of what the view sees in a child process."""

import re
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.cypher.results import CypherError, CypherResult, GraphPath, Query, SpeaksCypher
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import times
from whilom.engine.model.errors import InputError
from whilom.engine.model.results import Record
from whilom.engine.model.times import Time
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.slots import Slots
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.projection import Mirror
from whilom.queries.saved import SavedQuery, bind
from whilom.runtime.connection import Connection, Viewpoint

if TYPE_CHECKING:
    from whilom.adapters.cypher.pool import Lease, Projections

_ID = re.compile("[0-9a-f]{24}")
_ATTEMPTS = 3


def _new_projections(connection: Connection) -> "Projections[Mirror]":
    from whilom.adapters.cypher.pool import Projections

    projections = Projections[Mirror](connection.store, connection.tenant)
    weakref.finalize(connection, projections.close)
    return projections


def _projections_of(connection: Connection) -> "Projections[Mirror]":
    return connection.cache(_new_projections)


class Run(Viewpoint):
    def __init__(self, connection: Connection, caller: Caller, visibility: Visibility) -> None:
        super().__init__(connection, caller)
        self._visibility = visibility

    def answer(self, query: Query, saved: SavedQuery | None, as_of: Time | None, *, all_tenants: bool) -> CypherResult:
        """Adds `$tenant` and `$as_of` to the parameters, runs the query, and logs the records that it names."""
        given = dict(query.parameters)

        def prepare(tx: Reader, now: int) -> tuple[int, Mark, dict[str, Any]]:
            if saved is None:
                return now, Mark.of(tx.head()), given
            own = given.get("tenant", self._caller.tenant) == self._caller.tenant
            return (
                now,
                Mark.of(tx.head()),
                bind(saved, given, Slots(tx, self._visibility).aliases(self._view.scope) if own else None),
            )

        now, mark, given = self._read(None, prepare)
        as_of = given.get("as_of", as_of)
        given["as_of"] = times.to_datetime(now if as_of is None else times.instant(as_of, "as_of"))
        asked = Query(query.text, {"tenant": self._caller.tenant} | given, query.timeout, query.max_rows)
        result = self._natively(asked) if all_tenants else self._on_a_projection(asked, mark)

        ids = set(_named_records(result))
        self._read("cypher", lambda tx, now: list(map(Record.of, tx.records("id", ids))) if ids else [])
        return result

    def _natively(self, query: Query) -> CypherResult:
        if not isinstance(store := self._connection.store, SpeaksCypher):
            raise InputError("This store can't run Cypher itself, over every tenant. Leave out all_tenants.")
        if self._visibility != Visibility(self._view):
            raise InputError(
                "The store's own graph is what is believed now, at any trust. "
                "Leave out all_tenants to use known_at or min_trust."
            )
        return store.cypher(query)

    def _on_a_projection(self, query: Query, mark: Mark) -> CypherResult:
        from whilom.adapters.cypher.clauses import translate
        from whilom.adapters.cypher.sandbox import check_installed

        check_installed()
        translation = translate(query.text, query.parameters)
        pool, seen = _projections_of(self._connection), self._visibility
        view, erasures = (seen.view, seen.known_at, seen.min_trust), 0
        while True:
            with pool.lease(view, seen.view.scopes, Mirror(seen, self._caller.tenant), query.timeout) as lease:
                try:
                    if self._caught_up(lease, mark):
                        return lease.projection.run(translation, query)
                except CypherError:
                    # An erasure in the view ends its child at once, and the query then deserves another go.
                    if not lease.erased or (erasures := erasures + 1) == _ATTEMPTS:
                        raise

    def _caught_up(self, lease: "Lease[Mirror]", mark: Mark) -> bool:
        """Brings the projection at least up to `mark`. False if it can't be, and the next will be built afresh."""
        if lease.mark is not None and lease.mark >= mark:
            return True
        is_new, lease.mark = lease.mark is None, None
        if (news := self._read(None, lambda tx, now: lease.mirror.read(tx))) is None:
            return False
        if not (patch := lease.mirror.apply(news)).empty or is_new:
            lease.projection.apply(patch)
        lease.mark = news.mark
        return True


def _named_records(value: object) -> Iterator[str]:
    """Whatever may be a record's id. Other values can't be traced to their records."""
    if isinstance(value, str) and _ID.fullmatch(value):
        yield value
    elif isinstance(value, GraphPath):
        yield from _named_records([*value.nodes, *value.relationships])
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _named_records(part)
