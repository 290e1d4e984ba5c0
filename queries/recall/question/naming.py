"""Which known authors and entities a question names, and which memories are theirs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from whilom.engine.model import scopes
from whilom.queries.recall.index import terms
from whilom.queries.recall.index.index import BY, BY_PART, OF, OF_PART, TO, Rows, name_key
from whilom.queries.recall.index.terms import STOP, Word
from whilom.queries.recall.index.visible import Visible

_LONGEST = 12
_MOST = 8
_CALLING = re.compile(r"(?:^|[,.!?] ?|\b(?:hey|hi|hello|thanks|wow|oh|dear|bye|yes|yeah|congrats|thank you) )$")


class Named(NamedTuple):
    text: str
    start: int
    end: int
    keys: list[str]
    authored: Rows
    linked: Rows
    """Those that have it as their subject, or are about it."""
    pointing: Rows
    """Claims that have it as their object."""

    @property
    def is_subject(self) -> bool:
        return bool(len(self.authored) or len(self.linked))

    def mentions(self, visible: Visible) -> Rows:
        return np.concatenate([self.pointing, *(visible.with_all(terms.of_name(key)) for key in self.keys)])


def find(question: str, visible: Visible) -> list[Named]:
    """Returns the known names in a question. Where two overlap, the longer wins."""
    words = list(terms.located(question))
    cased = any(question[word.start].isupper() and word.token != "i" for word in words[1:])
    found: list[Named] = []
    for run in _runs(words):
        start, end = run[0].start, run[-1].end
        key, text = " ".join(word.token for word in run), question[start:end]
        index = visible.index
        if not (index.aliases(key) or index.knows_any([label + key for label in (BY, BY_PART, OF, OF_PART, TO)])):
            continue
        capital = text != text.lower()
        if all(word.token in STOP for word in run) and (not capital or start == words[0].start or key == "i"):
            continue
        if not any(start < other.end and other.start < end for other in found):
            named = _named(
                text, start, end, visible, as_name=(capital or not cased) and not _in_a_name(question, start, end)
            )
            if named.is_subject or len(named.pointing):
                found.append(named)
    return sorted(found[:_MOST], key=lambda named: named.start)


def _in_a_name(question: str, start: int, end: int) -> bool:
    """Whether a capitalised word adjoins it. Priya Shah is not the author Priya Nair."""
    before = re.search(r"\w +([A-Z][a-z]{3,}) $", question[max(start - 40, 0) : start])
    after = re.match(r" ([A-Z][a-z]+)", question[end:])
    return any(word and word[1].lower() not in STOP for word in (before, after))


def asker(name: str | None, visible: Visible) -> Named | None:
    """Who "I" is: the one named, or else the view's user. A label matches whole, so `sam` is not Sam Smith."""
    if name:
        return _named(name, 0, 0, visible, as_name=True)
    user = scopes.user(visible.view.scope)
    return own if user and (own := _named(user, 0, 0, visible, as_name=False)).is_subject else None


def _runs(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    for size in range(min(_LONGEST, len(words)), 0, -1):
        for first in range(len(words) - size + 1):
            yield words[first : first + size]


def _named(text: str, start: int, end: int, visible: Visible, *, as_name: bool) -> Named:
    keys = visible.also_called(name_key(text))

    def rows(*labels: str) -> Rows:
        return np.concatenate([visible.posted(label + key) for label in labels for key in keys])

    authored = rows(BY, BY_PART) if as_name else rows(BY)
    linked = rows(OF)
    if as_name and not (len(linked) or len(authored) or terms.is_unspaced(text)):
        linked = rows(OF_PART)
    return Named(text, start, end, keys, authored, linked, rows(TO))


def only_addressed(text: str, named: Named) -> bool:
    """Whether a text has the name, if at all, only as in "Thanks, Ada!", which says nothing about Ada."""
    text = terms.plain(text)
    for key in named.keys:
        before, *rest = text.split(key)
        if not rest and " " in key and all(part in text for part in key.split()):
            return False
        for after in rest:
            if not (_CALLING.search(before[-12:]) and after.lstrip()[:1] in ",.!?:-"):
                return False
            before = after
    return True
