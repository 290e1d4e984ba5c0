"""A transaction's everyday writes, held back and sent to Neo4j together.

A statement costs the driver and the server far more than a row does, and each distinct text must be planned.
So one text does all that a write does, and is given no rows for the steps that aren't wanted.

Each index seek in a transaction copies the set of all that it has deleted, which makes a large change quadratic. So
what is to go is first only taken out of the indexes, and is deleted last.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from whilom.adapters.stores.neo4j.footprints import Footprint, Parts
from whilom.adapters.stores.neo4j.statements import Statements, seek
from whilom.engine.model.times import OPEN, UNKNOWN

ROWS_PER_STATEMENT = 5_000
RECENT = 256
"""A commit that touches the full-text index costs several that don't. So records' words enter it this many at a
time, and until then are in `recent_words`. Such a record's `seq` is at most this far past the tenant's `worded`."""
TIMES = ("recorded_at", "at", "valid_from", "valid_to", "withdrawn_at")


def _datetime(micros: str) -> str:
    # Not the epoch plus a duration, whose microseconds overflow silently beyond 292 years.
    fraction = f"({micros} % 1000000 + 1000000) % 1000000"
    time = f"datetime.fromepoch(({micros} - {fraction}) / 1000000, {fraction} * 1000)"
    return f"CASE WHEN {UNKNOWN} < {micros} < {OPEN} THEN {time} END"


def _with_times(micros: str) -> str:
    return f"WITH row, [t IN {micros} | {_datetime('t')}] AS times"


def _name(label: str) -> str:
    return f"""MERGE (n:{label} {{tenant: $tenant, key: row[0]}})
        SET n.name = row[1], n.seq = row[2], n.trusted = row[3], n.varied = CASE WHEN row[4] THEN true END"""


def _links(keys: str, type: str, label: str, field: str) -> str:
    return f"""CALL (r, row) {{ UNWIND {keys} AS key {seek("n", label, **{field: "key"})}
        CREATE (r)-[:{type} {{tenant: $tenant}}]->(n) }}"""


def recent(worded: str) -> str:
    # One seek for each number. Of a range's two bounds, a composite index uses only one, and reads all up to it.
    return f"""UNWIND range({worded} + 1, {worded} + {RECENT}) AS seq {seek("r", "Record", seq="seq")}
        WHERE r.recent_words IS NOT NULL"""


_FROM_SUBJECT = f"{_with_times('[row[2], row[5]]')} {seek('subject', 'Entity', key='row[0]')}"
_FACT = """CREATE (subject)-[r:FACT]->(end)
    SET r = {tenant: $tenant, subject_key: row[0], predicate_key: row[1], valid_from: times[0],
    object_key: row[3], scope: row[4], valid_to: times[1], ends: row[5], predicate: row[6], trust: row[7],
    contested: row[8], claims: row[9], statement: row[10], time: row[11], over: row[12], implied: row[13]}"""

_STEPS = {
    "entities": _name("Entity"),
    "predicates": _name("Predicate"),
    "words": f"{recent('row')} SET r.words = r.recent_words REMOVE r.recent_words",
    "records": f"""{_with_times("row[2]")}, row[1] AS node CREATE (r:Record:$(row[0]))
        SET r = node {{.*, {", ".join(f"{field}: times[{n}]" for n, field in enumerate(TIMES))}}}
        WITH r, row {_links("row[3]", "ABOUT", "Entity", "key")} {_links("row[4]", "ABOUT", "Predicate", "key")}
        {_links("row[5]", "DERIVED_FROM", "Record", "id")}""",
    # A record that never had a release keeps the trust that it was written with.
    "states": f"""{seek("r", "Record", id="row[0]")}
        SET r.trust = CASE WHEN row[5] IS NULL AND r.released IS NULL THEN r.trust ELSE row[6] END
        SET r.withdrawn_at = {_datetime("row[1]")}, r.restricted = CASE WHEN row[2] THEN true END,
            r.until = row[3], r.horizon = CASE WHEN r:Claim THEN row[4] END, r.released = row[5]""",
    "old_facts": "MATCH ()-[r:FACT]->() WHERE elementId(r) = row REMOVE r.tenant",
    "entity_facts": f"{_FROM_SUBJECT} {seek('end', 'Entity', key='row[3]')} {_FACT}",
    # Each fact has its own Value, so that no path runs between two subjects through `true` or 5.
    "value_facts": f"{_FROM_SUBJECT} CREATE (end:Value) SET end = row[14] {_FACT}",
    "items": "MERGE (i:WhilomItem {tenant: $tenant, shelf: row[0], key: row[1]}) SET i.value = row[2]",
    "head": "MATCH (t:WhilomTenant {tenant: $tenant}) USING INDEX SEEK t:WhilomTenant(tenant) SET t += row",
    "dead_facts": "MATCH ()-[r:FACT]->(end) WHERE elementId(r) = row DELETE r WITH end WHERE end:Value DELETE end",
    "dead_nodes": "MATCH (n) WHERE elementId(n) = row DETACH DELETE n",
}
_WRITE = "\n".join(f"CALL () {{ UNWIND ${step} AS row {cypher} }}" for step, cypher in _STEPS.items())


class Writes:
    """They have the effect that they would have in the order in which they were added."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._rows: dict[str, list[Any]] = {}
        self._count = 0
        self._dead: dict[str, list[str]] = {"dead_facts": [], "dead_nodes": []}
        self.held = Footprint()
        """Where a read could tell that some are not sent yet."""

    def add(self, step: str, rows: Sequence[Any], parts: Parts) -> None:
        if rows and self._must_follow(step, rows):
            self.send()
        for row in rows:
            if self._count == ROWS_PER_STATEMENT:
                self.send()
            self._rows.setdefault(step, []).append(row)
            self._count += 1
        if rows:
            self.held.add(parts)

    def _must_follow(self, step: str, rows: Sequence[Any]) -> bool:
        """Whether these rows read what held ones write. Any others do the same in the order of the steps."""
        if step == "states":
            return not {row[0] for row in self._rows.get(step, ())}.isdisjoint(row[0] for row in rows)
        return step == "words" and "records" in self._rows

    def delete(self, step: str, elements: Iterable[str]) -> None:
        """They are out of the indexes, or what has been added will take them out."""
        self._dead[step] += elements

    def bury(self) -> None:
        for step, elements in self._dead.items():
            self.add(step, elements, None)
            elements.clear()

    def send(self) -> None:
        rows, self._rows, self._count, self.held = self._rows, {}, 0, Footprint()
        if rows:
            self._statements.run(_WRITE, rows)
