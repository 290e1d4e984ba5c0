"""The commands that read a file: `import` and `batch`."""

import os
from argparse import BooleanOptionalAction, Namespace
from itertools import count
from typing import Any

from whilom.cli import output, writing
from whilom.cli.commands import Commands, memory, pairs
from whilom.engine import phrases, trust
from whilom.engine.errors import InputError
from whilom.engine.model import ImportReport


def register(commands: Commands) -> None:
    command = commands.add("import", _import, "import facts from CSV, TSV or JSON Lines")
    command.add_argument("file", nargs="?", help="a path, or - for standard input")
    add = command.add_argument
    add("--single", action="append", metavar="PREDICATE", help="its rows replace one another; repeatable")
    add("--snapshot", metavar="T", help="the file is an undated export of time T")
    add("--end-inclusive", action="store_true", help="an end is the last day, not the day after")
    add(
        "--skip-bad",
        nargs="?",
        const=True,
        metavar="OUT",
        help="write bad rows to a file and import the rest",
    )
    add("--origin", help="a label for the source (default: the file's name, or 'snapshot')")
    add("--trust", choices=trust.NAMES, default="standard")
    add("--commit-every", type=int, metavar="ROWS", help="store a checked file in several transactions")
    add = command.add_argument_group("where the file doesn't say").add_argument
    add(
        "--column",
        action="append",
        metavar="FIELD=COLUMN",
        help="such as subject=Name or valid_to=5; repeatable",
    )
    add("--type", action="append", metavar="PREDICATE=TYPE", help="such as seats=number; repeatable")
    add("--date-order", choices=("dmy", "mdy"), help="whether 01/02/2024 is 1 February or January 2")
    add("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    add("--format", choices=("csv", "tsv", "jsonl"))
    add("--encoding", help="such as cp1251")
    add("--delimiter", help="one character, or 'tab'")

    command = commands.add("batch", _batch, "store the writes in a JSON Lines file, all or none")
    command.add_argument("file", help="a path, or - for standard input")


def _import(args: Namespace) -> None:
    file, skip_bad = args.file, args.skip_bad
    if file is None and isinstance(skip_bad, str):  # whilom import --skip-bad FILE
        file, skip_bad = skip_bad, True
    if file is None:
        raise InputError("Name the file to import, or - for standard input.")
    if skip_bad is True:
        skip_bad = _unused_name(file)
    columns = {
        field: int(column) if column.isascii() and column.isdigit() and len(column) < 6 else column
        for field, column in pairs(args.column, "--column").items()
    }
    same = ("single", "snapshot", "end_inclusive", "origin", "trust", "commit_every", "date_order", "header")
    options: dict[str, Any] = {name: getattr(args, name) for name in (*same, "format", "encoding", "delimiter")}
    options["types"] = pairs(args.type, "--type")
    with memory(args, create=True) as mem, output.progress_bar() as progress:
        report = mem.import_file(file, skip_bad=skip_bad, columns=columns, progress=progress, **options)
    if args.json:
        output.as_json(report)
    else:
        _summarise(report)
    if report.skipped:
        output.remark(f"The skipped rows are in {skip_bad}, each with its line and cause.")


def _unused_name(file: str) -> str:
    """In the current folder, and never over an earlier one that someone may be mending."""
    stem, extension = os.path.splitext("stdin.txt" if file == "-" else os.path.basename(file))
    names = (f"{stem}.bad{n if n > 1 else ''}{extension}" for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _summarise(report: ImportReport) -> None:
    for note in report.notes:
        output.remark(note)
    if report.suppressed:
        more = " and more; --json lists all" if len(report.suppressed) > 20 else ""
        output.remark(f"Suppressed lines: {', '.join(map(str, report.suppressed[:20]))}{more}.")
    parts = {"already known": report.unchanged, "skipped": len(report.skipped)}
    parts["left out because they name an erased person"] = len(report.suppressed)
    others = "".join(f", {number:,} {what}" for what, number in parts.items() if number)
    ended = f" Ended {phrases.counted(report.ended, 'missing value')}." if report.ended else ""
    output.say(f"Read {phrases.counted(report.rows, 'row')}: {report.stored:,} stored{others}.{ended}")


def _batch(args: Namespace) -> None:
    from whilom.cli import batch_file

    with memory(args, create=True) as mem, mem.batch() as batch:
        batch_file.fill(batch, args.file)
    if args.json:
        return output.as_json(batch.reports)
    for report in batch.reports:
        writing.describe(report)
    return writing.difference(batch.removed, batch.added)
