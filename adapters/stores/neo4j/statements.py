"""How the store's own Cypher is put to Neo4j, so that it is planned once and planned well."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import neo4j

from whilom.adapters.stores.neo4j import footprints
from whilom.engine.model.records import Head

TENANT = "(t:WhilomTenant {tenant: $tenant})"
LOCK = "SET t.locked = true REMOVE t.locked"

_MANY = 10_000

Stamp = Mapping[str, Any]
"""The properties of a tenant's node: its head, its trail, and the random version that its last writer gave it."""


class Statements:
    """One tenant's. A statement returns one column, which is named `row` if it may be collected."""

    def __init__(self, runner: neo4j.Session | neo4j.Transaction, tenant: str) -> None:
        self._runner, self.tenant = runner, tenant
        self.read = footprints.Footprint()

    def run(
        self, cypher: str, parameters: Mapping[str, object], *, few: bool = False, fixed: bool = False
    ) -> list[Any]:
        """If the rows are likely to be `few`, they are collected into one, which the driver takes far quicker.

        What is `fixed` is only ever created and deleted, and not changed in place.
        """
        if few:
            rows = self._collected(
                f"CALL () {{ {cypher} }} WITH row LIMIT {_MANY} WITH collect(row) AS rows", parameters, fixed
            )
            if len(rows) < _MANY:
                return rows
        return self._streamed(cypher, parameters)

    def _collected(self, cypher: str, parameters: Mapping[str, object], fixed: bool) -> list[Any]:
        rows: list[Any] = self._send(f"{cypher} RETURN rows", parameters)[0]
        return rows

    def _streamed(self, cypher: str, parameters: Mapping[str, object]) -> list[Any]:
        return self._send(cypher, parameters)

    def _send(self, cypher: str, parameters: Mapping[str, object]) -> list[Any]:
        # Neo4j plans a text anew for each combination of its parameters' types and sizes, and a plan costs as much as
        # a hundred runs. It doesn't look inside a map, so the parameters travel in one.
        given = {"tenant": self.tenant, **parameters}
        return [row[0] for row in self._runner.run(_with_one_parameter(cypher), given=given)]

    def stamp(self, find: str = f"MATCH {TENANT}") -> Stamp:
        return next(iter(self._send(f"{find} RETURN properties(t)", {})), {})

    def locked_stamp(self, tenant: str) -> Stamp:
        """Another tenant's, in the same transaction."""
        return Statements(self._runner, tenant).stamp(f"MATCH {TENANT} {LOCK}")


class Changed(Exception):
    """The tenant is not as a read took it to be."""

    def __init__(self, stamp: Stamp) -> None:
        self.stamp = stamp


class Unlocked(Statements):
    """Reads that take no lock and open no transaction. They hold if no commit since `stamp` wrote what they read."""

    def __init__(self, session: neo4j.Session, tenant: str, stamp: Stamp, *, is_fresh: bool) -> None:
        """`stamp` `is_fresh` if the tenant has had it since the call began. Otherwise it must be found to have it."""
        super().__init__(session, tenant)
        self._stamp, self._is_fresh = stamp, is_fresh
        self._written: set[bytes] = set()
        self._confirmed = False

    def _collected(self, cypher: str, parameters: Mapping[str, object], fixed: bool) -> list[Any]:
        self._confirmed = False
        # The tenant's node is read after the rows, since `collect` must have them all first.
        ((rows, stamp),) = self._send(f"{cypher} OPTIONAL MATCH {TENANT} RETURN [rows, properties(t)]", parameters)
        self._compare(stamp or {})
        # A commit can change a property before it changes the tenant's. Only a later statement waits for all of it.
        self._confirmed = fixed
        return list(rows)

    def _streamed(self, cypher: str, parameters: Mapping[str, object]) -> list[Any]:
        # Many rows cost more than finding out that they would be of no use.
        if not self._is_fresh:
            self.confirm()
        self._confirmed = False
        return self._send(cypher, parameters)

    def confirm(self) -> None:
        if not self._confirmed:
            self._compare(self.stamp())
        if self._written and (
            self.read.parts is None or not self._written.isdisjoint(footprints.hashes(self.read.parts, self._stamp))
        ):
            raise Changed(self._stamp)

    def _compare(self, stamp: Stamp) -> None:
        if stamp != self._stamp:
            written = footprints.written_between(self._stamp, stamp) if self._is_fresh else None
            if written is None or self.read.parts is None:
                raise Changed(stamp)
            self._stamp = stamp
            self._written |= written
        self._is_fresh = self._confirmed = True


def head(stamp: Stamp) -> Head:
    # Format 1 didn't mark its tenants.
    unset = Head(format=1) if "seq" in stamp else Head()
    return Head._make(map(stamp.get, Head._fields, unset))


@lru_cache(maxsize=512)
def _with_one_parameter(cypher: str) -> str:
    return re.sub(r"\$(?=\w)", "$given.", cypher)


def seek(variable: str, label: str, **keys: str) -> str:
    """A MATCH through a unique index. The hint keeps a plan that was made for an empty database right later.

    Every hint must say SEEK. Without it, a small database may get a scan of the index, which has all tenants.
    """
    given = ", ".join(f"{field}: {value}" for field, value in keys.items())
    index = f"{variable}:{label}(tenant, {', '.join(keys)})"
    return f"MATCH ({variable}:{label} {{tenant: $tenant, {given}}}) USING INDEX SEEK {index}"
