"""The verbs that write, on a memory and on a batch."""

import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterable
from types import TracebackType
from typing import Generic, Literal, Self, TypeVar, Unpack

from whilom.engine.ledger import redating
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import drafts, limits, procedure_text, records, turns, values
from whilom.engine.model.drafts import AliasKind, Provenance
from whilom.engine.model.errors import InputError
from whilom.engine.model.kinds import Kind
from whilom.engine.model.results import Fact, WriteReport
from whilom.engine.model.times import OPEN, Time
from whilom.engine.model.values import Value
from whilom.engine.timeline.declared import schema_in_force
from whilom.engine.timeline.visibility import Visibility
from whilom.runtime import arguments
from whilom.runtime.connection import Connection, Viewpoint
from whilom.runtime.writing import commit, report

Extract = bool | Literal["later"]


Report = TypeVar("Report")


class Submitting(Viewpoint, ABC, Generic[Report]):
    """The base of the methods that write. A memory stores each draft at once, and a batch collects them."""

    @abstractmethod
    def _submit(self, draft: records.Record, *following: records.Record) -> Report:
        """What is `following` is stored with the draft, and has no report of its own."""

    def _blank(self, kind: Kind, provenance: Provenance) -> records.Record:
        draft = drafts.blank(kind, self._view.scope, provenance)
        if kind != "retraction" and not draft.sources:
            self._view.check_writable()
        return draft._replace(sources=self._ids(draft.sources)) if draft.sources else draft


class Verbs(Submitting[Report]):
    """The methods that write. Each also takes what `Provenance` lists: `author`, `sources`, `trust`, `key` and more."""

    def remember(
        self,
        text: str,
        *,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        extract: Extract = False,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Stores an episode: something said or done `at` a time, by default now.

        With `extract`, claims are drawn from it: at once if True, or by `work` if "later".
        """
        arguments.extract(extract)
        draft = drafts.prose(self._blank("episode", provenance), text, at, about)
        if extract is False:
            return self._submit(draft)
        turn = turns.signed(draft)._replace(text=turns.without_recalled(text))
        return self._submit_turn(turn, later=extract == "later")

    @abstractmethod
    def _submit_turn(self, draft: records.Record, *, later: bool) -> Report: ...

    def note(
        self,
        text: str,
        *,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Stores a free-text conclusion, `about` some entities."""
        return self._submit(drafts.prose(self._blank("note", provenance), text, at, about))

    def set(
        self,
        subject: str,
        predicate: str,
        object: Value,
        *,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        statement: str | None = None,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Claims that `object` is the only value from then on. A `statement` says what the triple can't hold."""
        span = drafts.interval(valid_from, valid_to)
        return self._submit(self._claim("set", subject, predicate, values.encode(object), span, provenance, statement))

    def add(
        self,
        subject: str,
        predicate: str,
        object: Value,
        *,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        statement: str | None = None,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Claims that `object` holds beside any other values."""
        span = drafts.interval(valid_from, valid_to)
        return self._submit(self._claim("add", subject, predicate, values.encode(object), span, provenance, statement))

    def end(
        self,
        subject: str,
        predicate: str,
        object: Value | None = None,
        *,
        at: Time | None = None,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Claims that `object`, or every value, stopped being true `at` a time."""
        term = None if object is None else values.encode(object)
        return self._submit(self._claim("end", subject, predicate, term, (drafts.ending(at), OPEN), provenance))

    def correct(
        self,
        subject: str,
        predicate: str,
        object: Value | None,
        *,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        replacing: Value | None = None,
        was: tuple[Time | None, Time | None] | None = None,
        statement: str | None = None,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Replaces what was claimed for a range, or only the value `replacing`. None blanks it.

        To move a fact's dates, give its old ones as `was`. It then stops holding outside the new range, and a start
        of None is unknown.
        """
        term = None if object is None else values.encode(object)
        if term is None and statement is not None:
            raise InputError("A blank gives no fact for a statement to go with. Give an object, or leave it out.")
        span = drafts.interval(valid_from, valid_to)
        draft = self._claim("correct", subject, predicate, term, span, provenance, statement)
        draft = draft._replace(replacing=None if replacing is None else values.encode(replacing, "replacing"))
        if was is None:
            return self._submit(draft)
        old = redating.given_span(was)
        meaning = self._read(None, lambda tx, now: schema_in_force(tx, Visibility(self._view))).meaning(predicate)
        return self._submit(*redating.corrections(draft, old, meaning.declaration.time if meaning else "state"))

    def retract(self, id: str, **provenance: Unpack[Provenance]) -> Report:
        """Says that a record was never true. It, and all derived from it, stop counting but stay in the history."""
        return self._submit(self._blank("retraction", provenance)._replace(target=self._id(id)))

    def alias(
        self, name: str, other: str, *, kind: AliasKind | None = None, **provenance: Unpack[Provenance]
    ) -> Report:
        """Says that `other` is another name for `name`, which merges their timelines."""
        return self._submit(drafts.alias(self._blank("alias", provenance), name, other, kind))

    def procedure(
        self,
        name: str,
        text: str,
        *,
        steps: Iterable[str] | None = None,
        code: str | None = None,
        uses: Iterable[str] | None = None,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        **provenance: Unpack[Provenance],
    ) -> Report:
        """Stores how to do something, as the next version of that name in its scope. `uses` names other procedures."""
        whole = procedure_text.text(procedure_text.checked(text, steps, uses, code))
        return self._submit(drafts.titled(drafts.prose(self._blank("procedure", provenance), whole, at, about), name))

    def _claim(
        self,
        op: str,
        subject: str,
        predicate: str,
        term: str | None,
        span: tuple[int | None, int],
        provenance: Provenance,
        statement: str | None = None,
    ) -> records.Record:
        draft = drafts.claim(self._blank("claim", provenance), op, subject, predicate, term, *span)
        return draft if statement is None else draft._replace(text=drafts.statement(statement))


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
        self._writes: list[tuple[records.Record, Pending | None]] | None = None
        self._queued: builtins.set[str] = set()
        self.reports: tuple[WriteReport, ...] = ()
        self.added: tuple[Fact, ...] = ()
        self.removed: tuple[Fact, ...] = ()

    def __enter__(self) -> Self:
        if self._writes is not None:
            raise InputError("This batch is already open. Write to it, or make another with batch().")
        self._writes, self._queued = [], set()
        return self

    def _submit(self, draft: records.Record, *following: records.Record) -> Pending:
        if self._writes is None:
            raise InputError("A batch takes writes only inside its block: `with mem.batch() as batch:`.")
        limits.within(len(self._writes) + 1, limits.BATCH_WRITES, "The batch", "writes", "Split it, or import a file.")
        pending = Pending(draft.id)
        self._writes += [(draft, pending), *((other, None) for other in following)]
        return pending

    def _submit_turn(self, draft: records.Record, *, later: bool) -> Pending:
        if not later:
            raise InputError("A batch is one transaction, and no model runs inside one. Pass extract='later'.")
        pending = self._submit(draft)
        self._queued.add(draft.id)
        return pending

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        writes, self._writes = self._writes, None
        if error is not None or not writes:
            return
        drafted = [draft for draft, _ in writes]
        written, self.added, self.removed = commit(self._connection, self._caller, "batch", drafted, self._queued)
        reports = {pending: report(one) for (_, pending), one in zip(writes, written, strict=True) if pending}
        self.reports = tuple(reports.values())
        for pending, stored in reports.items():
            pending.id, pending.report = stored.id, stored
