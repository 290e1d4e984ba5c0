"""A busy tenant, a commit whose answer is lost, and a server that is killed."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from neo4j import Transaction, exceptions

import whilom
from support.locks import held
from support.ticks import objects

PATIENCE = 240


@pytest.fixture
def place(make_place):
    return make_place("neo4j")


def test_a_writer_waits_for_a_busy_tenant_until_its_timeout_and_a_reader_not_at_all(place):
    holder = place.open(timeout=0)
    holder.set("Acme", "plan", "Basic")
    mem = place.open(timeout=0.1)
    with held(holder):
        with pytest.raises(whilom.UnavailableError, match=r"held this tenant for over 0\.1 s"):
            mem.set("Acme", "plan", "Lost")
        assert objects(mem.facts("Acme")) == ["Basic"]
    mem.set("Acme", "plan", "Pro")
    assert objects(mem.claims("Acme")) == ["Basic", "Pro"]


def test_a_reader_that_sees_a_large_commit_begin_to_show_waits_for_the_rest(place):
    writer, reader = (place.open()._connection.store for _ in range(2))
    keys = [f"{number:05}" for number in range(10_000)]

    def write(tx):
        tx.put_items("jobs", dict.fromkeys(keys, "1"))
        tx.put_head(tx.head()._replace(revision=1))

    writer.write(place.tenant, lambda tx: tx.put_items("jobs", {"first": "1"}))
    with ThreadPoolExecutor(1) as pool:
        writing, seen = pool.submit(writer.write, place.tenant, write), set()
        while (1, 2) not in seen and not (writing.done() and writing.exception()):
            seen.add(reader.read(place.tenant, lambda tx: (tx.head().revision, len(tx.items("jobs", keys[::9_999])))))
            assert seen <= {(0, 0), (1, 2)}
        writing.result()


@pytest.fixture
def lose_answer(monkeypatch):
    def lose(*, stored, meanwhile):
        def commit(tx):
            monkeypatch.undo()
            tx.commit() if stored else tx.rollback()
            meanwhile()
            raise exceptions.IncompleteCommit("The connection broke.")

        monkeypatch.setattr(Transaction, "commit", commit)

    return lose


@pytest.mark.parametrize("others", [0, 2])
@pytest.mark.parametrize("stored", [True, False])
def test_a_write_whose_commit_gets_no_answer_is_stored_once(place, lose_answer, stored, others):
    mem, other = place.open(), place.open()
    mem.remember("First.")
    lose_answer(stored=stored, meanwhile=lambda: [other.remember("Other.") for _ in range(others)])
    report = mem.remember("Once.")
    assert [record.id for record in mem.records() if record.text == "Once."] == [report.id]
    assert len(list(mem.records())) == 2 + others


def test_a_commit_whose_fate_can_not_be_told_is_not_repeated(place, lose_answer):
    mem, other, runs = place.open(), place.open(), []
    lose_answer(stored=True, meanwhile=lambda: other.remember("Other."))
    with pytest.raises(whilom.UnavailableError, match="may or may not be stored"):
        mem._connection.store.write(mem.tenant, lambda tx: runs.append(tx.put_items("jobs", {"a": "1"})))
    assert len(runs) == 1


def test_a_server_killed_in_mid_load_loses_and_repeats_nothing(own_machine, monkeypatch):
    uri, auth, _ = own_machine.server
    tenant, killed, stop = uuid.uuid4().hex, threading.Event(), threading.Event()
    commits, commit = count(), Transaction.commit

    def commit_and_die(tx):
        commit(tx)
        if next(commits) == 30:
            own_machine.kill()
            killed.set()
            raise exceptions.IncompleteCommit("The answer died with the server.")

    def load(worker):
        told = []
        while not stop.is_set():
            told.append(patient.set("Acme", "seats", 1000 * len(told) + worker, valid_from=1000 + len(told)).id)
        return told

    with (
        whilom.open(uri, auth=auth, tenant=tenant, embedder=None, timeout=PATIENCE) as patient,
        whilom.open(uri, auth=auth, tenant=tenant, embedder=None, timeout=0.2) as hasty,
        ThreadPoolExecutor(3) as pool,
    ):
        monkeypatch.setattr(Transaction, "commit", commit_and_die)
        loads = [pool.submit(load, worker) for worker in range(3)]
        try:
            assert killed.wait(PATIENCE)
            for call in (lambda: hasty.set("Acme", "seats", -1), lambda: hasty.facts("Acme")):
                with pytest.raises(whilom.UnavailableError, match="can't be reached"):
                    call()
        finally:
            stop.set()
            if killed.is_set():
                own_machine.start()
        acknowledged = [id for each in loads for id in each.result()]
        acknowledged.append(hasty.set("Acme", "plan", "Pro").id)
        assert len(acknowledged) > 30
        assert sorted(record.id for record in hasty.records()) == sorted(acknowledged)
        assert patient.check().ok
        assert patient.verify_audit().ok
