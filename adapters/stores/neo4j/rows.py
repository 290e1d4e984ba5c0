"""One tenant's nodes and relationships in Neo4j, inside a transaction.

Users' text only ever travels as parameters. Times travel as integers and become DateTimes in Cypher,
because the driver's own conversion is slow, and wrong for some zones.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from whilom.adapters.stores import indexes, search_terms
from whilom.adapters.stores.neo4j import finding, footprints, windows
from whilom.adapters.stores.neo4j.finding import BY_ID, BY_SEQ, NAMED, SCOPES, micros
from whilom.adapters.stores.neo4j.footprints import VECTORS, WORDS, Footprint, Parts
from whilom.adapters.stores.neo4j.schema import CLAIM_INDEXES, FACT_INDEXES
from whilom.adapters.stores.neo4j.statements import Stamp, Statements, head, seek
from whilom.adapters.stores.neo4j.windows import FEW_EDGES, SlotKey, Window, Windows, slot_of
from whilom.adapters.stores.neo4j.writes import RECENT, ROWS_PER_STATEMENT, TIMES, Writes
from whilom.engine.model import names, trust, values
from whilom.engine.model.records import Edge, Head, Match, Name, Record, State
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.ports.store import By

# An index leaves out what lacks one of its properties, so a claim with no horizon stores this.
_NO_HORIZON = UNKNOWN - 1
_AHEAD = 100
_MOST_NOTED = 10_000
_BY_FIXED_FIELD = ("id", "id_start", "seq", "key", "kind")
_ITEM = seek("n", "WhilomItem", shelf="row[0]", key="row[1]")
_USUAL = tuple(Edge._field_defaults.values())
_PLAIN = [f for f in Record._fields[:-1] + State._fields if f not in (*TIMES, "object", "replacing", "trust")]


def _column(field: str) -> str:
    stored = f"p.{field}_term" if field in ("object", "replacing") else f"p.{field}"
    return micros(stored) if field in TIMES else stored


# Reading all of a node's properties takes a third as long as looking each one up.
_RECORD = f"[p IN [properties(r)] | [{', '.join(map(_column, Record._fields[:-1] + State._fields))}]][0]"
_START = f"coalesce({micros('r.valid_from')}, {UNKNOWN})"
_NAME = "[n.key, n.name, n.seq, n.trusted, n.varied IS NOT NULL]"
_EDGE = f"""[r.subject_key, r.predicate_key, {_START}, r.object_key, r.scope,
    coalesce({micros("r.valid_to")}, {OPEN}), startNode(r).name, r.predicate,
    coalesce(endNode(r).term, 'e:' + endNode(r).name), r.trust, r.contested, r.claims,
    coalesce(r.statement, ''), coalesce(r.time, 'state'), coalesce(r.over, {OPEN}), r.implied IS NOT NULL,
    elementId(r)]"""


class Rows:
    def __init__(self, statements: Statements, stamp: Stamp) -> None:
        self._statements, self._tenant, self._head = statements, statements.tenant, head(stamp)
        self._worded: int = stamp.get("worded", 0)
        self._stamp = stamp
        self._windows = Windows()
        self._slots: dict[str, SlotKey] = {}
        """Of the records that have been read, by id."""
        self._elements: dict[Edge, list[str]] = {}
        self._names: dict[str, Name | None] = {}
        self._writes = Writes(statements)
        self._written = Footprint()
        self._tenant_word = "tenant_" + hashlib.blake2b(self._tenant.encode(), digest_size=8).hexdigest()
        self.changed = False
        """Whether anything that a reader relies on was written."""

    def _run(
        self, cypher: str, parts: Parts = None, *, few: bool = False, fixed: bool = False, **parameters: Any
    ) -> list[Any]:
        """`parts` are all that the statement reads, but for those that the caller then notes from its rows."""
        if self._writes.held.meets(parts):
            self._writes.send()
        self._statements.read.add(parts)
        return self._statements.run(cypher, parameters, few=few, fixed=fixed)

    def _records(self, rows: Iterable[Any]) -> list[Record]:
        """Decodes them, and notes that they were read."""
        records = list(map(_record, rows))
        self._statements.read.add(record.scope for record in records)
        if any(record.seq > self._worded for record in records):
            self._statements.read.add([WORDS])
        if len(self._slots) + len(records) <= _MOST_NOTED:
            self._slots.update((record.id, slot_of(record)) for record in records)
        return records

    def _changing(self, parts: Parts) -> None:
        self.changed = True
        self._written.add(parts)
        if parts is None:
            self._windows.drop(None)
            self._slots = {}

    def _each(self, cypher: str, rows: Sequence[object], parts: Parts = None) -> list[Any]:
        returned = []
        for first in range(0, len(rows), ROWS_PER_STATEMENT):
            self._changing(parts)
            returned += self._run(f"UNWIND $rows AS row {cypher}", rows=rows[first : first + ROWS_PER_STATEMENT])
        return returned

    def _delete(self, labels: str, match: str, rows: Sequence[object], parts: Parts = None) -> None:
        """The nodes `n` that match. Without these labels they are in no index."""
        for elements in self._each(f"{match} REMOVE n:{labels} RETURN collect(elementId(n))", rows, parts):
            self._writes.delete("dead_nodes", elements)

    def _write(self, step: str, rows: Sequence[object], parts: Parts) -> None:
        if rows:
            self._changing(parts)
            self._writes.add(step, rows, parts)

    def finish(self, version: str) -> Stamp:
        """Stores the head, and all that has been held back."""
        stamp = self._head._asdict() | {"version": version, "worded": self._worded}
        stamp["trail"] = footprints.extended(self._stamp, stamp, self._written)
        self._writes.add("head", [stamp], None)
        self._writes.bury()
        self._writes.send()
        return stamp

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
        if not wanted and by not in ("all", "restricted", "untrusted", "words"):
            return []
        given: dict[str, Any] = {"wanted": list(wanted), "scopes": list(scopes or ()), "after": after, "limit": limit}
        if by in ("words", "label"):
            every, one_of = search_terms.search(by, wanted, scopes)
            search = " ".join(f'+"{term}"' for term in (self._tenant_word, *every))
            search += " +({})".format(" ".join(f'"{term}"' for term in one_of)) if one_of else ""
            given |= {"wanted": every, "search": search, "worded": self._worded}
        elif by == "name" and scopes is not None:
            given["named"] = [finding.named_as(key, scope) for key in given["wanted"] for scope in scopes]
        cypher = f"{finding.records(by, scoped=scopes is not None, limited=limit is not None)} RETURN {_RECORD} AS row"
        few = (limit or (len(wanted) if by in ("id", "seq", "key", "alias") else OPEN)) <= ROWS_PER_STATEMENT
        parts = None if scopes is None or by == "label" else [*scopes, *[WORDS] * (by == "words")]
        if parts is None and by in _BY_FIXED_FIELD:
            # Nothing but a deletion takes a record out of these, so only a change to those that are found matters.
            self._writes.send()
            parts = []
        return self._records(self._run(cypher, parts, few=few, **given))

    def scopes(self, *, after: str = "", limit: int) -> list[str]:
        return list(self._run(SCOPES, after=after, limit=limit)[0])

    def reach(self, ids: Collection[str], *, down: bool) -> list[Record]:
        if not ids:
            return []
        self._writes.bury()
        self._writes.send()
        # DISTINCT makes this a breadth-first search, which visits a record once however many paths reach it.
        path = "<-[:DERIVED_FROM*0..]-" if down else "-[:DERIVED_FROM*0..]->"
        cypher = f"""UNWIND $ids AS id {BY_ID} WITH r AS seed MATCH (seed){path}(r)
            WITH DISTINCT r ORDER BY r.seq RETURN {_RECORD} AS row"""
        reached = self._records(self._run(cypher, (), ids=list(ids)))
        self._statements.read.add(record.id for record in reached)
        return reached

    def claims(self, matches: Sequence[Match]) -> list[list[Record]]:
        if len(known := list(self._windows.known(matches, Windows.claims))) == len(matches):
            return known
        rows: list[list[Any]] = [[] for _ in matches]
        for position, row in self._matching(matches, _RECORD, from_claims=True):
            rows[position].append(row)
        return list(map(self._records, rows))

    def edges(self, matches: Sequence[Match]) -> list[list[Edge]]:
        # A write that asks for a slot's next few edges goes on to ask for their claims.
        if len(matches) == 1 and windows.is_window(matches[0]) and self._windows.edges(matches[0]) is None:
            self._fetch_ahead([], matches)
        if len(known := list(self._windows.known(matches, Windows.edges))) == len(matches):
            return known
        found: list[list[Edge]] = [[] for _ in matches]
        for position, row in self._matching(matches, _EDGE, from_claims=False):
            found[position].append(self._edge(row))
        return found

    def _edge(self, row: list[Any]) -> Edge:
        *fields, element = row
        edge = Edge._make((*fields[:9], trust.level(fields[9]), fields[10], tuple(fields[11]), *fields[12:]))
        self._elements.setdefault(edge, []).append(element)
        return edge

    def expect(self, drafts: Sequence[Record]) -> None:
        if keys := {key for draft in drafts for key in draft.names()} - self._names.keys():
            self._fetch_ahead(list(keys), windows.likely(drafts, self._head.recorded_at))

    def _fetch_ahead(self, keys: list[str], matches: Sequence[Match]) -> None:
        slots, of_values = (
            [[*match, position] for position, match in enumerate(matches) if (match.object is None) == is_whole]
            for is_whole in (True, False)
        )
        parts = [*keys, *(match.scope or "" for match in matches)]
        ((named, fetched),) = self._run(_FETCH_AHEAD, parts, wanted=keys, slots=slots, values=of_values)
        self._names |= dict.fromkeys(keys) | {row[0]: Name(*row) for row in named}
        for position, edges, since, rows in fetched:
            claims = self._records(row for row, _ in rows) if rows is not None and len(rows) < _AHEAD else None
            self._windows.add(Window(matches[position], list(map(self._edge, edges)), since, claims))
            for name in (Name(*name) for _, its_names in rows or () for name in its_names):
                self._names.setdefault(name.key, name)
                self._statements.read.add([name.key])

    def _matching(self, matches: Sequence[Match], columns: str, *, from_claims: bool) -> Iterator[Any]:
        shapes: dict[str, list[list[Any]]] = defaultdict(list)
        for position, match in enumerate(matches):
            shapes[_pattern(match, from_claims)].append([*match, position])
        for pattern, rows in shapes.items():
            # A subject's facts are few. Those of a predicate, or of a value, may be most of the tenant's.
            few = rows[0][0] is not None and len(rows) <= ROWS_PER_STATEMENT
            cypher = f"UNWIND $rows AS m {pattern} RETURN [m[-1], {columns}] AS row"
            scopes = None if rows[0][3] is None else {row[3] for row in rows}
            yield from self._run(cypher, scopes, few=few, fixed=not from_claims, rows=rows)

    def pairs(self, match: Match, *, from_claims: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        return indexes.pairs(self, match, lambda one: self._pairs(one, from_claims, after, limit))[:limit]

    def _pairs(self, match: Match, from_claims: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        # In the index's own order, so that a page ends its seek. With OR in place of CASE it would be two seeks.
        indexed = _index(match, from_claims)
        order = indexed[: max(map(indexed.index, ("subject_key", "predicate_key"))) + 1]
        if match.scope is None:
            order = tuple(field for field in order if field != "scope")
        pattern = _pattern(match, from_claims).replace("r.subject_key IS NOT NULL", "r.subject_key >= $subject")
        cypher = f"""{pattern.replace("m[", "$match[")}
            AND CASE WHEN r.subject_key = $subject THEN r.predicate_key > $predicate ELSE r.subject_key > $subject END
            WITH DISTINCT {", ".join(f"r.{field} AS {field}" for field in order)}
            ORDER BY {", ".join(order)} LIMIT $limit RETURN [subject_key, predicate_key] AS row"""
        scopes = None if match.scope is None else [match.scope]
        rows = self._run(cypher, scopes, few=True, match=list(match), subject=after[0], predicate=after[1], limit=limit)
        return [(subject, predicate) for subject, predicate in rows]

    def names(self, keys: Collection[str]) -> dict[str, Name]:
        if new := [key for key in keys if key not in self._names]:
            rows = self._run(f"{NAMED} RETURN {_NAME} AS row", new, few=True, wanted=new)
            self._names |= dict.fromkeys(new) | {row[0]: Name(*row) for row in rows}
        return {key: name for key in keys if (name := self._names[key])}

    def names_near(self, key: str, limit: int) -> list[Name]:
        self._writes.send()
        sides = (
            f"""MATCH (n:{_label(key)}) USING INDEX SEEK n:{_label(key)}(tenant, key)
            WHERE n.tenant = $tenant AND n.key {side} $key
            WITH n ORDER BY n.tenant {order}, n.key {order} LIMIT $limit RETURN {_NAME} AS row"""
            for side, order in (("<", "DESC"), (">=", "ASC"))
        )
        near = sorted(Name(*row) for row in self._run(" UNION ALL ".join(sides), (), few=True, key=key, limit=limit))
        self._statements.read.add(name.key for name in near)
        return near

    def vectors(self, seqs: Collection[int]) -> dict[int, bytes]:
        cypher = f"UNWIND $seqs AS seq {BY_SEQ} WHERE r.vector IS NOT NULL RETURN [seq, r.vector] AS row"
        rows = self._run(cypher, [VECTORS], few=len(seqs) <= 1_000, seqs=list(seqs))
        return {seq: bytes(vector) for seq, vector in rows}

    def items(
        self, shelf: str, keys: Collection[str] | None = None, *, after: str = "", limit: int | None = None
    ) -> dict[str, str]:
        cypher = f"""MATCH (i:WhilomItem) USING INDEX SEEK i:WhilomItem(tenant, shelf, key)
            WHERE i.tenant = $tenant AND i.shelf = $shelf AND i.key {"> $after" if keys is None else "IN $keys"}
            WITH i ORDER BY i.tenant, i.shelf, i.key {"" if limit is None else "LIMIT $limit"}
            RETURN [i.key, i.value] AS row"""
        wanted = [key for key in keys or () if key > after]
        few, parts = bool(keys or limit), footprints.items_read(shelf, keys)
        return dict(self._run(cypher, parts, few=few, shelf=shelf, keys=wanted, after=after, limit=limit))

    def head_of(self, tenant: str) -> Head:
        return head(self._statements.locked_stamp(tenant))

    def put_head(self, head: Head) -> None:
        self._head = head

    def put_names(self, names: Collection[Name], drop: Collection[str] = ()) -> None:
        # The facts of any scope may show a name's spelling.
        is_local = all(n.key in self._names and (self._names[n.key] or n).spelling == n.spelling for n in names)
        parts = [name.key for name in names] if is_local else None
        self._names |= dict.fromkeys(drop) | {name.key: name for name in names}
        for label, step in (("Entity", "entities"), ("Predicate", "predicates")):
            self._delete(label, seek("n", label, key="row"), [key for key in drop if _label(key) == label])
            self._write(step, [list(name) for name in names if _label(name.key) == label], parts)

    def add_records(self, records: Sequence[Record]) -> None:
        # In recorded order, so that a record's parents are stored no later than it is.
        ordered = sorted(records, key=lambda record: record.seq)
        if ordered and ordered[-1].seq > self._worded + RECENT:
            self._write("words", [self._worded], [WORDS])
            self._worded = ordered[-1].seq
        self._windows.drop(map(slot_of, records))
        parts = {part for record in records for part in (record.scope, *record.parents)}
        self._write("records", list(map(self._node, ordered)), parts)
        self._write("items", finding.naming(ordered), parts)

    def reindex(self, records: Sequence[Record]) -> None:
        rows = [[record.id, self._for_indexes(record)] for record in records]
        self._each(f"{seek('r', 'Record', id='row[0]')} REMOVE r.words, r.recent_words SET r += row[1]", rows)
        self._write("items", finding.naming(records), None)

    def _for_indexes(self, record: Record) -> dict[str, object]:
        return {
            "words" if record.seq <= self._worded else "recent_words": " ".join(
                [self._tenant_word, *search_terms.of(record)]
            ),
            "untrusted": record.trust == trust.UNTRUSTED or None,
        }

    def _node(self, record: Record) -> list[object]:
        fields = record._asdict() | record.state._asdict()
        node = {field: fields[field] for field in _PLAIN if fields[field] not in (None, "", ())}
        # Only restricted records have the property, so that its index holds no others.
        node["restricted"] = record.state.restricted or None
        node |= {
            "tenant": self._tenant,
            "trust": trust.NAMES[trust.effective(record)],
        }
        node |= self._for_indexes(record)
        for field in ("object", "replacing"):
            if term := fields[field]:
                node |= {field: _native(term), f"{field}_term": term}
        if record.kind == "claim":
            node |= {
                "object_key": record.object_key,
                "sweeping": record.sweeping,
                "horizon": _horizon(record.state),
            }
        linked = [key for key in record.names() if key != record.predicate_key]
        entities, predicates = ([key for key in linked if _label(key) == label] for label in ("Entity", "Predicate"))
        times = [fields[field] for field in TIMES]
        return [record.kind.title(), node, times, entities, predicates, record.parents]

    def put_states(self, states: Mapping[str, State]) -> None:
        rows = [
            [id, *state[:3], _horizon(state), state.released or None, trust.NAMES[trust.after_releases(state.released)]]
            for id, state in states.items()
        ]
        slots = [self._slots[id] for id in states] if states.keys() <= self._slots.keys() else None
        self._windows.drop(slots)
        self._write("states", rows, None if slots is None else {scope for _, _, scope in slots})

    def delete_records(self, records: Collection[Record]) -> None:
        self._delete("Record:Claim:Alias", seek("n", "Record", id="row"), [record.id for record in records])
        self._delete("WhilomItem", _ITEM, finding.naming(records))

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        ids = {record.id for record in old}
        children = f"""UNWIND $ids AS id {BY_ID} MATCH (r)<-[:DERIVED_FROM]-(child)
            WHERE 'Record' IN labels(child) RETURN [child.id, id]"""
        links = [link for link in self._run(children, ids=list(ids)) if link[0] not in ids]
        self.delete_records(old)
        self.add_records(new)
        pair = f"{seek('child', 'Record', id='row[0]')} {seek('parent', 'Record', id='row[1]')}"
        self._each(f"{pair} CREATE (child)-[:DERIVED_FROM {{tenant: $tenant}}]->(parent)", links)

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None:
        elements = list({element for edge in remove for element in self._elements.pop(edge)})
        self._windows.drop(slots := {slot_of(edge) for edge in (*remove, *add)})
        scopes = {scope for _, _, scope in slots}
        self._write("old_facts", elements, scopes)
        self._writes.delete("dead_facts", elements)
        to_entities: list[object] = []
        to_values: list[object] = []
        for edge in add:
            row = [*edge[:6], edge.predicate, trust.NAMES[edge.trust], edge.contested, edge.claims]
            row += (None if value == usual else value for value, usual in zip(edge[12:], _USUAL, strict=True))
            if values.is_entity(edge.object):
                to_entities.append(row)
            else:
                value = {
                    "tenant": self._tenant,
                    "value": _native(edge.object),
                    "type": values.type_of(edge.object),
                    "term": edge.object,
                }
                to_values.append([*row, value])
        self._write("entity_facts", to_entities, scopes)
        self._write("value_facts", to_values, scopes)

    def put_vectors(self, vectors: Mapping[int, bytes]) -> None:
        cypher = f"WITH row, row[0] AS seq {BY_SEQ} WHERE NOT r:Stub SET r.vector = row[1]"
        self._each(cypher, [list(row) for row in vectors.items()], [VECTORS])

    def put_items(self, shelf: str, items: Mapping[str, str | None]) -> None:
        parts = footprints.items_written(shelf, items)
        gone = [[shelf, key] for key, value in items.items() if value is None]
        self._delete("WhilomItem", _ITEM, gone, parts)
        self._write("items", [[shelf, key, value] for key, value in items.items() if value is not None], parts)


def _index(match: Match, from_claims: bool) -> tuple[str, ...]:
    return (CLAIM_INDEXES if from_claims else FACT_INDEXES)[indexes.serving(*(key is not None for key in match[:4]))]


def _pattern(match: Match, from_claims: bool) -> str:
    """A MATCH for the row `m`. A composite index is only used if each of its properties has a condition."""
    properties = _index(match, from_claims)
    conditions = dict.fromkeys(properties, "IS NOT NULL") | {"tenant": "= $tenant"}
    for position, field in enumerate(("subject_key", "predicate_key", "object_key", "scope")):
        if match[position] is not None:
            conditions[field] = f"= m[{position}]"
    if match.since != UNKNOWN:
        conditions |= {"horizon": ">= m[4]"} if from_claims else {"ends": "> m[4]"}
        if "sweeping" in conditions:
            conditions["sweeping"] = "IN [true, false]"
    if match.sweeping:
        conditions["sweeping"] = "= true"
    where = " AND ".join(f"r.{field} {condition}" for field, condition in conditions.items())
    if match.before != OPEN:
        where += f" AND {_START} < m[5]"
    if match.private:
        where += " AND r.audience IS NOT NULL"
    if from_claims:
        return f"MATCH (r:Claim) USING INDEX SEEK r:Claim({', '.join(properties)}) WHERE {where}"
    pattern = f"MATCH ()-[r:FACT]->() USING INDEX SEEK r:FACT({', '.join(properties)}) WHERE {where}"
    if match.limit:
        order = ", ".join(f"r.{field}" for field in properties)
        return f"CALL (m) {{ {pattern} RETURN r ORDER BY {order} LIMIT {match.limit:d} }}"
    return pattern


def _window(is_of_a_value: bool) -> str:
    """For each match `m`: its edges, the time from which claims bear on them, and those claims with their names."""
    match = Match("", "", "" if is_of_a_value else None, "", since=0, limit=FEW_EDGES)
    claims = f"{_pattern(match, True)} RETURN r"
    if is_of_a_value:
        claims += f" UNION {_pattern(match._replace(object=None, sweeping=True), True)} RETURN r"
    return f"""COLLECT {{ UNWIND ${"values" if is_of_a_value else "slots"} AS m
        CALL (m) {{ {_pattern(match, False)} RETURN collect(r) AS edges }}
        WITH edges, m[..4] + reduce(since = m[4] + 1, start IN [r IN edges | {_START}] |
            CASE WHEN start < since THEN start ELSE since END) + m[5..] AS m
        RETURN [m[-1], [r IN edges | {_EDGE}], m[4], CASE WHEN size(edges) < {FEW_EDGES} AND m[4] > {UNKNOWN} THEN
            COLLECT {{ CALL (m) {{ {claims} }} RETURN [{_RECORD}, [(r)-[:ABOUT]->(n) | {_NAME}]] LIMIT {_AHEAD} }}
            END] }}"""


_FETCH_AHEAD = f"RETURN [COLLECT {{ {NAMED} RETURN {_NAME} }}, {_window(False)} + {_window(True)}]"


def _label(key: str) -> str:
    return "Predicate" if key.startswith(names.PREDICATE) else "Entity"


def _native(term: str) -> object:
    value = values.decode(term)
    return value.text if isinstance(value, values.Literal) else value


def _horizon(state: State) -> int:
    return _NO_HORIZON if state.horizon is None else state.horizon


def _record(row: list[Any]) -> Record:
    *fields, subject_key, predicate_key, object_key, supersedes, sources, about = row[:-5]
    withdrawn_at, restricted, until, horizon, released = row[-5:]
    horizon = None if horizon == _NO_HORIZON else horizon
    state = State(withdrawn_at, bool(restricted), until, horizon, tuple(released or ()))
    # The node shows analysts the trust that a release gave it.
    fields[5] = trust.UNTRUSTED if released else trust.level(fields[5])
    if fields[1] == "claim":
        fields[-2:] = (
            UNKNOWN if fields[-2] is None else fields[-2],
            OPEN if fields[-1] is None else fields[-1],
        )
    keys = (subject_key or "", predicate_key or "", object_key or "")
    return Record._make((*fields, *keys, tuple(supersedes or ()), tuple(sources or ()), tuple(about or ()), state))
