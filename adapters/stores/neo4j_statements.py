"""How the store's own Cypher is put to Neo4j, so that it is planned once and planned well."""

import re
from functools import lru_cache
from typing import Any

from neo4j import ManagedTransaction


def run(tx: ManagedTransaction, cypher: str, /, **parameters: Any) -> list[Any]:
    """The first column of each row.

    Neo4j plans a text anew for each combination of its parameters' types and sizes, and a plan costs as much as a
    hundred runs. It doesn't look inside a map, so the parameters travel in one.
    """
    return [row[0] for row in tx.run(_with_one_parameter(cypher), given=parameters)]


@lru_cache(maxsize=512)
def _with_one_parameter(cypher: str) -> str:
    return re.sub(r"\$(?=\w)", "$given.", cypher)


def seek(variable: str, label: str, **keys: str) -> str:
    """A MATCH through a unique index. The hint keeps a plan that was made for an empty database right later."""
    given = ", ".join(f"{field}: {value}" for field, value in keys.items())
    index = f"{variable}:{label}(tenant, {', '.join(keys)})"
    return f"MATCH ({variable}:{label} {{tenant: $tenant, {given}}}) USING INDEX {index}"
