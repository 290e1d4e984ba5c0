"""What is particular to Neo4j: the graph that analysts see, and connecting."""

import re
import socket
import threading
from datetime import date

import pytest
from neo4j import GraphDatabase, Session, Transaction

import whilom
from support.children import FORKS, in_child
from support.ticks import objects, utc
from whilom.adapters.stores.neo4j.writes import RECENT
from whilom.engine.erasure import erase
from whilom.engine.model.records import Match


@pytest.fixture
def place(make_place):
    return make_place("neo4j")


@pytest.fixture
def driver(place):
    with GraphDatabase.driver(place.location, auth=place.auth, notifications_min_severity="OFF") as driver:
        yield driver


@pytest.fixture
def cypher(place, driver):
    return lambda query: [tuple(row) for row in driver.execute_query(query, tenant=place.tenant).records]


def test_plain_cypher_answers_as_of(mem, cypher):
    mem.set("Acme", "plan", "Basic", valid_to="2024-06-01")
    pro = mem.set("ACME", "Plan", "Pro", valid_from="2024-06-01T02:00+02:00", trust="verified")
    query = """MATCH (a:Entity {tenant: $tenant})-[f:FACT {predicate: 'plan'}]->(b:Entity)
        WHERE (f.valid_from IS NULL OR f.valid_from <= datetime('WHEN'))
          AND (f.valid_to IS NULL OR datetime('WHEN') < f.valid_to)
        RETURN a.name, b.name, f.valid_from = datetime('2024-06-01T00:00Z'), f.trust, f.scope, f.claims"""
    assert cypher(query.replace("WHEN", "2024-05-31T23:59Z"))[0][:3] == ("Acme", "Basic", None)
    assert cypher(query.replace("WHEN", "2024-06-01T00:00Z")) == [("Acme", "Pro", True, "verified", "{}", [pro.id])]


def test_values_are_native_and_leave_with_their_facts(mem, cypher):
    for value in (5, True, whilom.Literal("x"), date(2024, 3, 1), utc(2024, 3, 1)):
        last = mem.add("Acme", "has", value)
    query = "MATCH (v:Value {tenant: $tenant}) RETURN valueType(v.value) ORDER BY valueType(v.value)"
    kinds = [kind.removesuffix(" NOT NULL") for (kind,) in cypher(query)]
    assert kinds == ["BOOLEAN", "DATE", "INTEGER", "STRING", "ZONED DATETIME"]
    mem.retract(last.id)
    assert len(cypher(query)) == 4


def test_lineage_is_relationships_and_everything_carries_its_tenant(mem, cypher):
    call = mem.remember("We moved.", author="Priya")
    mem.set("Acme", "seats", 5, sources=[mem.note("Moved.", sources=[call.id], about=["Acme"]).id])
    assert cypher(
        """MATCH (e:Entity {tenant: $tenant})<-[:ABOUT]-(:Record:Claim)-[:DERIVED_FROM]->(n:Record:Note)
        -[:DERIVED_FROM]->(s:Record:Episode), (n)-[:ABOUT]->(e) RETURN e.name, s.author, s.recorded_at.year"""
    ) == [("Acme", "Priya", 2030)]
    assert cypher("MATCH ({tenant: $tenant})-[r]-(n) RETURN DISTINCT r.tenant, n.tenant") == [(mem.tenant,) * 2]


def test_aliased_entities_share_their_relationships(mem, cypher):
    mem.set("Priya", "city", "Paris", valid_from="2020")
    mem.set("P. Nair", "city", "Lyon", valid_from="2024")
    mem.alias("Priya", "P. Nair")
    query = "MATCH (a {tenant: $tenant})-[f:FACT]->(b) RETURN a.name, b.name, f.valid_to.year ORDER BY f.valid_from"
    assert cypher(query) == [("Priya", "Paris", 2024), ("Priya", "Lyon", None)]


def test_constraints_and_indexes_are_made_on_first_open(mem, cypher):
    states = dict(cypher("SHOW INDEXES YIELD name, state WHERE name STARTS WITH 'whilom_'"))
    assert set(states.values()) == {"ONLINE"}
    assert {"whilom_fact_subject", "whilom_claim_object", "whilom_words"} <= states.keys()
    assert ("whilom_record_id",) in cypher("SHOW CONSTRAINTS YIELD name")


def test_check_finds_and_repairs_an_edit_made_in_cypher(mem, cypher):
    mem.set("Acme", "plan", "Basic", valid_from="2023")
    cypher("MATCH ()-[f:FACT {tenant: $tenant}]->() SET f.valid_to = datetime('2024-01-01T00:00Z')")
    report = mem.check(repair=True)
    assert [fact.valid_to for fact in (*report.unexpected, *report.missing)] == [utc(2024, 1, 1), None]


def test_a_newer_format_is_refused(place, mem, cypher, monkeypatch):
    # The release is made older, not the store newer, since other tests are opening the same server.
    ((stored,),) = cypher("MATCH (s:WhilomStore) RETURN s.format")
    monkeypatch.setattr("whilom.adapters.stores.neo4j.store.FORMAT", stored - 1)
    with pytest.raises(whilom.FormatError, match="Upgrade"):
        place.open()


def test_credentials_come_from_the_environment_and_the_database_from_the_path(place, mem, monkeypatch):
    mem.set("Acme", "plan", "Basic")
    monkeypatch.setenv("WHILOM_NEO4J_USER", place.auth[0])
    monkeypatch.setenv("WHILOM_NEO4J_PASSWORD", place.auth[1])
    with whilom.open(place.location.replace("neo4j://", "bolt://") + "/neo4j", tenant=place.tenant) as again:
        assert objects(again.facts()) == ["Basic"]
    with pytest.raises(whilom.StoreError, match="nosuch"):
        whilom.open(place.location, database="nosuch", timeout=0)


def test_a_wrong_password_is_named_but_not_shown(place):
    with pytest.raises(whilom.StoreError, match="refused the user name or password") as raised:
        whilom.open(place.location, auth=("neo4j", "wrong-secret"))
    assert "wrong-secret" not in str(raised.value)


def test_a_server_that_is_not_there_is_a_clear_error():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(whilom.UnavailableError, match="can't be reached"):
            whilom.open(f"neo4j://127.0.0.1:{silent.getsockname()[1]}")


@FORKS
def test_a_forked_child_neither_uses_nor_closes_its_parents_connections(place):
    mem = place.open(audit_reads=False)
    mem.set("Acme", "plan", "Basic")

    def connection():
        own = "SHOW TRANSACTIONS YIELD connectionId, metaData WHERE metaData.test = $tag RETURN connectionId"
        with mem._connection.store._session() as session, session.begin_transaction({"test": mem.tenant}) as tx:
            return tx.run(own, tag=mem.tenant).single()[0]

    def child():
        mem.add("Acme", "uses", "SSO")
        return connection()

    parents = connection()
    assert in_child(child) != parents
    in_child(mem.close)
    assert connection() == parents
    assert objects(mem.facts("Acme")) == ["Basic", "SSO"]


@pytest.fixture
def sent(monkeypatch):
    """The statements that this thread sends."""
    statements, thread = [], threading.current_thread()
    for runner in (Session, Transaction):

        def run(self, cypher, *args, real=runner.run, **options):
            if threading.current_thread() is thread:
                statements.append((cypher, options))
            return real(self, cypher, *args, **options)

        monkeypatch.setattr(runner, "run", run)
    return statements


def test_a_write_is_a_few_statements_whatever_it_changes(mem, sent):
    mem.set("Acme", "plan", "Pro", valid_from="2022")
    mem.set("Acme", "plan", "Basic", valid_from="2023")
    sent.clear()
    report = mem.set("Acme", "plan", "Pro", valid_from="2024")
    assert (objects(report.removed), objects(report.added)) == (["Basic"], ["Basic", "Pro"])
    assert len(sent) == 3


def test_a_new_name_that_resembles_none_costs_a_write_no_search(mem, sent):
    mem.set("Acme", "plan", "Basic", valid_from="2023")
    sent.clear()
    assert mem.set("Acme", "plan", "Basics", valid_from="2024").similar[0].candidates == ("Basic",)
    sent.clear()
    mem.set("Acme", "plan", "Pro", valid_from="2025")
    assert len(sent) == 3


def test_a_lookup_is_one_statement_and_sees_what_another_process_wrote(place, sent):
    mem, other = place.open(audit_reads=False), place.open()
    mem.set("Acme", "plan", "Basic", valid_from="2023")
    sent.clear()
    assert (objects(mem.facts("Acme", "plan")), len(sent)) == (["Basic"], 1)
    other.alias("Acme", "ACME Inc")
    other.set("ACME Inc", "plan", "Pro", valid_from="2024")
    assert objects(mem.facts("Acme", "plan")) == ["Pro"]


def test_a_read_of_what_changes_in_place_is_confirmed_by_a_later_statement(place, sent):
    """Within one statement, Neo4j can show a commit's change to a record before its change to the tenant."""
    mem = place.open(audit_reads=False)
    told = mem.set("Acme", "plan", "Basic")
    for read in (lambda tx: tx.records("id", [told.id]), lambda tx: tx.claims([Match("e:acme")])[0]):
        sent.clear()
        assert [record.id for record in mem._connection.store.read(mem.tenant, read)] == [told.id]
        assert [text.endswith("RETURN properties(t)") for text, _ in sent] == [False, True]


def steps(plan):
    return [plan, *(step for child in plan.get("children", ()) for step in steps(child))]


def test_a_page_reads_no_further_than_its_end(driver, mem, sent):
    with mem.batch() as batch:
        for number in range(100, 400):
            batch.set(f"Account {number}", "plan", "Pro")

    def pages(tx):
        matches = (Match(), Match(predicate="p:plan", scope="{}"), Match(object="e:pro", since=0))
        found = [
            tx.pairs(m, from_claims=claims, after=("e:account 101", "p:plan"), limit=2)
            for m in matches
            for claims in (0, 1)
        ]
        return found, len(tx.records("all", after=1, limit=2))

    sent.clear()
    page = [("e:account 102", "p:plan"), ("e:account 103", "p:plan")]
    assert mem._connection.store.read(mem.tenant, pages) == ([page] * 6, 2)
    for text, given in list(sent):
        profile = driver.execute_query(f"PROFILE {text}", given).summary.profile
        assert sum(step["dbHits"] for step in steps(profile)) < 150, text


def test_the_words_that_wait_are_found_and_indexed_without_reading_the_older_records(driver, mem, sent):
    for size in (8 * RECENT, RECENT):
        with mem.batch() as batch:
            for number in range(size):
                batch.note(f"Order {number} was late.")
    sent.clear()
    told = mem.note("Priya rang.")
    assert [each.record.id for each in mem.plan_erasure(subject="Priya").possible] == [told.id]

    waiting = [(text, given) for text, given in sent if {"words", "search"} & given["given"].keys()]
    # The write, and the searches for the word and for a user with that label.
    assert len(waiting) == 3
    with driver.session() as session:
        for text, given in waiting:
            only = {key: value for key, value in given["given"].items() if key not in ("records", "items", "head")}
            with session.begin_transaction() as tx:
                profile = tx.run(f"PROFILE {text}", given=only).consume().profile
                tx.rollback()
            assert max(step.get("rows", 0) for step in steps(profile)) <= RECENT, text


def test_no_statement_scans_or_starts_from_an_index_that_other_tenants_share(driver, mem, sent):
    call = mem.remember("Priya moved.", author="Priya", session="s1", key="call")
    for year in range(2020, 2023):
        mem.set("Priya", "city", f"City {year}", valid_from=year, sources=[call.id])
    mem.alias("Priya", "P. Nair")
    mem.retract(mem.add("Sam", "knows", "Priya").id)
    assert all((mem.facts(), mem.facts(predicate="city"), mem.facts(object="City 2022"), mem.history("Priya")))
    assert mem.verify(mem.erase(subject="Priya")).ok

    plans = [driver.execute_query(f"EXPLAIN {text}", given).summary.plan for text, given in dict(sent).items()]
    starts = [step for plan in plans for step in steps(plan) if re.search("Scan|Seek", step["operatorType"])]
    assert len(starts) > 30
    # This server has statistics. A new one has none, and then any other hint may be planned as a scan.
    assert [text for text, _ in sent if re.search("USING INDEX (?!SEEK)", text)] == []
    for start in starts:
        operator, details = start["operatorType"], start["args"].get("Details", "")
        assert "ByElementIdSeek" in operator or ("IndexSeek" in operator and "tenant = " in details), start


def test_an_erasure_leaves_nothing_in_the_graph_and_deletes_only_after_its_last_seek(mem, cypher, sent):
    mem.set("Priya", "age", 40, sources=[mem.remember("Hello.", author="Priya").id])
    mem.add("Priya", "knows", "Sam")
    nodes = cypher("MATCH (n:Entity|Value|Predicate|Record {tenant: $tenant}) RETURN elementId(n)")
    sent.clear()
    mem._connection.store.write(mem.tenant, lambda tx: erase.erase(tx, tx.records("all")))
    deleting = [bool({"dead_nodes", "dead_facts"} & options["given"].keys()) for _, options in sent]
    assert deleting == [False] * (len(sent) - 1) + [True]
    assert len(nodes) == 8
    assert cypher(f"MATCH (n) WHERE elementId(n) IN {[element for (element,) in nodes]} RETURN n") == []


def test_words_are_found_in_a_copy_with_gaps_and_not_once_their_record_is_deleted(place, tmp_path):
    with whilom.open(tmp_path / "source.db", tenant=place.tenant, embedder=None) as source:
        for author, count in (("Ann", 1), ("Gap", RECENT + 1), ("Ann", 1)):
            with source.batch() as batch:
                for _ in range(count):
                    batch.remember("A walrus.", author=author)
        source.erase(subject="Gap")
    whilom.copy(tmp_path / "source.db", place.location, target_auth=place.auth)
    mem = place.open()
    mem.remember("A new walrus.")

    def deleting(tx):
        found = tx.records("words", ["walrus"])
        tx.delete_records(found)
        return len(found), tx.records("words", ["walrus"])

    assert mem._connection.store.write(mem.tenant, deleting) == (3, [])


def test_words_are_found_before_and_after_they_enter_the_full_text_index(mem, cypher):
    def found():
        return len(mem.plan_erasure(subject="Walrus").possible)

    mem.remember("A walrus.")
    mem.remember("No walruses, or seawalrus.")
    waiting = "MATCH (r:Record {tenant: $tenant}) RETURN count(r.recent_words)"
    assert (found(), cypher(waiting)) == (1, [(2,)])
    for size, expected in ((RECENT - 2, RECENT), (1, 0), (1, 1), (RECENT, 0)):
        before = found()
        with mem.batch() as batch:
            for _ in range(size):
                batch.remember("Another walrus")
        assert (found() - before, cypher(waiting)) == (size, [(expected,)])
