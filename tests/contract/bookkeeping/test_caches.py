"""What a connection keeps in memory costs what a view holds, and goes only when that view is erased from."""

import random
import weakref

import numpy as np
import pytest

import whilom
from support import traces
from whilom.engine.model.scopes import View
from whilom.engine.privacy import suppression
from whilom.engine.timeline import declared
from whilom.queries.asking.questions import directory
from whilom.runtime.asking import Vocabulary
from whilom.runtime.text_vectors import TextVectors

ANA = '{"user":"ana"}'
QUESTION = "What is my city?"


class Counting:
    """Stands in a store's `read`, and counts the rows that come back."""

    def __init__(self, mem, monkeypatch):
        self.rows, read = 0, mem._connection.store.read
        monkeypatch.setattr(mem._connection.store, "read", lambda tenant, work: read(tenant, self._around(work)))

    def _around(self, work):
        def counted(tx):
            self._tx = tx
            return work(self)

        return counted

    def __getattr__(self, name):
        def call(*arguments, **options):
            found = getattr(self._tx, name)(*arguments, **options)
            self.rows += 1 + len(found) if name != "head" else 0
            return found

        return call

    def of(self, work):
        before = self.rows
        work()
        return self.rows - before


def opened(place, tenant=""):
    """With a fixed secret, since one in 65,536 gives two scopes one digest."""
    mem = place.open(tenant, embedder=None, audit_reads=False)
    mem._connection.write_unlogged(lambda tx: tx.put_head(tx.head()._replace(secret="fixed")))
    return mem


def fill(mem, users):
    for user in users:
        view = mem.scoped(user=user)
        view.declare({"city": {"one": True, "description": f"Where {user} lives"}})
        view.set("user", "city", f"{user}ville")


def test_a_users_first_question_reads_the_same_among_many_users_as_among_few(make_place, monkeypatch):
    def rows(users):
        mem = make_place("sqlite").open(str(users), embedder=None, audit_reads=False)
        fill(mem, ["ana", *(f"user{n}" for n in range(users))])
        declared.forget(mem._head().secret)
        return Counting(mem, monkeypatch).of(lambda: mem.scoped(user="ana").ask(QUESTION).values[0])

    assert rows(3) == rows(30)


def test_a_users_writes_read_only_the_declarations_that_they_see():
    fill(mem := whilom.open(":memory:"), ["anna", "ana"])
    mem.scoped(user="ana").alias("Ana", "Ana Lee")
    held = declared._held[mem._head().declared]
    assert (held._every, {record.scope for some in held.records.values() for record in some}) == (None, {ANA})


def test_an_erasure_elsewhere_takes_only_that_users_names_from_memory(make_place):
    mem, elsewhere = opened(place := make_place("sqlite")), opened(place)
    fill(mem, ["ana", "anna"])
    for view in (mem.scoped(user="ana"), mem.scoped(user="anna"), mem.scoped(whilom.ANY)):
        view.ask(QUESTION)
    parts = mem._connection.cache(Vocabulary)._directory._parts
    kept = parts['{"user":"anna"}'], parts[None]
    assert "anaville" in traces.cached(mem)

    elsewhere.erase(subject="ana")
    mem.facts("Acme")
    assert [word for word in ('"ana"', "anaville", "annaville") if word in traces.cached(mem)] == ["annaville"]
    assert mem.scoped(user="anna").ask(QUESTION).values == ("annaville",)
    assert mem.scoped(whilom.ANY).ask("Whose city is annaville?").values == ("user",)
    assert (parts['{"user":"anna"}'], parts[None]) == kept
    assert mem.scoped(user="ana").ask(QUESTION).values == ()


def test_a_directory_that_was_kept_up_is_as_a_new_one(monkeypatch):
    monkeypatch.setattr(directory.scanning, "PAGE", 3)

    def books(vocabulary, view):
        found = vocabulary.caught_up(mem._caller, view)[0]._books
        return sorted(
            repr([sorted((k, sorted(v.items())) for k, v in one.ways.items()), sorted(one.predicates.items())])
            + repr([sorted((k, sorted(v)) for k, v in index.items()) for index in (one.by_word, one.by_words)])
            for one in found
        )

    rng, mem, names = random.Random(1), whilom.open(":memory:"), ["Ada Lee", "Ben Lee", "Cy (poet)", "Dee Fox"]
    mem.declare({"knows": {"subject": "Person"}})
    for _ in range(60):
        view, name = mem.scoped(rng.choice([{}, {"user": "u"}])), rng.choice(names)
        if (draw := rng.random()) < 0.12:
            view.erase(subject=name)
        elif draw < 0.24:
            (view.restrict if draw < 0.17 else view.unrestrict)(name)
        else:
            view.add(name, rng.choice(("knows", "likes")), rng.choice(names))
        seen = rng.choice([view._view, View(everything=True)])
        assert books(mem._connection.cache(Vocabulary), seen) == books(Vocabulary(mem._connection), seen)


def test_only_the_scopes_that_were_used_lately_are_kept(monkeypatch):
    for module in (directory, declared):
        monkeypatch.setattr(module, "_MOST_SCOPES", 4)
    mem, users = whilom.open(":memory:", embedder=None), [f"user{n}" for n in range(12)]
    fill(mem, users)
    for user in users * 2:
        assert mem.scoped(user=user).ask(QUESTION).values == (f"{user}ville",)
    assert len(mem._connection.cache(Vocabulary)._directory._parts) == 4
    assert len(declared._held[mem._head().declared].records) <= 6


def test_a_vector_is_shared_and_lasts_as_long_as_a_view_that_asked_for_it(make_place):
    class Meaning:
        def texts(self, texts):
            embedded.extend(texts)
            return np.ones((len(texts), 2))

    mem, embedded = opened(make_place("sqlite")), []
    fill(mem, ["ana", "anna"])
    vectors, ana, anna = mem._connection.cache(TextVectors), [ANA], ['{"user":"anna"}']
    own = weakref.ref(vectors.of(["city", "anaville"], ana, Meaning())["anaville"])
    vectors.of(["city"], anna, Meaning())
    assert own() is not None
    mem.erase(subject="ana")
    vectors.of(["city"], anna, Meaning())
    assert (own(), embedded) == (None, ["city", "anaville"])


def test_suppressed_names_are_read_once_each(durable):
    mem, elsewhere = opened(durable), opened(durable)
    elsewhere.erase(subject="Ada Lee", suppress=True)
    mem.set("Acme", "plan", "Basic")
    known = mem._connection._suppressed._last.suppressed
    elsewhere.erase(subject="Ben Fox", suppress=True)
    for name in ("Ada Lee", "Ben Fox"):
        with pytest.raises(whilom.WithheldError):
            mem.set(name, "city", "Oslo")
    assert mem._connection._suppressed._last.suppressed is known
    assert elsewhere.unsuppress("Ben Fox")
    mem.set("Ben Fox", "city", "Oslo")
    with pytest.raises(whilom.WithheldError):
        mem.set("Ada Lee", "city", "Oslo")


def test_a_suppression_that_was_undone_with_its_transaction_is_forgotten(make_place):
    mem = opened(make_place("sqlite"))
    mem.set("Acme", "plan", "Basic")

    def failing(ledger):
        suppression.suppress(ledger.tx, [suppression.whole_hash(ledger.tx, "Ada", "{}") + ":f:1:"])
        assert ledger.write_filter.suppressed(ledger.tx)
        raise whilom.InputError("Stop.")

    with pytest.raises(whilom.InputError):
        mem._write("erase", failing)
    assert not mem._write("set", lambda ledger: bool(ledger.write_filter.suppressed(ledger.tx)))
