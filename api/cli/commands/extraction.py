"""The commands that extract from stored episodes, show the queue, and work through it."""

import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from whilom.cli.command_table import Commands, config, memory
from whilom.cli.render import extraction, output
from whilom.engine.bookkeeping import departures
from whilom.engine.extraction.results import WorkReport
from whilom.engine.model import wording
from whilom.engine.model.errors import InputError, UnavailableError, WhilomError
from whilom.memory.memory import Memory
from whilom.runtime.handle import Handle

EXTRACTOR_HELP = "see docs/extraction.md (default: WHILOM_EXTRACTOR, or the local one)"


def register(commands: Commands) -> None:
    command = commands.add("extract", _extract, "draw claims from stored episodes, once each")
    command.add_argument("records", nargs="*", metavar="ID")
    command.add_argument("--session", help="instead of ids: a conversation")
    command.add_argument("--origin", help="instead of ids: an import")
    command.add_argument("--later", action="store_true", help="only queue them, for `whilom work`")
    command.add_argument("--extractor", help=EXTRACTOR_HELP)

    commands.add("jobs", _jobs, "list the episodes that wait for extraction, or failed it")

    command = commands.add("work", _work, "do the queued extraction and the chores that are due", view=False)
    command.add_argument(
        "--watch", nargs="?", const=5.0, type=float, metavar="SECONDS", help="keep looking, this often (default: 5)"
    )
    command.add_argument("--all-tenants", action="store_true")
    command.add_argument("--retry", action="store_true", help="first take the jobs that failed, due or not")
    command.add_argument("--extractor", help=EXTRACTOR_HELP)
    command.add_argument("--llm", metavar="MODEL", help="default: WHILOM_LLM, or none")


def _extract(args: Namespace) -> int:
    with memory(args) as mem:
        report = mem.extract(args.records or None, session=args.session, origin=args.origin, later=args.later)
    if args.json:
        output.as_json(report)
    elif report.extracted or report.queued or report.skipped:
        extraction.describe(report)
    else:
        output.remark("There is no such episode in this view. Check the label and --scope, or try --any-scope.")
    return int(bool(report.errors))


def _jobs(args: Namespace) -> None:
    with memory(args) as mem:
        found = mem.jobs()
    if args.json:
        return output.as_json(found)
    rows = (
        [j.id, j.state, str(j.attempts), wording.time(j.due and j.due.replace(microsecond=0)), j.cause or ""]
        for j in found
    )
    empty = "No jobs." if args.any_scope else "No jobs in this view. --any-scope shows every scope's."
    return output.table(("episode", "state", "attempts", "due", "cause"), rows, empty)


def _work(args: Namespace) -> int:
    if args.watch is not None and not 0 < args.watch <= 86_400:
        raise InputError("--watch takes a number of seconds, above 0 and up to a day's.")
    if args.all_tenants and args.tenant is not None:
        raise InputError("Give --tenant or --all-tenants, not both.")
    with _stop_on_signal() as stop, memory(args) as mem:
        failed = _round(mem, args, stop, retry=args.retry)
        while args.watch is not None and not stop.wait(args.watch):
            _round(mem, args, stop, retry=False)
    return int(failed and args.watch is None)


def _round(mem: Memory, args: Namespace, stop: threading.Event, *, retry: bool) -> bool:
    """Whether anything failed. One tenant's trouble, or a store that is out of reach for now, stops no watcher."""
    connection, caller, _ = Handle.of(mem)
    try:
        tenants = departures.tenants(connection.store) if args.all_tenants else [mem.tenant]
    except UnavailableError as error:
        output.remark(f"whilom: {error}")
        return True
    failed = False
    for tenant in tenants:
        if stop.is_set():
            break
        try:
            with Memory(connection.for_tenant(tenant), caller._replace(tenant=tenant)) as other:
                config(args).apply(other, create=False)
                report = other.work(retry=retry, stop=stop)
        except WhilomError as error:
            report = WorkReport(tenant=tenant, errors=(str(error),))
        _print(report, args)
        failed = failed or bool(report.errors)
    return failed


def _print(report: WorkReport, args: Namespace) -> None:
    if args.watch is not None and not (report.extracted or report.errors or any(report.chores.values())):
        return
    if args.json:
        output.as_json(report)
    else:
        counts = {"extracted": report.extracted, "stored": report.stored, "failed": report.failed, **report.chores}
        output.say(f"{report.tenant}: " + ", ".join(f"{name} {count:,}" for name, count in counts.items()))
        for error in report.errors:
            output.remark(f"whilom: {error}")
    sys.stdout.flush()


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """The first SIGTERM or Ctrl-C lets the batch in hand finish. A second hands it back to the queue."""
    stop, asked = threading.Event(), False

    def handle(number: int, frame: object) -> None:
        nonlocal asked
        if asked:
            raise KeyboardInterrupt
        asked = True
        # The interrupted code may hold the event's lock.
        threading.Thread(target=stop.set).start()

    numbers = (signal.SIGTERM, signal.SIGINT) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
