"""Every route, tried with no token, the wrong role, another tenant's ids and another user's scope."""

import re

import pytest

import whilom
from support.embedders import Hashed
from support.routes import BOB, MARK, NOBODYS, furnish, rows
from support.serving import Caller, bearer, in_tenant, served
from whilom.access import revoke_token
from whilom.access.grants import ROLES

TABLE = rows(NOBODYS)
PUBLIC = {"/health", "/openapi.json"}
# Bob's own answer has what he stored, so the same request would show a leak.
DISCLOSING = """facts history changes neighbours shortest_path claims records record why entities recall procedures
    find_procedures pinned blocks conversation/cached conversation/scratchpad conversation/recall conversation/context
    conversation/finish conversation/set_block set_block quarantined cypher sparql export plan_erasure access
    access_page timeline overview conversations turns preview csv"""
# These need an earlier step, and have tests of their own.
STAGED = {"unrestrict", "verify", "replay", "confirm"}
OPTIONS = {"embedder": Hashed(), "clock": lambda: "2030-01-01", "audit_reads": False}


@pytest.fixture(scope="module")
def server():
    with whilom.open(":memory:", **OPTIONS) as mem, served(mem) as client:
        yield mem, client


def all_that_is_bobs(mem):
    bob = mem.scoped(BOB)
    own = [record for record in bob.records() if record.scope]
    return own, bob.history(), bob.jobs(), bob.blocks(), bob.conversation("chat").scratchpad()


def test_every_route_has_a_row(server):
    paths = {route.path for route in server[1].app.routes}
    assert paths == {f"/v1/{route}" for route in TABLE} | PUBLIC | {"/metrics"}


def test_no_route_answers_without_a_token_in_force(server):
    mem, client = server
    good, revoked = (Caller(client, mem, whilom.ANY).token for _ in range(2))
    revoke_token(mem, revoked.id)
    wrong = [{}, bearer(revoked.secret), bearer(good.id), {"authorization": f"Basic {good.secret}"}]
    for path in ("/metrics", "/nowhere", *(f"/v1/{route}" for route in TABLE)):
        for method, headers in ((method, headers) for method in ("GET", "POST") for headers in wrong):
            assert client.request(method, path, headers=headers).status_code == 401, path


def test_no_route_answers_a_token_that_lacks_its_role_or_its_reach(server):
    mem, client = in_tenant(server[0], "roles"), server[1]
    table, before = rows(furnish(mem)), all_that_is_bobs(mem)
    lacking = {role: Caller(client, mem, whilom.ANY, set(ROLES) - {role}, trust="verified") for role in ROLES}
    partial = [Caller(client, mem, scope) for scope in (BOB, {}, {"user": whilom.ANY})]
    for route, row in table.items():
        for caller in (*(lacking[role] for role in row.roles), *partial * row.tenant_wide):
            assert caller.refusal(route, **row.requests[0]) == (403, "AccessError"), route
    assert all_that_is_bobs(mem) == before


@pytest.mark.parametrize("route", [route for route in TABLE if route not in STAGED])
def test_each_row_works_for_its_owner_with_just_its_roles(route, server):
    mem = in_tenant(server[0], route)
    row = rows(furnish(mem))[route]
    roles = (*row.roles, *["write"] * (route == "check")) or ("read",)
    response = Caller(server[1], mem, whilom.ANY if row.tenant_wide else BOB, roles).send(route, **row.requests[0])
    mem.close()
    assert response.status_code == 200, response.text
    assert MARK in response.text or route not in DISCLOSING.split()


def test_no_route_takes_a_scope_that_the_token_lacks(server):
    mem, client = in_tenant(server[0], "scopes"), server[1]
    table, before = rows(furnish(mem)), all_that_is_bobs(mem)
    for caller in (Caller(client, mem, scope) for scope in ({"user": "ann"}, {}, {"team": whilom.ANY})):
        for route, row in table.items():
            if row.roles:
                assert caller.refusal(route, **row.requests[0] | {"scope": BOB}) == (403, "AccessError"), route
    assert all_that_is_bobs(mem) == before


def transcript(client, mem, ids, scope, aimed):
    """Every answer to one caller, without what is random."""
    caller, answers = Caller(client, mem, scope, trust="verified"), {}
    schemas = client.app.openapi()
    for route, row in rows(ids).items():
        takes_a_scope = "scope" in arguments_of(schemas, route)
        for number, request in enumerate(row.requests):
            response = caller.send(route, **request | (aimed if takes_a_scope else {}))
            assert response.status_code not in (401, 500), response.text
            text = re.sub("[0-9a-f]{24,}", "ID", response.text.replace(mem.tenant, "TENANT"))
            # Sequence numbers count the whole tenant's writes, as docs/server.md says.
            answers[route, number] = response.status_code, re.sub(r'"(r\.)?seq":\d+', "SEQ", text)
    return answers


def arguments_of(document, route):
    names = re.findall(r"schemas/(\w+)", str(document["paths"][f"/v1/{route}"].get("post", {}).get("requestBody")))
    return document["components"]["schemas"][names[0]]["properties"] if names else {}


@pytest.mark.parametrize(
    ("stranger", "scope", "aimed"),
    [("tenant", whilom.ANY, {"scope": BOB}), ("user", {"user": "ann"}, {"scope": "any"})],
    ids=["another tenant", "another user"],
)
def test_a_stranger_is_answered_as_if_bob_had_stored_nothing_and_changes_none_of_it(place, stranger, scope, aimed):
    mem = place.open(**OPTIONS)
    with served(place.open("-host", **OPTIONS)) as client:
        alone = transcript(client, place.open("-alone", **OPTIONS), NOBODYS, scope, aimed)
        ids, before = furnish(mem), all_that_is_bobs(mem)
        beside = transcript(client, mem if stranger == "user" else place.open("-other", **OPTIONS), ids, scope, aimed)
    assert [request for request, (_, text) in beside.items() if MARK in text.lower()] == []
    assert {request: (answer, alone[request]) for request, answer in beside.items() if answer != alone[request]} == {}
    assert all_that_is_bobs(mem) == before


def test_no_argument_names_another_tenant(server):
    victim, client = in_tenant(server[0], "victim"), server[1]
    furnish(victim)
    plan = victim.plan_erasure(subject="Bob Marsh").model_dump(mode="json")
    receipt = victim.erase(subject="Nobody").model_dump(mode="json")
    before, stranger = all_that_is_bobs(victim), Caller(client, in_tenant(server[0], "stranger"), whilom.ANY)
    for route, request in (
        ("facts", {"tenant": "victim"}),
        ("erase", {"tenant": "victim"}),
        ("erase", {"plan": plan}),
        ("erase_many", {"subjects": [plan]}),
        ("verify", {"receipt": receipt}),
        ("replay", {"issued": [receipt]}),
    ):
        assert stranger.refusal(route, **request) == (422, "InputError"), route
    query = {"query": "MATCH (n {tenant: $tenant}) RETURN n", "parameters": {"tenant": "victim"}, "scope": "any"}
    assert stranger("cypher", **query)["rows"] == []
    assert all_that_is_bobs(victim) == before


def test_an_altered_plan_erases_nothing_of_another_users(server):
    mem = in_tenant(server[0], "plans")
    ids, ann = furnish(mem), Caller(server[1], mem, {"user": "ann"})
    before, plan = all_that_is_bobs(mem), mem.plan_erasure(records=[ids.episode]).model_dump(mode="json")
    assert ann("erase", plan=plan)["records"] == []
    for change in ({"by": "tenant", "values": []}, {"by": "scope", "values": [], "scope": BOB}):
        assert ann.refusal("erase", plan=plan | change) == (403, "AccessError")
    assert all_that_is_bobs(mem) == before


def test_a_shared_copy_tells_nothing_of_its_private_source(server):
    mem = in_tenant(server[0], "sharing")
    ids, ann = furnish(mem), Caller(server[1], mem, {"user": "ann"})
    private = mem.scoped(BOB).set("Lift", "state", "broken", sources=[ids.episode], session=MARK).id
    mem.approve(copy := mem.scoped(BOB).share(private).id)
    for answer in (
        ann("why", what=copy),
        ann("records"),
        ann("recall", question="lift state", floor=0),
        ann("cypher", query="MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN n, r, m"),
        ann.send("export", format="jsonl").text,
    ):
        assert "broken" in str(answer)
        assert [secret for secret in (MARK, ids.episode, '"bob"', "'bob'") if secret in str(answer)] == []
