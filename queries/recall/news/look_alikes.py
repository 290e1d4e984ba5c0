"""Tells a later text that only looks like an item: the same words, of another machine or another site."""

import re
from difflib import SequenceMatcher

from whilom.queries.recall.index import terms
from whilom.queries.recall.news.change_odds import WORDING
from whilom.queries.recall.news.topics import SHORT, Topic
from whilom.queries.recall.question.question import Question

_ALIKE = 0.6
_OPEN_QUESTION = re.compile(r"\b(?:who|whom|whose|what|which|where|when|how)\b", re.IGNORECASE)


class LookAlikes:
    """For one item, and the words by which it answers the question."""

    def __init__(self, topic: Topic, question: Question) -> None:
        said, names = terms.terms(topic.said), terms.terms(" ".join(named.text for named in question.subjects))
        self._asked = set() if topic.hit.candidate.edge else {*question.topic, *names}.intersection(said)
        self._specifics = self._asked.intersection(question.specifics)
        self._tokens = terms.tokens(topic.said)
        # In "Does Ann work at Acme?" a word of the question is the value itself, which news replaces.
        self._is_open = bool(_OPEN_QUESTION.search(question.text))

    def answers_less(self, passage: str) -> bool:
        """Whether it lacks a word that makes the item an answer. Only names are needed of a change or a long text."""
        return not (self._asked if _is_bare(passage) else self._specifics).issubset(terms.terms(passage))

    def is_of_another_thing(self, passage: str) -> bool:
        """Whether it is the item's sentence with both the thing asked about and the answer swapped for others."""
        if not (self._is_open and _is_bare(passage) and self.answers_less(passage)):
            return False
        matcher = SequenceMatcher(None, self._tokens, terms.tokens(passage))
        swapped = (" ".join(self._tokens[at:end]) for how, at, end, _, _ in matcher.get_opcodes() if how == "replace")
        was_asked = {term in self._asked for words in swapped for term in terms.terms(words)}
        return was_asked == {True, False} and matcher.ratio() >= _ALIKE


def _is_bare(passage: str) -> bool:
    """Whether it is short, and tells of no change."""
    return len(passage) <= SHORT and not any(WORDING[sign].search(passage.lower()) for sign in ("from_now", "turns"))
