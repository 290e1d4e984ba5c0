"""Names as one view first spelt them. The tenant's own spelling would tell that another scope knows the name."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from whilom.engine import names, values
from whilom.engine.lens import Lens
from whilom.engine.ports import Reader
from whilom.engine.records import Edge, Match, Name
from whilom.engine.scopes import View
from whilom.engine.spelling import first_spellings

_PAGE = 100


class OwnSpelling:
    """A `Reader` in all else."""

    def __init__(self, tx: Reader, view: View) -> None:
        self._tx, self._lens = tx, Lens(view)
        self._asked: set[str] = set()
        self._own: dict[str, Name] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tx, name)

    def names(self, keys: Collection[str]) -> dict[str, Name]:
        self._learn(keys)
        unseen = [key for key in keys if key not in self._own]
        return {key: self._own[key] for key in keys if key in self._own} | (self._tx.names(unseen) if unseen else {})

    def edges(self, matches: Sequence[Match]) -> list[list[Edge]]:
        found = self._tx.edges(matches)
        self._learn_from(edge for edges in found for edge in edges)
        return [list(map(self._respelt, edges)) for edges in found]

    def respelt(self, edges: Collection[Edge]) -> set[Edge]:
        self._learn_from(edges)
        return set(map(self._respelt, edges))

    def _learn_from(self, edges: Iterable[Edge]) -> None:
        seen = [edge for edge in edges if self._lens.view.sees(edge.scope)]
        self._learn({key for edge in seen for key in (edge.subject_key, edge.predicate_key)})
        self._learn({edge.object_key for edge in seen if values.is_entity(edge.object)})

    def _learn(self, keys: Iterable[str]) -> None:
        wanted, after = set(keys) - self._asked, 0
        self._asked |= wanted
        scopes = self._lens.view.scopes
        while wanted and (page := self._tx.records("name", wanted, scopes=scopes, after=after, limit=_size(wanted))):
            for key, name in first_spellings(filter(self._lens.shows, page)).items():
                if key in wanted and (name.trusted or key not in self._own):
                    self._own[key] = name
                    if name.trusted:
                        wanted.remove(key)
            after = page[-1].seq

    def _respelt(self, edge: Edge) -> Edge:
        subject, predicate, value = map(self._own.get, (edge.subject_key, edge.predicate_key, edge.object_key))
        return edge._replace(
            subject=subject.spelling if subject else edge.subject,
            predicate=predicate.spelling if predicate else edge.predicate,
            object=names.ENTITY + value.spelling if value else edge.object,
        )


def _size(wanted: Collection[str]) -> int:
    return max(_PAGE, len(wanted))
