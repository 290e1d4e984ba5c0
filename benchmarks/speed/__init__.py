"""Whilom beside the bare database and its peers. Run `python -m benchmarks.speed --help`.

A row is a module here, listed in `ROWS`. Its `measure(quick)` yields a `Ratio` or a `Figure` for each line of the
table. With `quick` it uses small sizes, which shows that it runs and says little about a target.
"""

ROWS = ("lookup", "write", "bulk_import", "on_neo4j", "cold_start", "recall", "recall_million")
