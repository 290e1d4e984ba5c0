"""A recall costs what its view holds, and an erasure costs the index only what it touched."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import whilom
from support.embedders import Hashed
from support.fuzzing import SCALE
from support.indexes import built, ranking, small_pages  # noqa: F401
from support.traces import cached
from whilom.queries.recall.index import segments
from whilom.runtime.indexing import Indexer

# ruff: noqa: F811


def shards(mem):
    return mem._connection.cache(Indexer).shards.every()


def selections(mem):
    return [one for held in mem._connection.cache(Indexer).shards._held.values() for one in held.selections.values()]


def test_a_view_loads_only_its_scopes_and_a_wild_one_all_that_it_sees(place):
    mem = place.open(embedder=Hashed())
    rule = mem.note("Lockers are emptied on Fridays.")
    ann = mem.scoped(user="ann").remember("My locker has the tag zebra91.")
    anna = mem.scoped(user="anna").remember("My locker has the tag okapi17.")
    crew = mem.scoped(team="crew").remember("Our locker has the tag tapir55.")

    def found(view):
        return {item.id for item in view.recall("locker", floor=0).items}

    assert found(mem.scoped(user="ann")) == {rule.id, ann.id}
    assert "okapi17" not in cached(mem)
    assert found(mem.scoped(user=whilom.ANY)) == {rule.id, ann.id, anna.id}
    assert "tapir55" not in cached(mem)
    assert found(mem.scoped(whilom.ANY)) == {rule.id, ann.id, anna.id, crew.id}


def test_another_users_words_do_not_move_my_ranking():
    with whilom.open(":memory:", embedder=Hashed(), clock=lambda: "2030-01-01") as mem:
        ann, anna = mem.scoped(user="ann"), mem.scoped(user="anna")
        for text in ("The kiln is hot.", "The glaze is blue.", "Teo fired the kiln twice."):
            ann.remember(text, session="s")
        before = ranking(ann, "What did Teo say of the kiln glaze?")
        for n in range(20):
            anna.remember(f"Kiln {n} is Teo's kiln.", session="s", author="Teo")
        anna.alias("Teo", "Glaze")
        anna.recall("kiln")
        assert ranking(ann, "What did Teo say of the kiln glaze?") == before


def test_what_another_user_does_costs_my_recall_no_record_and_no_selection(place, built):
    mem, other = place.open(embedder=Hashed()), place.open(embedder=Hashed())
    mem.note("Lockers are emptied on Fridays.")
    ann, anna = mem.scoped(user="ann"), other.scoped(user="anna")
    ann.remember("My locker has the tag zebra91.")
    ann.recall("locker")
    kept = selections(mem)
    for step in (
        lambda: anna.remember("My locker has the tag okapi17."),
        other.index,
        lambda: anna.approve(anna.remember("A locker is free.", trust="untrusted").id),
        lambda: anna.retract(anna.remember("My locker is red.").id),
        lambda: anna.restrict("anna"),
        lambda: other.erase(scope={"user": "anna"}, scrub=False),
    ):
        step()
        built.clear()
        assert len(ann.recall("locker", floor=0).items) == 2
        assert (built, selections(mem)) == ([], kept)


def test_the_shared_scope_is_held_once_and_the_least_recent_user_goes_first(built):
    with whilom.open(":memory:", embedder=Hashed(), index_memory=0.08) as mem:
        mem.note("Lockers are emptied on Fridays.")
        users = [mem.scoped(user=f"u{n}") for n in range(12)]
        for n, user in enumerate(users):
            user.remember(f"My locker has the tag zebra{n}x.")
            assert f"zebra{n}x" in user.recall("locker tag").prompt
            users[0].recall("locker")
        assert len(built) == len(set(built)) == 13
        assert sum(shard.index.nbytes for shard in shards(mem)) <= 0.08 * 2**20
        assert [f"zebra{n}x" in cached(mem) for n in (0, 1, 11)] == [True, False, True]
        assert "zebra1x" in users[1].recall("locker tag").prompt


def test_a_view_that_is_larger_than_the_cap_is_held_while_it_is_the_last(built):
    with whilom.open(":memory:", embedder=None, index_memory=0) as mem:
        mem.note("Lockers are emptied on Fridays.")
        assert mem.recall("locker").items == mem.recall("locker").items != ()
        assert len(built) == 1


@pytest.mark.parametrize("size", [-1, "1GB", None, True, float("nan")])
def test_the_cap_must_be_a_number_of_megabytes(size, tmp_path):
    with pytest.raises(whilom.InputError, match=r"index_memory.*megabytes"):
        whilom.open(tmp_path / "new.db", index_memory=size)
    assert not list(tmp_path.iterdir())


def test_one_users_loading_does_not_hold_up_anothers_recall(tmp_path, monkeypatch):
    loading, go_on, build = threading.Event(), threading.Event(), segments.of

    def slow_for_ann(records):
        if any("zebra91" in record.text for record in records):
            loading.set()
            assert go_on.wait(60)
        return build(records)

    monkeypatch.setattr(segments, "of", slow_for_ann)
    with whilom.open(tmp_path / "a.db", embedder=None) as mem, ThreadPoolExecutor(1) as pool:
        mem.scoped(user="ann").remember("My tag is zebra91.")
        mem.scoped(user="anna").remember("My tag is okapi17.")
        waiting = pool.submit(mem.scoped(user="ann").recall, "tag")
        assert loading.wait(60)
        assert "okapi17" in mem.scoped(user="anna").recall("tag").prompt
        go_on.set()
        assert "zebra91" in waiting.result().prompt


def test_an_erasure_empties_its_rows_of_a_large_scope_and_reads_no_other_again(place, built):
    mem, other = place.open(embedder=Hashed()), place.open()
    with mem.batch() as batch:
        for n in range(12):
            batch.remember(f"Parcel {n} arrived.", session="post")
    mem.set("Quillon Marsh", "wombatness", "zebra91")
    mem.alias("Quillon Marsh", "Xanadu")
    mem.scoped(user="Quillon Marsh", room="r1").remember("Okapi17.", session="tapir55")
    cut = mem.remember("The van is late. Quillon Marsh keeps quokkas. The gate is open.", session="post")
    for view in (mem.scoped(user="Quillon Marsh", room="r1"), mem.scoped(whilom.ANY), mem):
        view.recall("zebra91")
    index = max((shard.index for shard in shards(mem)), key=lambda index: index.size)
    rows = np.array(index.rows_of[cut.id])
    assert index.vectors[rows].any()

    other.erase(subject="Quillon Marsh", scrub=False)
    mem.facts()
    for word in ("quillon", "wombatness", "zebra91", "xanadu", "okapi17", "tapir55", "quokka"):
        assert word not in cached(mem)
    assert not index.vectors[rows].any()
    built.clear()
    assert mem.recall("Is the gate open?").items[0].id == cut.id
    assert built == [cut.id]


@pytest.mark.parametrize("labels", [{}, whilom.ANY])
def test_erasures_all_through_a_load_never_start_it_again(labels, tmp_path, small_pages, built, monkeypatch):
    with whilom.open(tmp_path / "a.db", embedder=None) as mem, whilom.open(tmp_path / "a.db") as eraser:
        with mem.scoped(labels and {"user": "ann"}).batch() as batch:
            ids = [batch.remember(f"Parcel p{n}x arrived.").id for n in range(240)]
        erased, build = [], segments.of

        def erasing(records):
            # One of the page in hand, after it was read.
            if records := list(records):
                erased.append(records[0])
                eraser.scoped(labels and {"user": "ann"}).erase(records=[records[0].id], scrub=False)
            return build(records)

        monkeypatch.setattr(segments, "of", erasing)
        found = mem.scoped(labels).recall("parcel", k=300, floor=0, budget=10**6).items
        assert len(erased) == 240 // small_pages
        assert {item.id for item in found} == set(ids) - {record.id for record in erased}
        assert built == ids
        assert not any(record.text.split()[1] in cached(mem) for record in erased)


NAMES = ("Ada Quill", "Bo Marsh", "Cy Vance")
SCOPES = ({}, {}, {"user": "ann"}, {"user": "anna"}, {"user": "ann", "room": "r1"})


def act(mem, pick, written):
    view, name, thing = mem.scoped(pick.choice(SCOPES)), pick.choice(NAMES), pick.choice(("kiln", "van", "gate"))
    owner, id = pick.choice(written) if written else (view, None)
    text = f"The {thing} is number {pick.randrange(9)}. {name} saw the {thing}."
    writes = (
        lambda: view.remember(text, session=pick.choice("st"), author=pick.choice((None, "Dee"))),
        lambda: view.remember(text * 30, session="s"),
        lambda: view.remember(text, trust="untrusted"),
        lambda: view.set(thing, "keeper", name, sources=[id] if owner is view and id else []),
        lambda: view.note(text, supersedes=[id] if id else []),
        lambda: view.alias(name, name.split()[0]),
        lambda: owner.share(id),
        lambda: owner.approve(id),
    )
    changes = (
        lambda: owner.retract(id),
        lambda: owner.erase(records=[id], scrub=False),
        lambda: mem.erase(subject=name, scrub=False),
        lambda: mem.restrict(name),
        lambda: mem.unrestrict(name),
    )
    try:
        if pick.random() < 0.75:
            written.append((view, pick.choice(writes)().id))
        else:
            pick.choice(changes)()
    except whilom.WhilomError:
        pass


@pytest.mark.parametrize("seed", range(SCALE))
def test_an_index_that_followed_every_change_ranks_as_a_new_one_does(seed, tmp_path, small_pages):
    options = {"embedder": Hashed(), "clock": lambda: "2030-01-01", "tokenizer": len, "audit_reads": False}
    pick, written = random.Random(seed), []
    views = ({"user": "ann", "room": "r1"}, whilom.ANY)
    with whilom.open(tmp_path / "a.db", **options) as mem, whilom.open(tmp_path / "a.db", **options) as follower:
        for step in range(5):
            for _ in range(12):
                act(mem, pick, written)
            question = f"Did {pick.choice(NAMES)} see the kiln?"
            followed = [ranking(follower.scoped(view), question) for view in views]
            follower._connection.cache(Indexer).unstored.flush()
            # One is built from stored segments, and a copy has none.
            whilom.backup(mem, tmp_path / f"{step}.db")
            with (
                whilom.open(tmp_path / "a.db", **options) as new,
                whilom.open(tmp_path / f"{step}.db", **options) as copy,
            ):
                for fresh in (new, copy):
                    assert [ranking(fresh.scoped(view), question) for view in views] == followed
        assert all(followed)
