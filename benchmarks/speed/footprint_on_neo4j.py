"""What a fact takes on Neo4j's disk. The server is this row's own, since only stopping it writes all its pages."""

from benchmarks import harness
from benchmarks.speed import people, sides
from benchmarks.speed.lines import Figure


def measure(quick):
    facts = people.facts(2_000 if quick else 20_000)
    with harness.neo4j_server.machine(short_lived=True) as machine:
        uri, auth, home = machine.server
        with sides.ours(uri, auth) as side:
            sides.fill(side, facts)
        machine.process.terminate()
        machine.process.wait()
        size = sum(file.stat().st_size for file in (home / "data/databases/neo4j").rglob("*") if file.is_file())
    work = f"on disk, Neo4j, each of {len(facts):,} facts with its claim and vector, transaction logs aside"
    yield Figure(work, size / len(facts), "bytes")
