"""A LangGraph store. See docs/agents.md."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from whilom.asynchronous import AsyncMemory, synchronous
from whilom.bindings import filters, graph_memory, storing
from whilom.bindings.documents import Collection, Document, Name, Versions
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import limits, names, times, words
from whilom.engine.model import results as model
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.kinds import STORED_VALUE
from whilom.engine.model.scopes import View
from whilom.engine.ports.store import Reader
from whilom.memory.memory import Memory
from whilom.runtime.extras import needing
from whilom.runtime.retrying import check_not_erased, retry_after_erasures
from whilom.runtime.scrubbing import scrubbed

with needing("langgraph"):
    from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp

__all__ = ["WhilomStore"]

_LABEL = re.compile(r"\{([^{}]+)\}")
_PARTS_AS_LABELS = 4
_BEFORE_A_FILTER = 50
"""How many more memories are recalled when a filter will drop some."""


class WhilomStore(BaseStore):
    """`namespaces` says which parts of a namespace are scope labels, as in `[("memories", "{user}")]`.

    The namespace `("whilom", user)` is that user's memory: put messages in it, and search it for facts and turns.
    """

    def __init__(self, mem: Memory | AsyncMemory, *, namespaces: Iterable[Sequence[str]] = ()) -> None:
        self._handle, self._mem = storing.handle_for(mem, None), synchronous(mem)
        self._patterns = list(map(_pattern, namespaces))
        self._values = Collection("langgraph", STORED_VALUE, self._handle.view.scope)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads come first. The values are stored together, or none is."""
        listed = list(ops)
        results = [None if isinstance(op, PutOp) else self._answer(op) for op in listed]
        puts = {_name(op.namespace, op.key): op for op in listed if isinstance(op, PutOp)}
        if values := {name: op for name, op in puts.items() if name[0] != graph_memory.ROOT}:
            self._handle.write("store_put", partial(self._put_all, values))
        for op in listed:
            if isinstance(op, PutOp) and _name(op.namespace, op.key) not in values:
                graph_memory.observe(graph_memory.view(self._mem, op.namespace), op.key, op.value)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _answer(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(_name(op.namespace, op.key))
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        raise InputError(f"{shown(op)} is no operation of a LangGraph store. Give a GetOp, PutOp or the like.")

    def _get(self, name: Name) -> Item | None:
        found = self._handle.read(None, lambda tx, now: self._values.named(tx, name).current.get(name))
        self._disclose("store_get", [found] if found else [])
        return found and Item(**_fields(found))

    def _recall(self, op: SearchOp, page: slice) -> list[SearchItem]:
        mem = graph_memory.view(self._mem, op.namespace_prefix)
        found = [
            SearchItem(op.namespace_prefix, item.id, value, item.recorded_at, item.recorded_at, item.confidence)
            for item in graph_memory.recall(mem, op.query, page.stop + _BEFORE_A_FILTER * bool(op.filter))
            if filters.passes(value := graph_memory.value(item), op.filter or {})
        ]
        return found[page]

    def _search(self, op: SearchOp) -> list[SearchItem]:
        if op.namespace_prefix[:1] == (graph_memory.ROOT,):
            return self._recall(op, _page(op))
        return retry_after_erasures(partial(self._search_once, op, _page(op)), "the tenant during this search")

    def _search_once(self, op: SearchOp, page: slice) -> list[SearchItem]:
        head, found = self._handle.read(None, lambda tx, now: (tx.head(), self._under(tx, op.namespace_prefix)))
        if op.filter:
            found = [one for one in found if filters.passes(storing.json_text(one.latest), op.filter)]
        scores = self._scores(scrubbed(head, op.query), found) if op.query and found else {}
        if scores:
            # The embedder is slow enough for an erasure to have come meanwhile.
            self._handle.read(None, partial(check_not_erased, Mark.of(head), {one.latest.scope for one in found}))
        chosen = sorted(found, key=lambda one: (-scores.get(one.latest.id, -2), -one.latest.seq))[page]
        self._disclose("store_search", chosen)
        return [SearchItem(**_fields(one), score=scores.get(one.latest.id)) for one in chosen]

    def _scores(self, query: str, found: Sequence[Document]) -> dict[str, float]:
        from whilom.bindings import closeness

        indexed = [one.latest for one in found if storing.metadata(one.latest).get("index", True)]
        query = names.checked(query, "The query", limits.QUESTION_CHARS, blank=True)
        return closeness.scores(self._handle, query, indexed)

    def _namespaces(self, op: ListNamespacesOp) -> list[Name]:
        paths = [(c.path, -1 if c.match_type == "suffix" else 1) for c in op.match_conditions or ()]
        prefix = next((tuple(takewhile("*".__ne__, path)) for path, way in paths if way == 1), ())
        found = {one.name[:-1] for one in self._handle.read("store_list", lambda tx, now: self._under(tx, prefix))}
        matching = (one for one in found if all(filters.begins(one[::way], path[::way]) for path, way in paths))
        return sorted({one[: op.max_depth] for one in matching})[_page(op)]

    def _under(self, tx: Reader, prefix: Sequence[str]) -> list[Document]:
        start = tuple(prefix)
        return [one for one in self._values.under(tx, start).current.values() if one.name[:-1][: len(start)] == start]

    def _disclose(self, action: str, found: Sequence[Document]) -> None:
        self._handle.disclosed(action, [model.Record.of(one.latest) for one in found])

    def _put_all(self, puts: Mapping[Name, PutOp], ledger: Ledger) -> None:
        # A namespace's labels are narrower than the view, which must see a record to retract it.
        ledger.view = View(ledger.view.scope, everything=True)
        for name, op in puts.items():
            found = self._values.named(ledger.tx, name)
            if op.value is None:
                self._values.delete(ledger, found, [name])
            else:
                self._put(ledger, found, name, op)

    def _put(self, ledger: Ledger, found: Versions, name: Name, op: PutOp) -> None:
        text, details = _text(op), {"index": False} if op.index is False else {}
        old = found.current.get(name)
        if old and (old.latest.text, storing.metadata(old.latest).get("index")) == (text, details.get("index")):
            return
        edits = old if old and (old.latest.withheld or _carries_words(op.value, old)) else None
        scope = self._handle.view.narrowed(self._labels(name[:-1])).scope
        self._values.write(ledger, found, name, text, edits=edits, scope=scope, details=details)

    def _labels(self, namespace: Name) -> dict[str, str]:
        """A namespace's scope labels. With no pattern each part is one, which keeps it from other users."""
        for pattern in self._patterns:
            if filters.begins(namespace, ["*" if _LABEL.fullmatch(step) else step for step in pattern]):
                steps = zip(map(_LABEL.fullmatch, pattern), namespace, strict=False)
                return {label[1]: part for label, part in steps if label}
        parts = [*namespace[:_PARTS_AS_LABELS], ".".join(namespace[_PARTS_AS_LABELS:])]
        return {f"namespace{number}": part for number, part in enumerate(parts, 1) if part}


def _pattern(given: object) -> Name:
    if not isinstance(given, tuple | list) or not all(isinstance(step, str) for step in given):
        raise InputError(f"namespaces can't hold {shown(given)}. Give a list such as [('memories', '{{user}}')].")
    return tuple(given)


def _name(namespace: Sequence[str], key: str) -> Name:
    return tuple(names.exact(part, "A namespace or key", limits.NAME_CHARS, blank=True) for part in (*namespace, key))


def _page(op: SearchOp | ListNamespacesOp) -> slice:
    if not all(type(number) is int and number >= 0 for number in (op.limit, op.offset)):
        raise InputError(f"limit and offset can't be {shown((op.limit, op.offset))}. Give whole numbers from 0 up.")
    return slice(op.offset, op.offset + op.limit)


def _text(op: PutOp) -> str:
    if op.ttl is not None:
        raise InputError("This store takes no ttl. Leave it out, and give the tenant a retention policy.")
    if not isinstance(op.value, Mapping):
        raise InputError(f"A value must be a dict, not a {type(op.value).__name__}. Put it in one.")
    return storing.as_json(dict(op.value), "A value")


def _carries_words(value: object, old: Document) -> bool:
    """Whether a put counts as an edit, which it doesn't say itself: it does if it shares a word with the old value."""
    return not set(_words(value)).isdisjoint(_words(storing.json_text(old.latest)))


def _words(value: object) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _words(part)
    elif value is not None and not isinstance(value, bool):
        yield from words.words(str(value))


def _fields(document: Document) -> dict[str, Any]:
    return {
        "namespace": document.name[:-1],
        "key": document.name[-1],
        "value": storing.json_text(document.latest),
        "created_at": times.to_datetime(document.first.recorded_at),
        "updated_at": times.to_datetime(document.latest.recorded_at),
    }
