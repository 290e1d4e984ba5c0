"""The routes for looking round a memory: overview, scopes, conversations and turns."""

import pytest

import whilom
from support.serving import Caller
from whilom.access.overviews import Overviews
from whilom.queries.overview import contents, newest
from whilom.runtime.handle import Handle

ANN, ANNA = {"user": "ann"}, {"user": "anna"}


def looking(mem):
    handle = Handle.of(mem)
    return Overviews(handle.connection, handle.caller)


def chat(mem, user, city):
    own = mem.scoped(user=user)
    turn = own.remember(f"My brother Dave lives in {city}.", author=user.title(), session="chat")
    own.set("Dave", "lives_in", city, sources=[turn.id])
    own.remember("Good to know.", session="chat", metadata={"role": "assistant"})
    return turn.id


def names(overview):
    return {kind.name: sorted((one.name, *one.scope.values()) for one in kind.entities) for kind in overview.types}


def test_every_store_lists_users_types_documents_and_each_turns_facts(place, tmp_path):
    calendar = ["2024-01-01"]
    mem = place.open(embedder=None, clock=lambda: calendar[-1])
    mem.declare({"lives_in": {"subject": "Person", "object": "City", "inverse": "home_of"}})
    mem.add("Lyon", "home_of", "Eve")
    turn, _ = chat(mem, "ann", "Lyon"), chat(mem, "anna", "Oslo")
    mem.scoped(user="zed", agent="help").remember("Hello?", author="Zed Ali")
    calendar.append("2024-06-01")
    mem.scoped(ANN).set("Dave", "lives_in", "Rome")
    for text in ("Old.", "New."):
        (file := tmp_path / "terms.md").write_text(f"# Terms\n\n{text}")
        mem.import_file(file)
    look = looking(mem.scoped(whilom.ANY))

    found = look.overview()
    assert (found.scopes, found.users, found.turns, found.predicates) == (4, 3, 5, {"lives_in": 4})
    assert names(found) == {
        "Person": [("Dave", "ann"), ("Dave", "anna"), ("Eve",)],
        "City": [("Lyon",), ("Oslo", "anna"), ("Rome", "ann")],
    }
    assert [(one.title, one.version) for one in found.documents] == [("Terms", "2")]
    assert [one.record.text for one in look.turns(found.documents[0].id).items] == ["New."]
    assert [one.object for one in found.changes[:2]] == ["Rome", "Oslo"]

    for search in ("ZE", "Ali", "agent=help"):
        assert [(one.scope["user"], one.turns, one.claims) for one in look.scopes(search).items] == [("zed", 1, 0)]
    first = look.scopes("ann", limit=1)
    rest = look.scopes("ann", after=ANN)
    assert [(page.items[0].scope, page.more) for page in (first, rest)] == [(ANN, True), (ANNA, False)]
    assert [look.scopes(after=after, limit=1).items[0].scope.get("user") for after in (None, {})] == [None, "zed"]
    assert [one.opening for one in look.conversations({"user": "zed"}).items] == ["Hello?"]

    said, reply = look.turns(turn).items
    assert [(fact.object, fact.valid_to.month) for fact in said.facts if fact.predicate == "lives_in"] == [("Lyon", 6)]
    assert (said.speaker, reply.speaker, reply.facts) == ("Ann", "assistant", ())
    assert (look.turns(turn, limit=1).more, look.turns(turn, skip=1).items) == (True, (reply,))

    then = {"known_at": "2024-02-01"}
    assert (look.overview(**then).facts, look.overview(**then).documents) == (3, ())
    assert [fact.valid_to for fact in look.conversations(ANN, **then).facts] == [None]
    assert look.turns(turn, **then).items[0].facts[0].valid_to is None
    assert look.scopes(known_at="2023").items == look.conversations(ANN, known_at="2023").items == ()
    assert look.overview(known_at="2023").scopes == 0


def everything(caller, turn):
    asked = [("overview", {}), ("scopes", {}), ("scopes", {"search": "ann"}), ("turns", {"id": turn})]
    asked += [("conversations", {"of": of}) for of in (ANN, ANNA, {})]
    return [caller.send(route, scope="any", **given).json() for route, given in asked]


@pytest.mark.parametrize("scope", [ANN, {"user": "ann", "agent": whilom.ANY}])
def test_a_users_token_is_answered_the_same_whatever_another_user_stores(client, local, scope, tmp_path):
    turn, ann = chat(local, "ann", "Lyon"), Caller(client, local, scope)
    before = everything(ann, turn)
    theirs = chat(local, "anna", "Oslo")
    (file := tmp_path / "diary.md").write_text("# Diary\n\nOslo.")
    local.scoped(ANNA).import_file(file)
    unlabelled = local.remember("I live in Oslo.", author="Anna", extract=True)
    assert unlabelled.extraction.verdicts[0].id
    assert everything(ann, turn) == before
    assert [ann.refusal("turns", id=id)[0] for id in (theirs, unlabelled.id)] == [404, 404]


def test_a_restricted_or_erased_user_is_in_no_list_or_count(client, local):
    turn, admin = chat(local, "ann", "Lyon"), Caller(client, local, whilom.ANY)
    before = everything(admin, turn)
    chat(local, "anna", "Oslo")
    for take_away in (local.restrict, local.erase):
        take_away(subject="anna")
        after = everything(admin, turn)
        assert after[1:] == before[1:]
        assert after[0] | {"records": 0} == before[0] | {"records": 0}


def test_what_waits_in_quarantine_is_marked_beside_its_turn_and_counted_nowhere(local):
    turn = local.scoped(ANN).remember("Acme is on Gold.", trust="untrusted").id
    local.scoped(ANN).set("Acme", "plan", "Gold", sources=[turn])
    look = looking(local.scoped(ANN))
    found, (said,) = look.overview(), look.turns(turn).items
    assert (found.facts, found.types, found.changes, look.scopes().items[0].claims) == (0, (), (), 0)
    assert (said.record.trust, said.claims[0].trust, said.facts) == ("untrusted", "untrusted", ())


def test_each_read_is_audited_with_the_records_that_it_shows(client, local):
    turn, _ = chat(local, "ann", "Lyon"), chat(local, "anna", "Oslo")
    everything(Caller(client, local, ANN), turn)
    entries = Caller(client, local, whilom.ANY)("audit_log")["items"]
    shown = {entry["action"]: set(entry["served"]) for entry in reversed(entries)}
    (claim,) = local.scoped(ANN).claims()
    assert shown["overview"] == {claim.id}
    assert turn in shown["scopes"]
    assert {turn, claim.id} <= shown["conversations"] & shown["turns"]
    assert set().union(*shown.values()).isdisjoint(record.id for record in local.scoped(ANNA).records())


def test_a_large_store_is_summed_up_from_its_latest_records_and_says_so(local, monkeypatch):
    for name, most in (("_SCOPES_READ", 3), ("_SCOPES_COUNTED", 5)):
        monkeypatch.setattr(contents, name, most)
    monkeypatch.setattr(newest, "_PAGE", 4)
    for number in range(12):
        chat(local, f"user{number}", f"City {number}")
    found = looking(local.scoped(whilom.ANY)).overview()
    assert (found.users, found.scopes_complete, found.records, found.complete) == (5, False, 9, False)
    assert [one.object for one in found.changes] == ["City 11", "City 10", "City 9"]
    own = looking(local.scoped(user="user0")).overview()
    assert (own.users, own.facts, own.complete) == (1, 1, True)


def test_a_refused_suggestion_stays_away_in_its_scope_until_its_name_is_erased(mem):
    ann, anna = mem.scoped(ANN), mem.scoped(ANNA)
    for own in (ann, anna):
        own.add("Initech", "located_in", "Lyon")
        own.add("Initech Ltd", "located_in", "Oslo")
        own.add("Dave", "allergic_to", "Nuts")
    before, facts = anna.suggest_schema(), ann.history()
    (merge,), declared = before.merges, before.declarations[0]
    ann.retract(ann.alias(merge.name, merge.other, trust="untrusted").id)
    ann.reject(ann.declare({declared.predicate: declared.keys}, trust="untrusted").id)

    after = ann.suggest_schema()
    assert (after.merges, after.declarations, len(after.refused)) == ((), before.declarations[1:], 2)
    assert (anna.suggest_schema(), ann.history(), ann.quarantined()) == (before, facts, [])
    ann.erase(subject="Initech Ltd")
    assert "Ltd" not in repr([ann.suggest_schema(), list(ann.records())])
    assert [fact.object for fact in ann.facts("Initech")] == ["Lyon"]
