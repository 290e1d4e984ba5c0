"""The verbs that write, on a memory and on a batch."""

from collections.abc import Iterable, Sequence
from functools import partial
from types import TracebackType
from typing import NamedTuple, Self, Unpack

from whilom.connection import Connection
from whilom.engine import drafts, limits, records, scopes, times, trust, values
from whilom.engine.drafts import AliasKind, Provenance
from whilom.engine.errors import InputError
from whilom.engine.ledger import Caller, Ledger, Told
from whilom.engine.model import Fact, WriteReport
from whilom.engine.times import OPEN, Time
from whilom.engine.values import Value
from whilom.procedure_verb import ProcedureVerb
from whilom.submitting import Report


class Verbs(ProcedureVerb[Report]):
    """Each also takes what `Provenance` lists: `author`, `sources`, `trust`, `key` and more."""

    def remember(
        self,
        text: str,
        *,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Stores an episode: something said or done `at` a time, by default now."""
        return self._submit(drafts.prose(self._blank("episode", told), text, at, about))

    def note(
        self,
        text: str,
        *,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Stores a free-text conclusion, `about` some entities."""
        return self._submit(drafts.prose(self._blank("note", told), text, at, about))

    def set(
        self,
        subject: str,
        predicate: str,
        object: Value,
        *,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Claims that `object` is the only value from then on."""
        span = drafts.interval(valid_from, valid_to)
        return self._submit(self._claim("set", subject, predicate, values.encode(object), span, told))

    def add(
        self,
        subject: str,
        predicate: str,
        object: Value,
        *,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Claims that `object` holds beside any other values."""
        span = drafts.interval(valid_from, valid_to)
        return self._submit(self._claim("add", subject, predicate, values.encode(object), span, told))

    def end(
        self,
        subject: str,
        predicate: str,
        object: Value | None = None,
        *,
        at: Time | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Claims that `object`, or every value, stopped being true `at` a time."""
        term = None if object is None else values.encode(object)
        return self._submit(self._claim("end", subject, predicate, term, (drafts.ending(at), OPEN), told))

    def correct(
        self,
        subject: str,
        predicate: str,
        object: Value | None,
        *,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        replacing: Value | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Replaces what was claimed for a range, or only the value `replacing`. None blanks it."""
        term = None if object is None else values.encode(object)
        draft = self._claim("correct", subject, predicate, term, drafts.interval(valid_from, valid_to), told)
        return self._submit(
            draft._replace(replacing=None if replacing is None else values.encode(replacing, "replacing"))
        )

    def retract(self, id: str, **told: Unpack[Provenance]) -> Report:
        """Says that a record was never true. It, and all derived from it, stop counting but stay in the history."""
        return self._submit(self._blank("retraction", told)._replace(target=drafts.record_id(id)))

    def alias(self, name: str, other: str, *, kind: AliasKind | None = None, **told: Unpack[Provenance]) -> Report:
        """Says that `other` is another name for `name`, which merges their timelines."""
        return self._submit(drafts.alias(self._blank("alias", told), name, other, kind))

    def _claim(
        self,
        op: str,
        subject: str,
        predicate: str,
        term: str | None,
        span: tuple[int | None, int],
        told: Provenance,
    ) -> records.Record:
        return drafts.claim(self._blank("claim", told), op, subject, predicate, term, *span)


class Committed(NamedTuple):
    told: list[Told]
    added: tuple[Fact, ...]
    removed: tuple[Fact, ...]


def commit(told: Sequence[records.Record], ledger: Ledger) -> Committed:
    def seen(edges: Iterable[records.Edge]) -> tuple[Fact, ...]:
        return tuple(Fact.of(edge) for edge in sorted(edges) if ledger.view.sees(edge.scope))

    return Committed(ledger.tell(told), seen(ledger.difference.added), seen(ledger.difference.removed))


def report(told: Told, added: tuple[Fact, ...] = (), removed: tuple[Fact, ...] = ()) -> WriteReport:
    record = told.record
    return WriteReport(
        id=record.id,
        kind=record.kind,
        recorded_at=times.to_datetime(record.recorded_at),
        trust=trust.NAMES[record.trust],
        scope=scopes.decode(record.scope),
        duplicate=told.duplicate,
        quarantined=record.trust == trust.UNTRUSTED,
        stale=record.state.withdrawn_at is not None,
        restricted=record.state.restricted,
        scrubbed=dict(told.scrubbed),
        added=added,
        removed=removed,
    )


class Pending:
    """A write in a batch. Its `id` can be a source for later writes in the same batch."""

    def __init__(self, id: str) -> None:
        self.id = id
        """If its key turns out to be known, this becomes the earlier record's id when the batch is stored."""
        self.report: WriteReport | None = None


class Batch(Verbs[Pending]):
    """Collects writes, and stores all or none of them, at one recorded time, when its `with` block ends."""

    def __init__(self, connection: Connection, caller: Caller) -> None:
        super().__init__(connection, caller)
        self._writes: list[tuple[records.Record, Pending]] | None = None
        self.reports: tuple[WriteReport, ...] = ()
        self.added: tuple[Fact, ...] = ()
        self.removed: tuple[Fact, ...] = ()

    def __enter__(self) -> Self:
        if self._writes is not None:
            raise InputError("This batch is already open. Write to it, or make another with batch().")
        self._writes = []
        return self

    def _submit(self, draft: records.Record) -> Pending:
        if self._writes is None:
            raise InputError("A batch takes writes only inside its block: `with mem.batch() as batch:`.")
        limits.within(len(self._writes) + 1, limits.BATCH_WRITES, "The batch", "writes", "Split it, or import a file.")
        self._writes.append((draft, Pending(draft.id)))
        return self._writes[-1][1]

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        writes, self._writes = self._writes, None
        if error is not None or not writes:
            return
        told, self.added, self.removed = self._write("batch", partial(commit, [draft for draft, _ in writes]))
        self.reports = tuple(map(report, told))
        for (_, pending), stored in zip(writes, self.reports, strict=True):
            pending.id, pending.report = stored.id, stored
