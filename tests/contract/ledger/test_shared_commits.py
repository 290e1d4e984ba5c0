"""Writes that wait for each other share a transaction, and each still succeeds or fails alone."""

import contextvars
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from neo4j import Transaction, exceptions

import whilom
from support.children import FORKS, assert_sound, in_child
from support.ticks import objects, utc
from whilom.access import AccessError, Grant, Pool
from whilom.runtime.shared_commits import Short

PATIENCE = 120


@pytest.fixture(autouse=True)
def _however_slow(monkeypatch):
    monkeypatch.setattr("whilom.runtime.shared_commits._LONGEST", PATIENCE)


@pytest.fixture
def mem(durable):
    mem = durable.open(embedder=None, audit_reads=False, timeout=PATIENCE)
    yield mem
    assert_sound(mem)


@pytest.fixture
def transactions(mem, monkeypatch):
    """Grows by one with each that commits."""
    store, committed = mem._connection.store, []
    monkeypatch.setattr(store, "write", lambda *given, write=store.write: [write(*given), committed.append(1)][0])
    return committed


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def short(mem, work):
    return mem._connection.write(mem._caller, "set", Short(work))


@contextmanager
def held(mem):
    """While one write is in its transaction, gives a function that queues another and returns its future."""
    begun, go_on, waiting = threading.Event(), threading.Event(), mem._connection._commits._waiting

    def queue(call):
        before, future = len(waiting), pool.submit(call)
        until(lambda: len(waiting) > before or future.done())
        return future

    with ThreadPoolExecutor(40) as pool:
        pool.submit(short, mem, lambda ledger: begun.set() or go_on.wait(PATIENCE))
        try:
            assert begun.wait(PATIENCE)
            yield queue
        finally:
            go_on.set()


def moving(mem, user, city, **options):
    return lambda: mem.scoped(user=user).acting_as(user).set("user", "city", city, **options)


def cities(mem):
    return {fact.scope["user"]: fact.object for fact in mem.scoped(user=whilom.ANY).facts("user", "city")}


def test_waiting_writes_commit_together_and_each_is_audited_as_its_own(mem, transactions):
    moving(mem, "ann", "Rome")()
    moves = [("ann", "Lyon"), ("anna", "Oslo"), ("ann", "Lyons"), ("bob", "Lyons")]
    transactions.clear()
    with held(mem) as queue:
        futures = [queue(moving(mem, *move)) for move in moves]
    reports = [future.result() for future in futures]
    assert len(transactions) == 2
    assert cities(mem) == {"ann": "Lyons", "anna": "Oslo", "bob": "Lyons"}
    assert [objects(report.removed) for report in reports] == [["Rome"], [], ["Lyon"], []]
    assert [[one.candidates for one in report.similar] for report in reports] == [[], [], [("Lyon",)], []]
    logged = [(entry.actor, entry.written) for entry in mem.audit_log()][-4:]
    assert logged == [(user, (report.id,)) for (user, _), report in zip(moves, reports, strict=True)]


def test_a_long_write_does_not_join_the_short_ones(make_place):
    mem = make_place("sqlite").open(embedder=None)
    note = mem.note("Hello.")
    with held(mem), ThreadPoolExecutor(2) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(mem._connection.store, "timeout", 0)
        for call in (lambda: mem.retract(note.id), lambda: mem.note("long " * 20_000)):
            assert "Another writer" in str(pool.submit(call).exception(PATIENCE / 2))


def test_a_failure_stores_nothing_of_its_own_and_fails_no_other(mem):
    moving(mem, "cy", "Rome", trust="verified")()
    served = Pool(mem).memory(Grant.of(mem.tenant, roles=["write"], scope={"user": "cy"}))

    def breaks(error):
        def work(ledger):
            ledger.tx.put_items("jobs", {"left": "over"})
            raise error

        return lambda: short(mem, work)

    calls = [
        moving(mem, "ann", "Lyon", key="move"),
        lambda: served.set("user", "city", "Refused"),
        moving(mem, "bob", "Oslo"),
        moving(mem, "ann", "Conflicting", key="move"),
        breaks(ZeroDivisionError),
        breaks(KeyboardInterrupt),
        moving(mem, "dee", "Bonn"),
    ]
    with held(mem) as queue:
        futures = [queue(call) for call in calls]
    failed = [type(future.exception()) for future in futures if future.exception()]
    assert failed == [AccessError, whilom.KeyConflictError, ZeroDivisionError, KeyboardInterrupt]
    assert cities(mem) == {"ann": "Lyon", "bob": "Oslo", "cy": "Rome", "dee": "Bonn"}
    assert len(list(mem.scoped(user=whilom.ANY).records())) == 4
    assert mem._connection.store.read(mem.tenant, lambda tx: tx.items("jobs")) == {}


def test_a_write_that_times_out_in_the_queue_is_not_stored_later(mem, monkeypatch):
    with held(mem) as queue:
        patient = queue(moving(mem, "ann", "Lyon"))
        monkeypatch.setattr(mem._connection._commits, "_timeout", 0.01)
        with pytest.raises(whilom.UnavailableError, match="nothing was stored"):
            moving(mem, "bob", "Lost")()
    assert patient.result().added
    assert cities(mem) == {"ann": "Lyon"}


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_interrupted_caller_stores_nothing(make_place, has_begun):
    mem = make_place("sqlite").open(embedder=None)
    waiting, main, interrupted = mem._connection._commits._waiting, threading.main_thread(), threading.Event()

    def interrupt(ledger=None):
        # Again if need be, since a signal that comes just before a wait doesn't end it.
        while not interrupted.is_set():
            signal.pthread_kill(main.ident, signal.SIGUSR1)
            interrupted.wait(0.05)

    def once(*signalled):
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        raise KeyboardInterrupt

    def others():
        with held(mem) as queue:
            queue(moving(mem, "ann", "Lyon"))
            ready.set()
            until(lambda: len(waiting) == 2)
            queue(lambda: short(mem, interrupt)) if has_begun else interrupt()

    usual, ready = signal.signal(signal.SIGUSR1, once), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(others)
        assert ready.wait(PATIENCE)
        with pytest.raises(KeyboardInterrupt):
            moving(mem, "bob", "Lost")()
        interrupted.set()
        done.result()
    signal.signal(signal.SIGUSR1, usual)
    assert cities(mem) == {"ann": "Lyon"}


def test_a_write_keeps_its_callers_context(make_place):
    year = contextvars.ContextVar("year", default=2020)
    mem = make_place("sqlite").open(embedder=None, clock=lambda: utc(year.get(), 1, 1))
    with held(mem) as queue:
        futures = [queue(lambda n=n: year.set(n) and mem.note("Hello.")) for n in (2021, 2022)]
    assert [future.result().recorded_at.year for future in futures] == [2021, 2022]


@FORKS
def test_a_forked_child_leaves_its_parents_queue_alone(make_place):
    mem = make_place("neo4j").open(embedder=None, audit_reads=False)
    with held(mem) as queue:
        queue(moving(mem, "ann", "Lyon"))
        commits = mem._connection._commits
        assert in_child(lambda: (len(commits._waiting), commits._has_committer)) == (0, False)
    assert in_child(lambda: bool(moving(mem, "bob", "Oslo")().added))
    assert cities(mem) == {"ann": "Lyon", "bob": "Oslo"}


def test_closing_answers_every_waiting_write(make_place):
    place = make_place("sqlite")
    mem = place.open(embedder=None)
    with held(mem) as queue:
        futures = [queue(moving(mem, user, "Lyon")) for user in ("ann", "bob")]
        mem.close()
    assert all("closed" in str(future.exception()) for future in futures)
    assert cities(place.open()) == {}


def test_on_neo4j_they_share_their_statements_too(make_place, monkeypatch):
    mem, sent = make_place("neo4j").open(embedder=None, audit_reads=False), []
    users = [f"user{number}" for number in range(4)]
    for user in users:
        moving(mem, user, "Rome")()

    def run(self, cypher, real=Transaction.run, **options):
        sent.extend([cypher] * (threading.current_thread().name == "whilom-commits"))
        return real(self, cypher, **options)

    monkeypatch.setattr(Transaction, "run", run)
    with held(mem) as queue:
        for user in users:
            queue(moving(mem, user, f"{user} Ville"))
            queue(lambda user=user: mem.scoped(user=user).add("Acme", "city", 7))
            queue(lambda user=user: mem.scoped(user=user).remember("I moved."))
    assert len(sent) == 3
    assert cities(mem) == {user: f"{user} Ville" for user in users}
    assert_sound(mem)


@pytest.mark.parametrize("stored", [True, False])
def test_a_shared_commit_that_gets_no_answer_is_stored_once(make_place, monkeypatch, stored):
    mem, lost = make_place("neo4j").open(embedder=None, audit_reads=False), []

    def commit(tx, real=Transaction.commit):
        if lost or threading.current_thread().name != "whilom-commits":
            return real(tx)
        lost.append(real(tx) if stored else tx.rollback())
        raise exceptions.IncompleteCommit("The connection broke.")

    monkeypatch.setattr(Transaction, "commit", commit)
    with held(mem) as queue:
        futures = [queue(moving(mem, user, "Lyon")) for user in ("ann", "bob")]
    assert lost
    assert [record.id for record in mem.scoped(user=whilom.ANY).records()] == [one.result().id for one in futures]
