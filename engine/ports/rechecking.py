"""Works something out in a read, so that a write need only check that it still holds."""

import copy
from collections.abc import Callable, Collection
from typing import Any, Generic, NamedTuple, cast

from whilom.engine.model.records import Head
from whilom.engine.ports.store import Reader, T


class _Query(NamedTuple):
    method: str
    arguments: list[Any]
    options: dict[str, Any]
    answer: object


class _Noting:
    """Stands in for a reader, and keeps each query with its answer."""

    def __init__(self, tx: Reader) -> None:
        self._tx, self.head = tx, tx.head
        self.queries: list[_Query] = []

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def ask(*arguments: Any, **options: Any) -> Any:
            answer = getattr(self._tx, method)(*arguments, **options)
            kept = {name: _kept(option) for name, option in options.items()}
            self.queries.append(_Query(method, list(map(_kept, arguments)), kept, copy.copy(answer)))
            return answer

        return ask


def _kept(argument: object) -> object:
    """The caller may go on to change a collection."""
    return list(argument) if isinstance(argument, Collection) and not isinstance(argument, str | tuple) else argument


class Foreseen(Generic[T]):
    """The result of `work`, which must depend only on the answers to its queries and on the tenant's settings."""

    def __init__(self, tx: Reader, work: Callable[[Reader], T]) -> None:
        noting = _Noting(tx)
        self._work, self._head = work, tx.head()
        self._result = work(cast(Reader, noting))
        self._queries = noting.queries

    def now(self, tx: Reader) -> T:
        """The result as it is in a later transaction, before that changes anything.

        If any answer has changed, the work is done again there. So it is never stale, and never has to try twice.
        """
        return self._result if self._holds(tx) else self._work(tx)

    def _holds(self, tx: Reader) -> bool:
        before, head = self._head, tx.head()
        if _settings(before) != _settings(head):
            return False
        # Only a shelf can change and leave these two as they were.
        is_idle = (before.seq, before.revision) == (head.seq, head.revision)
        return all(
            getattr(tx, query.method)(*query.arguments, **query.options) == query.answer
            for query in self._queries
            if query.method == "items" or not is_idle
        )


def _settings(head: Head) -> Head:
    """The head without the counters that other users' calls move."""
    audit = {name: value for name, value in Head._field_defaults.items() if name.startswith("audit_")}
    return head._replace(seq=0, recorded_at=0, revision=0, vector_writes=0, **audit)
