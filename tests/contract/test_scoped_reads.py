"""A store's reads by scope give what sifting an unscoped read would."""

import itertools

from whilom.engine.model import names, scopes
from whilom.engine.model.records import Match
from whilom.engine.ports import scanning
from whilom.runtime.handle import Handle

ANN, ANNA, AT_WORK = (
    scopes.encode(labels) for labels in ({"user": "ann"}, {"user": "anna"}, {"user": "ann", "team": "x"})
)
USER, OSLO, CITY = names.entity_key("user"), names.entity_key("Oslo"), names.predicate_key("city")


def fill(mem):
    for scope in (ANNA, scopes.SHARED, AT_WORK, ANN):
        with mem.scoped(**scopes.decode(scope)).batch() as batch:
            batch.remember("A walrus in Oslo.", about=["Oslo"], session="s", key="k")
            batch.set("user", "city", "Oslo")
            batch.add("Bo", "visits", "Oslo")
            batch.note("A walrus flew.", trust="untrusted")
            # Enough for the first words to leave the place where they wait.
            for number in range(260 if scope == ANNA else 0):
                batch.note(f"Filler {number}.")


def seqs(records):
    return [record.seq for record in records]


def test_reads_by_scope_leave_out_the_other_scopes_and_nothing_else(mem):
    fill(mem)
    asked = {
        "all": [],
        "changed": [0],
        "untrusted": [],
        "words": ["walrus"],
        "name": [USER, OSLO, CITY],
        "kind": ["episode", "note"],
        "session": ["s"],
        "key": ["k"],
    }

    def check(tx, now):
        for (by, wanted), within in itertools.product(asked.items(), ([ANNA], [scopes.SHARED, ANN])):
            right = [record for record in tx.records(by, wanted) if record.scope in within]
            assert right, by
            assert tx.records(by, wanted, scopes=within) == right, by
            assert tx.records(by, wanted, scopes=within, after=right[0].seq, limit=2) == right[1:3], by
        assert seqs(tx.records("untrusted")) == [record.seq for record in tx.records("all") if not record.trust]
        assert {record.scope for record in scanning.labelled(tx, ("user", "ann"))} == {ANN, AT_WORK}
        assert seqs(scanning.labelled(tx, ("user", "anna"))) == seqs(tx.records("all", scopes=[ANNA]))
        assert tx.scopes(limit=9) == (listed := sorted([ANN, ANNA, AT_WORK, scopes.SHARED]))
        assert tx.scopes(after=listed[0], limit=2) == listed[1:3]

        for keys in itertools.product((USER, None), (CITY, None), (OSLO, None)):
            for find, from_claims in ((tx.edges, False), (tx.claims, True)):
                everywhere, own = find([Match(*keys), Match(*keys, ANN)])
                assert own
                assert sorted(own) == sorted(row for row in everywhere if row.scope == ANN)
                for scope, rows in ((None, everywhere), (ANN, own)):
                    pairs = sorted({(row.subject_key, row.predicate_key) for row in rows})
                    assert tx.pairs(Match(*keys, scope), from_claims=from_claims, after=("", ""), limit=1) == pairs[:1]

    Handle.of(mem).read(None, check)
