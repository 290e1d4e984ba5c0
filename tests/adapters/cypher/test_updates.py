"""A projection is patched after a write, and is then as one that is built afresh."""

import os
import random
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest

import whilom
from support import naive
from support.histories import SCOPES, TRUST, History
from whilom.adapters.cypher import pool
from whilom.adapters.cypher.embedded import Projection
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.projection import Mirror
from whilom.workflows.cypher import _projections_of

SCALE = int(os.environ.get("WHILOM_TEST_SCALE", "1"))
WHOLE = "MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN n, n.key, n.seq, keys(n), r, m"
CITY = "MATCH (:Entity {name: 'user'})-[f:FACT]->(c) WHERE f.valid_to IS NULL RETURN c.name AS city"


def write_at_random(rng, history, seq):
    """Any kind of write, with names in several spellings. Some are refused."""
    told, draw = history.random_record(rng, seq), rng.random()
    common = {"scope": told.scope, "trust": rng.choice((0, told.trust, told.trust, 1)), "sources": told.sources}
    view, name, ids = history.view(told.scope), rng.choice("ABC"), list(history.ids().values())
    waiting = [record for record in history.log if not record.trust]
    with suppress(whilom.WhilomError):
        if draw < (0.06 if seq else 0.7):
            history.tell(naive.random_declaration(rng, seq, **(common if seq else {"trust": 2})))
        elif draw < 0.14 and waiting:
            target = rng.choice(waiting)
            history.tell(naive.Told(seq, "approve", target=target.seq, scope=target.scope))
        elif draw < 0.16 and ids:
            history.mem.scoped(whilom.ANY).erase(records=[rng.choice(ids)])
        elif draw < 0.19:
            rng.choice((view.restrict, view.unrestrict))(name)
        elif draw < 0.24:
            view.add(name.lower(), rng.choice("PQR"), rng.choice((1, 2.5, "a")), trust=rng.choice(TRUST[:2]))
        elif draw < 0.27:
            view.remember("Hello.", author=rng.choice("uv"), trust=rng.choice(TRUST[:2]), about=[name])
        elif told.op in ("set", "add", "end", "correct"):
            predicate, values = ("is_a", "TUA") if draw > 0.93 else (rng.choice("ppqrr"), "ABC")
            told = naive.random_claim(rng, seq, values, subject=name, predicate=predicate, **common)
            history.tell(replace(told, by_model=told.op == "set" and rng.random() < 0.3))
        else:
            history.tell(told)


class Copy:
    """A graph in plain dicts, kept up by patches."""

    def __init__(self, mem, visibility):
        self.mem, self.visibility = mem, visibility
        self.start()

    def start(self):
        self.mirror, self.nodes, self.links = Mirror(self.visibility, self.mem.tenant), {}, {}

    def caught_up(self):
        if (news := self.mem._connection.store.read(self.mem.tenant, self.mirror.read)) is None:
            self.start()
            return self.caught_up()
        patch = self.mirror.apply(news)
        for _, (label, end), number in patch.removed:
            del self.links[number]
            self.nodes.pop(end if label == "Value" else None, None)
        for (_, number), properties in patch.altered:
            self.nodes[number] = {k: v for k, v in (self.nodes[number] | properties).items() if v is not None}
        self.nodes |= {number: {"labels": labels, **properties} for number, labels, properties in patch.nodes}
        self.links |= {number: link for number, *link in patch.relationships}
        said = {number: repr(sorted(node.items())) for number, node in self.nodes.items()}
        links = [(type, said[a[1]], said[b[1]], repr(properties)) for type, a, b, properties in self.links.values()]
        return Counter([*said.values(), *links])


def test_a_patched_graph_is_as_a_new_one_after_any_writes(place, clock):
    first, count = {"networkx": (0, 10), "sqlite": (10_000, 2), "neo4j": (20_000, 1)}[place.kind]
    patched = checked = 0
    for seed in range(first, first + SCALE * count):
        rng, history, copies = random.Random(seed), History(place.open(str(seed), clock=clock)), []
        for seq in range(10 if place.kind == "neo4j" else 32):
            write_at_random(rng, history, seq)
            if seq in (0, 1, 2, 12):
                view = rng.choice([*map(history.view, (*SCOPES, None)), history.mem.scoped(user=whilom.ANY)])
                then = {"known_at": history.mem._head().recorded_at} if seq == 12 else {}
                copies.append(Copy(history.mem, Visibility(view._view, min_trust=rng.choice((0, 1, 1, 2)), **then)))
            for copy in (copy for copy in copies if rng.random() < 0.5):
                mirror = copy.mirror
                assert copy.caught_up() == Copy(history.mem, copy.visibility).caught_up(), (seed, seq, copy.visibility)
                patched, checked = patched + (copy.mirror is mirror), checked + 1
    assert patched > 0.7 * checked


def test_a_users_set_in_the_inverse_direction_hides_a_shared_fact_until_it_is_retracted():
    mem = whilom.open(":memory:")
    mem.declare({"owner": {"inverse": "owns"}})
    mem.add("Acme", "owner", "Ben", valid_from="2020")
    ana = mem.scoped(user="ana")
    before = (copy := Copy(mem, Visibility(ana._view))).caught_up()
    claim = ana.set("Ben", "owns", "Bolt", valid_from="2022")
    assert copy.caught_up() == Copy(mem, copy.visibility).caught_up()
    assert before - copy.caught_up()
    ana.retract(claim.id)
    assert not before - copy.caught_up()


def whole(mem):
    rows = ({**row, "keys(n)": sorted(row["keys(n)"])} for row in mem.cypher(WHOLE))
    return Counter(repr([sorted(v.items()) if hasattr(v, "items") else v for v in row.values()]) for row in rows)


def test_the_engine_applies_patches_as_they_are_meant(make_place, clock):
    place = make_place("sqlite")
    for seed in range(SCALE):
        rng, history = random.Random(seed), History(place.open(str(seed), clock=clock))
        other = place.open(str(seed), clock=clock)
        for seq in range(60):
            patched = whole(history.mem.scoped(whilom.ANY))
            if seq % 20 == 19:
                _projections_of(other._connection).drop()
                assert patched == whole(other.scoped(whilom.ANY)), (seed, seq)
            write_at_random(rng, history, seq)


@pytest.fixture
def two(make_place):
    """Ana's and Anna's views, and the same tenant as another process has it."""
    place = make_place("sqlite")
    mem, ana, anna = (mem := place.open()), mem.scoped(user="ana"), mem.scoped(user="anna")
    mem._connection.write_unlogged(lambda tx: tx.put_head(tx.head()._replace(secret="fixed")))
    ana.set("user", "city", "Porto")
    anna.set("user", "city", "Oslo")
    return ana, anna, place.open()


def kept(mem):
    return list(_projections_of(mem._connection)._idle)


def test_only_a_views_own_writes_reach_its_projection_and_only_its_own_erasures_end_it(two, monkeypatch):
    ana, anna, elsewhere = two
    assert ana.cypher(CITY) == [{"city": "Porto"}]
    (first,), patches, apply = kept(ana), [], Projection.apply
    monkeypatch.setattr(Projection, "apply", lambda self, patch: apply(self, patches.append(patch) or patch))

    anna.set("user", "city", "Bergen")
    elsewhere.erase(subject="anna")
    assert (ana.cypher(CITY), kept(ana), patches) == ([{"city": "Porto"}], [first], [])

    moved = ana.set("user", "city", "Faro")
    assert (ana.cypher(CITY), kept(ana)) == ([{"city": "Faro"}], [first])
    assert [labels for _, labels, _ in patches[0].nodes] == [("Entity",), ("Record", "Claim")]
    ana.retract(moved.id)
    assert (ana.cypher(CITY), kept(ana)) == ([{"city": "Porto"}], [first])

    elsewhere.erase(subject="ana")
    assert ana.cypher(CITY) == []
    assert not first.projection.alive


def test_an_idle_child_ends_soon_after_another_process_erases_what_it_holds(two, monkeypatch):
    monkeypatch.setattr(pool, "_SECONDS_BETWEEN_LOOKS", 0.05)
    ana, anna, elsewhere = two
    for view in (ana, anna):
        view.cypher(CITY)
    erased, bystander = kept(ana)
    elsewhere.erase(subject="ana")
    erased.projection._process.wait(60)
    with _projections_of(ana._connection)._lock:
        assert kept(ana) == [bystander]
