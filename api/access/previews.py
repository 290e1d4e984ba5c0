"""Runs a write by the real rules and rolls it back, to show what it would change. Confirming it stores just that."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, cast

from whilom.access.confined import confined
from whilom.access.grants import Grant
from whilom.access.pool import Pool, unguarded
from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model import times
from whilom.engine.model.errors import WhilomError
from whilom.engine.model.results import Fact, Result, WriteReport
from whilom.engine.model.scopes import Labels, Wildcard
from whilom.engine.model.trust import STANDARD, effective
from whilom.engine.ports.store import T
from whilom.engine.timeline import declared
from whilom.memory.memory import Memory
from whilom.queries.graph import effects
from whilom.runtime import writing
from whilom.runtime.connection import Connection, Held


class Preview(Result):
    added: tuple[Fact, ...]
    removed: tuple[Fact, ...]
    """In every scope that the caller reaches. A fact that changes is here as it was, and in `added` as it becomes."""
    notes: tuple[str, ...]
    quarantined: bool
    confirm: str
    """Stands for the write and these changes."""
    written: tuple[str, ...] = ()
    """The ids of the records that were stored, once it is confirmed."""


class PreviewChangedError(WhilomError):
    """A write would no longer do what its preview showed."""


class _RolledBack(Exception):
    def __init__(self, preview: Preview) -> None:
        self.preview = preview


class Rehearsal:
    """Stands in for a pool during one write, which it stores only if `confirm` is that of its preview."""

    def __init__(self, pool: Pool, grant: Grant, asked: object, confirm: str | None) -> None:
        """`asked` is the write as its caller gave it, in plain JSON types."""
        grant.require("read", "A preview, which quotes what is stored,")
        self._handle, self._asked, self._confirm = unguarded(pool, grant), asked, confirm
        self._preview: Preview | None = None

    def memory(self, grant: Grant, scope: Labels | Wildcard | None = None) -> Memory:
        watched = _Watched(self._handle.connection, self._after, may_store=self._confirm is not None)
        return confined(cast(Connection, watched), grant, scope)

    def of(self, write: Callable[[], object]) -> Preview:
        """`write` makes one transaction, through `memory`."""
        try:
            write()
        except _RolledBack as undone:
            if self._confirm is not None:
                raise PreviewChangedError(
                    "Nothing was stored: this write would no longer do what its preview showed. Preview it again."
                ) from None
            self._handle.disclosed("preview", [*undone.preview.removed, *undone.preview.added])
            return undone.preview
        # A batch of no writes makes no transaction.
        return self._preview or Preview(added=(), removed=(), notes=(), quarantined=False, confirm="")

    def _after(self, ledger: Ledger, result: object) -> None:
        # An alias or a declaration in a wide scope changes the facts of narrower ones too.
        ledger.view = self._handle.view
        (added, removed), wider = writing.changed(ledger), effects.on_wider_facts(ledger)
        added += tuple(map(Fact.of, sorted(wider.added)))
        removed += tuple(map(Fact.of, sorted(wider.removed)))
        stored = ledger.tx.records("id", ledger.written) if ledger.written else []
        quarantined = any(effective(record) < STANDARD for record in stored)
        # The ids of the new claims differ from one run to the next, and in a preview name nothing.
        new = set(ledger.written)
        coming = tuple(_without_claims(fact, new) for fact in added)
        changes = [[_timeless(fact, ledger.now) for fact in facts] for facts in (coming, removed)]
        confirm = _digest([self._asked, changes, quarantined, len(stored)])
        preview = Preview(added=coming, removed=removed, notes=_notes(result), quarantined=quarantined, confirm=confirm)
        if confirm != self._confirm:
            raise _RolledBack(preview)
        self._preview = preview.model_copy(update={"added": added, "written": tuple(ledger.written)})


class _Watched:
    """A `Connection` that calls `after` at the end of each write, inside its transaction."""

    def __init__(self, connection: Connection, after: Callable[[Ledger, object], None], *, may_store: bool) -> None:
        self._connection, self._after, self._may_store = connection, after, may_store

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)

    def cache(self, kind: Callable[[Connection], Held]) -> Held:
        """A preview gets one that is thrown away, so that nothing remembers the names that it tried."""
        return self._connection.cache(kind) if self._may_store else kind(self._connection)

    def write(self, caller: Caller, action: str, work: Callable[[Ledger], T], **options: Any) -> T:
        def watched(ledger: Ledger) -> T:
            before = ledger.tx.head()
            try:
                self._after(ledger, result := work(ledger))
            except (_RolledBack, WhilomError):
                declared.forget(before.secret, but=before.declared)
                raise
            return result

        return self._connection.write(caller, action, watched, **options)


def _without_claims(fact: Fact, ids: set[str]) -> Fact:
    return fact.model_copy(update={"claims": tuple(id for id in fact.claims if id not in ids)})


def _timeless(fact: Fact, now: int) -> dict[str, Any]:
    """A write with no date takes effect now, which is later when it is confirmed than when it is previewed."""
    bounds = (bound for bound in ("valid_from", "valid_to") if getattr(fact, bound) == times.to_datetime(now))
    return fact.model_dump(mode="json") | dict.fromkeys(bounds, "now")


def _digest(plain: object) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def _notes(result: object) -> tuple[str, ...]:
    """What a report says beyond that its record was stored."""
    if not isinstance(result, WriteReport):
        return ()
    return tuple(note for note in result.notes if note != f"Stored the {result.kind}.")
