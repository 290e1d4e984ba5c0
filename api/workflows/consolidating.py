"""One pass of consolidation. The model runs between transactions, and each result is stored by itself."""

import random
from collections import defaultdict
from functools import partial

from whilom.engine.bookkeeping import consolidation_state
from whilom.engine.bookkeeping.consolidation_state import ConsolidationReport, Cursor
from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model.errors import InputError, ModelError, WhilomError
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import View
from whilom.engine.model.times import DAY, OPEN
from whilom.engine.ports.store import Reader
from whilom.engine.retention import consolidated
from whilom.queries.retention import consolidation, visits
from whilom.queries.retention.consolidation import Job
from whilom.runtime import arguments
from whilom.runtime.arguments import Progress
from whilom.runtime.connection import Connection
from whilom.workflows import summarising

_TOKENS = 240
# A worker has extraction to get back to, and its lease runs out.
_JOBS_A_CHORE = 100
# Each job reads what has been written since its agenda was.
_JOBS_AN_AGENDA = 200
_MOST_FAILURES = 3
_RETRY = DAY // 24


class Pass:
    """A `patient` pass is a worker's: it takes only what is due, and stops after a share of the work."""

    def __init__(self, connection: Connection, caller: Caller, *, patient: bool) -> None:
        self._connection, self._patient = connection, patient
        self._caller = caller._replace(view=View(everything=True))
        self._made: dict[str, list[str]] = defaultdict(list)
        self._tried: set[tuple[str | None, ...]] = set()
        self._failures: list[WhilomError] = []

    def run(self, report_progress: Progress) -> ConsolidationReport:
        def beginning(tx: Reader, now: int) -> tuple[Cursor, Cursor, visits.Visits, int]:
            cursor = consolidation_state.cursor(tx)
            wanted = visits.since(tx, cursor, now if self._patient else OPEN)
            return cursor, Cursor(tx.head().seq, tx.head().revision), wanted, now

        before, reached, (scopes, waiting), now = self._connection.read(self._caller, None, beginning)
        for done, (scope, seq) in enumerate(scopes.items()):
            report_progress("Consolidating", done, len(scopes))
            due = -OPEN if self._is_spent() else self._visit(scope, now)
            waiting += [(seq, due)] * (due < OPEN)
        report_progress("Consolidating", len(scopes), len(scopes))
        if reached.seq and (reached := reached._replace(waiting=tuple(waiting))) != before:
            self._connection.write_unlogged(lambda tx: consolidation_state.put_cursor(tx, reached))
        if self._failures:
            raise self._failures[0]
        return ConsolidationReport(**{product: tuple(ids) for product, ids in self._made.items()})

    def _is_spent(self) -> bool:
        return len(self._failures) >= _MOST_FAILURES or (self._patient and len(self._tried) >= _JOBS_A_CHORE)

    def _visit(self, scope: str, started: int) -> int:
        """Consolidates one scope, and returns when it is next due."""
        failed = len(self._failures)
        while True:
            agenda = self._connection.read(
                self._caller, None, lambda tx, now: consolidation.agenda(tx, scope, now, patient=self._patient)
            )
            if agenda.stale:
                self._made["retracted"] += self._connection.write(self._caller, "consolidate", partial(_retract, scope))
                continue
            jobs = [job for job in agenda.jobs if _identity(job) not in self._tried]
            # The summaries that are still to come belong in the overviews too.
            self._attempt_some([job for job in jobs if job.product != "overviews"] or jobs, agenda.seq)
            if len(self._failures) > failed:
                return started + _RETRY
            if not jobs or self._is_spent():
                return started if jobs else agenda.due

    def _attempt_some(self, jobs: list[Job], seq: int) -> None:
        waiting = jobs[::-1]
        for _ in range(_JOBS_AN_AGENDA):
            if not waiting or self._is_spent():
                return
            failed = len(self._failures)
            self._tried.add(_identity(job := waiting.pop()))
            self._attempt(job, seq)
            if len(self._failures) > failed:
                # Or a few that the model always refuses would come first on every pass, and end it.
                random.shuffle(waiting)

    def _attempt(self, job: Job, seq: int) -> None:
        def is_open(tx: Reader, now: int) -> bool:
            return summarising.unchanged(tx, job.inputs) and not consolidation.is_overtaken(tx, job, seq, now)

        def commit(draft: Record, ledger: Ledger) -> list[str]:
            return [ledger.write([draft])[0].record.id] if is_open(ledger.tx, ledger.now) else []

        try:
            # Before the model too, so that nothing erased since the agenda was read is sent to it.
            if self._connection.read(self._caller, None, is_open) and (draft := self._draft(job)):
                self._made[job.product] += self._connection.write(self._caller, "consolidate", partial(commit, draft))
        except (ModelError, InputError) as error:
            self._failures.append(error)

    def _draft(self, job: Job) -> Record | None:
        if job.product == "proposals" and (parts := consolidation.routine(job.inputs)):
            return consolidated.proposal(job.inputs, parts, job.about)
        size = _TOKENS * (4 if self._connection.models.tokenizer()[0] == "bytes" else 1)
        text = summarising.summarise(self._connection, self._caller, job.inputs, tokens=size, about=job.about)
        return consolidated.summary(job.inputs, text, job.about) if text else None


def chore(connection: Connection, caller: Caller) -> int:
    """Consolidation as a worker runs it. Returns how many records it changed."""
    report = Pass(connection, caller, patient=True).run(arguments.progress(None))
    return sum(len(ids) for _, ids in report)


def _identity(job: Job) -> tuple[str | None, ...]:
    return job.about, *(record.id for record in job.inputs)


def _retract(scope: str, ledger: Ledger) -> list[str]:
    stale = consolidation.agenda(ledger.tx, scope, ledger.now, patient=True).stale
    ledger.write([consolidated.retraction(scope, summary.id) for summary in stale])
    return [summary.id for summary in stale]
