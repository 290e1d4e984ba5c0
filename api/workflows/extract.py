"""Works through queued episodes: leases a batch, calls the extractor and the policy, and stores the result once."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from whilom.engine.bookkeeping import jobs
from whilom.engine.bookkeeping.jobs import Cause
from whilom.engine.extraction import alias_suggestions, claim_decisions, decisions, inverses, queue
from whilom.engine.extraction.decisions import OutdatedError, PolicyError, Ruling
from whilom.engine.extraction.grounding import Evidence, Grounded, named
from whilom.engine.extraction.results import ExtractionReport, Skipped
from whilom.engine.extraction.standing import Standing
from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model import audiences, results, turns
from whilom.engine.model.errors import ModelError, WhilomError
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.scopes import View
from whilom.engine.ports.extractor import Candidate, Extraction, ExtractionRequest, Extractor
from whilom.engine.ports.models import FailedCall
from whilom.engine.ports.store import Reader, T, Writer
from whilom.queries.extraction.for_extractor import Briefing, brief
from whilom.runtime import writing
from whilom.runtime.connection import Connection
from whilom.runtime.scrubbing import scrubbed
from whilom.workflows.advising import Advised

# An extractor that fails this often in a row is down, and the rest of the queue can wait for it.
_FAILURES_IN_A_ROW = 3
_FRESH_STARTS = 3
# From this attempt on an episode goes alone, so that one bad turn can't hold up its batch for good.
_SHARED_ATTEMPTS = 2


class Run:
    """One call's work, and its report. With `force`, a job's wait after a failure is cut short."""

    def __init__(
        self,
        connection: Connection,
        caller: Caller,
        *,
        force: bool,
        stopped: Callable[[], bool] = lambda: False,
        extractor: Extractor | None = None,
    ) -> None:
        """`extractor` takes the place of the memory's own."""
        self._extractor = extractor
        self._connection, self._caller, self._force, self._stopped = connection, caller, force, stopped
        self._holder = new_id()
        self._parts: list[ExtractionReport] = []
        self._failures = 0
        self._given_up: set[str] = set()
        self.failed = 0
        """How many episodes' attempts failed."""

    @property
    def halted(self) -> bool:
        return self._failures >= _FAILURES_IN_A_ROW or self._stopped()

    def take_report(self) -> ExtractionReport:
        """Reports what was done since the last report."""
        parts, self._parts = self._parts, []
        fields: dict[str, Any] = {
            name: tuple(item for part in parts for item in getattr(part, name))
            for name in ExtractionReport.model_fields.keys() - {"calls", "added", "removed"}
        }
        added: dict[results.Fact, None] = {}
        removed: dict[results.Fact, None] = {}
        for part in parts:
            removed |= {fact: None for fact in part.removed if fact not in added}
            for fact in part.removed:
                added.pop(fact, None)
            added |= dict.fromkeys(part.added)
        calls = sum(part.calls for part in parts)
        return ExtractionReport(**fields, added=tuple(added), removed=tuple(removed), calls=calls)

    def work_on(self, episodes: Sequence[Record], *, later: bool = False) -> None:
        held = self._read(lambda tx, now: jobs.held(tx, episodes))
        self._note(skipped=[queue.not_queued(episode) for episode in episodes if episode.id not in held])
        episodes = [episode for episode in episodes if episode.id in held]
        if later:
            self._note(queued=[episode.id for episode in episodes])
            return
        self._given_up = {id for id, job in held.items() if job.attempts >= jobs.MOST_ATTEMPTS}
        alone = {id for id, job in held.items() if job.attempts >= _SHARED_ATTEMPTS}
        for batch in turns.batches(episodes, alone):
            ids = [episode.id for episode in batch]
            for _ in range(_FRESH_STARTS):
                if ids and not self.halted:
                    ids = self._attempt(ids)
            self._note(queued=ids)

    def _note(self, **fields: Any) -> None:
        self._parts.append(ExtractionReport(**fields))

    def _read(self, work: Callable[[Reader, int], T]) -> T:
        return self._connection.read(self._caller, None, work)

    def _update_queue(self, work: Callable[[Writer, int], T]) -> T:
        """Runs `work` on the queue. Leases change no record, so they are not in the audit log."""
        now = self._read(lambda tx, now: now)
        return self._connection.write_unlogged(lambda tx: work(tx, now))

    def _attempt(self, ids: Sequence[str]) -> list[str]:
        """Tries one batch. Returns the ids to try again because something that the extractor was shown has gone."""
        episodes, skipped = self._update_queue(partial(queue.lease, ids, self._holder, force=self._force))
        self._note(skipped=skipped)
        if not episodes:
            return []
        try:
            self._parts.append(self._extract(episodes))
        except OutdatedError:
            self._update_queue(partial(queue.release, episodes, self._holder, None))
            return [episode.id for episode in episodes]
        except WhilomError as error:
            self._fail(episodes, error)
        except BaseException:
            with suppress(WhilomError):
                self._update_queue(partial(queue.release, episodes, self._holder, None))
            raise
        return []

    def _fail(self, episodes: Sequence[Record], error: WhilomError) -> None:
        # One that was given up says nothing new of the extractor, and must not bar the retry of those behind it.
        self._failures += not any(episode.id in self._given_up for episode in episodes)
        self.failed += len(episodes)
        cause: Cause = "extractor" if isinstance(error, ModelError) else "store"
        queued = self._update_queue(
            partial(queue.release, episodes, self._holder, "policy" if isinstance(error, PolicyError) else cause)
        )
        self._note(queued=queued, errors=[str(error)])
        logging.getLogger("whilom").warning("Extraction failed for %d stored episodes. See jobs().", len(episodes))

    def _extract(self, episodes: Sequence[Record]) -> ExtractionReport:
        caller = self._caller._replace(view=View(episodes[0].scope, author=self._caller.view.author))
        if all(map(turns.by_assistant, episodes)):
            self._update_queue(lambda tx, now: queue.finish(tx, episodes, episodes))
            reason = "It is an assistant's turn, which states no facts."
            return ExtractionReport(skipped=tuple(Skipped(id=episode.id, reason=reason) for episode in episodes))

        def briefed(tx: Reader, now: int) -> Briefing:
            decisions.check_standing(tx, episodes)
            return brief(tx, episodes, partial(scrubbed, tx.head()))

        # A model may take long to load, and what is read after that is the less likely to be erased before it is sent.
        extractor = self._extractor or self._connection.language.extractor()
        request, shown = self._connection.read(caller, None, briefed)
        said = (results.Record.of(record) for record in shown if record.kind == "episode")
        self._connection.disclosed(caller, "extract", [*said, *request.facts])
        extraction = self._call(extractor.extract, request)
        waiting, now = self._read(lambda tx, now: (jobs.held(tx, episodes), now))
        extraction = _what_is_new(extraction, request, {id for id, job in waiting.items() if job.begun})
        extraction = inverses.with_ends(extraction, request)
        ruled, consulted = self._rule(caller, episodes, Briefing(request, shown), extraction)
        # Corroboration asks the audit log what each author had been told.
        self._connection.reads.flush()
        store = partial(_store, episodes, [*shown, *consulted], ruled, now if extraction.unfinished else None)
        report = self._connection.write(caller, "extract", store)
        self._failures = 0
        found = {"dropped": extraction.dropped, "notes": extraction.notes, "entities": named(request, extraction)}
        return report.model_copy(update=found)

    def _call(self, extract: Callable[[ExtractionRequest], object], request: ExtractionRequest) -> Extraction:
        self._note(calls=1)
        try:
            extraction = extract(request)
        except Exception as error:
            if isinstance(error, FailedCall):
                self._connection.spent(error.tokens)
            raise ModelError(decisions.failure("The extractor", error)) from error
        if not isinstance(extraction, Extraction):
            raise ModelError(f"The extractor must return a whilom.Extraction, not a {type(extraction).__name__}.")
        self._note(calls=extraction.calls - 1)
        if any(extraction.tokens):
            self._connection.meter.model(extraction.tokens, extraction.calls)
        return extraction

    def _rule(
        self, caller: Caller, episodes: Sequence[Record], briefing: Briefing, extraction: Extraction
    ) -> tuple[list[Ruling], list[Record]]:
        """Asks the policy about each candidate. Also returns the stored records that it was shown."""
        if not extraction.candidates:
            return [], []
        checked = claim_decisions.checked(Evidence(briefing.shown, briefing.request), extraction.candidates)
        drafts = {d.id: d for one in checked if isinstance(one, Grounded) for d in (one.draft, one.blank) if d}

        def standing(tx: Reader, now: int) -> Standing:
            # The policy may call a model too.
            decisions.check_standing(tx, briefing.shown)
            return Standing(tx, drafts.values(), audiences.view_of(episodes[-1]))

        policy = Advised(self._connection, schema=briefing.request.schema)
        judge = claim_decisions.Judge(
            policy, self._connection.read(caller, None, standing), briefing.shown, briefing.request.facts
        )
        ruled = list(map(judge.rule, extraction.candidates, checked))
        return ruled, [record for record in judge.consulted if record.id not in drafts]


def _what_is_new(extraction: Extraction, request: ExtractionRequest, begun: set[str]) -> Extraction:
    """Leaves out what a reading without the model gave before, which may have been retracted or erased since."""
    if not begun:
        return extraction
    from whilom.adapters.extractors.local import LocalExtractor

    def gist(claim: Candidate) -> tuple[object, ...]:
        return claim.turns[0], claim.subject, claim.predicate, claim.object, claim.op == "end"

    before = extraction if extraction.unfinished else LocalExtractor().extract(request)
    stored = {gist(claim) for claim in before.candidates if claim.turns and claim.turns[0] in begun}
    new = tuple(claim for claim in extraction.candidates if not claim.turns or gist(claim) not in stored)
    return extraction.model_copy(update={"candidates": new})


def _store(
    episodes: Sequence[Record], read: Sequence[Record], ruled: Sequence[Ruling], retry_from: int | None, ledger: Ledger
) -> ExtractionReport:
    queue.finish(ledger.tx, episodes, read, retry_from)
    verdicts, written = decisions.carry_out(ledger, [decisions.filtered(ledger, ruling) for ruling in ruled])
    aliases = alias_suggestions.suggestions(ledger.tx, [one.record for one in written if one.record.kind == "claim"])
    added, removed = writing.changed(ledger)
    return ExtractionReport(
        extracted=tuple(episode.id for episode in episodes),
        queued=tuple(episode.id for episode in episodes if retry_from is not None),
        verdicts=tuple(verdicts),
        suggestions=tuple(
            one.record.id for one in ledger.write([alias for alias in aliases if not decisions.withheld(ledger, alias)])
        ),
        added=added,
        removed=removed,
    )
