"""One round of background work: the queued extractions that are due, and then each chore."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from whilom.engine.bookkeeping import consolidation_state, jobs, leases
from whilom.engine.extraction.results import WorkReport
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model.errors import WhilomError
from whilom.engine.model.records import Record
from whilom.engine.ports.store import Reader
from whilom.engine.retention import decay
from whilom.runtime.connection import Connection
from whilom.workflows import consolidating, expire
from whilom.workflows.extract import Run


class Chore(NamedTuple):
    """What a worker does beside extraction. Only the worker that holds its lease runs it."""

    name: str
    seconds: int
    """How long it rests after a run."""
    wanted: Callable[[Reader], bool]
    """Whether the tenant has asked for it. If not, nothing is written, not even a lease."""
    run: Callable[[Connection, Caller], int]
    """Returns how many records it changed."""


CHORES: tuple[Chore, ...] = (
    Chore("consolidate", 60, consolidation_state.is_wanted, consolidating.chore),
    # When something is due, it reads the whole tenant.
    Chore("expire", 3_600, lambda tx: decay.policy(tx.head()).removes, expire.chore),
)


def work(connection: Connection, caller: Caller, retry: bool, stopped: Callable[[], bool]) -> WorkReport:
    run = Run(connection, caller, force=retry, stopped=stopped)
    extracted = stored = 0
    errors: list[str] = []
    for episodes in _due(connection, caller, retry):
        run.work_on(episodes)
        report = run.take_report()
        extracted += len(report.extracted)
        stored += sum(verdict.id is not None for verdict in report.verdicts)
        errors += report.errors
        if run.halted:
            break
    done: dict[str, int] = {}
    for chore in CHORES:
        try:
            if not stopped() and (count := _do(connection, caller, chore)) is not None:
                done[chore.name] = count
        except WhilomError as error:
            errors.append(f"The chore {chore.name} failed: {error}")
    return WorkReport(
        tenant=caller.tenant,
        extracted=extracted,
        stored=stored,
        failed=run.failed,
        chores=done,
        errors=tuple(dict.fromkeys(errors)),
    )


def _due(connection: Connection, caller: Caller, retry: bool) -> Iterator[list[Record]]:
    def page_after(after: int, tx: Reader, now: int) -> tuple[list[jobs.Job], list[jobs.Job], list[Record]]:
        page = next(jobs.pages(tx, after), [])
        due = [job for job in page if job.due <= now or (retry and not job.holder)]
        return page, due, tx.records("id", [job.id for job in due]) if due else []

    page, due, episodes = connection.read(caller, None, partial(page_after, 0))
    while page:
        stored = {episode.id for episode in episodes}
        if orphans := [job for job in due if job.id not in stored]:
            connection.write_unlogged(partial(jobs.cancel, jobs=orphans))
        yield episodes
        page, due, episodes = connection.read(caller, None, partial(page_after, page[-1].seq))


def _do(connection: Connection, caller: Caller, chore: Chore) -> int | None:
    """Runs a chore, and returns its count. None if it isn't wanted, ran too recently, or another worker has it."""
    now, due = connection.read(
        caller, None, lambda tx, now: (now, chore.wanted(tx) and leases.is_free(tx, chore.name, now))
    )
    if not due or (lease := connection.write_unlogged(partial(leases.take, name=chore.name, now=now))) is None:
        return None
    try:
        return chore.run(connection, caller)
    finally:
        rested = connection.read(caller, None, lambda tx, now: now) + chore.seconds * leases.SECOND
        connection.write_unlogged(partial(leases.release, lease=lease, free_at=rested))
