"""Finds "leads" from the index alone: the few later rows that are likeliest to update an item."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from whilom.engine.model import scopes
from whilom.engine.model.scopes import View
from whilom.engine.model.times import UNKNOWN
from whilom.engine.timeline import supersession
from whilom.queries.recall.index import terms
from whilom.queries.recall.index.embedding import unit
from whilom.queries.recall.index.index import BY, BY_PART, FACT, NOTE, OF, PROCEDURE, Floats, Mask, Rows, name_key
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.news import matters
from whilom.queries.recall.news.topics import THE_USER, Topic
from whilom.queries.recall.rank.ranking import highest
from whilom.queries.recall.rank.signals import Signals, summaries
from whilom.queries.recall.rank.similarity import Similarity

_BEST_FITTING = 2
_AS_FITTING = 0.65
_COMPARED = 200
_WORDS = 24
_LEAST_SHARE = 0.1


class Lead(NamedTuple):
    row: int
    signals: dict[str, float]
    answers_too: bool
    """It fits the question about as well as the item does."""


class _Compared(NamedTuple):
    rows: Rows
    scores: Floats
    by_words: Signals
    by_meaning: Callable[[Floats], Signals] | None
    """From the vectors of some of the rows."""


class Leads:
    def __init__(self, visible: Visible, view: View, until: int, similarity: Similarity | None, fit: Floats) -> None:
        """`until` is the last date that news can have, and `fit` how well each row of the index fits the question."""
        self._visible, self._view, self._until, self._similarity, self._fit = visible, view, until, similarity, fit
        self._terms: dict[str, tuple[Mask, float]] = {}
        self._names: dict[str, Mask] = {}

    @cached_property
    def _said_in_time(self) -> Mask:
        found: Mask = self._visible.once(_statements) & (self._visible["start"] <= self._until)
        return found

    def of(self, topic: Topic, row: int, count: int) -> list[Lead]:
        if not len(rows := self._later(topic, row)):
            return []
        similarity, rivals = self._similarity, np.full(len(rows), math.log(len(rows)))
        old = self._visible.vectors(np.array([row]))[0]
        words = topic.words if topic.hit.candidate.edge else topic.words.union(terms.terms(topic.said))
        if similarity is None or not old.any():
            by_words = self._of_words(topic, rows, matters.by_words(words)) | {"rivals": rivals}
            return self._best(topic, row, _Compared(rows, _promise(by_words), by_words, None), count)
        # The vector of a long text is mostly of other things than the one that is asked.
        asked = unit(old * np.float32(len(topic.said) / len(topic.hit.passage)) ** 2 + similarity.topic)
        known = matters.directions(similarity.meaning)
        shares = known.likely(words, asked)
        by_words = self._of_words(topic, rows, shares) | {"rivals": rivals}
        kept = self._worth_comparing(rows, _promise(by_words))
        rows, by_words = rows[kept], {name: values[kept] for name, values in by_words.items()}
        alike = _likeness(self._visible.vectors(rows), asked, shares, similarity)
        scores: Floats = (_promise(by_words) + alike["sounds_like_change"]) / np.float32(2)
        scores += alike["meaning"] + 4 * alike["matter"]
        by_meaning = partial(_of_meaning, asked=asked, shares=shares, similarity=similarity)
        return self._best(topic, row, _Compared(rows, scores, by_words, by_meaning), count)

    def _best(self, topic: Topic, row: int, compared: _Compared, count: int) -> list[Lead]:
        """Those that score best, and those that best fit the question. One with no vector is judged by its words."""
        rows, scores, by_words, by_meaning = compared
        fits, places = self._fit[self._visible.rows[rows]], np.arange(len(rows))
        least = _AS_FITTING * max(self._fit.item(self._visible.rows.item(row)), 0.5)
        best = np.union1d(highest(scores, places, count), highest(fits, places, _BEST_FITTING))
        least_words = _AS_FITTING * max(self._covered(topic.words, np.array([row])).item(), 0.4)
        found, vectors = [], self._visible.vectors(rows[best])
        of_vectors, embedded = by_meaning(vectors) if by_meaning else {}, np.count_nonzero(vectors, axis=1)
        for place, n in enumerate(best.tolist()):
            own = {name: values.item(n) for name, values in by_words.items()}
            own |= {name: values.item(place) for name, values in of_vectors.items() if embedded[place]}
            found.append(Lead(rows.item(n), own, fits.item(n) >= least and own["asked_words"] >= least_words))
        return found

    def _later(self, topic: Topic, row: int) -> Rows:
        """The rows that came after it, and may be by or about its subject."""
        visible, (since, own) = self._visible, self._last_said(topic, row)
        among = self._said_in_time & self._on_the_subject(topic)
        if topic.hit.candidate.edge:
            among &= visible["kind"] != FACT
        if not visible["assistant"][row]:
            among &= ~visible["assistant"]
        rows = np.flatnonzero(among & (visible["start"] >= since))
        start = visible["start"].take(rows)
        later = visible["seq"].take(rows) > own
        if since != UNKNOWN:
            later |= start > since
        if topic.hit.candidate.edge:
            # A note that came in with a fact, as in an import, is no news of it.
            later &= (visible["kind"].take(rows) != NOTE) | (start != visible["recorded_at"][row])
        rows = rows[later]
        if self._view.wild:
            labels, theirs = visible.index.scopes, visible["scope"][rows]
            older = topic.hit.candidate.record.scope
            reaching = [n for n in np.unique(theirs).tolist() if supersession.reaches(self._view, labels[n], older)]
            rows = rows[np.isin(theirs, reaching)]
        return rows

    def _last_said(self, topic: Topic, row: int) -> tuple[int, int]:
        """Returns the date and sequence number of an item's latest statement, counting a fact's sources."""
        visible, candidate = self._visible, topic.hit.candidate
        ids = (*candidate.edge.claims[-_COMPARED:], *candidate.record.sources[:_COMPARED]) if candidate.edge else ()
        rows = [row, *(found for found in map(visible.row, ids) if found >= 0)]
        return max((visible["start"].item(n), visible["seq"].item(n)) for n in rows)

    def _on_the_subject(self, topic: Topic) -> Mask:
        visible = self._visible
        if topic.is_anyones:
            return np.ones(visible.size, bool)
        found = np.zeros(visible.size, bool)
        for key in [*topic.names, *filter(None, [topic.speaker] * topic.personal)]:
            parts = key.split()
            for name in {key} if terms.is_unspaced(key) else {key, *parts[:1], *parts[-1:]}:
                found |= self._mentioning(name)
            for label in (BY, BY_PART, OF):
                found[visible.posted(label + key)] = True
        if topic.hit.candidate.edge:
            for term in terms.terms(topic.value)[:1]:
                found |= self._having(term)[0]
        # The index doesn't know the speaker of a turn with no author.
        unnamed = (topic.personal and not topic.hit.candidate.record.author) or not THE_USER.isdisjoint(topic.names)
        users = (scopes.decode(scope).get("user", "") for scope in (self._view.scope, topic.hit.candidate.record.scope))
        found |= unnamed or any(name_key(user) in (*topic.names, topic.speaker) for user in users if user)
        return found

    def _mentioning(self, name: str) -> Mask:
        """Marks the rows that have a name, and the turns after them, which may say "they"."""
        if name not in self._names:
            visible, found = self._visible, np.zeros(self._visible.size, bool)
            found[mentions := visible.with_all(terms.terms(name))] = True
            replies = visible.own(visible["following"][mentions])
            found[replies[replies >= 0]] = True
            self._names[name] = found
        return self._names[name]

    def _of_words(self, topic: Topic, rows: Rows, shares: Floats) -> Signals:
        change_words = np.zeros(len(rows), np.float32)
        for matter in np.flatnonzero(shares >= _LEAST_SHARE).tolist():
            change_words += shares[matter] * self._visible.once(_with_change_words, matter)[rows]
        return {
            "asked_words": self._covered(topic.words, rows),
            "old_words": self._covered(terms.terms(topic.value), rows),
            "name_words": self._covered(terms.terms(" ".join(topic.names[:1])), rows),
            "matter_words": change_words,
        }

    def _covered(self, words: Iterable[str], rows: Rows) -> Floats:
        """The share of these terms that each row has, counting the rare ones for more."""
        covered, total = np.zeros(len(rows), np.float32), 0.0
        for term in sorted(set(words))[:_WORDS]:
            having, rarity = self._having(term)
            total += rarity
            covered += having.take(rows) * np.float32(rarity)
        return covered / np.float32(total or 1)

    def _having(self, term: str) -> tuple[Mask, float]:
        """Marks the rows that have a term, and gives its rarity. The items of one answer share most of their terms."""
        if term not in self._terms:
            having, posted = np.zeros(self._visible.size, bool), self._visible.posted(term)
            having[posted] = True
            self._terms[term] = having, float(np.log1p(self._visible.size / (len(posted) + 1)))
        return self._terms[term]

    def _worth_comparing(self, rows: Rows, by_words: Floats) -> Rows:
        """Returns positions in `rows`: all of a few, or else the best by words, the best for the question, and the
        last.
        """
        places = np.arange(len(rows))
        if len(rows) <= 3 * _COMPARED:
            return places
        best = [highest(scores, places, _COMPARED) for scores in (by_words, self._fit[self._visible.rows[rows]])]
        return np.unique(np.concatenate([*best, places[-_COMPARED:]]))


def _promise(by_words: Signals) -> Floats:
    scores: Floats = 2 * by_words["asked_words"] + by_words["old_words"] + by_words["matter_words"]
    return scores + by_words["name_words"]


def _of_meaning(vectors: Floats, asked: Floats, shares: Floats, similarity: Similarity) -> Signals:
    """Returns the signals that come from embeddings. `asked` is the vector of the item and the question together."""
    same_matter = np.log(matters.directions(similarity.meaning).shares(vectors) @ shares) / 4
    return _likeness(vectors, asked, shares, similarity) | {"same_matter": same_matter}


def _likeness(vectors: Floats, asked: Floats, shares: Floats, similarity: Similarity) -> Signals:
    """Those of them that are cheap enough for every row that is compared."""
    known = matters.directions(similarity.meaning)
    return {
        # Past a rewording, more likeness is no more a sign of a change.
        "meaning": np.minimum(similarity.meaning.scaled(vectors @ asked), 1),
        "matter": vectors @ (shares @ known.matters),
        "sounds_like_change": vectors @ known.change * 4,
    }


def _statements(visible: Visible) -> Mask:
    """Marks the rows that could be news. A summary only repeats, and a claim that adds a value replaces nothing."""
    kind = visible["kind"]
    found: Mask = (kind != PROCEDURE) & ~visible.once(summaries) & ((kind != FACT) | visible["sole"])
    return found


def _with_change_words(visible: Visible, matter: int) -> Mask:
    found = np.zeros(visible.size, bool)
    for phrase in matters.listed()[matter].change_phrases:
        found[visible.with_all(phrase)] = True
    return found
