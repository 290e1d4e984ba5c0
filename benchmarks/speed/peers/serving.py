"""A peer's process. It reads a call on each line, and answers with the seconds that it took and its result."""

import contextlib
import importlib
import json
import sys

from benchmarks.speed import stand_in

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def keep_to_loopback(event, args):
    """An audit hook, in case a peer has a way out that its telemetry switch doesn't cover."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        raise PermissionError(f"A peer may reach only loopback, not {host}.")


def main(name):
    sys.addaudithook(keep_to_loopback)
    answers, sys.stdout = sys.stdout, sys.stderr
    with contextlib.closing(importlib.import_module(f"{__package__}.{name}").Side()) as side:
        for line in sys.stdin:
            method, *args = json.loads(line)
            print(json.dumps(stand_in.timed(getattr(side, method), *args)), file=answers, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
