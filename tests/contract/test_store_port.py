"""What the engine relies on in a store, where no public call would show the cause of a fault."""

import pytest

from whilom.engine.records import Name, State


@pytest.fixture
def write(place):
    mem = place.open(embedder=None)
    return mem, lambda work: mem._connection.store.write(mem.tenant, work)


def test_a_transaction_reads_its_own_writes_in_the_order_in_which_they_were_made(write):
    _, run = write
    first, second = Name("e:ada", "Ada", 1, False), Name("e:ada", "ADA", 2, True)

    def work(tx):
        seen = [tx.names(["e:ada"])]
        for step in ({"a": "1", "b": "2"}, {"a": None}, {"b": "3", "c": "4"}, {"c": None}, {"c": "5"}):
            tx.put_items("jobs", step)
        for names, drop in (([first], ()), ((), ["e:ada"]), ([second], ())):
            tx.put_names(names, drop)
            seen.append(tx.names(["e:ada"]))
        return seen, tx.items("jobs")

    assert run(work) == ([{}, {"e:ada": first}, {}, {"e:ada": second}], {"b": "3", "c": "5"})
    assert run(lambda tx: (tx.names(["e:ada"]), tx.items("jobs"))) == ({"e:ada": second}, {"b": "3", "c": "5"})


def test_a_replaced_record_keeps_its_parents_and_children_and_loses_its_words_and_vector(write):
    mem, run = write
    ids = [mem.remember("Root.").id]
    for text in ("Walrus.", "Narwhal.", "Leaf."):
        ids.append(mem.note(text, sources=ids[-1:]).id)

    def work(tx):
        old = tx.records("id", ids[1:3])[::-1]
        tx.put_vectors({record.seq: b"1234" for record in old})
        tx.replace_records(old, [record._replace(kind="stub", text=None) for record in old[::-1]])
        tx.put_vectors({record.seq: b"1234" for record in old})

    run(work)
    for seed, down in ((ids[0], True), (ids[-1], False)):
        reached = run(lambda tx, seed=seed, down=down: tx.reach([seed], down=down))
        assert [(r.id, r.kind) for r in reached] == list(zip(ids, ("episode", "stub", "stub", "note"), strict=True))
    assert run(lambda tx: (tx.records("words", ["walrus"]), tx.vectors([2, 3]))) == ([], {})


def test_records_are_found_by_session_within_scopes_and_pages(write):
    mem, run = write
    ids = [view.remember("Hi.", session="s1").id for view in (mem, mem.scoped(user="ada"), mem)]
    mem.remember("Hi.", session="s2")

    def found(**options):
        return [record.id for record in run(lambda tx: tx.records("session", ["s1"], **options))]

    assert (found(), found(scopes=["{}"]), found(after=1, limit=1)) == (ids, ids[::2], ids[1:2])


def test_a_release_changes_a_records_state_and_not_the_trust_that_it_was_told_with(write):
    mem, run = write
    id = mem.remember("Rumour.", trust="untrusted").id
    for released in ((5,), (5, 7), (5, 7, 9), ()):
        run(lambda tx, released=released: tx.put_states({id: State(released=released)}))
        (record,) = run(lambda tx: tx.records("id", [id]))
        assert (record.state.released, record.trust) == (released, 0)
