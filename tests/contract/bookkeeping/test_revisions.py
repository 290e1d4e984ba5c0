"""Each change to a stored record is put down to its scope, and to no other."""

import pytest

import whilom
from whilom.engine.bookkeeping import revisions, shelves
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.model.scopes import SHARED, encode

ANA, ANNA = [encode({"user": "ana"})], [encode({"user": "anna"})]


def read(mem, work):
    return mem._connection.store.read(mem.tenant, work)


def mark(mem):
    return read(mem, lambda tx: Mark.of(tx.head()))


def since(mem, then):
    return read(mem, lambda tx: revisions.since(tx, then))


def two_users(mem):
    """With a fixed secret, since one in 65,536 gives two scopes one digest."""
    mem._connection.write_unlogged(lambda tx: tx.put_head(tx.head()._replace(secret="fixed")))
    mem.scoped(user="anna").set("user", "city", "Oslo")
    return mem.scoped(user="ana").set("user", "city", "Porto").id


class Listener:
    def __init__(self, connection):
        self.told = []

    def drop(self, touched):
        self.told.append(touched)

    def close(self):
        pass


def test_an_erasure_touches_only_its_own_scope_and_records(mem):
    two_users(mem)
    then = mark(mem)
    mem.erase(subject="ana", suppress=True)
    touched = since(mem, then)
    assert touched.erased(ANA)
    assert touched.erased(None)
    assert touched.records(ANA) == {2}
    assert not touched.changed([SHARED, *ANNA])
    assert touched.suppressed
    assert read(mem, lambda tx: revisions.unchanged(tx, then, ANNA))
    assert "ana" not in str(read(mem, lambda tx: tx.items(shelves.REVISIONS)))


def test_a_retraction_touches_the_scopes_of_what_derives_from_its_target(mem):
    two_users(mem)
    source = mem.remember("The office moves to Braga.", trust="verified").id
    mem.scoped(user="ana").set("user", "office", "Braga", sources=[source])
    then = mark(mem)
    mem.retract(source)
    touched = since(mem, then)
    assert (touched.changed(ANA), touched.erased(ANA), touched.changed(ANNA)) == (True, False, False)
    assert not read(mem, lambda tx: revisions.unchanged(tx, then, ANA))


def test_a_restriction_and_its_end_are_both_changes(mem):
    two_users(mem)
    for change in (mem.restrict, mem.unrestrict):
        then = mark(mem)
        change("ana")
        assert 2 in since(mem, then).records(ANA)
        assert not since(mem, then).changed(ANNA)


def test_an_everyday_write_is_not_logged_and_is_still_seen(mem):
    two_users(mem)
    then = mark(mem)
    mem.scoped(user="ana").set("user", "city", "Faro")
    assert read(mem, lambda tx: tx.items(shelves.REVISIONS)) == {}
    assert read(mem, lambda tx: [revisions.unchanged(tx, then, scopes) for scopes in (ANA, ANNA)]) == [False, True]


def test_another_connection_tells_its_caches_at_its_next_call(durable):
    here, there = durable.open(), durable.open()
    two_users(here)
    listener = here._connection.cache(Listener)
    there.erase(subject="ana")
    here.facts("Acme")
    here.facts("Acme")
    assert [(touched.erased(ANA), touched.erased(ANNA)) for touched in listener.told] == [(True, False)]


@pytest.mark.parametrize("by", ["number", "age"])
def test_the_log_is_short_and_a_reader_from_before_it_is_told_everything(by, monkeypatch):
    now = ["2024-01-01T00:00:00Z"]
    mem = whilom.open(":memory:", clock=lambda: now[0])
    monkeypatch.setattr(revisions, "_MOST_ENTRIES", 2 if by == "number" else 100)
    two_users(mem)
    marks = []
    for minute in range(0, 160, 40):
        now[0] = f"2024-01-01T{minute // 60:02}:{minute % 60:02}:00Z" if by == "age" else now[0]
        marks.append(mark(mem))
        mem.retract(mem.add("Acme", "tag", minute).id)
    assert [since(mem, then).changed(ANNA) for then in marks] == [True, True, False, False]
    assert len(read(mem, lambda tx: tx.items(shelves.REVISIONS))) == 3


def test_a_revision_with_no_known_cause_touches_everything():
    mem = whilom.open(":memory:")
    two_users(mem)

    def revise(tx):
        tx.put_head(tx.head()._replace(revision=tx.head().revision + 1))

    for change in (
        lambda: mem._connection.write_unlogged(revise),
        lambda: mem._write("index", lambda ledger: revise(ledger.tx)),
        lambda: mem._write("check", lambda ledger: revisions.revise_everything(ledger.tx)),
    ):
        then = mark(mem)
        change()
        assert since(mem, then).everything


@pytest.mark.parametrize("how", ["copy", "move", "archive"])
def test_consolidation_finds_what_changed_just_before_a_copy(how, tmp_path):
    with whilom.open(":memory:", embedder=None) as mem, whilom.open(":memory:", embedder=None) as copy:
        ana = mem.scoped(user="ana")
        for n in range(3):
            ana.remember(f"Bo Lind fired kiln {n}.", session="s")
        ana.restrict("Bo Lind")
        assert not mem.consolidate().summaries
        ana.unrestrict("Bo Lind")
        if how == "archive":
            mem.scoped(whilom.ANY).export(tmp_path / "all.jsonl")
            copy.import_archive(tmp_path / "all.jsonl")
        else:
            whilom.copy(mem, copy, move=how == "move")
        assert len(copy.consolidate().summaries) == 1
