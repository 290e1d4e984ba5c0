"""The commands that write one record."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterable, Mapping
from typing import Any

from whilom.cli.command_table import Commands, add_type_flag, memory
from whilom.cli.commands import procedures
from whilom.cli.commands.extraction import EXTRACTOR_HELP
from whilom.cli.render import extraction, output
from whilom.engine.extraction.results import Remembered
from whilom.engine.model import trust, wording
from whilom.engine.model.errors import InputError
from whilom.engine.model.results import Fact, WriteReport
from whilom.runtime import objects

_PROVENANCE = {
    "author": "whose words these are",
    "key": "an idempotency key: the same write with it is stored once",
    "origin": "a label for where it came from",
    "session": "the conversation",
    "uri": "for citation",
    "version": "for citation",
    "metadata": "a JSON object",
}
_OWN = (
    *("run", "verb", "store", "tenant", "actor", "scope", "any_scope", "json", "type", "blank"),
    *("config", "settings", "extractor", "llm"),
)


def register(commands: Commands) -> None:
    def add(verb: str, summary: str, *words: str) -> ArgumentParser:
        command = commands.add(verb, _write, summary)
        for word in words:
            command.add_argument(word)
        command.set_defaults(verb=verb)
        group = command.add_argument_group("provenance")
        group.add_argument("--source", dest="sources", action="append", metavar="ID", help="repeatable")
        group.add_argument("--trust", choices=trust.NAMES, default=SUPPRESS, help="default: standard")
        group.add_argument("--importance", type=float, metavar="0..1", help="for ranking in recall (default: 0.5)")
        for name, meaning in _PROVENANCE.items():
            group.add_argument(f"--{name}", help=meaning)
        return command

    remember = add("remember", "store an episode", "text")
    when = remember.add_mutually_exclusive_group().add_argument
    when("--extract", action="store_true", help="also draw claims from it")
    when("--extract-later", dest="extract", action="store_const", const="later", help="queue it for `whilom work`")
    remember.add_argument("--extractor", help=EXTRACTOR_HELP)
    propose = add("propose", "offer a note to the write policy", "text")
    propose.set_defaults(run=_propose)
    for command in (remember, add("note", "store a free-text conclusion", "text"), propose):
        command.add_argument("--at", metavar="T", help="when it happened")
        command.add_argument("--about", action="append", metavar="NAME", help="repeatable")

    for verb, summary in (
        ("set", "claim the only value from a time on"),
        ("add", "claim a value beside others"),
    ):
        _add_range(add(verb, summary, "subject", "predicate", "object"))

    command = add("end", "claim that a value, or every value, stopped being true", "subject", "predicate")
    command.add_argument("object", nargs="?")
    command.add_argument("--at", metavar="T", help="default: now")
    add_type_flag(command, "entity")

    command = add("correct", "replace what was claimed for a range", "subject", "predicate")
    value = command.add_mutually_exclusive_group(required=True)
    value.add_argument("object", nargs="?")
    value.add_argument("--blank", action="store_true", help="instead of an object: nothing held")
    command.add_argument("--replacing", metavar="OBJECT", help="replace only this value")
    command.add_argument(
        "--was", nargs=2, metavar=("FROM", "TO"), help="to move a fact's dates: its old ones, or 'unknown' and 'open'"
    )
    _add_range(command)

    add("retract", "say that a record was never true", "id")

    command = add("alias", "say that OTHER is another name for NAME", "name", "other")
    command.add_argument("--kind", choices=("entity", "predicate"), help="default: by how the names are in use")

    procedures.register_writes(add)


def _add_range(command: ArgumentParser) -> None:
    command.add_argument("--valid-from", "--from", metavar="T", help="default: the source episode's time, or now")
    command.add_argument("--valid-to", "--to", metavar="T", help="exclusive; a year or a month is included whole")
    command.add_argument("--statement", help="one sentence, for what the triple can't hold")
    add_type_flag(command, "entity")


def _arguments(args: Namespace) -> dict[str, Any]:
    arguments: dict[str, Any] = {name: value for name, value in vars(args).items() if name not in _OWN}
    for name in ("object", "replacing"):
        if arguments.get(name) is not None:
            arguments[name] = objects.typed(arguments[name], args.type)
    if was := arguments.get("was"):
        arguments["was"] = [None if bound in ("unknown", "open") else bound for bound in was]
    if args.metadata is not None:
        try:
            arguments["metadata"] = json.loads(args.metadata)
        except (ValueError, RecursionError) as error:
            raise InputError(f"""--metadata is not JSON: {error}. Write it as '{{"ticket": 7}}'.""") from None
    return arguments


def _propose(args: Namespace) -> None:
    arguments = _arguments(args)
    with memory(args, create=True) as mem:
        verdict = mem.propose(**arguments)
    if args.json:
        return output.as_json(verdict)
    if verdict.id:
        print(verdict.id, flush=True)
    _remark_scrubbed(verdict.scrubbed)
    return output.remark(extraction.line(verdict))


def _write(args: Namespace) -> None:
    arguments = _arguments(args)
    with memory(args, create=args.verb not in ("retract", "end")) as mem:
        report: WriteReport = getattr(mem, args.verb)(**arguments)
    if args.json:
        return output.as_json(report)
    describe(report)
    if report.scope != mem.scope:
        output.remark(f"It is in the scope {', '.join(wording.labels(report.scope))}, like the records that it cites.")
    if isinstance(report, Remembered):
        extraction.details(report.extraction)
    if arguments.get("replacing") is not None and report.added and not report.removed:
        output.remark("Nothing was replaced, so the new value stands beside the others. Check --replacing and --type.")
    if args.verb == "correct" and not args.was and _spans(report.added) == _spans(report.removed) != set():
        output.remark("That held already, and nothing changes outside the range. To move its dates, add --was FROM TO.")
    return difference(report.removed, report.added, expected=args.verb in ("end", "correct") and not report.duplicate)


def _spans(facts: Iterable[Fact]) -> set[tuple[object, ...]]:
    return {(fact.object, fact.valid_from, fact.valid_to) for fact in facts}


def describe(report: WriteReport) -> None:
    print(report.id, flush=True)
    _remark_scrubbed(report.scrubbed)
    for note in report.notes:
        output.remark(note)


def _remark_scrubbed(counts: Mapping[str, int]) -> None:
    if counts:
        output.remark(f"Scrubbed: {', '.join(f'{kind} ({count})' for kind, count in counts.items())}.")


def difference(removed: Iterable[Fact], added: Iterable[Fact], *, expected: bool = False) -> None:
    """Prints the facts that a write changed. On standard error, so that `id=$(whilom set ...)` gets the id alone."""
    lines = [f"{sign} {wording.sentence(fact)}" for sign, facts in (("-", removed), ("+", added)) for fact in facts]
    for line in lines or ["No fact changed. Check the names, the time and --type."] * expected:
        output.remark(line)
