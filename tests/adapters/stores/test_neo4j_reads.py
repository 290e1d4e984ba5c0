"""On Neo4j a read is repeated for a commit that wrote what it read, and for no other."""

import pytest

from whilom.adapters.stores.neo4j import footprints
from whilom.engine.model.records import Match

ANN = '{"user":"ann"}'


@pytest.fixture
def stores(make_place):
    """Ann's first claim, a writer, and a function that reads twice with a write in between, as often as it must."""
    place = make_place("neo4j")
    writer, reader = (place.open(embedder=None, audit_reads=False) for _ in range(2))
    claim = writer.scoped(user="ann").set("user", "city", "Lyon")

    def read(look, write, times=1):
        runs = []

        def work(tx):
            first = look(tx)
            if len(runs) < times:
                write()
            runs.append(first)
            return first, look(tx)

        first, second = reader._connection.store.read(place.tenant, work)
        assert first == second
        return runs

    return claim, writer, read


def test_other_users_writes_neither_repeat_a_read_nor_send_it_to_the_lock(stores):
    claim, writer, read = stores

    def look(tx):
        match = Match("e:user", "p:city", scope=ANN)
        found = tx.edges([match]), tx.claims([match]), tx.records("all", scopes=["{}", ANN]), tx.names(["e:lyon"])
        return (*found, tx.records("id", [claim.id]), tx.reach([claim.id], down=True), tx.items("jobs", ["other"]))

    def write():
        for city in ("Lyon", "Oslo"):
            writer.scoped(user="anna").set("user", "city", city)
        writer.scoped(user="anna").remember("I moved.", extract="later")

    assert len(read(look, write)) == 1


def test_a_write_to_what_was_read_repeats_the_read(stores):
    claim, writer, read = stores
    ann, bob = writer.scoped(user="ann"), writer.scoped(user="bob")

    def putting(keys):
        writer._connection.write_unlogged(lambda tx: tx.put_items("usage", dict.fromkeys(keys, "{}")))

    cases = [
        (lambda tx: tx.edges([Match("e:user", scope=ANN)]), lambda: ann.set("user", "city", "Rome")),
        (lambda tx: tx.edges([Match("e:user")]), lambda: bob.set("user", "city", "Oslo")),
        (lambda tx: tx.records("key", ["later"]), lambda: bob.note("Hello.", key="later")),
        (lambda tx: tx.names_near("e:bonn", 2), lambda: bob.set("user", "city", "Bonn")),
        (lambda tx: tx.reach([claim.id], down=True), lambda: ann.scoped(agent="a").note("So.", sources=[claim.id])),
        (lambda tx: tx.items("usage"), lambda: putting(["a"])),
        (lambda tx: tx.items("usage", ["b"]), lambda: putting(["b"])),
        (lambda tx: tx.items("usage", ["c"]), lambda: putting("cdefghijklm")),
        (lambda tx: tx.records("id", [claim.id]), lambda: ann.retract(claim.id)),
        (lambda tx: tx.records("id", [claim.id]), lambda: writer.erase(scope={"user": "ann"})),
    ]
    for look, write in cases:
        before, after = read(look, write)
        assert before != after
    # Nothing is left of the scopes that were written before the erasure.
    with writer._connection.store._session() as session:
        ((stamp,),) = session.run("MATCH (t:WhilomTenant {tenant: $t}) RETURN properties(t)", t=writer.tenant)
    assert not any(one in stamp["trail"] for one in footprints.hashes([ANN, "e:lyon"], stamp))


def test_a_trail_says_nothing_if_it_is_too_short_or_its_node_is_half_written():
    stamps = [{"secret": "key"}]
    for seq in range(300):
        (written := footprints.Footprint()).add([f"scope {seq}"])
        stamp = {"secret": "key", "seq": seq}
        stamps.append(stamp | {"trail": footprints.extended(stamps[-1], stamp, written)})
    assert footprints.written_between(stamps[-3], stamps[-1]) == footprints.hashes(["scope 298", "scope 299"], stamp)
    assert footprints.written_between(stamps[1], stamps[-1]) is None
    assert footprints.written_between(stamps[-2], stamps[-2] | {"seq": 299}) is None
    assert footprints.written_between(stamps[-3] | {"seq": 298}, stamps[-1]) is None
