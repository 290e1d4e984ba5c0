"""A move copies a store that is in use, loses no write, and closes the old store."""

import os
import random
import threading
import time
from contextlib import suppress
from itertools import count
from types import SimpleNamespace

import pytest

import whilom
from support import traces
from support.histories import History
from whilom.adapters.stores.neo4j.store import Neo4jStore
from whilom.adapters.stores.sqlite.store import SqliteStore
from whilom.cli import main
from whilom.engine.bookkeeping import departures, shelves
from whilom.engine.model.records import Head
from whilom.engine.ports import scanning
from whilom.engine.transfer import mirroring, moving
from whilom.runtime import deferred

SCALE = int(os.environ.get("WHILOM_TEST_SCALE", "1"))


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(mirroring, "PAGE", 8)


@pytest.fixture
def after_each_step(monkeypatch):
    """Runs what it is given between a move's steps, up to the fence."""

    def install(change):
        catch_up = mirroring.Mirror.catch_up

        def and_change(mirror, *slots):
            changes = catch_up(mirror, *slots)
            if not departures.is_fenced(mirror.head):
                change()
            return changes

        monkeypatch.setattr(mirroring.Mirror, "catch_up", and_change)

    return install


def rows(mem, keys=()):
    """All that the store holds for the tenant, and whichever of these names it has."""

    def read(tx):
        records = tx.records("all")
        return {
            "head": departures.without(tx.head()),
            "records": records,
            "edges": sorted(edge for page in scanning.edge_pages(tx) for edge in page),
            "names": tx.names({*keys, *(key for record in records for key in record.names())}),
            "vectors": tx.vectors([record.seq for record in records]),
            "lineage": [[r.id for r in tx.reach([record.id], down=True)] for record in records[::7]],
            "items": {shelf: tx.items(shelf) for shelf in shelves.COPIED},
        }

    return mem._connection.store.read(mem.tenant, read)


def changes(mem, rng):
    """Makes one change of any kind each time that it is resumed."""
    history = History(mem)

    def embed(tx):
        tx.put_vectors({rng.randrange(tx.head().seq + 1): rng.randbytes(8) for _ in range(3)})

    others = [
        lambda: mem.set(rng.choice(["Walrus", "WALRUS"]), "city", "Oslo", trust=rng.choice(["untrusted", "standard"])),
        lambda: mem.remember("It rained. Walrus came by.", author="Bob"),
        lambda: mem.remember("Hello.", author="Walrus", key="hello"),
        lambda: mem.erase(subject="Walrus", take="all", scrub=False),
        lambda: mem.erase(records=[rng.choice([*history.ids().values(), "none"])], scrub=False),
        lambda: mem.restrict(rng.choice(["Walrus", "D"])),
        lambda: mem.unrestrict(rng.choice(["Walrus", "D"])),
        lambda: mem._connection.write_unlogged(embed),
    ]
    for seq in count():
        with suppress(whilom.InputError, whilom.NotFoundError, whilom.WithheldError):
            history.tell(history.random_record(rng, seq)) if seq % 2 else rng.choice(others)()
        yield


@pytest.mark.parametrize("seed", range(SCALE))
@pytest.mark.parametrize("kinds", ["sqlite networkx", "networkx sqlite", "neo4j sqlite", "sqlite neo4j"])
def test_the_target_ends_as_the_source_did_whatever_was_changed_meanwhile(make_place, after_each_step, kinds, seed):
    here, there = map(make_place, kinds.split())
    there.tenant = here.tenant
    source, target = here.open(embedder=None), there.open(embedder=None)
    change, keys = changes(source, random.Random(f"{kinds}{seed}")), set()

    def some_changes(number=2 if here.kind == "neo4j" else 8):
        for _ in range(number):
            next(change)
        records = source._connection.store.read(here.tenant, lambda tx: tx.records("all"))
        keys.update(key for record in records for key in record.names())

    some_changes(30)
    after_each_step(some_changes)
    (report,) = whilom.copy(source, target, tenants=[here.tenant], move=True)

    moved = rows(target, keys)
    assert moved == rows(source, keys)
    assert (report.records, report.facts) == (len(moved["records"]), len(moved["edges"]))
    assert report.audit_head == target.audit_head()
    assert (target.check().ok, target.verify_audit().ok) == (True, True)


@pytest.fixture
def paths(tmp_path):
    old, new = tmp_path / "old.db", tmp_path / "new.db"
    for tenant in ("a", "b"):
        with whilom.open(old, tenant=tenant, embedder=None) as mem, mem.batch() as batch:
            for number in range(20):
                batch.set(f"Person {number}", "city", "Oslo")
    return old, new


def test_every_acknowledged_write_arrives_and_a_late_one_is_refused(paths):
    old, new = paths
    acknowledged, refusals, writing = [], [], threading.Event()

    def write(tenant):
        with whilom.open(old, tenant=tenant, embedder=None) as mem:
            try:
                for number in count():
                    acknowledged.append(mem.set("Counter", "is", number).id)
                    writing.wait(0.003)
            except whilom.StoreError as error:
                refusals.append(str(error))

    for writer in (writers := [threading.Thread(target=write, args=(tenant,), daemon=True) for tenant in "ab"]):
        writer.start()
    assert [report.tenant for report in whilom.copy(old, new, move=True)] == ["a", "b"]
    arrived = set()
    for tenant, writer in zip("ab", writers, strict=True):
        writer.join()
        with whilom.open(new, tenant=tenant, embedder=None) as mem:
            arrived |= {record.id for record in mem.records() if record.subject == "Counter"}
            assert mem.check().ok
    assert (arrived, ["Open the new store" in refusal for refusal in refusals]) == (set(acknowledged), [True, True])


def test_the_old_store_refuses_all_but_a_copy_and_takes_no_new_tenant(paths, tmp_path):
    old, new = paths

    def make_a_tenant(tenant, done, total):
        with suppress(whilom.StoreError), whilom.open(old, tenant="c", embedder=None) as mem:
            mem.set("Late", "city", "Lyon")

    assert [report.tenant for report in whilom.copy(old, new, move=True, progress=make_a_tenant)] == ["a", "b", "c"]
    with whilom.open(old, tenant="a", embedder=None) as mem, whilom.open(old, tenant="d", embedder=None) as newcomer:
        calls = [mem.facts, lambda: mem.erase(subject="Person 1"), lambda: newcomer.note("Lost?")]
        calls += [lambda: whilom.backup(old, tmp_path / "stale.db"), lambda: whilom.copy(old, ":memory:", move=True)]
        for call in calls:
            with pytest.raises(whilom.StoreError, match="has moved"):
                call()
    assert whilom.copy(old, new, move=True) == []
    whilom.copy(old, tmp_path / "back.db")
    with whilom.open(tmp_path / "back.db", tenant="a", embedder=None) as mem:
        assert len(mem.facts()) == 20


def test_a_first_write_that_outlasts_the_move_is_refused(tmp_path, monkeypatch):
    old, new, write = tmp_path / "old.db", tmp_path / "new.db", SqliteStore.write

    def after_a_move(store, tenant, work):
        monkeypatch.undo()
        whilom.copy(old, new, move=True)
        return write(store, tenant, work)

    with whilom.open(old, embedder=None) as mem:
        monkeypatch.setattr(SqliteStore, "write", after_a_move)
        with pytest.raises(whilom.StoreError, match="has moved"):
            mem.note("Lost?")
        assert departures.tenants(mem._connection.store) == []


def test_a_write_can_read_another_tenants_head(mem):
    mem.note("Here.")
    store, head = mem._connection.store, mem._head()
    heads = store.write(f"{mem.tenant} too", lambda tx: (tx.head_of(mem.tenant), tx.head_of(f"{mem.tenant} not")))
    assert heads == (head, Head())


def test_a_read_just_before_the_fence_is_in_the_new_stores_log(paths, monkeypatch):
    old, new = paths
    with whilom.open(old, tenant="a", actor="clerk", embedder=None) as reader:

        def a_second_passes(seconds):
            with pytest.raises(whilom.StoreError, match="being moved"):
                reader.facts()
            reader._connection.reads.flush()

        monkeypatch.setattr(deferred, "_DELAY", 600)
        monkeypatch.setattr(moving, "time", SimpleNamespace(monotonic=time.monotonic, sleep=a_second_passes))
        reader.facts()
        whilom.copy(old, new, move=True)
    with whilom.open(new, tenant="a", embedder=None) as mem:
        assert [(entry.action, len(entry.served)) for entry in mem.audit_log(actor="clerk")] == [("facts", 20)]


def test_neither_an_earlier_copy_nor_the_old_store_passes_for_the_target(paths, tmp_path):
    old, new = paths
    whilom.backup(old, earlier := tmp_path / "earlier.db")
    whilom.copy(old, new, move=True)
    for target in (earlier, old):
        with pytest.raises(whilom.StoreError, match="has moved"):
            whilom.copy(old, target, move=True)


def test_the_command_says_to_delete_the_old_store(paths, capsys):
    assert main(["copy", str(paths[1]), "--store", str(paths[0]), "--move"]) == 0
    assert "no erasure will reach it. Delete it and its backups." in capsys.readouterr().err


def test_moving_one_tenant_leaves_the_others_in_use(shell, paths):
    old, new = paths
    shell(f"copy {new} --store {old} --tenant a --move")
    for tenant in "bc":
        with whilom.open(old, tenant=tenant, embedder=None) as mem:
            mem.note("Still here.")
    with whilom.open(old, tenant="a") as mem, pytest.raises(whilom.StoreError, match="has moved"):
        mem.note("Too late.")


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize(("step", "call"), [("_round", 0), ("_round", 1), ("_open", 1)])
def test_an_interrupted_move_leaves_no_tenant_open_twice_and_a_rerun_ends_it(paths, monkeypatch, step, call, is_killed):
    old, new = paths
    calls, original = count(), getattr(moving.Move, step)

    def interrupted(move, *args):
        if next(calls) != call:
            return original(move, *args)
        if is_killed:
            move._undoable.clear()
        raise KeyboardInterrupt

    def is_open(path, tenant):
        with suppress(whilom.StoreError), whilom.open(path, tenant=tenant, embedder=None) as mem:
            return bool(mem.set("Person 0", "city", "Lyon"))

    monkeypatch.setattr(moving.Move, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        whilom.copy(old, new, move=True)
    places = [sum(bool(is_open(path, tenant)) for path in paths) for tenant in "ab"]
    assert max(places) <= 1 if is_killed else places == [1, 1]
    whilom.copy(old, new, move=True)
    assert [[bool(is_open(path, tenant)) for path in paths] for tenant in "ab"] == [[False, True]] * 2


def test_a_backup_or_an_archive_made_during_a_move_knows_nothing_of_it(paths, tmp_path):
    old, new = paths

    def keep(tenant, done, total):
        if not (tmp_path / "backup.db").exists():
            whilom.backup(old, tmp_path / "backup.db")
            with whilom.open(old, tenant="a") as mem:
                mem.export(tmp_path / "a.jsonl", history=True)

    whilom.copy(old, new, move=True, progress=keep)
    assert b"departure" not in traces.file_bytes([tmp_path / "backup.db", tmp_path / "a.jsonl", new])
    with whilom.open(old, tenant="a") as mem:
        assert mem._connection.store.read("a", lambda tx: tx.items(shelves.JOURNAL)) == {}


def test_a_new_neo4j_has_no_text_that_was_erased_before_the_move_and_says_so(make_place, own_machine, monkeypatch):
    uri, auth, home = own_machine.server
    # Other tests may have used the server since it began, though not for this tenant.
    monkeypatch.setattr(Neo4jStore, "is_unused", lambda store: own_machine.began_unused)
    before, during, kept = names = "Zqbeforethemove", "Zqduringamove", "Zqbeforeandafter"
    source = make_place("neo4j").open(embedder=None)
    for name in names:
        source.set(name, "city", "Lyon", sources=[source.remember(f"This is {name}; hello!", author=name).id])
    receipts = [source.erase(subject=before)]

    def erase_meanwhile(tenant, done, total):
        if done and len(receipts) == 1:
            receipts.append(source.erase(subject=during))

    whilom.copy(source, uri, target_auth=auth, tenants=[source.tenant], move=True, progress=erase_meanwhile)
    with whilom.open(uri, auth=auth, tenant=source.tenant, embedder=None) as mem:
        assert [fact.subject for fact in mem.facts()] == [kept]
        assert [receipt.scrub for receipt in mem.receipts()] == ["done", "logical"]
        assert [mem.verify(receipt).state for receipt in receipts] == ["clean", "bytes_remain"]
        # It can't tell whether the later erasure was of the same person.
        assert mem.verify(receipts[0], subject=before).state == "bytes_remain"
    files = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert [name[-10:].encode() in files for name in names] == [False, True, True]

    # A used database may once have had what a receipt erased.
    monkeypatch.undo()
    other = make_place("sqlite").open(embedder=None)
    other.erase(records=[other.note("Gone.").id])
    whilom.copy(other, uri, target_auth=auth)
    with whilom.open(uri, auth=auth, tenant=other.tenant, embedder=None) as mem:
        assert [receipt.scrub for receipt in mem.receipts()] == ["logical"]
