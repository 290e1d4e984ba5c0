"""What the commands share: their common flags, and opening the store that those name."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable

import whilom
from whilom.engine.errors import InputError, shown
from whilom.engine.scopes import Wildcard

Run = Callable[[Namespace], int | None]


class Commands:
    def __init__(self, top: ArgumentParser) -> None:
        self._verbs = top.add_subparsers(title="commands", metavar="COMMAND")

    def add(
        self, name: str, run: Run, summary: str, *, store: bool = True, aliases: Iterable[str] = ()
    ) -> ArgumentParser:
        command = self._verbs.add_parser(
            name, help=summary, description=summary, aliases=[*aliases], allow_abbrev=False
        )
        command.set_defaults(run=run)
        if store:
            common = command.add_argument_group("where")
            common.add_argument("--store", help="a SQLite file or a neo4j:// URI (default: WHILOM_STORE, or whilom.db)")
            common.add_argument("--tenant", help="default: WHILOM_TENANT, or 'default'")
            common.add_argument(
                "--scope", action="append", metavar="LABEL=VALUE", help="a label of the view; repeatable"
            )
            common.add_argument("--any-scope", action="store_true", help="read every scope")
            command.add_argument("--json", action="store_true", help="print JSON")
        return command


def setting(args: Namespace, name: str, default: str) -> str:
    """A flag, else its environment variable. A flag given empty is not replaced, so that it is refused."""
    value: str | None = getattr(args, name)
    return value if value is not None else os.environ.get(f"WHILOM_{name.upper()}") or default


def memory(args: Namespace, *, create: bool = False) -> whilom.Memory:
    """Only a command that writes may `create` the store, so that a mistyped path isn't an empty answer."""
    mem = whilom.open(
        setting(args, "store", "whilom.db"),
        tenant=setting(args, "tenant", "default"),
        scope=pairs(args.scope, "--scope"),
        create=create,
    )
    return mem.scoped(Wildcard.ANY) if args.any_scope else mem


def pairs(given: Iterable[str] | None, flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in given or ():
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, not {shown(pair)}.")
        if found.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {shown(name)} two values. Give it one.")
    return found
