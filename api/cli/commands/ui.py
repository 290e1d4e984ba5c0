"""The command that opens the explorer for whoever runs it."""

import json
import logging
import secrets
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import whilom
from whilom.cli import listening
from whilom.cli.command_table import Commands, memory, pairs, setting
from whilom.cli.render import output
from whilom.engine.model.errors import InputError

if TYPE_CHECKING:
    from whilom.access import Grant


def register(commands: Commands) -> None:
    command = commands.add("ui", _ui, "explore the store in a browser")
    add_flags(command)
    command.add_argument("--read-only", action="store_true", help="allow no correction, review or erasure")
    command.add_argument("--embedder", help="as for recall")


def add_flags(command: ArgumentParser) -> None:
    command.add_argument("--no-browser", action="store_true", help="only print the explorer's address")
    command.add_argument("--port", type=int, default=0, help="the explorer's port (default: a free one)")


def _ui(args: Namespace) -> None:
    from whilom.access.grants import ROLES, Grant

    labels = pairs(args.scope, "--scope")
    if labels and args.any_scope:
        raise InputError("--scope keeps the explorer to one view, and --any-scope opens every one. Give only one.")
    store = setting(args, "store", "whilom.db")
    is_a_file = store != ":memory:" and "://" not in store
    is_new = is_a_file and not Path(store).expanduser().exists()
    with memory(args, create=not args.read_only) as mem:
        if is_new:
            output.remark(f"There was no store at {store}, so this is a new, empty one.")
        grant = Grant.of(
            mem.tenant,
            roles=("read", "analyst") if args.read_only else ROLES,
            scope=labels or whilom.ANY,
            trust="verified",
            actor=setting(args, "actor", "explorer"),
        )
        # A whole path works from any folder. A URI that held a password has been refused by now.
        named = str(Path(store).expanduser().absolute()) if is_a_file else store.partition("?")[0]
        explore(mem, grant, args, as_json=args.json, store_flags=["--store", named])


def explore(
    mem: whilom.Memory,
    grant: "Grant",
    args: Namespace,
    *,
    as_json: bool = False,
    store_flags: Sequence[str] = (),
) -> None:
    """Serves on loopback until a signal ends it. The token is in no store, so it ends with this process."""
    import webbrowser

    from whilom.server import create_app
    from whilom.ui import Door, page

    if not 0 <= args.port <= 65535:
        raise InputError(f"There is no port {args.port}. Give one up to 65535, or none for a free one.")
    token = secrets.token_urlsafe(32)
    door = Door(token)
    app = create_app(mem, page=page(door, store_flags=store_flags))
    app.state.pool.admit(token, grant)

    def started(server: str) -> None:
        def address(code: str) -> str:
            return f"{server}/ui/#?code={code}"

        def offer(words: str) -> None:
            fresh = address(door.code(used=lambda: offer("To sign in again:")))
            # Whoever read the first line may have closed the pipe.
            with suppress(OSError):
                print(json.dumps({"address": fresh}) if as_json else f"{words} {fresh}", flush=True)

        offer("The explorer is at")
        output.remark("An address signs you in once. Ctrl+C stops the explorer.")
        if not args.no_browser:
            # A browser that runs in the terminal returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(address(door.code()),), daemon=True).start()

    # A line for each request would scroll the address away.
    logging.getLogger("whilom.server").addFilter(lambda record: record.levelno > logging.INFO)
    with suppress(KeyboardInterrupt):
        listening.until_stopped(app, "127.0.0.1", args.port, started)
