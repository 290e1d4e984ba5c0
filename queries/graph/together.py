"""Which facts may form a chain: those that one reader can see together, since no label has two values among them.

One user's "Dave" is not another's, so a view of all scopes must not walk from one to the other.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from whilom.engine.model import scopes
from whilom.engine.model.scopes import View

T = TypeVar("T")

Labels = frozenset[tuple[str, str]]
"""What a reader needs in order to see some facts."""
NO_LABELS: Labels = frozenset()


def needed(view: View, scope: str) -> Labels:
    """A view with no wildcard is one reader already, and needs nothing more."""
    return frozenset(scopes.decode(scope).items()) if view.wild else NO_LABELS


def conflict(labels: Labels) -> bool:
    return len(dict(labels)) < len(labels)


class ByLabels(Generic[T]):
    """Finds the items that can join a chain, without comparing each user's chain with every other user's items."""

    def __init__(self, items: Sequence[tuple[Labels, T]]) -> None:
        self._items = items
        self._indexes: dict[frozenset[str], dict[frozenset[str], dict[Labels, list[tuple[Labels, T]]]]] = {}

    def joining(self, labels: Labels) -> Iterable[tuple[Labels, T]]:
        """Each item that doesn't conflict with `labels`, with the labels of both."""
        return self._looked_up(labels) if labels else self._items

    def _looked_up(self, labels: Labels) -> Iterator[tuple[Labels, T]]:
        names = frozenset(dict(labels))
        if names not in self._indexes:
            index = self._indexes[names] = defaultdict(lambda: defaultdict(list))
            for own, item in self._items:
                index[names.intersection(dict(own))][_only(own, names)].append((own, item))
        for common, by_values in self._indexes[names].items():
            yield from ((labels | own, item) for own, item in by_values.get(_only(labels, common), ()))


def _only(labels: Labels, names: frozenset[str]) -> Labels:
    return frozenset(label for label in labels if label[0] in names)
