"""A write can be previewed and confirmed, and an answer downloaded as CSV."""

import csv
import io

import pytest

import whilom
from support import traces
from support.serving import Caller, served
from whilom.engine.timeline import declared

ANN, ANNA = {"user": "ann"}, {"user": "anna"}


@pytest.fixture
def operator(mem):
    with served(mem) as client:
        yield Caller(client, mem, whilom.ANY, trust="verified")


def changes(preview):
    return sorted(
        (sign, fact["scope"].get("user", ""), fact["subject"], fact["object"], (fact["valid_to"] or "")[:4])
        for sign, side in (("-", "removed"), ("+", "added"))
        for fact in preview[side]
    )


def test_a_preview_stores_nothing_and_confirming_it_does_just_what_it_showed(mem, operator):
    mem.set("Acme", "plan", "Basic", valid_from="2020")
    mem.set("Acme", "plan", "Pro", valid_from="2022", trust="verified")
    before = list(mem.records())
    write = {"subject": "Acme", "predicate": "plan", "object": "Trial", "valid_from": "2021"}
    asked = {"method": "correct", "arguments": write}
    preview = operator("preview", **asked)
    assert changes(preview) == [
        ("+", "", "Acme", "Basic", "2021"),
        ("+", "", "Acme", "Trial", ""),
        ("-", "", "Acme", "Basic", "2022"),
        ("-", "", "Acme", "Pro", ""),
    ]
    assert (list(mem.records()), mem.check().ok) == (before, True)
    assert [set(entry.served) for entry in mem.audit_log() if entry.action == "preview"] == [
        {record.id for record in before if record.kind == "claim"}
    ]

    other = {"method": "correct", "arguments": write | {"object": "Gold"}}
    assert operator.refusal("confirm", **other, confirm=preview["confirm"]) == (409, "PreviewChangedError")
    mem.set("Acme", "plan", "Max", valid_from="2023")
    assert operator.refusal("confirm", **asked, confirm=preview["confirm"]) == (409, "PreviewChangedError")
    assert [fact.object for fact in mem.history("Acme")] == ["Basic", "Pro", "Max"]

    preview = operator("preview", **asked)
    mem.note("Something else happens meanwhile.")
    done = operator("confirm", **asked, confirm=preview["confirm"])
    assert (changes(done), [fact.object for fact in mem.history("Acme")]) == (changes(preview), ["Basic", "Trial"])
    assert mem.record(done["written"][0]).op == "correct"


def test_a_preview_has_each_scope_in_which_a_reader_sees_a_change(mem, operator):
    mem.add("Acme Inc", "plan", "Basic", valid_from="2020")
    for labels in (ANN, ANNA):
        mem.scoped(labels).add("Acme Inc", "contact", labels["user"], valid_from="2020")
    merge = {"method": "alias", "arguments": {"name": "Acme", "other": "Acme Inc"}}
    assert {one[1] for one in changes(operator("preview", **merge, scope={}))} == {"", "ann", "anna"}
    own = [("+", "ann", "Acme", "Basic", ""), ("+", "ann", "Acme", "ann", "")]
    assert changes(operator("preview", **merge, scope=ANN))[:2] == own
    ann = Caller(operator.client, mem, ANN)
    assert "anna" not in ann.send("preview", **merge).text

    override = {"method": "set", "arguments": {"subject": "Acme Inc", "predicate": "plan", "object": "Pro"}}
    preview = ann("preview", **override)
    assert [one[:4] for one in changes(preview) if one[0] == "-"] == [("-", "ann", "Acme Inc", "Basic")]
    # It starts now, which is later than it was for the preview.
    assert ann("confirm", **override, confirm=preview["confirm"])["written"]


def test_a_previewed_declaration_is_not_in_force(mem, operator):
    for plan, year in (("Basic", "2020"), ("Pro", "2022")):
        mem.add("Acme", "plan", plan, valid_from=year)
    asked = {"method": "declare", "arguments": {"declarations": {"plan": {"one": True}}}}
    for scope in ({}, ANN):
        assert ("+", scope.get("user", ""), "Acme", "Basic", "2022") in changes(
            operator("preview", **asked, scope=scope)
        )
    assert (mem.schema().declarations, len(mem.scoped(ANN).facts("Acme"))) == ({}, 2)


def test_a_preview_queues_nothing_and_leaves_nothing_in_the_store_or_a_cache(place):
    mem = place.open(embedder=None)
    mem.scoped(ANN).add("Dave", "lives_in", "Lyon")
    said = {"verb": "remember", "text": "I moved to Zanzibar.", "extract": "later"}
    with served(mem) as client:
        ann = Caller(client, mem, ANN)
        ann("preview", method="batch", arguments={"writes": [said]})
        ann("preview", method="set", arguments={"subject": "Dave", "predicate": "lives_in", "object": "Zanzibar"})
        ann("preview", method="declare", arguments={"declarations": {"lives_in": {"object": "Zanzibar"}}})
        assert "zanzibar" not in traces.held(place, mem) + traces.cached(mem)
        assert "Zanzibar" not in repr([tenant.records for tenant in declared._held.values()])
        assert mem.scoped(ANN).jobs() == []


def test_a_preview_has_the_shared_fact_that_a_set_in_the_other_direction_hides(local, client):
    local.declare({"owner": {"inverse": "owns"}})
    local.add("Acme", "owner", "Dana", valid_from="2020")
    write = {"subject": "Dana", "predicate": "owns", "object": "Globex", "valid_from": "2022"}
    preview = Caller(client, local, ANN)("preview", method="set", arguments=write)
    assert ("+", "ann", "Acme", "Dana", "2022") in changes(preview)


def test_a_mistaken_argument_is_named(local, client):
    response = Caller(client, local, whilom.ANY).send("preview", method="retract", arguments={"ids": "x"})
    assert "There is no argument 'ids'. Did you mean id?" in response.text


def test_csv_is_whole_or_refused_and_holds_no_formula(local, client):
    caller = Caller(client, local, ANN)
    for name in ("=1+1", "a;=2", "\uff1d3", "Luján"):
        local.add(name, "owes", -5)
    local.scoped(ANNA).add("Luján", "owes", 7)

    def rows(method, **arguments):
        response = caller.send("csv", method=method, arguments=arguments)
        assert response.headers["content-type"].startswith("text/csv"), response.text
        return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))

    query = "MATCH (e:Entity) RETURN e.name AS `@name`, -5 AS owes ORDER BY `@name`"
    names = ["'=1+1", "Luján", "a\\u003b=2", "\\uff1d3"]
    assert rows("cypher", query=query) == [["'@name", "owes"], *([name, "-5"] for name in names)]
    many = {"query": "UNWIND range(1, 10500) AS n RETURN n"}
    assert len(rows("cypher", **many)) == 10_501
    assert caller.refusal("csv", method="cypher", arguments=many | {"max_rows": 10}) == (422, "LimitError")
    _, answer, fact = rows("ask", question={"start": ["Luján"], "steps": ["owes"]})
    assert (answer[:2], fact[:5]) == (["answer", "-5"], ["fact", "", "Luján", "owes", "-5"])
