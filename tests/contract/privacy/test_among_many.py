"""A subject's rights cost what their view holds, whatever the other users hold or have done."""

import pytest

import whilom
from support.ticks import Clock
from support.watching import rows_read
from whilom.engine.bookkeeping import served_index, shelves
from whilom.queries.privacy import recipients

OWN = {"user": "u0"}


def join(mem, number):
    with mem.scoped(user=f"u{number}").batch() as batch:
        said = batch.remember("I live in Lyon, says the user.", session="chat", metadata={"role": "user"})
        batch.set("user", "city", "Lyon", sources=[said.id])
        batch.set("user", "email", f"box{number}@example.com")
        batch.alias("user", f"Name{number} Family{number}")
    mem.scoped(user=f"u{number}").acting_as(f"agent{number % 3}").facts("user")


def costs(place, users):
    """The first user's calls, as theirs are the spellings that the others use. Every third other is restricted."""
    mem = place.open(embedder=None, clock=Clock())
    for number in range(users):
        join(mem, number)
    for number in range(2, users, 3):
        mem.restrict("user", scope={"user": f"u{number}"})
        mem.erase(scope={"user": f"u{number + 1}"}, scrub=False)
    mem._connection.reads.flush()
    issued, last = [], mem.scoped(user=f"u{users - 1}")
    waiting = last.set("user", "city", "Nice", trust="untrusted")
    calls = {
        "write": lambda: mem.scoped(OWN).set("user", "job", "Baker"),
        "approve": lambda: last.approve(waiting.id),
        "access": lambda: mem.access("user", scope=OWN),
        "access by name": lambda: mem.access("u0"),
        "plan": lambda: mem.plan_erasure(subject="user", scope=OWN),
        "plan a session": lambda: mem.plan_erasure(session="chat", scope=OWN),
        "restrict": lambda: mem.restrict("user", scope=OWN),
        "restrictions": lambda: mem.scoped(OWN).restrictions(),
        "unrestrict": lambda: mem.unrestrict("user", scope=OWN),
        "erase": lambda: issued.append(mem.erase(subject="user", scope=OWN, scrub=False)),
        "verify": lambda: mem.verify(issued[0], subject="user", scope=OWN),
        "recipients": lambda: mem.recipients(issued[0]),
        "erase a scope": lambda: issued.append(mem.erase(scope={"user": "u1"}, scrub=False)),
        "verify a scope": lambda: mem.scoped(user="u1").verify(issued[1]),
    }
    found = {name: rows_read(mem, call) for name, call in calls.items()}
    assert [len(receipt.records) for receipt in issued] == [7, 4]
    assert mem.check().ok
    return found


def test_no_call_reads_more_among_more_users(make_place, monkeypatch):
    monkeypatch.setattr(served_index, "BATCH", 1)
    monkeypatch.setattr("whilom.engine.timeline.rewriting._PAGE", 10)
    monkeypatch.setattr("whilom.runtime.deferred._DELAY", 3600)
    few, many = (costs(make_place("sqlite"), users) for users in (14, 44))
    # Where a random id falls in an index decides whether it has neighbours there.
    assert {name: (few[name], rows) for name, rows in many.items() if rows > 1.1 * few[name] + 8} == {}


def test_a_users_write_costs_no_more_when_more_of_their_namesakes_are_restricted(make_place):
    def cost(restricted):
        mem = make_place("sqlite").open(embedder=None, audit_reads=False)
        users = [mem.scoped(user=f"u_{number:04}") for number in range(restricted + 1)]
        for user in users:
            user.remember("Hello.", author="Sam", metadata={"role": "user"})
        for user in users[1:]:
            mem.restrict(user.scope["user"])
        assert [bool(list(user.records())) for user in users] == [True] + [False] * restricted
        return rows_read(mem, lambda: users[0].remember("Me again.", author="Sam", metadata={"role": "user"}))

    assert cost(16) < 2 * cost(4)


def test_erasing_a_rare_spelling_reads_only_some_of_the_records_that_have_the_usual_one(make_place):
    def cost(others):
        mem = make_place("sqlite").open(embedder=None, audit_reads=False)
        with mem.scoped(user="u1").batch() as batch:
            for number in range(others):
                batch.set("user", f"p{number}", number)
        mem.scoped(OWN).set("USER", "city", "Nice")
        mem.scoped(user="u2").set("User", "city", "Lyon")
        rows = rows_read(mem, lambda: mem.erase(scope=OWN, scrub=False))
        assert [fact.subject for fact in mem.scoped(user="u2").facts()] == ["User"]
        return rows

    assert cost(900) == cost(600)


def test_calling_oneself_user_lays_no_claim_to_other_users_addresses(make_place):
    mem = make_place("sqlite").open(embedder=None)
    for number in range(2):
        join(mem, number)
    plan = mem.plan_erasure(subject="u0")
    assert (plan.contacts, plan.possible, "box1" in plan.model_dump_json()) == (("box0@example.com",), (), False)


def test_a_name_too_long_to_be_a_label_is_erased_too(make_place):
    mem, name = make_place("sqlite").open(embedder=None), "\U00020000" * 1_000
    own = mem.note("Hello.", author=name)
    assert mem.erase(subject=name).records == (own.id,)


def test_verifying_in_a_scope_finds_what_is_left_there_and_an_altered_entry(mem):
    join(mem, 0)
    join(mem, 1)
    receipt = mem.erase(subject="user", scope=OWN)
    assert mem.verify(receipt, subject="user", scope=OWN).ok
    late = mem.scoped(OWN).scoped(team="t").set("user", "city", "Nice")
    assert mem.verify(receipt, subject="user", scope=OWN).remaining == (late.id,)
    entry = f"{int(receipt.audit_head.partition(':')[0]) + 1:015}"
    mem._connection.store.write(mem.tenant, lambda tx: tx.put_items(shelves.AUDIT, {entry: None}))
    assert "audit log is broken" in mem.scoped(OWN).verify(receipt).problems[0]


@pytest.mark.parametrize(("kind", "days"), [("sqlite", 0), ("sqlite", 1), ("neo4j", 1)])
def test_the_index_gives_the_recipients_that_the_whole_log_does(make_place, clock, monkeypatch, tmp_path, kind, days):
    monkeypatch.setattr(served_index, "BATCH", 4)
    monkeypatch.setattr(served_index, "_MOST_LISTED", 3)
    monkeypatch.setattr(recipients, "_ENTRIES_PER_LOOKUP", 0)
    mem, everyone = make_place(kind).open(embedder=None, clock=clock), []
    for number in range(3):
        join(mem, number)
        mem.scoped(whilom.ANY).acting_as("analyst").facts()
        mem.scoped(whilom.ANY).acting_as(f"backup{number}").export(tmp_path / f"{number}.jsonl")
        mem.scoped(OWN).acting_as("agent0").facts("user", "city")
        everyone.append(f"u{number}")
        if days and not number:
            mem._connection.reads.flush()
            clock.time = clock.time.replace(day=5)
            mem.set_audit_retention(days)
    everyone.append(mem.erase(subject=everyone.pop(), scrub=False))
    mem._connection.reads.close()

    def logged():
        return [[who for who in mem.recipients(user) if who.actor] for user in everyone]

    with monkeypatch.context() as patch:
        patch.delattr(recipients, "_from_the_whole_log")
        indexed = logged()
    monkeypatch.setattr(recipients, "_from_the_index", lambda *given: None)
    assert indexed == logged()
    assert {"agent1", "analyst", "backup2"} <= {who.actor for who in indexed[1]}
    assert "backup0" not in {who.actor for who in indexed[1]}
    # Once entries are dropped, the log can't show that a copy came before the records.
    assert {who.actor for who in indexed[2]} == {"agent2", "analyst", "backup2", *["backup1"] * days}
