"""Vectors and the search index: kept in step with the records, and reached by erasure."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import whilom
from support import traces
from support.embedders import Hashed
from support.traces import cached
from whilom.runtime.indexing import Indexer


def stored_vectors(mem):
    return mem._connection.store.read(mem.tenant, lambda tx: tx.vectors(range(tx.head().seq + 1)))


def test_a_write_embeds_nothing_and_a_recall_embeds_each_record_once(place):
    embedder = Hashed()
    mem = place.open(embedder=embedder)
    told = mem.remember("The kiln is hot.")
    assert embedder.seen == []
    assert mem.recall("kiln").items[0].id == told.id
    assert mem.recall("kiln").applied.unindexed == 0
    assert embedder.seen.count("The kiln is hot.") == 1

    assert mem.index() == whilom.IndexReport(embedder="hashed", embedded=0, unchanged=1)
    later = Hashed()
    assert place.open(embedder=later).recall("kiln").items[0].id == told.id
    assert "The kiln is hot." not in later.seen


def test_a_long_backlog_is_searched_by_keywords_until_it_is_indexed(place, monkeypatch):
    monkeypatch.setattr("whilom.workflows.recall._CATCH_UP", 100)
    monkeypatch.setattr("whilom.queries.recall.index.loading.PAGE", 70)
    mem = place.open(embedder=Hashed())
    with mem.batch() as batch:
        wanted = batch.remember("The kiln is hot.")
        for n in range(299):
            batch.remember(f"Parcel {n} arrived.")
    answer = mem.recall("kiln")
    assert (answer.items[0].id, answer.applied.unindexed) == (wanted.id, 300 - 64)
    assert "whilom index" in answer.notes[0]

    mem._connection.cache(Indexer).unsaved.flush()
    steps = []
    report = place.open(embedder=Hashed()).index(progress=lambda *step: steps.append(step))
    assert (report.embedded, report.unchanged) == (300 - 64, 64)
    assert steps[0] == ("Embedding", 0, 300)
    assert steps[-1] == ("Embedding", 300, 300)
    answer = mem.recall("kiln")
    assert (answer.applied.unindexed, answer.notes) == (0, ())


def test_another_embedder_is_refused_until_the_tenant_is_rebuilt(place):
    first, second = place.open(embedder=Hashed("first")), place.open(embedder=Hashed("second", width=32))
    first.remember("The kiln is hot.")
    first.index()
    before = stored_vectors(first)
    for call in (lambda: second.recall("kiln"), second.index):
        with pytest.raises(whilom.EmbedderMismatchError, match=r"'first'.*'second'.*whilom index --rebuild"):
            call()
    with pytest.raises(whilom.EmbedderMismatchError, match="another model of that name"):
        place.open(embedder=Hashed("first", width=48)).recall("kiln")
    assert stored_vectors(first) == before
    assert place.open(embedder=None).recall("kiln").items
    assert first.recall("kiln").items

    assert second.index(rebuild=True).embedded == 1
    assert second.recall("kiln").items
    with pytest.raises(whilom.EmbedderMismatchError):
        first.recall("kiln")


def test_of_two_embedders_that_start_together_the_first_to_save_has_the_tenant(place, monkeypatch):
    monkeypatch.setattr("whilom.runtime.deferred._DELAY", 3600)
    slow, quick = place.open(embedder=Hashed("slow")), place.open(embedder=Hashed("quick", width=32))
    slow.remember("The kiln is hot.")
    slow.recall("kiln")
    quick.remember("The crate is full.")
    quick.index()
    with pytest.raises(whilom.EmbedderMismatchError):
        slow.recall("kiln")
    slow._connection.cache(Indexer).unsaved.flush()
    assert quick.index().unchanged == 2


def test_a_record_that_the_embedder_fails_on_is_reported_and_still_found(place):
    mem = place.open(embedder=Hashed(poison="Basalt"))
    _, second, _ = (mem.set(f"Crate {n}", "holds", rock) for n, rock in enumerate(("Chalk", "Basalt", "Slate")))
    with pytest.raises(whilom.ModelError, match=f"1 record, such as {second.id}.*2 were embedded.*RuntimeError"):
        mem.index()
    answer = mem.recall("which crate holds basalt")
    assert (answer.items[0].id, answer.applied.unindexed) == (second.id, 1)
    failed = mem.recall("Basalt")
    assert (failed.items[0].id, failed.applied.embedder) == (second.id, None)
    assert any("keywords and the graph alone" in note for note in failed.notes)
    assert place.open(embedder=Hashed()).index().embedded == 1


def test_erasure_reaches_vectors_and_every_handles_index(place):
    mem, other = place.open(embedder=Hashed()), place.open(embedder=Hashed())
    told = mem.remember("Locker 4 has tag zebra91.", author="Quillon", session="xanadu")
    mem.set("Locker 4", "wombatness", "zebra91", sources=[told.id])
    for handle in (mem, other):
        assert len(handle.recall("zebra91").items) == 2
        handle.index()
        assert "zebra91" in cached(handle)
    vectors = stored_vectors(mem)
    assert len(vectors) == 2

    mem.erase(records=[told.id])
    other.facts()
    assert stored_vectors(mem) == {}
    for word in ("zebra91", "quillon", "xanadu", "wombatness"):
        assert word not in cached(mem) + cached(other) + traces.held(place, mem)
    if place.kind == "sqlite":
        assert not any(blob in traces.file_bytes(traces.sqlite_files(place.location)) for blob in vectors.values())
    assert other.recall("zebra91", floor=0).items == ()


def test_a_vector_made_before_an_erasure_is_not_saved_after_it(place, monkeypatch):
    monkeypatch.setattr("whilom.runtime.deferred._DELAY", 3600)
    mem = place.open(embedder=Hashed())
    doomed, _ = mem.remember("Locker 4 has tag zebra91."), mem.remember("Locker 4 is green.")
    mem.recall("locker")
    place.open().erase(records=[doomed.id])
    mem._connection.cache(Indexer).unsaved.flush()
    assert list(stored_vectors(mem)) == [2]


def test_erasure_empties_the_queue_of_unsaved_vectors(place, monkeypatch):
    monkeypatch.setattr("whilom.runtime.deferred._DELAY", 3600)
    mem = place.open(embedder=Hashed())
    doomed = mem.remember("Locker 4 has tag zebra91.")
    mem.recall("locker")
    unsaved = mem._connection.cache(Indexer).unsaved
    assert len(unsaved) == 1
    mem.erase(records=[doomed.id])
    assert len(unsaved) == 0


def test_an_erasure_in_the_middle_of_a_recall_is_honoured(place):
    class Erasing(Hashed):
        def embed(self, texts):
            if "locker tag" in texts and not eraser.receipts():
                eraser.erase(records=[doomed.id])
            return super().embed(texts)

    mem, eraser = place.open(embedder=Erasing()), place.open()
    doomed, kept = mem.remember("Locker 4 has tag zebra91."), mem.remember("Locker 4 is green.")
    assert [item.id for item in mem.recall("locker tag", floor=0).items] == [kept.id]
    assert len(eraser.receipts()) == 1


def test_what_another_process_erased_does_not_come_back_from_a_cache(durable):
    mem = durable.open(embedder=Hashed())
    mem.remember("My tag is zebra91.", author="Ada")
    assert "zebra91" in mem.recall("tag").prompt
    script = f"import whilom; whilom.open({durable.location!r}, tenant={mem.tenant!r}, auth={durable.auth!r})"
    subprocess.run([sys.executable, "-c", script + ".erase(subject='Ada')"], check=True)
    assert "zebra91" not in mem.recall("tag", floor=0).prompt + cached(mem)


def test_a_copy_keeps_the_vectors(place, tmp_path):
    mem = place.open(embedder=Hashed())
    mem.remember("The kiln is hot.")
    mem.index()
    whilom.backup(mem, tmp_path / "copy.db", tenants=[mem.tenant])
    with whilom.open(tmp_path / "copy.db", tenant=mem.tenant, embedder=Hashed()) as copy:
        assert (copy.index().unchanged, stored_vectors(copy)) == (1, stored_vectors(mem))


def test_a_small_tenant_loads_nothing_of_a_large_one(place):
    small, large = place.open(embedder=Hashed()), place.open("-large", embedder=Hashed())
    with large.batch() as batch:
        for n in range(200):
            batch.set(f"Crate {n}", "holds", "zebra91")
    for n in range(3):
        small.set(f"Crate {n}", "holds", "chalk")
    assert [item.fact.object for item in small.recall("crate", k=10, floor=0).items] == ["chalk"] * 3
    assert "zebra91" not in cached(small)


def test_threads_recall_what_they_have_just_written(place):
    mem = place.open(embedder=Hashed())

    def work(worker):
        for n in range(6):
            told = mem.remember(f"Ticket t{worker}x{n} is open.")
            assert mem.recall(f"t{worker}x{n}", floor=0).items[0].id == told.id
            if n == 3:
                mem.erase(records=[told.id], scrub=False)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(mem.recall("ticket", k=100, floor=0, budget=10**6).items) == 20


@pytest.mark.parametrize("vectors", [lambda n: np.full((n, 4), np.nan), lambda n: [[1.0]] * (n + 1), lambda n: None])
def test_an_embedder_that_returns_nonsense_is_named(vectors):
    class Broken:
        name = "broken"

        def embed(self, texts):
            return vectors(len(texts))

    with whilom.open(":memory:", embedder=Broken()) as mem:
        mem.remember("The kiln is hot.")
        answer = mem.recall("kiln")
        assert answer.items
        assert "'broken' must give each text one vector" in answer.notes[0]
        with pytest.raises(whilom.ModelError, match="'broken'"):
            mem.index()
