"""The commands that ask about facts and records."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, get_args

from whilom.cli.command_table import Commands, add_type_flag, reads
from whilom.cli.render import chart, output
from whilom.engine.model import limits, trust, wording
from whilom.engine.model.errors import InputError
from whilom.engine.model.kinds import Kind
from whilom.engine.model.results import Explanation, Record
from whilom.memory.reads import Reads
from whilom.queries.graph.traversal import Direction
from whilom.runtime import arguments, objects

_TRIPLE = ("subject", "predicate", "object")
_DEEPEST_INDENT = 12


def register(commands: Commands) -> None:
    command = commands.add("facts", _facts, "the facts that hold at a time, or during a range")
    _add_filters(command, as_of=True)
    command.add_argument("--from", dest="start", metavar="T", help="instead of --as-of: facts that overlap a range")
    command.add_argument("--to", dest="end", metavar="T", help="the end of that range")
    command.add_argument("--limit", type=int, metavar="N", help="stop after N facts")

    _add_filters(commands.add("history", _history, "every interval, oldest first, on a timeline"))

    command = commands.add("changes", _changes, "what changed between two times")
    _add_filters(command)
    command.add_argument("--since", required=True, metavar="T")
    command.add_argument("--until", metavar="T", help="default: now")
    command.add_argument("--axis", choices=("valid", "recorded"), default="valid", help="in the world, or in belief")

    command = commands.add("neighbours", _neighbours, "the entities near one, at a time", aliases=["neighbors"])
    command.add_argument("entity")
    command.add_argument("--depth", type=int, default=1, metavar="N")
    _add_walk(command)

    command = commands.add("path", _path, "the shortest path between two entities, at a time")
    command.add_argument("start")
    command.add_argument("goal")
    command.add_argument("--max-hops", type=int, default=32, metavar="N")
    _add_walk(command)

    command = commands.add("why", _why, "the claims and sources behind facts, or behind a record")
    _add_filters(command, as_of=True)
    command.add_argument("--id", help="a record's id, instead of a fact")

    _add_filters(commands.add("claims", _claims, "claims as they were written, with their ids"), min_trust=False)

    command = commands.add("records", _records, "every record, in recorded order")
    command.add_argument("--kind", action="append", choices=get_args(Kind), help="repeatable")
    _add_times(command, as_of=False, min_trust=False)


def _add_filters(command: ArgumentParser, *, as_of: bool = False, min_trust: bool = True) -> None:
    for part in _TRIPLE:
        command.add_argument(f"{part}_word", nargs="?", metavar=part)
    for part in _TRIPLE:
        command.add_argument(f"--{part}", help=f"the {part}, where the words before it are left out")
    add_type_flag(command, "any")
    _add_times(command, as_of=as_of, min_trust=min_trust)


def _add_walk(command: ArgumentParser) -> None:
    command.add_argument("--direction", choices=get_args(Direction), default="both")
    command.add_argument("--predicate", action="append", help="follow only this predicate; repeatable")
    _add_times(command, as_of=True, min_trust=True)


def _add_times(command: ArgumentParser, *, as_of: bool, min_trust: bool) -> None:
    if as_of:
        command.add_argument("--as-of", metavar="T", help="a time in the world (default: now)")
    command.add_argument("--known-at", metavar="T", help="leave out what was recorded after T")
    if min_trust:
        command.add_argument("--min-trust", choices=trust.NAMES[1:], default="standard")


def _times(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("as_of", "known_at", "min_trust") if name in args}


def _filters(args: Namespace) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for part in _TRIPLE:
        word, flag = getattr(args, f"{part}_word"), getattr(args, part)
        if word is not None and flag is not None:
            raise InputError(f"The {part} is given twice, as a word and as --{part}. Give it once.")
        given[part] = flag if word is None else word
    return given | {"object": objects.sought(given["object"], args.type)} | _times(args)


def _facts(args: Namespace) -> None:
    during = None if args.start is None and args.end is None else (args.start, args.end)
    limit = None if args.limit is None else arguments.count(args.limit, "--limit", 2**62)
    with reads(args) as mem:
        facts = islice(mem.iter_facts(during=during, **_filters(args)), limit)
        found = chain(first := list(islice(facts, 1)), facts)
        if args.json:
            output.as_json(found)
        else:
            output.facts(found, "No facts hold then." if during or args.as_of else "No facts hold now.")
        if not first:
            _did_you_mean(mem, args)


def _history(args: Namespace) -> None:
    with reads(args) as mem:
        (output.as_json if args.json else chart.history)(found := mem.history(**_filters(args)))
        if not found:
            _did_you_mean(mem, args)


def _did_you_mean(mem: Reads, args: Namespace, parts: Sequence[str] = _TRIPLE) -> None:
    from whilom.engine.naming import resolving

    for part in parts:
        name = getattr(args, f"{part}_word", None) or getattr(args, part, None)
        if isinstance(name, str) and name.strip() and len(name) <= limits.LABEL_CHARS:
            found = mem.resolve(name, kind="predicate" if part == "predicate" else "entity", known_at=args.known_at)
            if found.candidates:
                output.remark(resolving.did_you_mean(found))


def _changes(args: Namespace) -> None:
    with reads(args) as mem:
        found = mem.changes(args.since, args.until, axis=args.axis, **_filters(args))
    if args.json:
        return output.as_json(found)
    rows = ([f"{change.kind} {wording.time(change.at)}", *wording.fact_row(change.fact)] for change in found)
    return output.table(("change", *output.FACT_COLUMNS), rows, "No changes.")


def _neighbours(args: Namespace) -> None:
    with reads(args) as mem:
        found = mem.neighbours(
            args.entity, depth=args.depth, direction=args.direction, predicates=args.predicate, **_times(args)
        )
        if not found:
            _did_you_mean(mem, args, ("entity",))
    if args.json:
        return output.as_json(found)
    rows = ([near.name, str(near.distance), wording.sentence(fact)] for near in found for fact in near.facts)
    return output.table(("neighbour", "hops", "through"), rows, "No neighbours.")


def _path(args: Namespace) -> None:
    with reads(args) as mem:
        found = mem.shortest_path(
            *(args.start, args.goal),
            max_hops=args.max_hops,
            direction=args.direction,
            predicates=args.predicate,
            **_times(args),
        )
        if found is None:
            _did_you_mean(mem, args, ("start", "goal"))
    if args.json:
        return output.as_json(found)
    return output.facts(found or (), "No path." if found is None else "They are one entity.")


def _why(args: Namespace) -> None:
    filters = _filters(args)
    if (args.id is None) == all(filters[part] is None for part in _TRIPLE):
        raise InputError("Name either a fact, as in `whilom why Acme plan`, or a record with --id.")
    with reads(args) as mem:
        asked = mem.facts(**filters) if args.id is None else [args.id]
        found = [mem.why(what, known_at=args.known_at) for what in asked]
    if args.json:
        return output.as_json(found)
    for explanation in found:
        explain(explanation)
    return None if found else output.remark("No such fact holds then. For a record's id, use --id.")


def explain(explanation: Explanation) -> None:
    if explanation.fact:
        output.say(wording.sentence(explanation.fact))
    by_id = {record.id: record for record in explanation.sources}
    seen: set[str] = set()
    stack: list[tuple[Record, int]] = [(claim, int(bool(explanation.fact))) for claim in reversed(explanation.claims)]
    while stack:
        record, depth = stack.pop()
        indent = "  " * min(depth, _DEEPEST_INDENT) + "<- " * bool(depth)
        if record.id in seen:
            output.say(f"{indent}{record.id}, above")
            continue
        seen.add(record.id)
        notes = ", ".join(filter(None, (wording.record_notes(record), record.id)))
        output.say(f"{indent}{wording.one_line(record)}  ({notes})")
        stack += [(by_id[id], depth + 1) for id in reversed((*record.sources, record.target)) if id in by_id]
    for ender in explanation.ended_by:
        notes = ", ".join(filter(None, (wording.record_notes(ender), ender.id)))
        output.say(f"  ended by: {wording.one_line(ender)}  ({notes})")
    for release in explanation.releases:
        others = f", with {', '.join(release.sources)}" if release.sources else ""
        output.say(f"{wording.one_line(release)}{others}  ({release.id})")


def _claims(args: Namespace) -> None:
    with reads(args) as mem:
        found = mem.claims(**_filters(args))
    return output.as_json(found) if args.json else output.records(found, "No claims.")


def _records(args: Namespace) -> None:
    with reads(args) as mem:
        found = mem.records(kinds=args.kind, **_times(args))
        return output.as_json(found) if args.json else output.records(found, "No records.")
