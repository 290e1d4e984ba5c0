"""Installs the peers from the package index, once, and runs one as a side."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from filelock import FileLock

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
ROOT = Path(__file__).parents[3]


def python():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "whilom"
    home = cache / f"peers-{hashlib.sha256(REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:12]}"
    program, complete = home / "bin/python", home / "complete"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "peers.lock"):
        if not complete.exists():
            print(f"Installing Graphiti and Mem0 into {home}", file=sys.stderr)
            venv.create(home, clear=True, symlinks=True, with_pip=True)
            flags = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary", ":all:"]
            subprocess.run([program, "-m", "pip", "install", *flags, "-r", REQUIREMENTS], check=True, stdout=sys.stderr)
            complete.touch()
    return program


@contextlib.contextmanager
def running(peer, *settings):
    with tempfile.TemporaryDirectory() as home:
        # Nothing is inherited, so the peer has no API key and no proxy.
        environment = {"HOME": home, "GRAPHITI_TELEMETRY_ENABLED": "false", "MEM0_TELEMETRY": "False"}
        command = [python(), "-m", f"{__package__}.serving", peer]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=ROOT, env=environment, **pipes) as process:

            def side(*call):
                print(json.dumps(call), file=process.stdin, flush=True)
                if not (answer := process.stdout.readline()):
                    raise RuntimeError(f"{peer} stopped during {call[0]}. Its error is above.")
                return json.loads(answer)

            side("open", *settings)
            yield side
