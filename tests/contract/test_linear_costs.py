"""Work that once grew faster than its input. Costs are counted, not timed."""

import whilom
from whilom.adapters.stores.networkx import _Tenant


def test_names_with_many_aliases_are_not_asked_for_in_every_combination(clock, monkeypatch):
    mem = whilom.open(":memory:", clock=clock, embedder=None)
    with mem.batch() as batch:
        for number in range(12):
            batch.alias("Ann", f"Ann {number}")
            batch.alias("Bo", f"Bo {number}")
            batch.alias("knows", f"knows {number}", kind="predicate")
    mem.add("Ann 3", "knows 4", "Bo 5"), mem.add("Ann 3", "pays", "Bo 5"), mem.add("Ann", "knows", "Cy")
    asked = []
    for name in ("claims", "edges"):
        real = getattr(_Tenant, name)
        monkeypatch.setattr(_Tenant, name, lambda tx, matches, real=real: asked.extend(matches) or real(tx, matches))

    for options in ({}, {"known_at": "2100"}):
        (fact,) = mem.facts("Ann 7", "knows 2", object="Bo 9", **options)
        assert (fact.subject, fact.predicate, fact.object) == ("Ann", "knows", "Bo")
    assert [fact.object for fact in mem.end("Ann 1", "knows 1", "Bo 1").removed] == ["Bo"]
    assert len(asked) < 13 * 13
    assert {(fact.predicate, fact.object) for fact in mem.facts("Ann")} == {("pays", "Bo"), ("knows", "Cy")}
    assert mem.check().ok


def test_a_policy_is_shown_a_bounded_part_of_a_long_list_with_the_same_value_in_it(clock):
    things, shown = [f"Thing {number}" for number in range(50)], []

    class Listing:
        name = "listing"

        def extract(self, request):
            (turn,) = request.turns
            said = {"op": "add", "subject": "Ann", "predicate": "likes", "turns": (turn.id,)}
            liked = [thing for thing in things if f"{thing}." in turn.text]
            return whilom.Extraction(
                candidates=tuple(whilom.Candidate(object=thing, quote=f"Ann likes {thing}", **said) for thing in liked)
            )

    class Watching(whilom.DefaultPolicy):
        def decide(self, proposal):
            shown.append([record.object for record in proposal.related])
            return super().decide(proposal)

    mem = whilom.open(":memory:", clock=clock, embedder=None, extractor=Listing(), policy=Watching())
    mem.remember(" ".join(f"Ann likes {thing}." for thing in things), extract=True)
    (again,) = mem.remember("Ann likes Thing 0.", extract=True).extraction.verdicts

    assert (shown[49], shown[50]) == (things[17:49], [things[0], *things[18:]])
    assert again.reason == "It is a second source for a fact."
    assert len(mem.facts("Ann", "likes")) == 50
