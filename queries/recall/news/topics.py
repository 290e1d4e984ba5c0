"""Works out whom and what an item is about, as far as the question goes, to compare later statements with."""

import re
from collections.abc import Collection
from typing import NamedTuple

from whilom.engine.model import turns, values, wording
from whilom.queries.recall.index import passages, terms
from whilom.queries.recall.index.index import name_key
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.question.question import Question
from whilom.queries.recall.rank.search import Hit

SHORT = 200
_SENTENCE_END = re.compile(r"(?<=[.!?\n\u3002])\s+(?=\S)")
_NAME = re.compile(r"\b[A-Z][^\W\dA-Z]\w*")
FIRST_PERSON = re.compile(r"\b(?:i|my|me)\b", re.IGNORECASE)
THE_USER = frozenset(("user", "the user", "i", "me"))
"""Subjects that stand for whoever speaks without a name."""


class Topic(NamedTuple):
    hit: Hit
    said: str
    """The part of the item that bears on the question."""
    names: list[str]
    """The keys of its subject's names, with their aliases."""
    proper: bool
    """Those are proper names, which a statement on the same subject can't do without."""
    is_anyones: bool
    """It is asked about no one by name or as "I", like "the launch", so anyone may have news of it."""
    speaker: str | None
    """For a text, the key of whoever said it."""
    personal: bool
    """It is a speaker's word about themselves."""
    words: frozenset[str]
    """The terms of the question and of a fact's predicate, without the names."""
    value: str
    """What it gives as the answer: a fact's object, or a text's words that the question lacks."""


def of(hit: Hit, question: Question, visible: Visible) -> Topic:
    record, edge = hit.candidate.record, hit.candidate.edge
    if edge:
        names, said, speaker = [edge.subject], hit.passage, None
        words, value = terms.terms(passages.predicate(record)), wording.value(values.decode(edge.object))
        proper = edge.subject != edge.subject.lower()
    else:
        said, speaker = bearing_on(hit.passage, question.topic), turns.speaker(record)
        names, words = list(record.about) or _names_in(said, question), []
        asked = set(terms.terms(question.text))
        value = " ".join(word for word in said.split() if asked.isdisjoint(terms.terms(word)))
        proper = bool(names)
    keys = [key for name in names for key in visible.also_called(name_key(name))]
    asked_of_speaker = bool(hit.signals.get("author")) and not names
    personal = not edge and (asked_of_speaker or bool(FIRST_PERSON.search(said)))
    is_anyones = not (proper or asked_of_speaker or (personal and "self" in question.cues))
    own = frozenset([*question.topic, *words]).difference(terms.terms(" ".join(keys)))
    return Topic(hit, said, keys, proper, is_anyones, speaker and name_key(speaker), personal, own, value)


def _names_in(said: str, question: Question) -> list[str]:
    """The question's names and codes that the text has. In "Staging runs on Python", only the first is a subject."""
    has = set(terms.terms(said))
    specific = set(has if FIRST_PERSON.search(said) else terms.terms(said)[:2]).intersection(question.specifics)
    words = [word for word in _NAME.findall(question.text) if specific.intersection(terms.terms(word))]
    words += [term for term in question.specifics if term in has and not term.isalpha()]
    return words + [named.text for named in question.subjects if has.issuperset(terms.terms(named.text) or [""])]


def bearing_on(passage: str, words: Collection[str]) -> str:
    """Returns all of a short passage, or the sentence of a long one that has most of these terms."""
    if len(passage) <= SHORT:
        return passage
    sentences = _SENTENCE_END.split(passage)
    best = max(sentences, key=lambda sentence: len(set(terms.terms(sentence)).intersection(words)))
    return best[: 2 * SHORT]
