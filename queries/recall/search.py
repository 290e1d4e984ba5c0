"""One search: scores every visible row, looks closer at the best, and ranks those."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from whilom.engine import values
from whilom.engine.recalled import RecallKind
from whilom.queries.facts import Finder
from whilom.queries.recall import closer, fading, passages, scoring, signals, standing_in
from whilom.queries.recall.candidates import Candidate, Candidates
from whilom.queries.recall.index import KINDS, OF, Floats, Mask, name_key
from whilom.queries.recall.question import Question
from whilom.queries.recall.request import Window
from whilom.queries.recall.signals import Signals
from whilom.queries.recall.similarity import Similarity
from whilom.queries.recall.visible import Visible

_TEXTS, _FACTS = 48, 24
_OTHERS = 12
_BRIDGES = 3
_NAMES_A_STEP = 0.7


@dataclass
class Hit:
    candidate: Candidate
    passage: str
    signals: dict[str, float]
    score: float
    confidence: float


@dataclass
class Search:
    question: Question
    visible: Visible
    window: Window
    similarity: Similarity | None

    def __post_init__(self) -> None:
        self.model = scoring.model(with_meaning=self.similarity is not None)
        self.weights = self.model.rank | {"faded": fading.WEIGHT} | standing_in.WEIGHTS

    def first_pass(self) -> tuple[Signals, Floats]:
        found = signals.of_every_row(self.question, self.visible, self.similarity, self.window.present)
        return found, scoring.total(self.model.rank, found)

    def run(
        self, finder: Finder, kinds: Collection[RecallKind], k: int, ages: fading.Fading | None = None
    ) -> list[Hit]:
        """Best first."""
        if not self.visible.size:
            return []
        rough, scores = self.first_pass()
        wanted = np.isin(self.visible["kind"], [KINDS.index(kind) for kind in kinds])
        summaries, wanted = wanted & rough["summary"], wanted & ~rough["summary"]
        pool = Candidates(finder, self.visible, self.window)
        found = pool.texts(scores, wanted, max(k, _TEXTS)) + pool.facts(scores, wanted, max(k, _FACTS))
        if ages and ages.active:
            # Beside the others, since one that is old may be pinned or in use.
            fresh = scores + np.float32(fading.WEIGHT) * ages.by_age()
            found += pool.texts(fresh, wanted, max(k, _OTHERS)) + pool.facts(fresh, wanted, max(k, _OTHERS))
        linked: dict[int, float] = {}
        if self.question.subjects:
            fit = scoring.fit_to_topic(rough)
            others = wanted & (rough["subject"] == 0)
            linked, reached = self._one_step_on(found, rough, scores)
            # What fits the topic but is about someone else shows that the question may have the wrong person.
            for among in (others, wanted & reached):
                found += pool.texts(fit, among, _OTHERS) + pool.facts(fit, among, _OTHERS)
        asked_for = "episode" not in kinds or standing_in.is_asked_for(self.question)
        if summaries.any():
            found += standing_in.candidates(pool, self.visible, scores, summaries, k, every=asked_for)
        distinct = {candidate.edge or candidate.record.id: candidate for candidate in reversed(found)}
        candidates = list(distinct.values())
        if not candidates:
            return []
        hits = self._scored(candidates, rough, linked)
        for hit in hits:
            hit.signals["summary_wanted"] = asked_for and hit.signals["summary"]
            hit.score += sum(weight * hit.signals[name] for name, weight in standing_in.WEIGHTS.items())
        for hit, idle, faded in zip(hits, *ages.of(candidates), strict=True) if ages else ():
            hit.signals |= {"idle_days": idle, "faded": faded}
            hit.score += fading.WEIGHT * faded
        return in_order(hits)

    def _one_step_on(self, found: Sequence[Candidate], rough: Signals, scores: Floats) -> tuple[dict[int, float], Mask]:
        """The rows about the other ends of the subjects' best facts, each with how much that fact covers."""
        own = [c for c in found if c.edge and rough["subject"][c.row] and values.is_entity(c.edge.object)]
        # "Bob's manager's salary" names the step. "Bob's salary" doesn't, and must not get the manager's.
        named = (rough["coverage"] > 0) | (rough.get("meaning_of_predicate", 0) >= _NAMES_A_STEP)
        own = [c for c in own if named[c.row] and len(self.question.topic) > 1]
        linked: dict[int, float] = {}
        for bridge in sorted(own, key=lambda c: scores[c.row])[-_BRIDGES:]:
            for key in self.visible.also_called(name_key(bridge.edge.object[2:] if bridge.edge else "")):
                linked |= dict.fromkeys(self.visible.posted(OF + key).tolist(), float(rough["coverage"][bridge.row]))
        reached = np.zeros(self.visible.size, bool)
        reached[list(linked)] = True
        return linked, reached

    def _scored(self, candidates: Sequence[Candidate], rough: Signals, linked: dict[int, float]) -> list[Hit]:
        question, rows = self.question, [candidate.row for candidate in candidates]
        texts = [passages.passages(c.record)[self.visible["part"][c.row]] for c in candidates]
        shared = {
            "has_subject": bool(question.subjects),
            "of_a_speaker": question.of_a_speaker,
            "has_period": bool(question.periods),
            "no_topic": not question.topic,
            "topic_size": math.log1p(min(len(question.topic), 8)),
            "memory_size": math.log10(min(self.visible.size, 1_000)),
        }
        columns = [values[rows].tolist() for values in rough.values()]
        each = [dict(zip(rough, cells, strict=True)) | shared for cells in zip(*columns, strict=True)]
        validity = closer.of_validity(question, self.window, candidates)
        for own, candidate, text, held in zip(each, candidates, texts, validity, strict=True):
            own |= closer.of_text(question, candidate.record, text, mentions=bool(own["mention"])) | held
            # If it covers the whole question by itself, the question has no word left for the step to it.
            own["linked"] = candidate.row in linked and not own["subject"] and own["coverage"] < 0.99
            own["someone_elses"] = closer.someone_elses(question, candidate, own)
            own["coverage_with_link"] = min(1, own["coverage"] + own["linked"] * linked.get(candidate.row, 0))
        for own, newest in zip(each, closer.newest_on_topic(candidates, each), strict=True):
            own |= {"newest": newest, "newest_wanted": newest and "latest" in question.cues}
        table: Signals = {name: np.array([own[name] for own in each], np.float32) for name in each[0]}
        scores = scoring.total(self.model.rank, table)
        chances = scoring.confidences(self.model, table)
        return list(map(Hit, candidates, texts, each, scores.tolist(), chances.tolist()))


def in_order(hits: Sequence[Hit]) -> list[Hit]:
    """By score, and with no item surer than one above it."""
    ordered = sorted(hits, key=lambda hit: (-hit.score, -hit.candidate.row))
    for hit, chance in zip(ordered, sorted((hit.confidence for hit in hits), reverse=True), strict=True):
        hit.confidence = chance
    return ordered
