"""Runs expiry: plans it in a read, carries it out in a write, and then scrubs the files."""

from functools import partial

from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model.records import Head
from whilom.engine.retention import expiry, lulls, policy
from whilom.engine.retention.expiry_plan import ExpiryReport
from whilom.runtime.connection import Connection
from whilom.runtime.reinforcement import Reinforcement
from whilom.workflows import counting

_SCRUB_WAIT = 5.0


def expire(connection: Connection, caller: Caller, *, scrub: bool) -> ExpiryReport:
    flush_uses(connection)
    if idle := counting.read(connection, caller, lulls.report):
        return idle
    # The plan reads every record, which needn't hold up writers unless one comes meanwhile.
    seen, planned = connection.read(caller, None, lambda tx, now: (tx.head(), policy.plan(tx, now)))
    if not (planned.old or planned.dropped):
        if seen.seq and connection.meter.counts_reads:
            connection.write_unlogged(partial(lulls.note, seen, planned))
        return planned.report.model_copy(update={"dry_run": False})

    def work(ledger: Ledger) -> ExpiryReport:
        plan = planned if _stamp(ledger.tx.head()) == _stamp(seen) else policy.plan(ledger.tx, ledger.now)
        expiry.carry_out(ledger.tx, plan)
        ledger.detail |= {"expired": len(plan.report.expired), "dropped": plan.report.dropped}
        return plan.report

    report = connection.write(caller, "expire", work)
    state = connection.store.scrub(_SCRUB_WAIT if scrub else None)
    return report.model_copy(update={"dry_run": False, "scrub": state})


def chore(connection: Connection, caller: Caller) -> int:
    """Expiry as a worker runs it. Returns how many records it changed."""
    report = expire(connection, caller, scrub=True)
    # A reader may have held up the last run's scrub.
    if report.scrub is None and connection.store.scrub(None) == "pending":
        connection.store.scrub(_SCRUB_WAIT)
    return len(report.expired) + report.dropped


def flush_uses(connection: Connection) -> None:
    """Stores which records recall has lately returned, since that delays their fading."""
    connection.cache(Reinforcement).waiting.flush()


def _stamp(head: Head) -> tuple[int, int, str]:
    return head.seq, head.revision, head.settings
