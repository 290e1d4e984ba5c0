"""A real Neo4j for tests and benchmarks. It is GPL software: it is run here, and never shipped.

As a script it prints a server's URI, user and password, and keeps it running until its standard input ends.
"""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import neo4j
from filelock import FileLock

VERSION = os.environ.get("WHILOM_TEST_NEO4J_VERSION", "5.26.30")

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>whilom</groupId><artifactId>test-server</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version>
  </dependency></dependencies>
</project>
"""

SETTINGS = """
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size={page_cache}
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
dbms.cypher.min_replan_interval=10m
"""

JAVA_OPTIONS = ["-XX:+UseParallelGC", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
# As in Neo4j's own distribution. Without them its page cache copies every page that it reads or writes.
JAVA_OPTIONS += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
# The optimising compiler takes as much processor time as the queries do, and repays it only after minutes.
QUICK_COMPILER = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"]

# Releases from 2026 on would otherwise announce themselves on the local network.
NO_FLEET = "dbms.fleet_manager.enabled=false\nserver.fleet_discovery.enabled=false\n"
FROM_2026 = VERSION >= "2026" and VERSION[:2] == "20"
MAIN_CLASS = "org.neo4j.server." + ("Neo4jCommunity" if FROM_2026 else "CommunityEntryPoint")


class NoServer(Exception):
    """This machine has no way to a Neo4j."""


class Server(NamedTuple):
    uri: str
    auth: tuple[str, str]
    home: Path | None = None


@contextlib.contextmanager
def running(**sizes):
    """The server named in the environment, else one in Docker, else one from Maven Central."""
    if uri := os.environ.get("WHILOM_TEST_NEO4J_URI"):
        user = os.environ.get("WHILOM_TEST_NEO4J_USER", "neo4j")
        yield Server(uri, (user, os.environ.get("WHILOM_TEST_NEO4J_PASSWORD", "")))
    elif _docker_answers():
        with _in_docker() as server:
            yield server
    else:
        with from_maven(**sizes) as server:
            yield server


def _docker_answers():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@contextlib.contextmanager
def _in_docker():
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(12)
    container = Neo4jContainer(f"neo4j:{VERSION}-community", password=password)
    container.with_env("NEO4J_dbms_usage__report_enabled", "false")
    container.ports[str(container.port)] = ("127.0.0.1", _free_port())
    with container:
        yield Server(container.get_connection_url(), ("neo4j", password))


@contextlib.contextmanager
def from_maven(**options):
    """A new, empty server on loopback."""
    with machine(**options) as started:
        yield started.server


class Machine:
    """Runs a server, which can be killed and started again on the same files and port."""

    def __init__(self, server, command):
        self.server, self._command = server, command
        self.start()

    def start(self):
        """Doesn't wait for it to be ready."""
        with (self.server.home / "console.log").open("a") as log:
            self.process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def machine(heap="2g", page_cache="512m", short_lived=False):
    java_home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(java_home, "bin") if java_home else None)
    if not java:
        raise NoServer("Java is missing")
    jars = _jars()
    with tempfile.TemporaryDirectory(prefix="whilom-neo4j-") as folder:
        home, port = Path(folder), _free_port()
        (home / "conf").mkdir()
        settings = SETTINGS.format(port=port, page_cache=page_cache)
        (home / "conf/neo4j.conf").write_text(settings + (NO_FLEET if FROM_2026 else ""))
        command = [java, f"-Xmx{heap}", *JAVA_OPTIONS, *(QUICK_COMPILER if short_lived else ()), "-cp", str(jars / "*")]
        command += [MAIN_CLASS, f"--home-dir={home}"]
        command += [f"--config-dir={home / 'conf'}", "--console-mode"]
        started = Machine(Server(f"neo4j://127.0.0.1:{port}", ("neo4j", secrets.token_hex(12)), home), command)
        try:
            _set_password(started.server, started.process)
            yield started
        finally:
            started.kill()


def _jars():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "whilom"
    jars = cache / f"neo4j-{VERSION}"
    if jars.is_dir():
        return jars
    if not (maven := shutil.which("mvn")):
        raise NoServer("Maven is missing")
    cache.mkdir(parents=True, exist_ok=True)
    # Parallel test workers take turns, since two Mavens can spoil each other's downloads.
    with FileLock(cache / "lock"), tempfile.TemporaryDirectory(dir=cache) as folder:
        if jars.is_dir():
            return jars
        Path(folder, "pom.xml").write_text(POM.format(version=VERSION))
        goal = ["dependency:copy-dependencies", "-DoutputDirectory=lib", "-DincludeScope=runtime"]
        fetch = subprocess.run([maven, "-q", "-B", *goal], cwd=folder, capture_output=True, text=True)
        if fetch.returncode:
            raise NoServer(f"Maven could not fetch Neo4j {VERSION}:\n{fetch.stdout[-2000:]}")
        Path(folder, "lib").rename(jars)
    return jars


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _set_password(server, process):
    """Waits for the server, and replaces the password that every new Neo4j starts with."""
    deadline = time.monotonic() + 240
    change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with (
                neo4j.GraphDatabase.driver(server.uri.replace("neo4j:", "bolt:"), auth=("neo4j", "neo4j")) as driver,
                driver.session(database="system") as session,
            ):
                session.run(change, password=server.auth[1]).consume()
            return
        except (neo4j.exceptions.ServiceUnavailable, neo4j.exceptions.TransientError):
            time.sleep(0.5)
    raise RuntimeError("Neo4j did not start:\n" + (server.home / "console.log").read_text()[-3000:])


if __name__ == "__main__":
    with running(heap="4g", page_cache="1g") as shared:
        print(shared.uri, *shared.auth, flush=True)
        sys.stdin.read()
