"""One user's recall among 1,000 users: Whilom beside Graphiti, which tells users apart by `group_id`."""

import tempfile
from pathlib import Path

from benchmarks.speed import server, sides
from benchmarks.speed.beside_graphiti import SEARCH
from benchmarks.speed.many import one_user
from benchmarks.speed.peers import process


def measure(quick):
    uri, auth, _ = server.shared()
    with (
        tempfile.TemporaryDirectory() as folder,
        sides.ours(Path(folder, "whilom.db")) as on_sqlite,
        sides.ours(uri, auth) as on_neo4j,
        process.running("graphiti", uri, auth) as graphiti,
    ):
        yield from one_user.compare({"SQLite": on_sqlite, "Neo4j": on_neo4j}, {SEARCH: graphiti}, quick)
