"""What there is to consolidate. It follows from the lineage alone, so no crash or second worker can lose track."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from whilom.engine.bookkeeping.consolidation_state import ORIGIN
from whilom.engine.model import names, procedure_text, scopes
from whilom.engine.model.kinds import CONSOLIDATED_SUMMARY
from whilom.engine.model.passages import PASSAGE
from whilom.engine.model.records import Match, Record
from whilom.engine.model.scopes import View
from whilom.engine.model.times import DAY, OPEN
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import stubs
from whilom.engine.timeline import supersession
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.facts import Finder

Product = Literal["summaries", "entity_summaries", "overviews", "proposals"]

_EPISODES = 20
_FEWEST, _FEWEST_ABOUT = 2, 3
_SUMMARIES, _FEWEST_SUMMARIES, _LEVELS = 8, 4, 3
_QUIET, _LONGEST_WAIT = DAY // 48, DAY
_SUCCESSES, _OUTCOMES = 3, 100


class Job(NamedTuple):
    product: Product
    inputs: Sequence[Record]
    """Oldest first, and all in one scope."""
    about: str | None = None


class Agenda(NamedTuple):
    seq: int
    """The tenant's, when it was read."""
    stale: list[Record]
    jobs: list[Job]
    due: int
    """When there will be more to do without any write."""


def agenda(tx: Reader, scope: str, now: int, *, patient: bool) -> Agenda:
    """Returns the work that is due in a scope. If `patient`, it leaves a small group to grow."""
    held = _Scope(tx, scope, now, patient)
    jobs = [*held.summaries(), *held.entity_summaries(), *held.overviews(), *held.proposals()]
    return Agenda(tx.head().seq, held.stale(), jobs, held.due)


def is_overtaken(tx: Reader, job: Job, seq: int, now: int) -> bool:
    """Whether, since the tenant was at `seq`, another worker has done the job or an input has been superseded."""
    scope, ids = job.inputs[0].scope, {record.id for record in job.inputs}
    track = {names.entity_key(job.about)} if job.about else set()
    kinds = ["episode", "note", "procedure", "stub", "version"]
    since = tx.records("kind", kinds, scopes=scopes.visible_from(scope), after=seq)
    if any(_is_product(r) and stubs.named(r) == track and not ids.isdisjoint(r.sources) for r in since):
        return True
    linking = any(record.supersedes for record in since)
    return linking and any(
        end <= now for end in supersession.superseded(tx, Visibility(View(scope)), job.inputs).values()
    )


def _is_product(record: Record) -> bool:
    if record.kind == "stub":
        return record.origin == ORIGIN and record.op in ("note", "procedure")
    return (record.kind, record.op) in (("note", CONSOLIDATED_SUMMARY), ("procedure", procedure_text.PROPOSED))


class _Scope:
    def __init__(self, tx: Reader, scope: str, now: int, patient: bool) -> None:
        self._tx, self._scope, self._now, self._patient = tx, scope, now, patient
        self._visibility = Visibility(View(scope))
        self._finder = Finder(tx, self._visibility)
        own = tx.records("kind", ["episode", "note", "outcome", "procedure", "stub"], scopes=[scope])
        self._by_id = {record.id: record for record in own}
        self._products = list(filter(_is_product, own))
        episodes = [record.id for record in own if stubs.former_kind(record) == "episode"]
        below = tx.reach(episodes, down=True) if episodes else []
        self._claims = [record for record in below if record.kind == "claim" and record.scope == scope]
        self._given_up = {r.target for r in below if r.kind == "retraction" and r.origin == ORIGIN}
        ends = supersession.superseded(tx, self._visibility, own)
        self._superseded = {id for id, end in ends.items() if end <= now}
        self.due = min((end for end in ends.values() if end > now), default=OPEN)
        self._outdated = self._without_a_fact()
        self._aliases = self._finder.slots.aliases(scope)
        self._aliases.learn(key for record in (*own, *self._claims) for key in record.names())

    def _without_a_fact(self) -> set[str]:
        """The episodes that gave claims, of which none holds now or later."""
        claims = [
            claim for claim in self._claims if claim.object and claim.op != "end" and self._visibility.counts(claim)
        ]
        asked = {Match(c.subject_key, c.predicate_key, c.object_key, since=self._now) for c in claims}
        ends = {id: edge.valid_to for edge in self._finder.facts(list(asked)) for id in edge.claims}
        self.due = min([self.due, *ends.values()])
        cited = {id for claim in claims for id in claim.sources}
        return cited.difference(id for claim in claims if claim.id in ends for id in claim.sources)

    def _stands(self, id: str) -> bool:
        record = self._by_id.get(id)
        return (
            bool(record and self._visibility.counts(record)) and id not in self._superseded and id not in self._outdated
        )

    def stale(self) -> list[Record]:
        return [r for r in self._products if r.kind == "note" and r.state.withdrawn_at is None and self._is_stale(r)]

    def _is_stale(self, summary: Record) -> bool:
        if not self._superseded.isdisjoint(summary.sources):
            return True
        # Recall still gives an outdated episode, so one isn't worth the last trace of others that have expired.
        whole = all(self._by_id[id].kind != "stub" for id in summary.sources if id in self._by_id)
        return whole and not self._outdated.isdisjoint(summary.sources)

    def _covers(self, product: Record) -> bool:
        """Whether a summary or a proposal still stands for its sources.

        One that somebody retracted or rejected does, or it would be made again at once.
        """
        if self._visibility.counts(product):
            return True
        return product.id not in self._given_up and all(map(self._stands, product.sources))

    def _track(self, product: Record) -> str | None:
        """The entity that it is about, or a proposal's name."""
        return next(map(self._aliases.canonical, stubs.named(product)), None)

    def _uncovered(self, groups: dict[str | None, list[Record]]) -> dict[str | None, list[Record]]:
        summaries = (r for r in self._products if stubs.former_kind(r) == "note" and self._covers(r))
        covered = {(self._track(summary), id) for summary in summaries for id in summary.sources}
        return {
            track: _in_time([r for r in records if (track, r.id) not in covered and self._stands(r.id)])
            for track, records in groups.items()
        }

    def _of_kind(self, kind: str) -> list[Record]:
        """Less documents' texts, since a summary would go on saying what a new version drops."""
        return [r for r in self._by_id.values() if r.kind == kind and not (r.op == PASSAGE or (r.uri and r.version))]

    def summaries(self) -> Iterator[Job]:
        sessions: dict[str | None, list[Record]] = defaultdict(list)
        for episode in self._uncovered({None: self._of_kind("episode")})[None]:
            sessions[episode.session].append(episode)
        loose = sessions.pop(None, [])
        for turns in sessions.values():
            quiet_at = max(turn.recorded_at for turn in turns) + _QUIET
            if len(turns) >= _FEWEST:
                yield from (Job("summaries", batch) for batch in self._batches(turns, quiet_at))
            else:
                loose += turns
        if len(loose) >= _FEWEST:
            yield from (Job("summaries", batch) for batch in self._batches(_in_time(loose)))

    def entity_summaries(self) -> Iterator[Job]:
        episodes = {episode.id: episode for episode in self._of_kind("episode")}
        links = [(name, episode.id) for episode in episodes.values() for name in episode.about]
        links += [(c.subject or "", id) for c in self._claims if self._visibility.counts(c) for id in c.sources]
        spellings: dict[str | None, str] = {}
        groups: dict[str | None, dict[str, Record]] = defaultdict(dict)
        for name, id in links:
            if id in episodes and self._stands(id):
                spellings.setdefault(key := self._aliases.canonical(names.entity_key(name)), name)
                groups[key][id] = episodes[id]
        for track, waiting in self._uncovered({key: list(some.values()) for key, some in groups.items()}).items():
            for batch in self._batches(waiting) if len(waiting) >= _FEWEST_ABOUT else ():
                yield Job("entity_summaries", batch, spellings[track])

    def _batches(self, episodes: Sequence[Record], ripe_at: int | None = None) -> list[Sequence[Record]]:
        if ripe_at is None:
            ripe_at = min(episode.recorded_at for episode in episodes) + _LONGEST_WAIT
        if self._patient and ripe_at > self._now:
            self.due = min(self.due, ripe_at)
            episodes = episodes[: len(episodes) - len(episodes) % _EPISODES]
        return _evenly(episodes, _EPISODES)

    def overviews(self) -> Iterator[Job]:
        levels: dict[str, int] = defaultdict(int)
        groups: dict[str | None, list[Record]] = defaultdict(list)
        for product in self._products:
            levels[product.id] = 1 + max((levels[id] for id in product.sources), default=0)
            if product.kind == "note":
                groups[self._track(product)].append(product)
        for summaries in self._uncovered(groups).values():
            for level in range(1, _LEVELS):
                peers = [summary for summary in summaries if levels[summary.id] == level]
                for batch in _evenly(peers, _SUMMARIES) if len(peers) >= _FEWEST_SUMMARIES else ():
                    yield Job("overviews", batch, next(iter(batch[0].about), None))

    def proposals(self) -> Iterator[Job]:
        routines: dict[str, list[Record]] = defaultdict(list)
        for outcome in _in_time(self._of_kind("outcome")):
            if self._stands(outcome.id):
                routines[outcome.subject_key].append(outcome)
        if not routines:
            return
        in_sight = self._tx.records("kind", ["procedure"], scopes=scopes.visible_from(self._scope))
        # One that waits for review has its name too, but a retracted one doesn't.
        taken = {r.subject_key for r in in_sight if r.state.withdrawn_at is None}
        proposed = [r for r in self._products if stubs.former_kind(r) == "procedure" and self._covers(r)]
        taken.update(key for proposal in proposed for key in stubs.named(proposal))
        for key, outcomes in routines.items():
            if key not in taken and routine(latest := outcomes[-_OUTCOMES:]):
                yield Job("proposals", latest, latest[-1].subject)


def routine(outcomes: Collection[Record]) -> procedure_text.Parts | None:
    """The steps that succeeded most often, if the routine has succeeded enough, and twice for each failure."""
    succeeded = [
        procedure_text.parts(outcome.text or "") for outcome in outcomes if outcome.op == procedure_text.SUCCESS
    ]
    successes = [parts for parts in reversed(succeeded) if parts.steps]
    if len(successes) < _SUCCESSES or len(succeeded) < 2 * (len(outcomes) - len(succeeded)):
        return None
    counts = Counter(tuple(map(names.fold, parts.steps)) for parts in successes)
    return max(successes, key=lambda parts: (counts[tuple(map(names.fold, parts.steps))], bool(parts.description)))


def _in_time(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (supersession.dated(record), record.seq))


def _evenly(records: Sequence[Record], most: int) -> list[Sequence[Record]]:
    count = -(-len(records) // most)
    return [records[n * len(records) // count : (n + 1) * len(records) // count] for n in range(count)]
