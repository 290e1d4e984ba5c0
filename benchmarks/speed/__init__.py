"""Whilom beside the bare database and its peers. Run `python -m benchmarks.speed --help`.

A row is a module here, listed in `ROWS`. Its `measure(quick)` yields a `Ratio`, `Growth` or `Figure` for each line of
the table. With `quick` it uses small sizes, which shows that it runs and says little about a target.
"""

_ON_SQLITE = ("lookup", "write", "bulk_import", "cold_start", "recall", "recall_million", "footprint", "tenants")
# These come last, so that no server runs beside the others.
_ON_NEO4J = ("footprint_on_neo4j", "on_neo4j", "beside_graphiti", "tenants_on_neo4j")
_MANY = (
    "many.users",
    "many.users_100000",
    "many.cypher",
    "many.restrictions",
    "many.first_recall",
    "many.while_erasing",
    "many.beside_mem0",
)
_MANY_ON_NEO4J = (
    "many.users_on_neo4j",
    "many.writers",
    "many.beside_graphiti",
)
ROWS = (*_ON_SQLITE, "asking", "declared", "beside_mem0", *_MANY, *_MANY_ON_NEO4J, *_ON_NEO4J)
