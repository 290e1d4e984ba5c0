"""No shelf is used without being registered, and every registered one travels with its tenant."""

import ast
from pathlib import Path

import pytest

import whilom
from support.exports import reseal
from support.serving import Caller, served
from whilom.engine.bookkeeping import shelves
from whilom.engine.transfer.copying import Arrival

ROOT = Path(__file__).parents[3]
# They pass on a shelf that they were given, or that they take from the registry's list.
GENERIC = {"engine/ports/scanning.py", *(f"engine/transfer/{name}.py" for name in ("archive", "copying", "restore"))}
GENERIC |= {"engine/bookkeeping/revisions.py", "engine/bookkeeping/departures.py", "engine/transfer/mirroring.py"}
REGISTERED = {f"shelves.{name}" for name, value in vars(shelves).items() if name.isupper() and value in shelves.ALL}


def shelves_named(source):
    """As they are written, in each call that reads, writes or makes one. A dict's `items` takes no argument."""
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        called = ast.unparse(call.func)
        if called.rpartition(".")[2] in ("items", "put_items", "Shelf"):
            given = call.args[1:2] if called == "scanning.items" else call.args[:1]
            yield from map(ast.unparse, [*given, *(word.value for word in call.keywords if word.arg == "shelf")])


def test_the_source_uses_all_the_registered_shelves_and_no_other():
    used = set()
    for path in (path for top in ("api", "engine", "queries", "adapters") for path in (ROOT / top).rglob("*.py")):
        name = path.relative_to(ROOT).as_posix()
        if name != "engine/bookkeeping/shelves.py":
            used |= set(shelves_named(path.read_text(encoding="utf-8"))) - ({"shelf"} if name in GENERIC else set())
    assert used == REGISTERED | {
        f"shelves.{name}"
        for name in ("REVISIONS", "CENSUS", "SEGMENTS", "RESTRICTED", "SERVED", "JOURNAL", "LEFT_BEHIND")
    }


@pytest.mark.parametrize(
    "use", ["tx.put_items('new', {})", "tx.items(shelf='new')", "scanning.items(tx, 'new')", "NEW = Shelf('new')"]
)
def test_an_unregistered_shelf_would_be_noticed(use):
    assert list(shelves_named(use)) == ["'new'"]


def held(mem):
    return mem._connection.store.read(mem.tenant, lambda tx: {shelf: tx.items(shelf, ["k"]) for shelf in shelves.ALL})


def test_a_copy_takes_every_shelf(place):
    target = place.open()
    with whilom.open(":memory:", tenant=target.tenant) as source:
        source.note("Anything.")
        source._connection.store.write(source.tenant, lambda tx: [tx.put_items(s, {"k": "1"}) for s in shelves.ALL])
        whilom.copy(source, target)
    assert held(target) == {shelf: {"k": "1"} for shelf in shelves.ALL}


def test_an_abandoned_copy_leaves_nothing_on_any_shelf(place):
    mem = place.open()
    arrival = Arrival(mem._connection.store, mem.tenant)
    arrival.begin()
    arrival.write(lambda tx: [tx.put_items(shelf, {"k": "1"}) for shelf in shelves.ALL])
    arrival.abandon()
    assert held(mem) == {shelf: {} for shelf in shelves.ALL}


@pytest.fixture
def erased():
    """A team's token has erased a record, and with it a private one that the token couldn't see."""
    with whilom.open(":memory:", embedder=None) as mem, served(mem) as client:
        said = mem.scoped(team="a").remember("The launch is in May.").id
        private = mem.scoped(team="a", user="bob").set("Launch", "month", "May", sources=[said]).id
        team = Caller(client, mem, {"team": "a"})
        plan = team("plan_erasure", records=[said])
        receipt = team("erase", plan=plan)
        assert (receipt["records"], set(mem.receipts()[0].records)) == ([said], {said, private})
        yield mem, team, plan, receipt


@pytest.mark.parametrize("way", ["copy", "archive"])
def test_after_a_move_a_retried_erasure_still_hides_what_its_caller_could_not_see(erased, way, tmp_path):
    source, team, plan, receipt = erased
    with whilom.open(tmp_path / "moved.db", embedder=None) as target:
        if way == "copy":
            whilom.copy(source, target)
        else:
            source.scoped(whilom.ANY).export(tmp_path / "all.jsonl", history=True)
            target.import_archive(tmp_path / "all.jsonl")
        with served(target) as team.client:
            assert team("erase", plan=plan) == receipt


@pytest.mark.parametrize("value", ["", "[]", "[1, 2]", "[[[]], 2]"])
def test_an_archive_with_a_malformed_unseen_item_is_refused(erased, value, tmp_path):
    erased[0].scoped(whilom.ANY).export(path := tmp_path / "all.jsonl", history=True)
    reseal(path, lambda entries: next(e for e in entries if e.get("shelf") == "unseen").update(value=value))
    with whilom.open(":memory:", embedder=None) as target, pytest.raises(whilom.WhilomError, match="list of ids"):
        target.import_archive(path)
