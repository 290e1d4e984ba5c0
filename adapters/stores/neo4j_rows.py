"""One tenant's nodes and relationships in Neo4j, inside a transaction.

Users' text only ever travels as parameters. Times travel as integers and become DateTimes in Cypher,
because the driver's own conversion is slow, and wrong for some zones.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from neo4j import ManagedTransaction

from whilom.adapters.stores.neo4j_statements import run, seek
from whilom.adapters.stores.neo4j_writes import ROWS_PER_STATEMENT, TIMES, Writes
from whilom.engine import names, trust, values, words
from whilom.engine.ports import By
from whilom.engine.records import Edge, Head, Match, Name, Record, State
from whilom.engine.times import OPEN, UNKNOWN

INDEXED = {
    "subject": ("tenant", "subject_key", "predicate_key", "scope"),
    "object": ("tenant", "object_key", "subject_key", "predicate_key", "scope"),
    "predicate": ("tenant", "predicate_key", "subject_key"),
}
CLAIM_INDEXES = INDEXED | {
    "subject": (*INDEXED["subject"], "sweeping", "horizon"),
    "object": (*INDEXED["object"], "horizon"),
}
FACT_INDEXES = INDEXED | {"subject": (*INDEXED["subject"], "ends"), "object": (*INDEXED["object"], "ends")}

# An index leaves out what lacks one of its properties, so a claim with no horizon stores this.
_NO_HORIZON = UNKNOWN - 1
_PLAIN = [f for f in Record._fields[:-1] + State._fields if f not in (*TIMES, "object", "replacing", "trust")]


def _micros(time: str) -> str:
    # Not epochSeconds, which rounds up before 1970.
    return f"{time}.epochMillis * 1000 + {time}.microsecond % 1000"


_TERMS = {"object": "r.object_term", "replacing": "r.replacing_term"}
_RECORD = "[{}]".format(
    ", ".join(
        _micros(f"r.{f}") if f in TIMES else _TERMS.get(f, f"r.{f}") for f in Record._fields[:-1] + State._fields
    )
)
_EDGE = f"""[r.subject_key, r.predicate_key, coalesce({_micros("r.valid_from")}, {UNKNOWN}), r.object_key, r.scope,
    coalesce({_micros("r.valid_to")}, {OPEN}), startNode(r).name, r.predicate,
    coalesce(endNode(r).term, 'e:' + endNode(r).name), r.trust, r.contested, r.claims, elementId(r)]"""

_NAMED = f"""UNWIND $wanted AS key CALL (key) {{
    {seek("n", "Entity", key="key")} RETURN n UNION ALL {seek("n", "Predicate", key="key")} RETURN n }}"""
_BY_ID = seek("r", "Record", id="id")
_BY_SEQ = seek("r", "Record", seq="seq")
_FIND: dict[str, str] = {
    "all": "MATCH (r:Record) USING INDEX r:Record(tenant, seq) WHERE r.tenant = $tenant AND r.seq > $after",
    "changed": f"""MATCH (r:Record) USING INDEX r:Record(tenant, seq) WHERE r.tenant = $tenant AND r.seq > $after
        AND ({_micros("r.recorded_at")} > $wanted[0] OR {_micros("r.withdrawn_at")} > $wanted[0])""",
    "restricted": """MATCH (r:Record) USING INDEX r:Record(tenant, restricted)
        WHERE r.tenant = $tenant AND r.restricted = true""",
    "id": f"UNWIND $wanted AS id {_BY_ID}",
    "key": """UNWIND $wanted AS key MATCH (r:Record) USING INDEX r:Record(tenant, key, scope)
        WHERE r.tenant = $tenant AND r.key = key AND r.scope <scopes>""",
    "kind": """UNWIND $wanted AS kind MATCH (r:Record) USING INDEX r:Record(tenant, kind, scope)
        WHERE r.tenant = $tenant AND r.kind = kind AND r.scope <scopes>""",
    "session": """UNWIND $wanted AS session MATCH (r:Record) USING INDEX r:Record(tenant, session, scope)
        WHERE r.tenant = $tenant AND r.session = session AND r.scope <scopes>""",
    # Through the alias's own keys, since a busy entity has far more ABOUT links than aliases.
    "alias": """UNWIND $wanted AS key CALL (key) {
        MATCH (r:Alias) USING INDEX r:Alias(tenant, subject_key, scope)
        WHERE r.tenant = $tenant AND r.subject_key = key AND r.scope <scopes> RETURN r
        UNION ALL MATCH (r:Alias) USING INDEX r:Alias(tenant, object_key, scope)
        WHERE r.tenant = $tenant AND r.object_key = key AND r.scope <scopes> RETURN r }""",
    "name": f"""{_NAMED} CALL (n) {{
        MATCH (n)<-[:ABOUT]-(r) RETURN r
        UNION ALL MATCH (r:Claim) USING INDEX r:Claim(tenant, predicate_key, subject_key)
        WHERE r.tenant = $tenant AND r.predicate_key = n.key AND r.subject_key IS NOT NULL RETURN r }}""",
    "words": """CALL db.index.fulltext.queryNodes('whilom_words', $wanted[0]) YIELD node AS r
        WHERE r.tenant = $tenant""",
}


class Rows:
    def __init__(self, tx: ManagedTransaction, tenant: str, head: Head) -> None:
        self._tx, self._tenant, self._head = tx, tenant, head
        self._elements: dict[Edge, list[str]] = {}
        self._names: dict[str, Name | None] = {}
        self._writes = Writes(tx, tenant)
        self._tenant_word = "tenant_" + hashlib.blake2b(tenant.encode(), digest_size=8).hexdigest()
        self.changed = False
        """Whether anything that a reader relies on was written."""

    def _run(self, cypher: str, **parameters: Any) -> list[Any]:
        if self._writes.visible:
            self._writes.send()
        return run(self._tx, cypher, tenant=self._tenant, **parameters)

    def _each(self, cypher: str, rows: Sequence[object]) -> None:
        for first in range(0, len(rows), ROWS_PER_STATEMENT):
            self.changed = True
            self._writes.send()
            self._run(f"UNWIND $rows AS row {cypher}", rows=rows[first : first + ROWS_PER_STATEMENT])

    def _write(self, step: str, rows: Sequence[object], *, visible: bool = True) -> None:
        self.changed = self.changed or bool(rows)
        self._writes.add(step, rows, visible=visible)

    def finish(self, version: str) -> None:
        """Stores the head, and all that has been held back."""
        self._writes.add("head", [self._head._asdict() | {"version": version}])
        self._writes.send()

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
        if not wanted and by not in ("all", "restricted", "words"):
            return []
        if by == "words":
            wanted = [" ".join(f'+"{word}"' for word in (self._tenant_word, *wanted))]
        order = "r.tenant, r.seq" if by in ("all", "changed") else "r.seq"
        cypher = f"""{_FIND[by]} WITH {"" if by in ("all", "changed") else "DISTINCT"} r
            WHERE r.seq > $after AND r.scope <scopes>
            WITH r ORDER BY {order} {"" if limit is None else "LIMIT $limit"} RETURN {_RECORD}"""
        cypher = cypher.replace("<scopes>", "IS NOT NULL" if scopes is None else "IN $scopes")
        rows = self._run(cypher, wanted=list(wanted), scopes=list(scopes or ()), after=after, limit=limit)
        return [_record(row) for row in rows]

    def reach(self, ids: Collection[str], *, down: bool) -> list[Record]:
        if not ids:
            return []
        # DISTINCT makes this a breadth-first search, which visits a record once however many paths reach it.
        path = "<-[:DERIVED_FROM*0..]-" if down else "-[:DERIVED_FROM*0..]->"
        cypher = f"""UNWIND $ids AS id {_BY_ID} WITH r AS seed MATCH (seed){path}(r)
            WITH DISTINCT r ORDER BY r.seq RETURN {_RECORD}"""
        return [_record(row) for row in self._run(cypher, ids=list(ids))]

    def claims(self, matches: Sequence[Match]) -> list[list[Record]]:
        found: list[list[Record]] = [[] for _ in matches]
        for position, row in self._matching(matches, _RECORD, told=True):
            found[position].append(_record(row))
        return found

    def edges(self, matches: Sequence[Match]) -> list[list[Edge]]:
        found: list[list[Edge]] = [[] for _ in matches]
        for position, (*fields, level, contested, claims, element) in self._matching(matches, _EDGE, told=False):
            edge = Edge._make((*fields, trust.level(level), contested, tuple(claims)))
            self._elements.setdefault(edge, []).append(element)
            found[position].append(edge)
        return found

    def _matching(self, matches: Sequence[Match], columns: str, *, told: bool) -> Iterator[Any]:
        shapes: dict[str, list[list[object]]] = defaultdict(list)
        for position, match in enumerate(matches):
            shapes[_pattern(match, told)].append([*match, position])
        for pattern, rows in shapes.items():
            yield from self._run(f"UNWIND $rows AS m {pattern} RETURN [m[-1], {columns}]", rows=rows)

    def pairs(self, match: Match, *, told: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        cypher = f"""WITH $match AS m {_pattern(match, told)}
            AND r.subject_key >= $subject AND (r.subject_key > $subject OR r.predicate_key > $predicate)
            WITH DISTINCT r.subject_key AS subject, r.predicate_key AS predicate
            ORDER BY subject, predicate LIMIT $limit RETURN [subject, predicate]"""
        rows = self._run(cypher, match=list(match), subject=after[0], predicate=after[1], limit=limit)
        return [(subject, predicate) for subject, predicate in rows]

    def names(self, keys: Collection[str]) -> dict[str, Name]:
        if new := [key for key in keys if key not in self._names]:
            rows = self._run(f"{_NAMED} RETURN [n.key, n.name, n.seq, n.trusted]", wanted=new)
            self._names |= dict.fromkeys(new) | {row[0]: Name(*row) for row in rows}
        return {key: name for key in keys if (name := self._names[key])}

    def vectors(self, seqs: Collection[int]) -> dict[int, bytes]:
        cypher = f"UNWIND $seqs AS seq {_BY_SEQ} WHERE r.vector IS NOT NULL RETURN [seq, r.vector]"
        return {seq: bytes(vector) for seq, vector in self._run(cypher, seqs=list(seqs))}

    def items(
        self, shelf: str, keys: Collection[str] | None = None, *, after: str = "", limit: int | None = None
    ) -> dict[str, str]:
        cypher = f"""MATCH (i:WhilomItem) USING INDEX i:WhilomItem(tenant, shelf, key)
            WHERE i.tenant = $tenant AND i.shelf = $shelf AND i.key {"> $after" if keys is None else "IN $keys"}
            WITH i ORDER BY i.tenant, i.shelf, i.key {"" if limit is None else "LIMIT $limit"}
            RETURN [i.key, i.value]"""
        wanted = [key for key in keys or () if key > after]
        return dict(self._run(cypher, shelf=shelf, keys=wanted, after=after, limit=limit))

    def put_head(self, head: Head) -> None:
        self._head = head

    def put_names(self, names: Collection[Name], drop: Collection[str] = ()) -> None:
        # Nothing leads to a name that is known to be new, and `names` has it from here.
        visible = any(self._names.get(name.key, name) for name in names)
        self._names |= dict.fromkeys(drop) | {name.key: name for name in names}
        for label, step in (("Entity", "entities"), ("Predicate", "predicates")):
            self._each(f"{seek('n', label, key='row')} DETACH DELETE n", [key for key in drop if _label(key) == label])
            self._write(step, [list(name) for name in names if _label(name.key) == label], visible=visible)

    def add_records(self, records: Sequence[Record]) -> None:
        # In recorded order, so that a record's parents are stored no later than it is.
        self._write("records", [self._node(record) for record in sorted(records, key=lambda record: record.seq)])

    def _node(self, record: Record) -> list[object]:
        fields = record._asdict() | record.state._asdict()
        node = {field: fields[field] for field in _PLAIN if fields[field] not in (None, "", ())}
        # Only restricted records have the property, so that its index holds no others.
        node["restricted"] = record.state.restricted or None
        node |= {
            "tenant": self._tenant,
            "trust": trust.NAMES[trust.effective(record)],
            "words": " ".join([self._tenant_word, *words.indexed(record)]),
        }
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
        return [record.kind.title(), node, [fields[field] for field in TIMES], entities, predicates, record.parents]

    def put_states(self, states: Mapping[str, State]) -> None:
        rows = [[id, *state[:3], _horizon(state), state.released or None] for id, state in states.items()]
        self._write("states", rows)

    def delete_records(self, records: Collection[Record]) -> None:
        self._each(f"WITH row AS id {_BY_ID} DETACH DELETE r", [record.id for record in records])

    def replace_records(self, old: Sequence[Record], new: Sequence[Record]) -> None:
        ids = {record.id for record in old}
        children = f"UNWIND $ids AS id {_BY_ID} MATCH (r)<-[:DERIVED_FROM]-(child) RETURN [child.id, id]"
        links = [link for link in self._run(children, ids=list(ids)) if link[0] not in ids]
        self.delete_records(old)
        self.add_records(new)
        pair = f"{seek('child', 'Record', id='row[0]')} {seek('parent', 'Record', id='row[1]')}"
        self._each(f"{pair} CREATE (child)-[:DERIVED_FROM {{tenant: $tenant}}]->(parent)", links)

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None:
        self._write("old_facts", list({element for edge in remove for element in self._elements.pop(edge)}))
        to_entities: list[object] = []
        to_values: list[object] = []
        for edge in add:
            row = [*edge[:6], edge.predicate, trust.NAMES[edge.trust], edge.contested, edge.claims]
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
        self._write("entity_facts", to_entities)
        self._write("value_facts", to_values)

    def put_vectors(self, vectors: Mapping[int, bytes]) -> None:
        cypher = f"WITH row, row[0] AS seq {_BY_SEQ} WHERE NOT r:Stub SET r.vector = row[1]"
        self._each(cypher, [list(row) for row in vectors.items()])

    def put_items(self, shelf: str, items: Mapping[str, str | None]) -> None:
        gone = [[shelf, key] for key, value in items.items() if value is None]
        self._each(f"{seek('i', 'WhilomItem', shelf='row[0]', key='row[1]')} DELETE i", gone)
        self._write("items", [[shelf, key, value] for key, value in items.items() if value is not None])


def _pattern(match: Match, told: bool) -> str:
    """A MATCH for the row `m`. A composite index is only used if each of its properties has a condition."""
    subject, predicate, value = (key is not None for key in match[:3])
    index = "object" if value else "predicate" if predicate and not subject else "subject"
    properties = (CLAIM_INDEXES if told else FACT_INDEXES)[index]
    conditions = dict.fromkeys(properties, "IS NOT NULL") | {"tenant": "= $tenant"}
    for position, field in enumerate(("subject_key", "predicate_key", "object_key", "scope")):
        if match[position] is not None:
            conditions[field] = f"= m[{position}]"
    if match.since != UNKNOWN:
        conditions |= {"horizon": ">= m[4]"} if told else {"ends": "> m[4]"}
        if "sweeping" in conditions:
            conditions["sweeping"] = "IN [true, false]"
    if match.sweeping:
        conditions["sweeping"] = "= true"
    where = " AND ".join(f"r.{field} {condition}" for field, condition in conditions.items())
    if match.before != OPEN:
        where += f" AND coalesce({_micros('r.valid_from')}, {UNKNOWN}) < m[5]"
    if told:
        return f"MATCH (r:Claim) USING INDEX r:Claim({', '.join(properties)}) WHERE {where}"
    pattern = f"MATCH ()-[r:FACT]->() USING INDEX r:FACT({', '.join(properties)}) WHERE {where}"
    if match.limit:
        order = ", ".join(f"r.{field}" for field in properties)
        return f"CALL (m) {{ {pattern} RETURN r ORDER BY {order} LIMIT {match.limit:d} }}"
    return pattern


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
