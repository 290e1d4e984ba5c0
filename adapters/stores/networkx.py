"""A store in a networkx graph, for tests. Nothing outlives the process."""

import heapq
import threading
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

import networkx as nx

from whilom.adapters.stores import search_terms
from whilom.engine.model.errors import StoreError
from whilom.engine.model.records import Edge, Head, Match, Name, Record, State
from whilom.engine.model.times import UNKNOWN
from whilom.engine.model.trust import UNTRUSTED
from whilom.engine.ports.store import By, Reader, Scrub, T, Writer

Row = TypeVar("Row", Edge, Record)
Key = TypeVar("Key", str, int)


class _Index(Generic[Row]):
    """Rows under every combination of keys that a Match can ask for, in order of their ends."""

    def __init__(self, end: Callable[[Row], int]) -> None:
        self._order: Callable[[Row], tuple[Any, ...]] = lambda row: (end(row), row[:5])
        self._rows: dict[Hashable, list[Row]] = defaultdict(list)

    @staticmethod
    def _keys(row: Row) -> list[Hashable]:
        slot = (row.subject_key, row.predicate_key)
        keys: list[Hashable] = [
            (subject, predicate, value)
            for subject in (row.subject_key, None)
            for predicate in (row.predicate_key, None)
            for value in (row.object_key, None)
        ]
        return [*keys, slot] if isinstance(row, Record) and row.sweeping else keys

    def add(self, row: Row) -> None:
        for key in self._keys(row):
            insort(self._rows[key], row, key=self._order)

    def remove(self, row: Row) -> None:
        for key in self._keys(row):
            rows = self._rows[key]
            del rows[bisect_left(rows, self._order(row), key=self._order)]
            if not rows:
                del self._rows[key]

    def find(self, match: Match, least_end: int) -> list[Row]:
        rows = self._rows.get(match[:2] if match.sweeping else match[:3], [])
        least: tuple[Any, ...] = (least_end,)
        later = rows[bisect_left(rows, least, key=self._order) :]
        found = (row for row in later if (row.valid_from or 0) < match.before and match.scope in (None, row.scope))
        return list(islice(found, match.limit))


class _Tenant:
    """Records are nodes with edges to their parents. Facts are edges between the keys of their ends."""

    def __init__(self, tenants: "Mapping[str, _Tenant]") -> None:
        self._tenants = tenants
        self.lineage: nx.DiGraph[str] = nx.DiGraph()
        self.facts: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self.undo: list[Callable[[], object]] = []
        self._head = Head()
        self._names: dict[str, Name] = {}
        self._name_keys: list[str] = []
        """In order."""
        self._vectors: dict[int, bytes] = {}
        self._seqs: set[int] = set()
        self._shelves: dict[str, dict[str, str]] = defaultdict(dict)
        self._ids: dict[tuple[str, object], set[str]] = defaultdict(set)
        self._edges = _Index[Edge](lambda edge: edge.valid_to)
        self._claims = _Index[Record](lambda claim: UNKNOWN if claim.state.horizon is None else claim.state.horizon)

    def head(self) -> Head:
        return self._head

    def records(
        self,
        by: By,
        wanted: Collection[str] | Collection[int] = (),
        *,
        scopes: Collection[str] | None = None,
        after: int = 0,
        limit: int | None = None,
    ) -> list[Record]:
        if by in ("words", "label"):
            by, wanted = "words", search_terms.search(by, wanted, None).every
        sets = [self._ids.get((by, value), set()) for value in wanted]
        ids: Iterable[object]
        if by in ("all", "changed"):
            ids = self.lineage
        elif by == "restricted":
            ids = [record.id for record in self._stored(self.lineage) if record.state.restricted]
        elif by == "untrusted":
            ids = self._ids.get(("trust", UNTRUSTED), ())
        elif by == "id":
            ids = set(wanted)
        elif by == "id_start":
            ids = [id for id in self.lineage if id.startswith(str(*wanted))]
        else:
            ids = set.intersection(*sets) if by == "words" else set().union(*sets)
        found = [r for r in self._stored(ids) if r.seq > after and (scopes is None or r.scope in scopes)]
        if by == "changed":
            since = int(*wanted)
            found = [r for r in found if max(r.recorded_at, r.state.withdrawn_at or UNKNOWN) > since]
        return found[:limit]

    def scopes(self, *, after: str = "", limit: int) -> list[str]:
        return heapq.nsmallest(limit, {record.scope for record in self._stored(self.lineage) if record.scope > after})

    def _stored(self, ids: Iterable[Any]) -> list[Record]:
        nodes = self.lineage.nodes
        return sorted((nodes[id]["record"] for id in ids if id in nodes), key=lambda record: record.seq)

    def reach(self, ids: Collection[str], *, down: bool) -> list[Record]:
        graph = self.lineage.reverse(copy=False) if down else self.lineage
        layers = nx.bfs_layers(graph, list({id for id in ids if id in graph}))
        return self._stored(id for layer in layers for id in layer)

    def claims(self, matches: Sequence[Match]) -> list[list[Record]]:
        found = ((match, self._claims.find(match, match.since)) for match in matches)
        return [[claim for claim in claims if claim.audience] if match.private else claims for match, claims in found]

    def edges(self, matches: Sequence[Match]) -> list[list[Edge]]:
        return [self._edges.find(match, match.since + 1) for match in matches]

    def pairs(self, match: Match, *, from_claims: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        rows = self.claims([match])[0] if from_claims else self.edges([match])[0]
        pairs = {(row.subject_key, row.predicate_key) for row in rows}
        return heapq.nsmallest(limit, (pair for pair in pairs if pair > after))

    def names(self, keys: Collection[str]) -> dict[str, Name]:
        return {key: self._names[key] for key in keys if key in self._names}

    def names_near(self, key: str, limit: int) -> list[Name]:
        at = bisect_left(self._name_keys, key)
        return [self._names[near] for near in self._name_keys[max(at - limit, 0) : at + limit] if near[0] == key[0]]

    def vectors(self, seqs: Collection[int]) -> dict[int, bytes]:
        return {seq: self._vectors[seq] for seq in seqs if seq in self._vectors}

    def items(
        self, shelf: str, keys: Collection[str] | None = None, *, after: str = "", limit: int | None = None
    ) -> dict[str, str]:
        items = self._shelves.get(shelf, {})
        found = sorted(key for key in (items if keys is None else keys) if key > after and key in items)
        return {key: items[key] for key in found[:limit]}

    def expect(self, drafts: Sequence[Record]) -> None:
        """A read costs no more later."""

    def head_of(self, tenant: str) -> Head:
        return self._tenants[tenant].head() if tenant in self._tenants else Head()

    def put_head(self, head: Head) -> None:
        self.undo.append(partial(setattr, self, "_head", self._head))
        self._head = head

    def put_names(self, names: Collection[Name], drop: Collection[str] = ()) -> None:
        changes = {**dict.fromkeys(drop), **{name.key: name for name in names}}
        self.undo.append(partial(self._order_names, changes))
        self._update(self._names, changes)
        self._order_names(changes)

    def _order_names(self, keys: Iterable[str]) -> None:
        for key in keys:
            at = bisect_left(self._name_keys, key)
            is_listed = self._name_keys[at : at + 1] == [key]
            self._name_keys[at : at + is_listed] = [key] * (key in self._names)

    def put_vectors(self, vectors: Mapping[int, bytes]) -> None:
        self._update(self._vectors, {seq: vector for seq, vector in vectors.items() if seq in self._seqs})

    def put_items(self, shelf: str, items: Mapping[str, str | None]) -> None:
        self._update(self._shelves[shelf], items)

    def _update(self, held: dict[Key, T], changes: Mapping[Key, T | None]) -> None:
        self.undo.append(partial(_assign, held, {key: held.get(key) for key in changes}))
        _assign(held, changes)

    def add_records(self, records: Sequence[Record]) -> None:
        for record in records:
            self._link(record)
            self.undo.append(partial(self._unlink, record))

    def delete_records(self, records: Collection[Record]) -> None:
        self._update(self._vectors, dict.fromkeys(record.seq for record in records))
        for record in reversed(self._stored(record.id for record in records)):
            self._unlink(record)
            self.undo.append(partial(self._link, record))

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        self._update(self._vectors, dict.fromkeys(record.seq for record in old))
        for record in new:
            self.undo.append(partial(self._rewrite, self.lineage.nodes[record.id]["record"]))
            self._rewrite(record)

    def reindex(self, records: Sequence[Record]) -> None:
        """This store never outlives the code that indexed it."""

    def put_states(self, states: Mapping[str, State]) -> None:
        for record in self._stored(states):
            self._replace(record._replace(state=states[record.id]))
            self.undo.append(partial(self._replace, record))

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None:
        for edge in remove:
            self._disconnect(edge)
            self.undo.append(partial(self._connect, edge))
        for edge in add:
            self._connect(edge)
            self.undo.append(partial(self._disconnect, edge))

    def _link(self, record: Record) -> None:
        self.lineage.add_node(record.id, record=record)
        self.lineage.add_edges_from((record.id, parent) for parent in record.parents)
        self._enter(record)

    def _unlink(self, record: Record) -> None:
        self.lineage.remove_node(record.id)
        self._strike(record)

    def _rewrite(self, record: Record) -> None:
        node = self.lineage.nodes[record.id]
        self._strike(node["record"])
        self.lineage.remove_edges_from((record.id, parent) for parent in node["record"].parents)
        self.lineage.add_edges_from((record.id, parent) for parent in record.parents)
        self._enter(record)
        node["record"] = record

    def _enter(self, record: Record) -> None:
        if record.kind != "stub":
            self._seqs.add(record.seq)
        for entry in _entries(record):
            self._ids[entry].add(record.id)
        if record.kind == "claim":
            self._claims.add(record)

    def _strike(self, record: Record) -> None:
        self._seqs.discard(record.seq)
        for entry in _entries(record):
            self._ids[entry].remove(record.id)
            if not self._ids[entry]:
                del self._ids[entry]
        if record.kind == "claim":
            self._claims.remove(record)

    def _replace(self, record: Record) -> None:
        node = self.lineage.nodes[record.id]
        if record.kind == "claim":
            self._claims.remove(node["record"])
            self._claims.add(record)
        node["record"] = record

    def _connect(self, edge: Edge) -> None:
        self.facts.add_edge(edge.subject_key, edge.object_key, key=edge[:5], fact=edge)
        self._edges.add(edge)

    def _disconnect(self, edge: Edge) -> None:
        self.facts.remove_edge(edge.subject_key, edge.object_key, key=edge[:5])
        for end in {edge.subject_key, edge.object_key}:
            if not self.facts.succ[end] and not self.facts.pred[end]:
                self.facts.remove_node(end)
        self._edges.remove(edge)


def _assign(held: dict[Key, T], changes: Mapping[Key, T | None]) -> None:
    for key, value in changes.items():
        if value is None:
            held.pop(key, None)
        else:
            held[key] = value


def _entries(record: Record) -> Iterator[tuple[str, object]]:
    yield "seq", record.seq
    yield "kind", record.kind
    yield "trust", record.trust
    if record.key:
        yield "key", record.key
    if record.session:
        yield "session", record.session
    for key in record.names():
        yield "name", key
        if record.kind == "alias":
            yield "alias", key
    for word in search_terms.of(record):
        yield "words", word


class NetworkxStore:
    timeout = None

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._tenants: dict[str, _Tenant] | None = {}

    def _open(self) -> dict[str, _Tenant]:
        if self._tenants is None:
            raise StoreError("This memory is closed. Open it again.")
        return self._tenants

    def read(self, tenant: str, work: Callable[[Reader], T]) -> T:
        with self._lock:
            return work(self._open().get(tenant) or _Tenant(self._open()))

    def write(self, tenant: str, work: Callable[[Writer], T]) -> T:
        with self._lock:
            data = self._open().get(tenant) or _Tenant(self._open())
            try:
                result = work(data)
                self._open()[tenant] = data
                return result
            except BaseException:
                for undo in reversed(data.undo):
                    undo()
                raise
            finally:
                data.undo.clear()

    def tenants(self) -> list[str]:
        with self._lock:
            return sorted(self._open())

    def scrub(self, wait: float | None) -> Scrub:
        return "done"

    def close(self) -> None:
        with self._lock:
            self._tenants = None
