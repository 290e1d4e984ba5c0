"""What the routes do for a caller who is entitled to them."""

import json
import re
from pathlib import Path

import pytest

import whilom
from support.routes import NOBODYS, rows
from support.serving import Caller, served
from whilom.access.rules import RULES
from whilom.engine.ports.write_policy import Decision
from whilom.server.operations import NOT_ROUTED, operations


@pytest.fixture
def ann(client, local):
    return Caller(client, local, {"user": "ann"}, author="Ann")


@pytest.fixture
def admin(client, local):
    return Caller(client, local, whilom.ANY, author=whilom.ANY, trust="verified")


def objects(answer):
    return [fact["object"] for fact in answer["items"]]


def test_every_public_method_has_a_route_or_a_reason():
    public = {name for name in dir(whilom.Memory) if name[0] != "_"}
    public |= {f"conversation.{name}" for name in dir(whilom.Conversation) if name[0] != "_"}
    assert public - operations().keys() == NOT_ROUTED.keys()
    browsing = {"entities", "page_records", "timeline", "overview", "scopes", "conversations", "turns"}
    assert RULES.keys() - public == browsing


def test_the_manual_gives_each_route_with_its_roles():
    table = (Path(__file__).parents[3] / "docs/server.md").read_text().partition("## Routes and roles")[2]
    stated = {}
    for line in re.findall(r"^\| (.*) \|$", table.partition("\n## ")[0], re.M):
        roles, *reaches = (re.findall("`(.+?)`", cell) for cell in line.split("|"))
        stated |= {route: (tuple(roles), bool(wide)) for wide, routes in enumerate(reaches) for route in routes}
    del stated["--any-scope"]
    assert stated == {route: (row.roles, row.tenant_wide) for route, row in rows(NOBODYS).items()}


def test_the_plan_story_is_answered_for_now_for_a_past_date_and_for_a_past_belief(ann):
    first = ann("set", subject="Acme", predicate="plan", object="Basic", valid_from="2024-01-10")
    call = ann("remember", text="We moved to Enterprise today.", at="2024-06-01")
    claim = ann("set", subject="Acme", predicate="plan", object="Enterprise", sources=[call["id"]])
    assert objects(ann("facts", subject="Acme")) == ["Enterprise"]
    assert objects(ann("facts", subject="Acme", as_of="2024-03-01")) == ["Basic"]
    assert objects(ann("facts", subject="Acme", known_at=first["recorded_at"])) == ["Basic"]
    assert [source["author"] for source in ann("why", what=claim["id"])["sources"]] == ["Ann"]
    misspelt = ann.send("facts", subject="Acme", asof="2024-03-01")
    assert (misspelt.status_code, misspelt.json()["error"]["message"][-19:]) == (422, "Did you mean as_of?")


def test_a_backend_that_forgets_the_scope_neither_reads_nor_tells_every_user(client, local):
    backend = Caller(client, local, {"user": whilom.ANY})
    assert backend.refusal("note", text="Private") == (409, "ScopeError")
    backend("note", text="Private", scope={"user": "ann"})
    backend("note", text="Public", scope={})
    assert [record["text"] for record in backend("records")["items"]] == ["Public"]
    assert len(backend("records", scope="any")["items"]) == 2


def test_a_shared_record_waits_for_a_reviewer_of_the_wider_scope(ann, admin, client, local):
    bob = Caller(client, local, {"user": "bob"})
    offer = ann("share", id=ann("set", subject="Lift", predicate="state", object="broken")["id"])
    assert offer["quarantined"]
    assert ann.refusal("approve", id=offer["id"]) == (409, "ScopeError")
    assert objects(bob("facts")) == []
    assert [statement["id"] for statement in admin("quarantined")["items"]] == [offer["id"]]
    admin("approve", id=offer["id"])
    assert objects(bob("facts")) == ["broken"]


def test_nobody_shares_what_they_only_read(client, local):
    teams = local.scoped(team="a").note("The team's secret").id
    assert Caller(client, local, {"team": "a", "user": "ann"}).refusal("share", id=teams) == (403, "AccessError")


def test_a_conversation_keeps_its_turns_scratchpad_cache_and_blocks(ann):
    def say(verb, **arguments):
        return ann(f"conversation/{verb}", session="s1", **arguments)

    ann("note", text="Ann's bike is in locker 4.")
    turn = say("add", text="Where is my bike? I prefer short answers.")
    say("set_block", name="style", text="short answers")
    say("jot", key="goal", text="Find the bike")
    say("jot", key="open_questions", text="Which locker?")
    assert say("finish", key="open_questions", text="Which locker?")["finished"]
    assert say("cached", tool="map") == {"value": None}
    say("tool_result", tool="map", arguments=None, text="Lockers are by the gate.")
    assert say("cached", tool="map")["value"]["trust"] == "untrusted"
    assert "locker 4" in say("recall", question="bike", floor=0)["prompt"]
    reply = say("add", text="In locker 4.", role="assistant")
    prompt = say("context")["prompt"]
    assert [part for part in ("short answers", "Find the bike", "In locker 4.") if part not in prompt] == []
    assert [ann("record", id=one["id"])["author"] for one in (turn, reply)] == ["Ann", None]
    assert [block["text"] for block in ann("blocks")["items"]] == ["short answers"]


def test_a_conversation_goes_on_after_one_of_its_records_is_restricted(ann, local):
    ann("conversation/jot", session="s", key="next_action", text="Call Zed Quill")
    local.restrict("Zed Quill")
    assert ann("conversation/jot", session="s", key="next_action", text="Rest")["text"] == "Rest"


def test_turns_are_extracted_from_at_once_or_by_a_worker(ann, admin):
    assert ann("remember", text="I live in Porto.", extract=True)["extraction"]["added"][0]["object"] == "Porto"
    queued = ann("remember", text="I work at Globex.", extract="later")["id"]
    assert [job["id"] for job in ann("jobs")["items"]] == [queued]
    assert admin("work")["extracted"] == 1
    assert sorted(objects(ann("facts", subject="Ann"))) == ["Globex", "Porto"]


def test_the_write_policy_holds_in_every_tenant(make_place):
    class Refusing:
        def decide(self, proposal):
            return Decision(action="NOOP", reason="No.")

    place = make_place("networkx")
    with served(place.open(embedder=None, policy=Refusing())) as client:
        assert Caller(client, place.open("-other"), {})("propose", text="Acme pays late.")["reason"] == "No."


def test_expiry_spares_what_a_user_pinned(ann, admin):
    kept, old = (ann("remember", text=text)["id"] for text in ("kept", "old"))
    ann("pin", id=kept)
    admin("set_forgetting", max_records=1)
    assert old in str(admin("plan_expiry")["expired"])
    admin("expire")
    assert [ann("record", id=id)["text"] for id in (kept, old)] == ["kept", None]


def test_a_caller_can_keep_a_pattern_but_not_add_one(admin, local):
    local.set_minimisation(patterns={"badge": r"B\d{6}"})
    assert admin.refusal("set_minimisation", patterns={"slow": "(a+)+b"}) == (403, "AccessError")
    admin("set_minimisation", **admin("minimisation") | {"personal": ["email"]})
    assert "123456" not in admin("minimise", text="B123456")["value"]
    assert local.minimisation().personal == ("email",)


def test_measured_usage_and_a_workload_are_priced_as_in_python(admin, local):
    admin("remember", text="Hello")
    rates = [{"item": "events ingested", "unit": "GB", "rate": "2", "currency": "EUR"}]
    expected = whilom.cost(events=1000, event_kb=4, rates=[whilom.Rate(**rates[0])])
    assert admin("cost", workload={"events": 1000, "event_kb": 4}, rates=rates) == expected.model_dump(mode="json")
    assert admin("cost", usage=admin("usage"))["lines"][0]["quantity"] == str(
        whilom.cost(local.usage()).lines[0].quantity
    )


def test_extreme_numbers_are_priced_or_refused(admin):
    extreme = {"events": 10**18, "event_kb": 10**18, "served_tokens": 1, "history_tokens": "1e-999"}
    assert float(admin("cost", workload=extreme)["lines"][0]["quantity"]) == 1e30
    assert admin.refusal("cost", usage=admin("usage") | {"month_hours": 0}) == (422, "InputError")


def test_a_fact_can_be_sent_back_to_ask_why_unless_it_is_mangled(ann):
    (fact,) = ann("set", subject="Acme", predicate="since", object="2024-05-01", object_type="date")["added"]
    assert ann("why", what=fact)["fact"] == fact
    mangled = json.dumps({"what": fact | {"subject": "\ud800"}})
    headers = ann.headers | {"content-type": "application/json"}
    assert ann.client.post("/v1/why", content=mangled, headers=headers).status_code == 422


def test_values_keep_their_types(ann):
    for value, kind in (("2024-05-01", "date"), ("Porto", "text"), (1.5, None), (True, None), ("Ghent", None)):
        ann("add", subject="A", predicate="has", object=value, object_type=kind)
    kinds = sorted(fact["object_type"] for fact in ann("facts")["items"])
    assert kinds == ["boolean", "date", "entity", "number", "text"]


def test_a_batch_cites_its_own_writes_and_is_stored_whole_or_not_at_all(ann):
    writes = [{"verb": "remember", "text": "Hi"}, {"verb": "note", "text": "Greeted", "sources": [0]}]
    assert ann.refusal("batch", writes=[*writes, {"verb": "retract", "id": "0" * 24}]) == (404, "NotFoundError")
    assert ann("records")["items"] == []
    episode, note = ann("batch", writes=writes)["reports"]
    assert ann("record", id=note["id"])["sources"] == [episode["id"]]


@pytest.mark.parametrize("route", ["facts", "history", "claims", "records", "audit_log"])
def test_pages_join_up_to_the_whole_list(route, admin, local):
    for number in range(7):
        local.set(f"Shelf {number}", "holds", number)
    whole, joined, cursor = admin(route)["items"], [], None
    for _ in range(3):
        page = admin(route, limit=3, cursor=cursor)
        joined, cursor = joined + page["items"], page["cursor"]
    assert len(whole) >= 7
    assert joined[: len(whole)] == whole
    assert cursor is None or route == "audit_log"
    assert admin.refusal(route, cursor="nonsense") == admin.refusal(route, limit=0) == (422, "InputError")
