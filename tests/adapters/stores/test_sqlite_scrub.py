"""SQLite's scrub leaves nothing behind though it doesn't rewrite the file. `WHILOM_TEST_SCALE` makes more of it."""

import os
import random
import re
import shutil
import string
import threading
from pathlib import Path

import apsw
import pytest

import whilom
from support import traces
from whilom.adapters.stores.sqlite import scrubbing

SCALE = int(os.environ.get("WHILOM_TEST_SCALE", "1"))
REWRITES = ("VACUUM", "'rebuild'", "'optimize'")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def statements(monkeypatch):
    """Those of the scrub that rewrite or merge, or lock writers out."""
    seen = []

    def note(cursor, sql, bindings):
        seen.extend(word for word in (*REWRITES, "'merge'", "TRUNCATE") if word in sql)
        return True

    monkeypatch.setattr(apsw, "connection_hooks", [lambda db: setattr(db, "exec_trace", note)])
    return seen


def held(path):
    return traces.file_bytes(traces.sqlite_files(path)).lower()


def marks_in(path):
    """The ends of the marks, since the word index keeps a word without the start that it shares with another."""
    return {end.decode() for end in re.findall(rb"[a-p]{8}zq", held(path))}


def stray_index_keys(path):
    """The word index finds its pages by the starts of words. These start no word that a record has."""
    db = apsw.Connection(str(path))
    db.execute("INSERT INTO words (words) VALUES ('integrity-check')")
    words = {word.encode() for (terms,) in db.execute("SELECT terms FROM words") for word in terms.split()}
    starts = {word[:size] for word in words for size in range(len(word) + 1)}
    keys = [key[1:] for (key,) in db.execute("SELECT term FROM words_idx")]
    db.close()
    return [key for key in keys if key not in starts]


def tell(batch, rng):
    """Returns the mark that it wrote, and the record that takes the mark with it."""
    mark = "".join(rng.choices(string.ascii_lowercase[:16], k=rng.randrange(12, 30))) + "zq"
    uses = [
        lambda: batch.remember(f"{'Long filler. ' * rng.randrange(500)}The code is {mark}."),
        lambda: batch.remember("Hello.", author=mark, key=mark, session=mark),
        lambda: batch.set(mark.title(), "city", f"City {rng.randrange(50)}"),
        lambda: batch.add(f"Person {rng.randrange(99)}", "knows", f"É{mark} {'x' * rng.randrange(200)}"),
        lambda: batch.note("Seen.", about=[mark]),
        lambda: batch.remember(f"It rained. Then {mark} rang. It cleared up.", author="Bob"),
    ]
    return mark, rng.choice(uses)().id


@pytest.mark.parametrize("seed", range(SCALE))
def test_erasures_among_bystanders_leave_nothing_and_rewrite_nothing(path, statements, seed):
    rng, live = random.Random(seed), {}
    with whilom.open(path, embedder=None) as mem, whilom.open(path, embedder=None) as other:
        # Small pages give a small index the many keys and the half-done merges of a large one.
        console = apsw.Connection(str(path))
        console.execute("INSERT INTO words (words, rank) VALUES ('pgsz', ?)", (rng.choice([64, 128]),))
        console.close()
        for _ in range(4 * min(SCALE, 8)):
            for _ in range(rng.randrange(1, 5)):
                with rng.choice([mem, other]).batch() as batch:
                    live.update(tell(batch, rng) for _ in range(rng.randrange(1, 200)))
            gone = {mark: live.pop(mark) for mark in rng.sample(sorted(live), min(len(live) // 3, 80))}
            # By its name, a mark is cut from Bob's text, whose record is then stored and indexed again.
            for mark in list(gone)[:6]:
                mem.erase(subject=mark, take="all", scrub=False)
            assert other.erase(records=[*list(gone.values())[6:], mem.note("Too.").id]).scrub == "done"
            expected = {mark[-10:] for mark in live} | {m[-10:] for m, id in gone.items() if is_named(mem, id, m)}
            assert (marks_in(path), stray_index_keys(path)) == (expected, [])
            live.update((mark, id) for mark, id in gone.items() if mark[-10:] in expected)
    assert set(statements).isdisjoint(REWRITES)


def is_named(mem, id, mark):
    """Erasing a name leaves a longer one that has it."""
    return mark in repr(mem._connection.store.read(mem.tenant, lambda tx: tx.records("id", [id]))).lower()


def test_a_large_erasure_makes_the_word_index_anew_and_the_next_does_not(path, statements, monkeypatch):
    monkeypatch.setattr(scrubbing, "_MANY_ROWS", 50)
    with whilom.open(path, embedder=None) as mem:
        with mem.batch() as batch:
            (_, last_id), *told = (tell(batch, random.Random(seed)) for seed in range(300))
        assert mem.erase(records=[id for _, id in told[:100]], scrub=False).scrub == "pending"
    with whilom.open(path, embedder=None) as mem:
        assert (mem.scrub(), mem.erase(records=[last_id]).scrub) == ("done", "done")
        assert (marks_in(path), stray_index_keys(path)) == ({mark[-10:] for mark, _ in told[100:]}, [])
    assert [word for word in statements if word in REWRITES] == ["'rebuild'"]


def test_a_large_erasure_that_is_rolled_back_leaves_later_ones_whole(path, monkeypatch):
    monkeypatch.setattr(scrubbing, "_MANY_ROWS", 50)

    def undone(tx):
        tx.delete_records(tx.records("all"))
        raise KeyboardInterrupt

    with whilom.open(path, embedder=None) as mem:
        with mem.batch() as batch:
            (_, id), *kept = (tell(batch, random.Random(seed)) for seed in range(100))
        with pytest.raises(KeyboardInterrupt):
            mem._connection.write_unlogged(undone)
        assert mem.erase(records=[id]).scrub == "done"
        assert marks_in(path) == {mark[-10:] for mark, _ in kept}


def test_a_file_of_the_earlier_release_is_rewritten_once(path, statements):
    shutil.copy(Path(__file__).parents[2] / "promises/format-1/store.sqlite", path)
    earlier = apsw.Connection(str(path))
    earlier.pragma("secure_delete", False)
    earlier.execute("CREATE TABLE old AS SELECT printf('%.*c', 99999, 'x') || 'walrus'")
    earlier.execute("DROP TABLE old")
    earlier.close()
    assert b"walrus" in held(path)
    with whilom.open(path, tenant="new", embedder=None) as mem:
        for name in ("Walrus", "Narwhal"):
            mem.set(name, "city", "Lyon")
            assert (mem.erase(subject=name).scrub, name.lower().encode() in held(path)) == ("done", False)
    assert [word for word in statements if word in REWRITES] == ["VACUUM", "'rebuild'"]


def test_writers_go_on_while_a_scrub_waits_for_a_reader(path, statements):
    with whilom.open(path, embedder=None, timeout=2) as mem, whilom.open(path, embedder=None, timeout=2) as other:
        mem.set("Walrus", "city", "Lyon")
        mem.set("Walter", "city", "Oslo")
        reader = apsw.Connection(str(path))
        reader.execute("BEGIN; SELECT count(*) FROM records").fetchall()
        mem.erase(subject="Walrus", scrub=False)
        assert mem.scrub(wait=0.05) == "pending"
        states = []
        (waiting := threading.Thread(target=lambda: states.append(mem.scrub(wait=60)))).start()
        for number in range(10):
            (mem, other)[number % 2].set("Walter", "visits", number)
        assert (states, "TRUNCATE" in statements) == ([], False)
        reader.close()
        waiting.join()
        assert (states, b"walrus" in held(path), len(mem.facts("Walter"))) == (["done"], False, 2)


def test_a_scrub_does_not_vouch_for_an_erasure_that_came_after_it_began(path, monkeypatch):
    emptied = scrubbing.Scrubber._log_emptied

    def overtaken(scrubber, wait):
        monkeypatch.undo()
        is_empty = emptied(scrubber, wait)
        assert mem.scrub() == "done"
        mem.erase(subject="Narwhal", scrub=False)
        return is_empty

    with whilom.open(path, embedder=None) as mem:
        for name in ("Walrus", "Narwhal", "Walter"):
            mem.set(name, "city", "Lyon")
        mem.erase(subject="Walrus", scrub=False)
        monkeypatch.setattr(scrubbing.Scrubber, "_log_emptied", overtaken)
        mem.scrub()
        assert [receipt.scrub for receipt in mem.receipts()] == ["pending", "pending"]


def test_a_sqlite_that_leaves_text_behind_is_refused(path, monkeypatch):
    monkeypatch.setattr(apsw, "sqlite_lib_version", lambda: "3.54.1")
    with pytest.raises(whilom.StoreError, match="upgrade apsw"):
        whilom.open(path)
    assert not path.exists()
