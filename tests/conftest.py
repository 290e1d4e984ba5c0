import gc
import os
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

import whilom
from support import neo4j_server
from support.parts import unavailable
from support.shell import Shell
from support.ticks import Clock
from whilom.adapters.models import hub
from whilom.adapters.stores.neo4j.store import Neo4jStore

# The extractor's models are large, so only the tests that ask for them load them. This is for wider fixtures.
os.environ["WHILOM_READER"] = "none"

# With every SDK imported, full collections at Python's default rate take up to a quarter of a worker's time.
gc.set_threshold(50_000, 20, 20)

# The first scans all tenants, so it goes while Neo4j is small. The rest would leave one worker running long alone.
FIRST = ["test_against_neo4j", "test_real_data", "test_large_erasures"]
# Together, so that only one worker starts a second Neo4j.
FIRST += ["test_erased_bytes", "test_migrations", "test_copies", "test_neo4j_faults"]


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: FIRST.index(item.path.stem) if item.path.stem in FIRST else len(FIRST))


def pytest_terminal_summary(terminalreporter):
    skipped = [report for report in terminalreporter.stats.get("skipped", []) if "NOT TESTED" in str(report.longrepr)]
    if skipped:
        terminalreporter.section(
            f"{len(skipped)} TESTS DID NOT RUN: Neo4j, an extra or the data is missing", red=True, bold=True
        )


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.startswith("WHILOM_") and not name.startswith("WHILOM_TEST_") and name != "WHILOM_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("WHILOM_READER", "none")


@pytest.fixture(scope="session", autouse=True)
def _models_at_hand():
    """A recall waits only seconds for a download, so on a slow network the first tests would have no model."""
    with suppress(whilom.ModelError):
        hub.download("Xenova/all-MiniLM-L6-v2", "tokenizer.json", "onnx/model.onnx", to_the_end=True)
        hub.download("openai-community/gpt2", "tokenizer.json", to_the_end=True)


@pytest.fixture(scope="session")
def neo4j():
    try:
        with neo4j_server.running() as server:
            yield server
    except neo4j_server.NoServer as reason:
        unavailable(f"no Neo4j: WHILOM_TEST_NEO4J_URI is not set, no Docker engine answers, and {reason}.")


@pytest.fixture(scope="session")
def own_machine():
    """Runs a new server that no other process uses, so a test may kill it."""
    try:
        with neo4j_server.machine(short_lived=True) as machine:
            with closing(Neo4jStore(machine.server.uri, machine.server.auth, None, 60)) as store:
                machine.began_unused = store.is_unused()
            yield machine
    except neo4j_server.NoServer as reason:
        unavailable(f"no second Neo4j: {reason}.")


@pytest.fixture(scope="session")
def second_neo4j(own_machine):
    """A new server whose files the tests can read."""
    return own_machine.server


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("WHILOM_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        unavailable(f"no data at {folder}. Set WHILOM_DATA; benchmarks/README.md says what goes there.")
    return folder.resolve()


class Place:
    """A store, and a tenant in it that no other test uses."""

    def __init__(self, kind, request, folder, stack):
        self.kind, self.tenant, self.auth, self._stack = kind, f"test-{uuid.uuid4().hex}", None, stack
        self.location = ":memory:" if kind == "networkx" else str(folder / f"{self.tenant}.db")
        if kind == "neo4j":
            self.location, self.auth, _ = request.getfixturevalue("neo4j")
        self._first = None

    def open(self, suffix="", **options):
        """Another handle on the same store. A `suffix` gives another tenant."""
        mem = whilom.open(self.location, tenant=self.tenant + suffix, auth=self.auth, **options)
        if self.kind == "networkx":
            # Each open(":memory:") is a store of its own, so the handles are made to share the first.
            self._first = mem._connection.store = self._first or mem._connection.store
        return self._stack.enter_context(mem)


@pytest.fixture
def make_place(request, tmp_path):
    with ExitStack() as stack:
        yield lambda kind: Place(kind, request, tmp_path, stack)


@pytest.fixture(params=["networkx", "sqlite", "neo4j"])
def place(request, make_place):
    return make_place(request.param)


@pytest.fixture(params=["sqlite", "neo4j"])
def durable(request, make_place):
    """A store that several processes can open."""
    return make_place(request.param)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def mem(place, clock):
    """A memory on each store. Whatever a test does to it, its edges must equal a rebuild afterwards."""
    memory = place.open(clock=clock)
    yield memory
    report = memory.check()
    assert report.ok, report


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    """The command line, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Shell(capsys)
