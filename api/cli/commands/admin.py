"""The commands that look after a store."""

import json
import os
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import whilom
from whilom.cli.command_table import Commands, memory, setting
from whilom.cli.render import output
from whilom.engine.model import wording


def register(commands: Commands) -> None:
    command = commands.add("check", _check, "rebuild every fact from its claims, and compare")
    command.add_argument("--repair", action="store_true", help="store the rebuilt facts")

    command = commands.add("copy", _copy, "copy every tenant, or --tenant, into another store", view=False)
    command.add_argument("target", help="a SQLite file or a neo4j:// URI (WHILOM_TARGET_NEO4J_PASSWORD, if it differs)")
    command.add_argument("--move", action="store_true", help="catch up with the writers, and then close the source")
    command = commands.add("backup", _backup, "copy every tenant, or --tenant, into a new SQLite file", view=False)
    command.add_argument("target", metavar="file")

    audit = commands.group("audit", "read, check and trim the audit log")
    command = audit.add("log", _log, "list the entries", view=False)
    command.add_argument("--by", metavar="ACTOR", help="only this actor's")
    command.add_argument("--action", help="only this action's, such as erase")
    command.add_argument("--since", metavar="T")
    command.add_argument("--until", metavar="T", help="a day or a month is included whole")
    command.add_argument("--after", type=int, default=0, metavar="N", help="only those after entry N")
    audit.add("head", _head, "print the head, to keep elsewhere", view=False)
    command = audit.add("verify", _verify, "check every entry and link", view=False)
    command.add_argument("--head", help="a head that was kept earlier, and must be in the chain")
    command = audit.add("retention", _retention, "show or set for how long entries are kept", view=False)
    command.add_argument("days", nargs="?", help="a number of days, or 'forever'")


def _check(args: Namespace) -> int:
    with memory(args) as mem:
        report = mem.check(repair=args.repair)
    if args.json:
        output.as_json(report)
    elif report.ok and not report.records:
        output.say(f"Nothing to check: the tenant {mem.tenant} has no records.")
    elif report.ok:
        facts, records = wording.counted(report.facts, "fact"), wording.counted(report.records, "record")
        output.say(f"OK: {facts} rebuilt from {records} in tenant {mem.tenant}, and all agree.")
    else:
        for what, found in (("missing", report.missing), ("unexpected", report.unexpected)):
            for fact in found:
                output.say(f"{what}: {wording.sentence(fact)}")
        for id in report.misjudged:
            output.say(f"wrong state: record {id}")
        output.say("Repaired." if report.repaired else "The store differs from its records. Run with --repair.")
    return 0 if report.ok or report.repaired else 1


def _copy(args: Namespace) -> None:
    password = os.environ.get("WHILOM_TARGET_NEO4J_PASSWORD")
    auth = (os.environ.get("WHILOM_TARGET_NEO4J_USER") or "neo4j", password) if password else None
    _copied(args, partial(whilom.copy, target_auth=auth, move=args.move))
    if args.move:
        output.remark(
            "Moved. Point the programs at the new store, since the old one now refuses them. "
            "The old store still holds all the moved data, and no erasure will reach it. "
            + ("Move its other tenants too, and then delete it" if args.tenant else "Delete it")
            + " and its backups."
        )


def _backup(args: Namespace) -> None:
    _copied(args, whilom.backup)


def _copied(args: Namespace, copy: Callable[..., list[whilom.CopyReport]]) -> None:
    # Not WHILOM_TENANT: a copy that silently left the other tenants behind could lose them.
    options = {"tenants": args.tenant, "actor": setting(args, "actor", "") or None}
    with output.progress_bar() as progress:
        reports = copy(setting(args, "store", "whilom.db"), args.target, progress=progress, **options)
    if args.json:
        return output.as_json(reports)
    rows = ([report.tenant, f"{report.records:,}", f"{report.facts:,}", report.audit_head] for report in reports)
    return output.table(("tenant", "records", "facts", "audit head"), rows, "The store has no tenant to copy.")


def _log(args: Namespace) -> None:
    def row(entry: whilom.AuditEntry) -> list[str]:
        counts = {"wrote": len(entry.written), "served": len(entry.served)}
        details = [f"{name} {value}" for name, value in (counts | entry.detail).items() if value and name != "seal"]
        at = wording.time(entry.at.replace(microsecond=0))
        return [str(entry.seq), at, entry.actor or "-", entry.action, ", ".join(details)]

    with memory(args) as mem:
        entries = mem.audit_log(actor=args.by, action=args.action, since=args.since, until=args.until, after=args.after)
        if args.json:
            return output.as_json(entries)
        return output.table(("entry", "at", "actor", "action", "what"), map(row, entries), "No entries.")


def _head(args: Namespace) -> None:
    with memory(args) as mem:
        print(json.dumps(mem.audit_head()) if args.json else mem.audit_head())


def _verify(args: Namespace) -> int:
    with memory(args) as mem:
        check = mem.verify_audit(args.head)
    if args.json:
        output.as_json(check)
    elif check.ok and not check.entries:
        output.say(f"Nothing to check: the tenant {mem.tenant} has no audit log.")
    else:
        output.say(
            f"OK: the chain of {check.entries:,} is whole, up to {check.head}"
            if check.ok
            else f"BROKEN: {check.problem}"
        )
    if check.ok and check.dropped:
        output.remark(f"The log says that retention dropped its first {check.dropped:,} entries. Those are unchecked.")
    return int(not check.ok)


def _retention(args: Namespace) -> None:
    with memory(args) as mem:
        if args.days is not None:
            days = int(args.days) if args.days.isascii() and args.days.isdigit() and len(args.days) < 10 else args.days
            mem.set_audit_retention(None if days == "forever" else days)
        kept = mem.audit_retention()
    print(
        json.dumps(kept) if args.json else f"Entries are kept for {wording.counted(kept, 'day') if kept else 'ever'}."
    )
