"""The ranking signals that can be computed for many rows at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whilom.engine.model.times import DAY, OPEN, SECOND, UNKNOWN
from whilom.engine.model.trust import VERIFIED
from whilom.queries.recall.index.index import EPISODE, FACT, NOTE, PROCEDURE, SUMMARY, Floats, Mask, Rows
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.question.cues import Cue
from whilom.queries.recall.question.question import Question
from whilom.queries.recall.rank import keywords
from whilom.queries.recall.rank.similarity import Similarity

Signals = dict[str, NDArray[Any]]

OF_WORDS = ("coverage_with_prompt", "coverage_nearby", "coverage_in_session")
OF_MEANING = ("meaning_of_topic", "meaning_of_prompt", "meaning_nearby", "meaning_in_session")
"""For a row with no neighbours, these equal `coverage` and `meaning`."""
CUES_FOR_KINDS: frozenset[Cue] = frozenset(("how", "assistant"))


class Turns:
    """Each row's neighbours in its session. A row that lacks one stands in for it."""

    def __init__(self, visible: Visible) -> None:
        own = np.arange(visible.size)
        self.before, self.after = (
            np.where((rows := visible.own(visible[side])) >= 0, rows, own) for side in ("previous", "following")
        )
        self._talk = np.flatnonzero(visible["session"] >= 0)
        self._sessions = visible["session"][self._talk]
        self._count = int(self._sessions.max(initial=0)) + 1

    def replies(self, rows: Rows) -> Rows:
        return np.concatenate([rows, self.after[rows]])

    def near(self, rows: Rows) -> Rows:
        before, after = self.before[rows], self.after[rows]
        return np.concatenate([rows, before, after, self.before[before], self.after[after]])

    def in_sessions(self, sessions: NDArray[Any]) -> Rows:
        # The extra cell takes the -1 of rows that are in no session, and sessions that have no row here.
        touched = np.zeros(self._count + 1, bool)
        touched[np.minimum(sessions, self._count)] = True
        rows: Rows = self._talk[touched[self._sessions]]
        return rows

    def best_near(self, values: Floats) -> Floats:
        for _ in range(2):
            values = np.maximum(values, np.maximum(values[self.before], values[self.after]))
        return values

    def best_in_session(self, values: Floats) -> Floats:
        best, spread = np.full(self._count, -np.inf, np.float32), values.copy()
        np.maximum.at(best, self._sessions, values[self._talk])
        spread[self._talk] = best[self._sessions]
        return spread


class Evidence:
    """What one question finds in all the visible rows. From that, `signals` can describe any part of them."""

    def __init__(self, question: Question, visible: Visible, similarity: Similarity | None, now: int) -> None:
        self.question, self.visible, self.similarity, self.now = question, visible, similarity, now
        self.keywords = keywords.matched(question, visible)
        self.people = _subjects(question, visible)

    def signals(self, part: Visible) -> Signals:
        turns = part.once(Turns)
        signals = self._of_words(part, turns) | {name: part.picked(values) for name, values in self.people.items()}
        signals |= of_time(self.question, part, self.now)
        if self.similarity:
            meaning, topic = (self.guessed(part, values) for values in self.similarity.exact(part))
            asked = np.where(part["asks"][turns.before], meaning[turns.before], meaning)
            of_predicate = self.similarity.of_predicates(part)
            signals |= {
                "meaning": meaning,
                "meaning_of_topic": np.maximum(topic, of_predicate),
                "meaning_of_predicate": of_predicate,
                "meaning_of_prompt": np.maximum(meaning, asked),
                "meaning_nearby": turns.best_near(meaning),
                "meaning_in_session": turns.best_in_session(meaning),
            }
        return signals | part.once(of_kinds, self.question.cues & CUES_FOR_KINDS)

    def guessed(self, part: Visible, meaning: Floats) -> Floats:
        """Fills in similarity from shared words, for a text that has no vector yet or that the embedder can't read."""
        embedded, unread = part.embedded(), part.so_far("unread")
        if embedded.all() and not unread.any():
            return meaning
        coverage = part.picked(self.keywords.coverage)
        meaning = np.where(unread, np.float32(1.1) * coverage, meaning)
        return np.where(embedded, meaning, np.float32(0.3) + np.float32(0.8) * coverage)

    def _of_words(self, part: Visible, turns: Turns) -> Signals:
        """BM25, and how much of the question's weight in rare words a row and its surroundings cover."""
        with_prompt, nearby, in_session, plain, specifics = np.zeros((5, part.size), np.float32)
        terms = self.keywords.terms
        for everywhere, rarity, specific in terms:
            rows = part.among(everywhere)
            near, replies = turns.near(rows), turns.replies(rows)
            # A row that is listed twice is added to once.
            with_prompt[replies] += rarity
            nearby[near] += rarity
            in_session[np.concatenate([rows, turns.in_sessions(self.visible["session"][everywhere])])] += rarity
            if specific:
                specifics[near] += 1
            else:
                plain[replies] += rarity
        total = sum(term.rarity for term in terms) or 1
        plain_total = sum(term.rarity for term in terms if not term.specific)
        unknown = [term for term in terms if not len(term.rows)]
        return {
            "keywords": part.picked(self.keywords.bm25),
            "coverage": part.picked(self.keywords.coverage),
            "coverage_with_prompt": with_prompt / total,
            "coverage_nearby": nearby / total,
            "coverage_in_session": in_session / total,
            "coverage_of_plain_words": plain / plain_total if plain_total else with_prompt / total,
            "specifics_missing": np.minimum(len(self.question.specifics) - specifics, 2),
            "specifics_unknown": np.full(part.size, any(term.specific for term in unknown), np.float32),
            "words_unknown": np.full(part.size, sum(term.rarity for term in unknown) / total, np.float32),
        }


def summaries(visible: Visible) -> Mask:
    found = np.zeros(visible.size, bool)
    found[visible.posted(SUMMARY)] = True
    return found


def of_kinds(visible: Visible, cues: frozenset[Cue]) -> Signals:
    kind, summary = visible["kind"], visible.once(summaries)
    episode = kind == EPISODE
    return {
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


def _subjects(question: Question, visible: Visible) -> Signals:
    subject, author, mentioned = np.zeros((3, visible.size), np.float32)
    share = 1 / (len(question.subjects) or 1)
    for named in question.subjects:
        theirs, mentions = np.concatenate([named.authored, named.linked]), named.mentions(visible)
        # A row that is listed twice is added to once.
        subject[theirs] += share
        mentioned[mentions[~np.isin(mentions, theirs, kind="table")]] += share
    if question.subjects:
        author[question.subjects[0].authored] = 1
    return {"subject": subject, "mention": mentioned, "author": author}


def _by_their_clocks(question: Question, visible: Visible) -> NDArray[np.int64]:
    """When each row was said. A time of day that came with no offset goes by the asker's."""
    start, own = visible["start"], visible["offset"]
    guessed = (own == 0) & (start % DAY != 0)
    return np.asarray(start + np.where(guessed, (question.utc_offset or 0) * SECOND, own), np.int64)


def of_time(question: Question, visible: Visible, now: int) -> Signals:
    start, fact = visible["start"], visible["kind"] == FACT
    age = np.maximum(now - start, 0).astype(np.float32) / np.float32(DAY)
    recency = 1 / (1 + np.log1p(age / 30))
    near, inside = np.zeros(visible.size, np.float32), np.zeros(visible.size, bool)
    for period in question.periods:
        at = _by_their_clocks(question, visible) if period.in_days else start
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
