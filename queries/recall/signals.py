"""The signals that can be had for every visible row at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whilom.engine.times import DAY, OPEN, UNKNOWN
from whilom.engine.trust import VERIFIED
from whilom.queries.recall.index import EPISODE, FACT, NOTE, PROCEDURE, SUMMARY, Floats, Rows
from whilom.queries.recall.question import Question
from whilom.queries.recall.similarity import Similarity
from whilom.queries.recall.visible import Visible

Signals = dict[str, NDArray[Any]]

_K1, _B = 1.2, 0.5


class Turns:
    """Each row's neighbours in its session. A row that lacks one stands in for it."""

    def __init__(self, visible: Visible) -> None:
        own = np.arange(visible.size)
        self.before, self.after = (
            np.where((rows := visible.own(visible[side])) >= 0, rows, own) for side in ("previous", "following")
        )
        self._talk = np.flatnonzero(visible["session"] >= 0)
        self._sessions = visible["session"][self._talk]
        self._all_sessions = visible["session"]
        self._count = int(self._sessions.max(initial=0)) + 1

    def replies(self, rows: Rows) -> Rows:
        return np.concatenate([rows, self.after[rows]])

    def near(self, rows: Rows) -> Rows:
        before, after = self.before[rows], self.after[rows]
        return np.concatenate([rows, before, after, self.before[before], self.after[after]])

    def same_session(self, rows: Rows) -> Rows:
        # The extra cell takes the -1 of rows that are in no session.
        touched = np.zeros(self._count + 1, bool)
        touched[self._all_sessions[rows]] = True
        return np.concatenate([rows, self._talk[touched[self._sessions]]])

    def best_near(self, values: Floats) -> Floats:
        for _ in range(2):
            values = np.maximum(values, np.maximum(values[self.before], values[self.after]))
        return values

    def best_in_session(self, values: Floats) -> Floats:
        best, spread = np.full(self._count, -np.inf, np.float32), values.copy()
        np.maximum.at(best, self._sessions, values[self._talk])
        spread[self._talk] = best[self._sessions]
        return spread


def of_every_row(question: Question, visible: Visible, similarity: Similarity | None, now: int) -> Signals:
    turns = Turns(visible)
    signals = _keywords(question, visible, turns) | _subjects(question, visible) | _time(question, visible, now)
    if similarity is not None:
        # Until a record has its vector, the words that it shares are the best guess at it.
        guess = np.float32(0.3) + np.float32(0.8) * signals["coverage"]
        meaning, topic = (np.where(similarity.embedded, values, guess) for values in similarity[:2])
        asked = np.where(visible["asks"][turns.before], meaning[turns.before], meaning)
        signals |= {
            "meaning": meaning,
            "meaning_of_topic": np.maximum(topic, similarity.of_predicate),
            "meaning_of_predicate": similarity.of_predicate,
            "meaning_of_prompt": np.maximum(meaning, asked),
            "meaning_nearby": turns.best_near(meaning),
            "meaning_in_session": turns.best_in_session(meaning),
        }
    kind, cues = visible["kind"], question.cues
    episode = kind == EPISODE
    summary = np.zeros(visible.size, bool)
    summary[visible.posted(SUMMARY)] = True
    return signals | {
        "fact": kind == FACT,
        "note": (kind == NOTE) & ~summary,
        "summary": summary,
        "procedure": kind == PROCEDURE,
        "procedure_wanted": (kind == PROCEDURE) & ("how" in cues),
        "substance": np.log1p(np.minimum(visible["length"], 40)) * episode,
        "asks": visible["asks"] & episode,
        "assistant": visible["assistant"] & ("assistant" not in cues),
        "assistant_wanted": visible["assistant"] & ("assistant" in cues),
        "importance": visible["importance"] - 0.5,
        "verified": visible["trust"] == VERIFIED,
    }


def _keywords(question: Question, visible: Visible, turns: Turns) -> Signals:
    """BM25, and how much of the question's weight in rare words a row and its surroundings cover."""
    bm25, own, with_prompt, nearby, in_session, plain, specifics = np.zeros((7, visible.size), np.float32)
    length = visible["length"] / max(float(visible["length"].mean()), 1)
    total = unknown = plain_total = 0.0
    unknown_specifics = 0
    for term in question.topic:
        rows, counts = np.unique(visible.posted(term), return_counts=True)
        rarity = float(np.log1p((visible.size - len(rows) + 0.5) / (len(rows) + 0.5)))
        specific = term in question.specifics
        total, plain_total = total + rarity, plain_total + rarity * (not specific)
        if not len(rows):
            unknown, unknown_specifics = unknown + rarity, unknown_specifics + specific
            continue
        bm25[rows] += rarity * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * length[rows]))
        near, replies = turns.near(rows), turns.replies(rows)
        # A row that is listed twice is added to once.
        own[rows] += rarity
        with_prompt[replies] += rarity
        nearby[near] += rarity
        in_session[turns.same_session(rows)] += rarity
        if specific:
            specifics[near] += 1
        else:
            plain[replies] += rarity
    total = total or 1
    return {
        "keywords": bm25 / max(float(bm25.max()), 1e-6),
        "coverage": own / total,
        "coverage_with_prompt": with_prompt / total,
        "coverage_nearby": nearby / total,
        "coverage_in_session": in_session / total,
        "coverage_of_plain_words": plain / plain_total if plain_total else with_prompt / total,
        "specifics_missing": np.minimum(len(question.specifics) - specifics, 2),
        "specifics_unknown": np.broadcast_to(np.float32(unknown_specifics > 0), visible.size),
        "words_unknown": np.broadcast_to(np.float32(unknown / total), visible.size),
    }


def _subjects(question: Question, visible: Visible) -> Signals:
    subject, author, mentioned = np.zeros((3, visible.size), np.float32)
    for named in question.subjects:
        theirs, mention = np.zeros((2, visible.size), bool)
        theirs[named.authored] = theirs[named.linked] = mention[named.mentions(visible)] = True
        subject += theirs
        mentioned += mention & ~theirs
    if question.subjects:
        author[question.subjects[0].authored] = 1
    count = len(question.subjects) or 1
    return {"subject": subject / count, "mention": mentioned / count, "author": author}


def _time(question: Question, visible: Visible, now: int) -> Signals:
    at, fact = visible["start"], visible["kind"] == FACT
    age = np.maximum(now - at, 0).astype(np.float32) / np.float32(DAY)
    recency = 1 / (1 + np.log1p(age / 30))
    near, inside = np.zeros(visible.size, np.float32), np.zeros(visible.size, bool)
    for period in question.periods:
        # People tell of things after they happen more than before.
        early = (period.start - at) // DAY * 4 if period.start != UNKNOWN else 0
        late = (at - period.end) // DAY + 1 if period.end != OPEN else 0
        days = np.where(fact, 0, np.maximum(np.maximum(early, late), 0))
        near = np.maximum(near, np.exp(-np.minimum(days, 500).astype(np.float32) / 10))
        inside |= fact | ((at >= period.start) & (at < period.end))
    return {
        "recency": recency,
        "recency_wanted": recency * ("latest" in question.cues),
        "near_period": near,
        "in_period": inside,
    }
