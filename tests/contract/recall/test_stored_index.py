"""A large scope's index is stored in segments. Every change to a record reaches them, and none is trusted blindly."""

import hashlib

import numpy as np
import pytest

import whilom
from support import traces
from support.embedders import Hashed
from support.indexes import built, ranking, small_pages  # noqa: F401
from whilom.engine.bookkeeping import shelves, stored_segments
from whilom.engine.model.records import Record
from whilom.queries.asking.questions import directory
from whilom.queries.recall.index import pieces, segments
from whilom.runtime.indexing import Indexer

# ruff: noqa: F811

pytestmark = pytest.mark.usefixtures("small_pages")
ANN = '{"user":"ann"}'
STEM = '"quokkari"'
"""As only a segment has it."""


def fill(mem, **told):
    """Three segments and a record more. Returns the id of one in the second."""
    with mem.scoped(user="ann").batch() as batch:
        for n in range(25):
            if n == 10:
                id = batch.remember("The van is late. Quillon Marsh keeps quokkaries.", **told).id
            else:
                batch.note(f"Parcel {n} arrived.")
    return id


def flush(mem):
    mem._connection.cache(Indexer).unstored.flush()


def bounds(mem):
    return mem._connection.store.read(mem.tenant, lambda tx: stored_segments.bounds(tx, ANN))


def stored(mem):
    return mem._connection.store.read(mem.tenant, lambda tx: tx.items(shelves.SEGMENTS))


@pytest.mark.parametrize("how", ["recall", "index", "growth"])
def test_a_new_process_builds_only_what_came_after_the_last_segment(make_place, how, built, clock):
    place = make_place("sqlite")
    mem = place.open(embedder=Hashed(), clock=clock)
    if how == "growth":
        mem.scoped(user="ann").recall("van")
    fill(mem)
    mem.index() if how == "index" else mem.scoped(user="ann").recall("van")
    flush(mem)
    assert bounds(mem) == [(0, 8), (8, 16), (16, 24)]
    expected = ranking(mem.scoped(user="ann"), "Is the van late?")
    built.clear()
    assert ranking(place.open(embedder=Hashed(), clock=clock).scoped(user="ann"), "Is the van late?") == expected
    assert len(built) == 1


CHANGES = {
    "erasure": lambda ann, id: ann.erase(records=[id]),
    "cut": lambda ann, id: ann.erase(subject="Quillon Marsh"),
    "expiry": lambda ann, id: ann.expire(),
    "restriction": lambda ann, id: ann.restrict("Quillon Marsh"),
    "retraction": lambda ann, id: ann.retract(id),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_deletes_the_segment_that_has_its_record_and_no_other(place, change, clock):
    mem = place.open(embedder=None, clock=clock)
    id = fill(mem, importance=0)
    mem.set_forgetting(episode_ttl_days=1)
    mem.scoped(user="ann").recall("van")
    flush(mem)
    assert STEM in str(stored(mem))

    later = place.open(embedder=None, clock=lambda: "2099-01-01")
    CHANGES[change](later if change == "expiry" else later.scoped(user="ann"), id)
    assert bounds(mem) == [(0, 8), (16, 24)]
    assert STEM not in str(stored(mem))
    for handle in (mem, place.open(embedder=None)):
        assert "quokka" not in handle.scoped(user="ann").recall("quokkaries", floor=0).prompt
        flush(handle)
    assert bounds(mem) == [(0, 8), (8, 16), (16, 24)]
    if change in ("erasure", "cut", "expiry"):
        assert "quokkari" not in traces.held(place, mem) + traces.cached(mem)


def test_a_segment_that_was_built_before_an_erasure_is_not_saved_after_it(place):
    mem = place.open(embedder=None)
    id = fill(mem)
    mem.scoped(user="ann").recall("van")
    place.open().scoped(user="ann").erase(records=[id])
    flush(mem)
    assert bounds(mem) == [(0, 8), (16, 24)]
    assert "quokkari" not in traces.held(place, mem)


def test_erasing_a_user_leaves_nothing_of_their_index_stored_or_waiting(place):
    mem = place.open(embedder=None)
    fill(mem)
    for handle in (mem, waiting := place.open(embedder=None)):
        handle.scoped(user="ann").recall("van")
    flush(mem)
    mem.erase(scope={"user": "ann"})
    waiting.facts()
    assert stored(mem) == {}
    for word in ("quokkari", ANN):
        assert word not in traces.held(place, mem) + traces.cached(mem) + traces.cached(waiting)


@pytest.mark.parametrize("fault", ["damaged", "cut short", "missing", "misplaced", "other version"])
def test_a_segment_that_cannot_be_trusted_is_built_and_stored_again(make_place, fault, built, monkeypatch, clock):
    place = make_place("networkx")
    mem = place.open(embedder=None, clock=clock)
    fill(mem)
    expected = ranking(mem.scoped(user="ann"), "quokkaries")
    flush(mem)
    ((key, segment),) = ((key, value) for key, value in stored(mem).items() if STEM in value)
    spoilt = {
        "damaged": segment.replace("quokkari", "quokkarx"),
        "cut short": segment[:-9],
        "missing": None,
        "misplaced": stored(mem)[key.replace(".16", ".8")],
        "other version": segment,
    }
    monkeypatch.setattr(stored_segments, "SCHEME", stored_segments.SCHEME + (fault == "other version"))
    mem._connection.write_unlogged(lambda tx: tx.put_items(shelves.SEGMENTS, {key: spoilt[fault]}))
    for rebuilt in (25 if fault == "other version" else 9, 1):
        built.clear()
        new = place.open(embedder=None, clock=clock)
        assert (ranking(new.scoped(user="ann"), "quokkaries"), len(built)) == (expected, rebuilt)
        flush(new)


def test_an_erasure_reaches_segments_whose_list_is_damaged(place):
    mem = place.open(embedder=Hashed())
    id = fill(mem)
    mem.index()
    mem._connection.write_unlogged(lambda tx: tx.put_items(shelves.SEGMENTS, {min(tx.items(shelves.SEGMENTS)): "[["}))
    mem.scoped(user="ann").erase(records=[id])
    assert stored(mem) == {}


def test_ask_finds_names_in_segments_and_in_the_gaps_between_them(make_place, monkeypatch):
    place = make_place("networkx")
    mem = place.open(embedder=Hashed())
    with mem.batch() as batch:
        ids = [batch.set(f"Crate{n}", "keeper", f"Keeper{n}").id for n in range(26)]
    mem.index()
    mem.erase(records=[ids[10]])
    read, entry_of = [], directory._Entry.of
    monkeypatch.setattr(directory._Entry, "of", lambda record: read.append(record.seq) or entry_of(record))
    new = place.open(embedder=None)
    answers = [new.ask(f"Who is the keeper of Crate{n}?").values for n in (0, 9, 10, 20, 25)]
    assert answers == [("Keeper0",), ("Keeper9",), (), ("Keeper20",), ("Keeper25",)]
    assert read == [9, 10, 12, 13, 14, 15, 16, 25, 26]
    mem.erase(records=[ids[20]])
    new.facts()
    assert "keeper20" not in traces.cached(new)


def test_a_repair_reaches_the_segments_that_were_built_from_the_damage(make_place):
    mem = (place := make_place("sqlite")).open(embedder=Hashed())
    id = mem.scoped(user="ann").set("Van", "colour", "Teal").id
    fill(mem)

    def withdraw(tx):
        (claim,) = tx.records("id", [id])
        tx.put_states({id: claim.state._replace(withdrawn_at=claim.recorded_at)})

    mem._connection.write_unlogged(withdraw)
    mem.index()
    assert mem.check(repair=True).repaired
    for reader in (place.open(embedder=Hashed()), mem):
        assert id in [item.id for item in reader.scoped(user="ann").recall("teal van colour", floor=0).items]


def test_a_copy_leaves_the_segments_behind(tmp_path):
    with whilom.open(tmp_path / "a.db", embedder=Hashed()) as mem:
        fill(mem)
        mem.index()
        whilom.backup(mem, tmp_path / "b.db")
        with whilom.open(tmp_path / "b.db") as copy:
            assert (bool(stored(mem)), stored(copy)) == (True, {})


def test_the_scheme_rises_with_any_change_to_how_records_are_read():
    text = "Teo didn't buy C++ books in Zürich? Книги, 東京の本 ☕. " * 30
    claim = {"op": "set", "subject": "Teo Vance", "predicate": "worksAt", "object": "e:Acme", "sources": ("a",)}
    turn = Record("a", "episode", 1, text=text, author="Ann Lee", session="s", about=("Teo Vance",), audience="p:ann")
    made = segments.of(records := [turn, Record("b", "claim", 2, subject_key="e:teo vance", **claim)])
    digest = hashlib.sha256(
        repr([made.rows.tolist(), sorted(made.terms.items()), *made[3:], directory.packed(records)]).encode()
    ).hexdigest()
    assert (stored_segments.SCHEME, digest[:12]) == (1, "0f15df8bce2c")


def test_stored_vectors_are_widened_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    assert (pieces.widened(halves) == halves.astype(np.float32)).all()
