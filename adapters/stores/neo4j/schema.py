"""The constraints and indexes, which are made when a database is first opened, or upgraded."""

import logging
import time
from collections.abc import Iterator

import neo4j
from neo4j import exceptions

from whilom.adapters.stores.indexes import KEYS

CLAIM_INDEXES = KEYS | {"subject": (*KEYS["subject"], "sweeping", "horizon"), "object": (*KEYS["object"], "horizon")}
FACT_INDEXES = KEYS | {"subject": (*KEYS["subject"], "ends"), "object": (*KEYS["object"], "ends")}

_UNIQUE = {
    "store": ("WhilomStore", "name"),
    "tenant": ("WhilomTenant", "tenant"),
    "item": ("WhilomItem", "tenant", "shelf", "key"),
    "entity": ("Entity", "tenant", "key"),
    "predicate": ("Predicate", "tenant", "key"),
    "record_id": ("Record", "tenant", "id"),
    "record_seq": ("Record", "tenant", "seq"),
    "record_key": ("Record", "tenant", "key", "scope"),
}
_INDEXES = {
    "entity_name": ("(x:Entity)", "name"),
    "record_kind": ("(x:Record)", "tenant", "kind", "scope"),
    "record_session": ("(x:Record)", "tenant", "session", "scope"),
    "record_scope": ("(x:Record)", "tenant", "scope", "seq"),
    "record_restricted": ("(x:Record)", "tenant", "restricted", "scope"),
    "record_untrusted": ("(x:Record)", "tenant", "untrusted", "scope"),
    "alias_name": ("(x:Alias)", "tenant", "subject_key", "scope"),
    "alias_other": ("(x:Alias)", "tenant", "object_key", "scope"),
    **{f"claim_{name}": ("(x:Claim)", *fields) for name, fields in CLAIM_INDEXES.items()},
    **{f"fact_{name}": ("()-[x:FACT]-()", *fields) for name, fields in FACT_INDEXES.items()},
}
_OURS = "SHOW INDEXES YIELD name, properties, state, populationPercent WHERE name STARTS WITH 'whilom_'"


def prepare(session: neo4j.Session, format: int) -> tuple[int, str | None]:
    """The store's format, which is `format` if it is new, and the name of its database."""
    result = session.run("MATCH (s:WhilomStore) RETURN max(s.format)")
    (stored,), database = result.value(), result.consume().database
    if stored is None or stored < format:
        _make_indexes(session)
        # From here an earlier release refuses the store. The engine upgrades each tenant as it is used.
        mark = """MERGE (s:WhilomStore {name: 'whilom'})
            SET s.format = CASE WHEN s.format > $format THEN s.format ELSE $format END RETURN s.format"""
        (stored,) = session.run(mark, format=format).value()
    return stored, database


def _make_indexes(session: neo4j.Session) -> None:
    """Every step can be repeated, so an interrupted upgrade just starts again."""
    for name, fields in session.run(f"{_OURS} RETURN name, properties").values():
        if (index := _INDEXES.get(name.removeprefix("whilom_"))) and list(index[1:]) != fields:
            session.run(f"DROP INDEX {name} IF EXISTS").consume()
    for statement in _schema():
        try:
            session.run(statement).consume()
        except exceptions.ClientError as error:
            # Another process is opening the store for the first time too.
            if "AlreadyExists" not in (error.code or ""):
                raise
    pause = 0.05
    while filled := session.run(f"{_OURS} AND state = 'POPULATING' RETURN populationPercent").value():
        if pause >= 1:
            logging.getLogger("whilom.upgrade").info("Upgrading the store: indexes, %d%%.", min(filled))
        time.sleep(pause)
        pause = min(2 * pause, 2)
    # This raises if one has failed.
    session.run("CALL db.awaitIndexes(600)").consume()


def _schema() -> Iterator[str]:
    def on(fields: list[str]) -> str:
        return "({})".format(", ".join(f"x.{field}" for field in fields))

    for name, (label, *fields) in _UNIQUE.items():
        yield f"CREATE CONSTRAINT whilom_{name} IF NOT EXISTS FOR (x:{label}) REQUIRE {on(fields)} IS UNIQUE"
    for name, (pattern, *fields) in _INDEXES.items():
        yield f"CREATE INDEX whilom_{name} IF NOT EXISTS FOR {pattern} ON {on(fields)}"
    yield """CREATE FULLTEXT INDEX whilom_words IF NOT EXISTS FOR (x:Record) ON EACH [x.words] OPTIONS
        {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: false}}"""
