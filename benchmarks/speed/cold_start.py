"""`whilom facts` in a new process, beside a script that imports apsw and defines one pydantic model."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import whilom
from benchmarks import harness
from benchmarks.speed import accounts
from benchmarks.speed.lines import Ratio

BARE = """
import apsw, pydantic
class Fact(pydantic.BaseModel):
    subject: str
"""


def measure(quick):
    # Installing a package compiles it, so both sides run from compiled files.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        with whilom.open(Path(folder, "whilom.db")) as mem:
            accounts.fill(mem, 10_000)
        run = partial(subprocess.run, check=True, capture_output=True, cwd=folder, env=environment)
        ours = partial(run, [sys.executable, "-m", "whilom", "facts", accounts.subject(1), "plan"])
        theirs = partial(run, [sys.executable, "-c", BARE])
        assert b"Plan" in ours().stdout
        took, floor = harness.medians([(ours, theirs)] * (5 if quick else 40))
    yield Ratio("`whilom facts` from a cold start", took, "apsw and one pydantic model", floor, at_most=2)
