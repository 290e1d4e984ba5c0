"""The vectors of short texts that were embedded lately, such as a question's words and a view's predicates."""

import hashlib
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from whilom.engine.bookkeeping.revisions import EVERYTHING, Touched
from whilom.runtime.connection import Connection

if TYPE_CHECKING:
    from whilom.queries.recall.index.embedding import Meaning
    from whilom.queries.recall.index.pieces import Floats

_MOST_VIEWS, _MOST_VECTORS = 1_000, 20_000


class TextVectors:
    """One of a connection's caches. It has digests in place of texts.

    Views share a vector, which lasts for as long as one that asked for it is kept. It takes no lock: threads that race
    only embed something twice.
    """

    def __init__(self, connection: Connection) -> None:
        self._any: WeakValueDictionary[bytes, Floats] = WeakValueDictionary()
        self._by_view: dict[frozenset[str] | None, dict[bytes, Floats]] = {}
        """The latest is last."""

    def of(self, texts: Sequence[str], scopes: Collection[str] | None, meaning: "Meaning") -> "dict[str, Floats]":
        """`scopes` are those that the texts may have come from. None is any."""
        view = None if scopes is None else frozenset(scopes)
        own = self._by_view[view] = self._by_view.pop(view, {})
        keys = {text: hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts}
        found = {text: vector for text, key in keys.items() if (vector := self._any.get(key)) is not None}
        if new := [text for text in keys if text not in found]:
            # A row would keep its whole matrix in memory.
            found |= {text: vector.copy() for text, vector in zip(new, meaning.texts(new), strict=True)}
            self._any.update({keys[text]: found[text] for text in new})
        own.update({keys[text]: vector for text, vector in found.items()})
        while self._by_view and (len(self._by_view) > _MOST_VIEWS or len(self._any) > _MOST_VECTORS):
            self._by_view.pop(next(iter(self._by_view.copy()), None), None)
        return found

    def drop(self, touched: Touched = EVERYTHING) -> None:
        for view in filter(touched.erased, list(self._by_view)):
            self._by_view.pop(view, None)

    close = drop
