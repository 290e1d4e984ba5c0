"""The commands that look after a store."""

from argparse import Namespace

from whilom.cli import output
from whilom.cli.commands import Commands, memory


def register(commands: Commands) -> None:
    command = commands.add("check", _check, "rebuild every fact from its claims, and compare")
    command.add_argument("--repair", action="store_true", help="store the rebuilt facts")


def _check(args: Namespace) -> int:
    with memory(args) as mem:
        report = mem.check(repair=args.repair)
    if args.json:
        output.as_json(report)
    elif report.ok:
        facts, records = output.counted(report.facts, "fact"), output.counted(report.records, "record")
        output.say(f"OK: {facts} rebuilt from {records} in tenant {mem.tenant}, and all agree.")
    else:
        for what, found in (("missing", report.missing), ("unexpected", report.unexpected)):
            for fact in found:
                output.say(f"{what}: {output.sentence(fact)}")
        for id in report.misjudged:
            output.say(f"wrong state: record {id}")
        output.say("Repaired." if report.repaired else "The store differs from its records. Run with --repair.")
    return 0 if report.ok or report.repaired else 1
