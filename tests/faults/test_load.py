"""Fifty clients on one `whilom serve`: right answers, no 5xx and flat memory."""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

import whilom
from support.children import assert_sound
from support.fuzzing import SCALE
from whilom.access import create_token

CLIENTS = 50
SECONDS = 60 if SCALE > 1 else 0
WARM_UP, MEASURED = (6, 6) if SCALE > 1 else (2, 2)
"""The fewest rounds, in each of which every client makes one visit."""
GROWTH = 1.05


@contextmanager
def serving(store):
    command = [sys.executable, "-m", "whilom", "serve", "--json", "--port", "0", "--store", store]
    command += ["--embedder", "default" if SCALE > 1 else "none"]
    with (
        store.with_name("log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            address = json.loads(process.stdout.readline())["address"]
            assert address.startswith("http://127.0.0.1:")
            yield process, address.removeprefix("http://")
        finally:
            process.terminate()
    assert process.returncode == 0


def resident_megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6


class Client:
    """One user's agent. Its sessions are erased in time, so that the store stops growing and memory must too."""

    def __init__(self, number, secret):
        self.number, self.secret, self.rng = number, secret, random.Random(number)
        self.statuses, self.visits = Counter(), 0

    def post(self, route, expected=200, **arguments):
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        self.connection.request("POST", f"/v1/{route}", json.dumps(arguments), headers)
        response = self.connection.getresponse()
        body = response.read()
        self.statuses[response.status] += 1
        assert response.status == expected, (route, body)
        return json.loads(body)

    def visit(self, address):
        self.visits += 1
        plan, session = f"Plan {self.number}-{self.visits}", f"s{self.number}-{self.visits // 3}"
        with closing(HTTPConnection(address, timeout=600)) as self.connection:
            said = self.post("remember", text=f"We moved to {plan}.", session=session)
            self.post("set", subject="Acme", predicate="plan", object=plan, sources=[said["id"]])
            assert [fact["object"] for fact in self.post("facts", subject="Acme")["items"]] == [plan]
            prompt = self.post("recall", question="What plan is Acme on?", floor=0)["prompt"]
            assert plan in prompt
            assert prompt.count("Plan ") == prompt.count(f"Plan {self.number}-")
            match self.rng.randrange(3):
                case 0:
                    self.post("history", subject="Acme")
                case 1:
                    self.post("facts", 422, as_of="the day after never")
                case 2:
                    self.post("record", 404, id="0" * 24)
            if (self.visits + self.number) % 6 == 0:
                assert said["id"] in self.post("erase", subject="Acme")["records"]


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the server's memory from /proc.")
def test_fifty_clients_get_right_answers_and_memory_stays_flat(tmp_path):
    with whilom.open(tmp_path / "memory.db") as mem:
        tokens = [create_token(mem, roles=["read", "write", "erase"], scope={"user": n}) for n in range(CLIENTS)]
    clients = [Client(number, token.secret) for number, token in enumerate(tokens)]
    with serving(tmp_path / "memory.db") as (process, address), ThreadPoolExecutor(CLIENTS) as pool:

        def rounds(fewest, seconds=0):
            end, sizes = time.monotonic() + seconds, []
            while len(sizes) < fewest or time.monotonic() < end:
                list(pool.map(lambda client: client.visit(address), clients))
                sizes.append(resident_megabytes(process))
            return sizes

        warm, sizes = rounds(WARM_UP), rounds(MEASURED, SECONDS)
    statuses = sum((client.statuses for client in clients), Counter())
    print(f"\n{dict(statuses)}; MB after each round: {[*map(round, warm)]}, then {[*map(round, sizes)]}")
    assert max(sizes) < GROWTH * max(warm)
    with whilom.open(tmp_path / "memory.db") as mem:
        assert_sound(mem)
