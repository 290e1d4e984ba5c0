"""A query can't write, read files or run away, on either route."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import whilom
from whilom.adapters.cypher.embedded import Projection
from whilom.adapters.cypher.sandbox import Sandbox
from whilom.engine.cypher.results import CypherError, CypherTimeoutError
from whilom.workflows.cypher import _projections_of

RUNAWAY = "RETURN reduce(t = 0, a IN range(1, 90000) | t + reduce(u = 0, b IN range(1, 90000) | (u + a * b) % 7))"
# Neo4j finishes an expression even after its query is stopped, and RUNAWAY would take a core from the later tests.
LONG = RUNAWAY.replace("90000", "15000")
NAMES = "MATCH (e:Entity {tenant: $tenant}) RETURN e.name AS name ORDER BY name"
TOLD = [{"name": "Acme"}, {"name": "Basic"}]


@pytest.fixture(params=["projection", "native"])
def ask(request, make_place):
    native = request.param == "native"
    mem = make_place("neo4j" if native else "sqlite").open()
    mem.set("Acme", "plan", "Basic")
    yield lambda query, **options: mem.cypher(query, all_tenants=native, **options)
    assert mem.cypher(NAMES, all_tenants=native) == TOLD
    assert mem.check().ok


@pytest.fixture
def local():
    with whilom.open(":memory:") as mem:
        mem.set("Acme", "plan", "Basic")
        yield mem


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def children(mem):
    pool = _projections_of(mem._connection)
    return [lease.projection.pid for lease in (*pool._idle, *pool._busy)]


def test_writes_are_refused(ask):
    mine = "MATCH (e:Entity {tenant: $tenant})"
    for query in (
        "CREATE (:Entity {tenant: $tenant, name: 'New'})",
        "merge (:Entity {tenant: $tenant, name: 'New'})",
        f"{mine} /* just looking */ SET e.name = 'New' RETURN e",
        f"{mine} REMOVE e.name",
        f"{mine} DETACH DELETE e",
        f"{mine} CALL (e) {{ SET e.name = 'New' }} RETURN e",
        f"{mine} FOREACH (x IN [1] | SET e.name = 'New')",
        "RETURN 1 AS x UNION CREATE (:Entity {tenant: $tenant, name: 'New'}) RETURN 1 AS x",
        "CREATE INDEX whilom_test_index FOR (e:Nothing) ON (e.nothing)",
    ):
        with pytest.raises(CypherError, match="only reads"):
            ask(query)
    with pytest.raises(CypherError, match=r"db\.createLabel"):
        ask("CALL db.createLabel('WhilomTest')")


def test_a_file_cannot_be_loaded(ask, tmp_path):
    (file := tmp_path / "private.csv").write_text("PANGOLIN\n")
    load = f"LOAD CSV FROM '{file.as_uri()}' AS row RETURN row"
    for query in (load, f"CALL () {{ {load} }} RETURN row", load.replace("LOAD ", "load /* it */ ")):
        with pytest.raises(CypherError, match="LOAD CSV is refused"):
            ask(query)


def test_a_subquery_inside_an_expression_can_neither_load_a_file_nor_call_a_procedure(ask, tmp_path):
    (file := tmp_path / "private.csv").write_text("PANGOLIN\n")
    load = f"CSV FROM '{file.as_uri()}' AS row RETURN row"
    for inner, named in {
        f"LOAD {load}": "LOAD CSV",
        f"load // it\n{load}": "LOAD CSV",
        rf"LO\u0041D {load}": "escape",
        "CALL db.awaitIndexes(1) RETURN 1 AS one": "db.awaitIndexes",
        "call `db` . `awaitIndexes`(1) RETURN 1 AS one": "db.awaitIndexes",
    }.items():
        for outer in ("[i IN [1] | COLLECT {{ {} }}]", "CASE WHEN rand() < 2 THEN COUNT {{ {} }} END"):
            with pytest.raises(CypherError, match=named):
                ask(f"RETURN {outer.format(inner)} AS found")


def test_words_that_only_look_like_a_refused_clause_are_let_through(ask):
    query = r"WITH {call: 1} AS call WHERE call.call = 1 RETURN call.call AS load, 'LOAD CSV \u00e9' AS csv // CALL a.b"
    assert ask(query) == [{"load": 1, "csv": "LOAD CSV é"}]


def test_a_plan_can_be_asked_for_after_a_comment(make_place):
    assert "db hits" in make_place("neo4j").open().cypher("// Why?\nPROFILE RETURN 1", all_tenants=True).columns


def test_the_engine_itself_cannot_open_a_file(tmp_path):
    (file := tmp_path / "private.csv").write_text("PANGOLIN\n")
    load = f"LOAD CSV FROM '{file.as_uri()}' AS row RETURN row"
    # Unconfined, it can. In a process of its own, since it can't be loaded beside torch.
    unconfined = "import kglite, sys; print(kglite.KnowledgeGraph().cypher(sys.argv[1]).to_list())"
    assert subprocess.check_output([sys.executable, "-c", unconfined, load], text=True) == "[{'row': ['PANGOLIN']}]\n"
    sandbox = Sandbox()
    try:
        status, detail = sandbox.ask(("query", (), [load], [], {}, 30, 10), 60)
    finally:
        sandbox.close()
    assert status == "error"
    assert "Too many open files" in detail


def test_a_runaway_query_is_stopped(ask):
    with pytest.raises(CypherTimeoutError, match=r"0\.3 s"):
        ask(LONG, timeout=0.3)


def test_ctrl_c_stops_the_query(ask):
    ask(NAMES)
    timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    # A shell starts a background job with this signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            ask(LONG, timeout=600)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_a_stopped_query_does_not_go_on_running_in_neo4j(make_place):
    mem = make_place("neo4j").open()
    runaway = f"UNWIND range(1, 900000) AS a UNWIND range(1, 900000) AS b RETURN sum(a % b) // {mem.tenant}"
    with pytest.raises(CypherTimeoutError):
        mem.cypher(runaway, all_tenants=True, timeout=0.5)
    others = "SHOW TRANSACTIONS YIELD currentQuery AS q, status WHERE q CONTAINS $tenant AND status = 'Running'"
    assert mem.cypher(others, all_tenants=True) == []


def test_too_many_rows_is_an_error_and_never_a_shorter_answer(ask):
    assert len(ask("UNWIND range(1, 5) AS n RETURN n", max_rows=5)) == 5
    with pytest.raises(whilom.LimitError, match="more than 4 rows"):
        ask("UNWIND range(1, 5) AS n RETURN n", max_rows=4)


def test_only_all_tenants_sees_another_tenant_on_neo4j(make_place):
    place = make_place("neo4j")
    mem, other = place.open(), place.open("-b")
    other.remember("Zebra")
    query = "MATCH (r:Episode {tenant: $other}) RETURN r", {"other": other.tenant}
    assert mem.cypher(*query) == []
    (row,) = mem.cypher(*query, all_tenants=True)
    assert (row["r"]["text"], row["r"].labels, "words" in row["r"]) == ("Zebra", ("Episode", "Record"), False)
    with pytest.raises(whilom.InputError, match="known_at"):
        mem.cypher(*query, all_tenants=True, known_at="2020")


def test_the_native_route_describes_its_schema_and_plans(make_place):
    mem = make_place("neo4j").open()
    mem.set("Acme", "plan", "Basic")
    assert {"label": "Entity"} in mem.cypher("CALL db.labels()", all_tenants=True)
    assert mem.cypher(f"PROFILE {NAMES}", all_tenants=True)[0]["rows"] == 2


def test_the_child_is_kept_until_a_drop(local):
    local.cypher(NAMES)
    (first,) = children(local)
    local.cypher(NAMES)
    assert children(local) == [first]
    local.set("Acme", "plan", "Pro")
    assert len(local.cypher(NAMES)) == 3
    assert (children(local), running(first)) == ([first], True)
    _projections_of(local._connection).drop()
    assert not running(first)


def test_an_erasure_or_a_close_ends_the_child_without_another_query(local):
    told = local.remember("Call me.", importance=0.25)
    assert local.cypher("MATCH (e:Episode) WHERE e.importance < 0.5 RETURN e.importance AS i") == [{"i": 0.25}]
    (first,) = children(local)
    local.erase(records=[told.id])
    assert not running(first)
    local.cypher(NAMES)
    (second,) = children(local)
    local.close()
    assert not running(second)


def test_a_query_that_an_erasure_interrupts_is_run_again(local, monkeypatch):
    run, told = Projection.run, local.set("Ada", "knows", "Ben")

    def interrupted(*arguments):
        monkeypatch.setattr(Projection, "run", run)
        local.erase(records=[told.id])
        return run(*arguments)

    monkeypatch.setattr(Projection, "run", interrupted)
    assert local.cypher(NAMES) == TOLD


def test_whoever_ran_a_query_may_have_seen_a_subject(local):
    local.acting_as("analyst").cypher(NAMES)
    assert [(recipient.actor, recipient.copies) for recipient in local.recipients("Acme")] == [("analyst", 1)]


def test_a_child_that_died_is_replaced(local):
    local.cypher(NAMES)
    (pid,) = children(local)
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not running(pid) and not _projections_of(local._connection)._idle[0].projection.alive)
    assert local.cypher(NAMES) == TOLD


def test_threads_get_their_own_answers_beside_a_runaway(local):
    with ThreadPoolExecutor(6) as threads:
        runaway = threads.submit(local.cypher, RUNAWAY, timeout=600)
        eventually(lambda: children(local))
        answers = threads.map(lambda n: local.cypher("MATCH (e:Entity) RETURN count(e) + $n AS n", {"n": n}), range(30))
        assert [answer[0]["n"] for answer in answers] == list(range(2, 32))
        _projections_of(local._connection).close()
        assert isinstance(runaway.exception(), CypherError)


def test_a_busy_child_does_not_outlive_a_killed_script_that_has_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import whilom, whilom.workflows.cypher\n"
        "mem = whilom.open(':memory:')\n"
        "assert mem.cypher('RETURN 1 AS x') == [{'x': 1}]\n"
        "print(whilom.workflows.cypher._projections_of(mem._connection)._idle[0].projection.pid, flush=True)\n"
        f"mem.cypher({RUNAWAY!r}, timeout=600)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        eventually(lambda: subprocess.check_output(["ps", "-o", "time=", "-p", str(child)]).strip(b" \n0:."))
        parent.kill()
    eventually(lambda: not running(child))


def test_a_forked_process_neither_uses_nor_ends_its_parents_child():
    script = f"""import os, whilom
mem = whilom.open(':memory:', audit_reads=False)
mem.set('Acme', 'plan', 'Basic')
mem.cypher('RETURN 1')
if not (fork := os.fork()):
    mem.set('Forked', 'plan', 'Basic')
    raise SystemExit(len(mem.cypher({NAMES!r})))
print(os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]), len(mem.cypher({NAMES!r})))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["3", "2"]


def test_without_the_extra_the_error_says_how_to_install_it(local, monkeypatch):
    monkeypatch.setitem(sys.modules, "kglite", None)
    with pytest.raises(CypherError, match=r"pip install '\.\[cypher\]'"):
        local.cypher(NAMES)


def test_the_command_line_loads_neither_the_engine_nor_the_editor():
    heavy = {"kglite", "prompt_toolkit", "whilom.adapters.cypher.clauses"}
    script = f"import sys, whilom.cli; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
