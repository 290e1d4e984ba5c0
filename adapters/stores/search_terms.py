"""What a store's word index holds of a record, and what a search asks of it.

Beside its words, a record has a term for its scope and one for each of its labels. The index can then skip other
users' records, however many of them have the words.
"""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from whilom.engine.model import scopes, words
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports.store import By

# No word has these signs, so no text can pass for a scope.
_SCOPE, _LABEL = "\u00a7", "\u00b6"


class Search(NamedTuple):
    every: list[str]
    """A record must have all of these."""
    one_of: list[str]
    """And one of these, unless there are none."""


def of(record: Record) -> list[str]:
    return [*words.indexed(record), _scope_term(record.scope), *_label_terms(record.scope)]


def search(by: By, wanted: Collection[str] | Collection[int], within: Collection[str] | None) -> Search:
    """For `words` and `label`."""
    text = " ".join(map(str, wanted))
    return Search(
        _label_terms(text) if by == "label" else list(words.terms(text)), list(map(_scope_term, within or ()))
    )


def _scope_term(scope: str) -> str:
    return _SCOPE if scope == SHARED else _SCOPE + _digest(scope)


def _label_terms(scope: str) -> list[str]:
    return [_LABEL + _digest(f"{len(label)}:{label}{value}") for label, value in scopes.decode(scope).items()]


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
