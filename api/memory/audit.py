"""The audit log, and the tenant's usage. Reading the log is not itself logged."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from whilom.engine.bookkeeping import audit, usage
from whilom.engine.bookkeeping.audit import AuditCheck, AuditEntry
from whilom.engine.bookkeeping.census import Census
from whilom.engine.bookkeeping.usage import Usage
from whilom.engine.model import times
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.times import Time
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, T
from whilom.engine.retention import audit_days
from whilom.memory.reads import stream
from whilom.runtime import arguments
from whilom.runtime.connection import Viewpoint
from whilom.workflows import counting

_LAST_ENTRY, _BACKWARD_PAGE = 10**15 - 1, 500


class Auditing(Viewpoint):
    def _of_the_log(self, work: Callable[[Reader], T]) -> T:
        self._connection.reads.flush()
        return self._connection.store.read(self._caller.tenant, work)

    def audit_log(
        self,
        *,
        actor: str | None = None,
        action: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        after: int = 0,
        before: int | None = None,
        newest_first: bool = False,
    ) -> Iterator[AuditEntry]:
        """The entries between the numbers `after` and `before`, oldest first. `until` includes a day or month whole."""
        arguments.flags(newest_first=newest_first)
        if after != 0:
            arguments.count(after, "after", _LAST_ENTRY)
        stop = _LAST_ENTRY if before is None else arguments.count(before, "before", _LAST_ENTRY)
        start = times.UNKNOWN if since is None else times.instant(since, "since")
        end = times.OPEN if until is None else times.end_of(times.moment(until, "until"), "until", whole_day=True)
        times.check_order(start, end)

        def wanted(page: list[AuditEntry], below: int) -> list[AuditEntry]:
            named = (entry for entry in page if actor in (None, entry.actor) and action in (None, entry.action))
            return [one for one in named if after < one.seq < below and start <= times.instant(one.at, "A time") < end]

        def forward(past: int) -> tuple[list[AuditEntry], int | None]:
            page = self._of_the_log(lambda tx: audit.entries(tx, past, scanning.PAGE))
            goes_on = len(page) == scanning.PAGE and page[-1].seq < stop
            return wanted(page, stop), max(page[-1].seq, past + len(page)) if goes_on else None

        def backward(below: int) -> tuple[list[AuditEntry], int | None]:
            below = min(below, self._of_the_log(lambda tx: tx.head().audit_seq) + 1)
            past = max(below - 1 - _BACKWARD_PAGE, 0)
            page = self._of_the_log(lambda tx: audit.entries(tx, past, _BACKWARD_PAGE))
            # A page that starts late has the oldest entry that retention has left.
            goes_on = past > after and bool(page) and page[0].seq <= past + 1
            return wanted(page, below)[::-1], past + 1 if goes_on else None

        return stream(backward, stop) if newest_first else stream(forward, after)

    def audit_head(self) -> str:
        """The newest entry's number and hash. Kept elsewhere, it shows if the whole log is ever rewritten."""
        return self._of_the_log(audit.head)

    def verify_audit(self, head: str | None = None) -> AuditCheck:
        """Checks every entry and link, that only retention dropped any, and that a `head` kept earlier is there."""
        kept = None
        if head is not None:
            if not isinstance(head, str) or not (parts := re.fullmatch(r"(\d{1,15}):([0-9a-f]{64}|)", head.strip())):
                raise InputError(f"{shown(head)} is not a head of the audit log. Give one as audit_head() returned it.")
            kept = audit.Kept((int(parts[1]), parts[2]), self._connection.now(), self._connection.audit_days_set)
        return self._of_the_log(lambda tx: audit.check(tx, kept))

    def audit_retention(self) -> int | None:
        """For how many days entries are kept. None, the default, is for ever."""
        return self._of_the_log(audit_days.kept)

    def set_audit_retention(self, days: int | None) -> None:
        """Older entries are dropped now, and then as new ones are written."""
        kept = 0 if days is None else arguments.count(days, "days", 365_000)
        self._write("set_audit_retention", partial(audit_days.change, kept))
        self._connection.audit_days_set = kept


class Metering(Viewpoint):
    def usage(self, month: Time | None = None) -> Usage:
        """The whole tenant's usage in a month such as "2024-06", by default this one."""
        time = None if month is None else times.instant(month, "month")
        self._connection.meter.waiting.flush()

        def work(tx: Reader, census: Census, now: int) -> Usage:
            return usage.of_month(tx, census, self._caller.tenant, now if time is None else time, now)

        used = counting.read(self._connection, self._caller, work)
        self._connection.disclosed(self._caller, "usage", used)
        return used
