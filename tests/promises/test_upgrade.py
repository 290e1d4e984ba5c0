"""What format 1 stored is brought up to the rules of today as it is first used."""

from functools import partial

import pytest

from support import traces
from support.extracting import Watched, claim
from support.people import PRIYA, texts
from whilom.engine.model import names, words
from whilom.engine.ports import scanning
from whilom.engine.privacy import restriction, suppression


def as_format_1(mem, change=lambda tx: None):
    def work(tx):
        change(tx)
        tx.put_head(tx.head()._replace(format=1))

    mem._connection.store.write(mem.tenant, work)


@pytest.fixture
def old(durable, monkeypatch):
    """Its words are indexed with their accents, and its phone numbers only as they were spaced."""
    with monkeypatch.context() as patched:
        patched.setattr(words, "indexed", lambda record: words.words("\n".join(words.texts(record))))
        with durable.open(embedder=None) as mem:
            mem.alias("Jose Garcia", "+447700900123")
            for text in ("José García rang.", "Call 07700 900 123.", "Josefa rang."):
                mem.note(text)
            as_format_1(mem)
    return durable


def test_names_and_numbers_are_found_however_they_were_written(old):
    mem = old.open(embedder=None)
    mem.erase(subject="Jose Garcia")
    assert texts(mem) == ["Josefa rang."]


def test_an_interrupted_upgrade_starts_again(old, monkeypatch):
    monkeypatch.setattr(scanning, "PAGE", 2)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patched.setattr("whilom.engine.upgrade.tenants._finish", lambda tx: 1 / 0)
        old.open(embedder=None).facts()
    mem = old.open(embedder=None)
    assert (len(mem.plan_erasure(subject="Jose Garcia").ids), mem.check().ok) == (3, True)


def test_a_restriction_that_hid_whole_turns_now_hides_their_sentences(durable, monkeypatch):
    mem = durable.open(embedder=None)
    ids = [mem.note(text).id for text in ("I keep bees. Priya Nair rang.", "Priya rang.")]
    with monkeypatch.context() as patched:
        patched.setattr(restriction, "follow", lambda *arguments: [])
        ids.append(mem.restrict(PRIYA).id)
    as_format_1(mem, lambda tx: tx.put_states({r.id: r.state._replace(restricted=True) for r in tx.records("id", ids)}))
    assert (texts(mem), mem.check().ok) == (["I keep bees.", "Priya rang."], True)


def test_a_name_that_format_1_suppressed_binds_every_write(durable):
    def suppress(tx):
        run = suppression.keyed(tx, "suppressed", "w", "{}", "priya", "nair")
        suppression.suppress(tx, [f"{suppression.whole_hash(tx, PRIYA, '{}')}:w:2:{run}"])

    mem = durable.open(embedder=None)
    mem.note("First.")
    as_format_1(mem, suppress)
    mem.note("Second. PRIYA NAIR rang.")
    for write in (lambda: mem.note("Hi.", author=PRIYA), lambda: mem.scoped(user=PRIYA).note("Hi.")):
        with pytest.raises(ValueError, match="suppressed"):
            write()
    assert texts(mem) == ["First.", "Second."]


def test_what_a_model_extracted_in_format_1_replaces_none_of_many_values(durable):
    said = Watched(lambda request: [claim(request.turns[0], "Ann", "allergic_to", "cats")])
    mem = durable.open(extractor=said, embedder=None)
    for person in ("Ann", "Anna"):
        mem.add(person, "allergic_to", "nuts", valid_from="2020")
    mem.remember("Ann is allergic to cats.", at="2021", extract=True)
    mem.set("Anna", "allergic_to", "cats", sources=[mem.remember("Anna is allergic to cats.", at="2021").id])

    def unmark(tx):
        marked = [record for record in tx.records("all") if record.by_model]
        tx.replace_records(marked, [record._replace(by_model=None) for record in marked])

    as_format_1(mem, unmark)
    mem.declare({"allergic_to": {"one": False}})
    held = [(fact.subject, fact.object) for fact in mem.facts()]
    assert held == [("Ann", "nuts"), ("Ann", "cats"), ("Anna", "cats")]


@pytest.fixture
def both_spellings(durable, monkeypatch, tmp_path):
    rows = tmp_path / "rows.csv"
    rows.write_text("subject,predicate,object,valid_from\nMara,works at,Acme Corp.,2020-01-01\n")
    with monkeypatch.context() as patched:
        patched.setattr(names, "entity_key", partial(names.spelt_key, names.ENTITY))
        patched.setattr(names, "predicate_key", partial(names.spelt_key, names.PREDICATE))
        with durable.open(embedder=None) as mem:
            mem.set("Acme Corp.", "plan", "Basic", valid_from="2020")
            mem.set("Acme Corp", "plan", "Pro", valid_from="2021")
            mem.set("Big A", "plan", "Max", valid_from="2022")
            mem.alias("Big A", "Acme Corp,")
            mem.alias("Globex", "Globex.")
            mem.import_file(rows)
            mem.set("Mara", "works_at", "Globex.", valid_from="2023")
            mem.note("It is late again.", about=["Zebulon Inc."])
            mem.note("Yan Quill Jr. rang.", about=["Yan Quill Jr."])
            mem.erase(subject="Yan Quill Jr.", suppress=True)
            as_format_1(mem)
    return durable, rows


def test_names_that_format_1_kept_apart_become_one(both_spellings, monkeypatch):
    place, rows = both_spellings
    monkeypatch.setattr(scanning, "PAGE", 3)
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):  # noqa: PT012
        patched.setattr("whilom.engine.upgrade.name_keys.merge", lambda tx, moves: 1 / 0)
        place.open(embedder=None).facts()
    mem = place.open(embedder=None)
    plans = [(fact.object, fact.valid_to and fact.valid_to.year) for fact in mem.history("acme corp")]
    assert plans == [("Basic", 2021), ("Pro", 2022), ("Max", None)]
    assert [fact.object for fact in mem.history("Mara", "works_at")] == ["Big A", "Globex"]
    assert (len(mem.facts()), mem.check().ok, mem.import_file(rows).stored) == (2, True, 0)

    with pytest.raises(ValueError, match="suppressed"):
        mem.set("Yan Quill Jr", "plan", "Pro")
    assert mem.unsuppress("Yan Quill Jr")
    mem.erase(subject="Zebulon Inc")
    assert "zebulon" not in traces.held(place, mem)
