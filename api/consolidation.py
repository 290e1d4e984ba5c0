"""Summaries and proposed procedures, made off the request path."""

from whilom import arguments
from whilom.arguments import Progress
from whilom.connection import Viewpoint
from whilom.consolidating import Pass
from whilom.engine import consolidated, settings
from whilom.engine.consolidated import ConsolidationReport


class Consolidation(Viewpoint):
    """It covers the whole tenant, one scope at a time, whatever the view's labels."""

    def consolidate(self, *, progress: Progress | None = None) -> ConsolidationReport:
        """Summarises what is new, and rebuilds what is gone or stale. See docs/consolidation.md."""
        return Pass(self._connection, self._caller, patient=False).run(arguments.progress(progress))

    def auto_consolidation(self) -> bool:
        """Whether `work` consolidates this tenant. It does unless told otherwise."""
        return not self._read(None, lambda tx, now: consolidated.is_paused(tx))

    def set_auto_consolidation(self, on: bool) -> None:
        arguments.flags(on=on)
        self._write("set_auto_consolidation", lambda ledger: settings.put(ledger.tx, consolidated.PAUSED, not on))

    def _consolidation_chore(self) -> int:
        report = Pass(self._connection, self._caller, patient=True).run(arguments.progress(None))
        return sum(len(ids) for _, ids in report)
