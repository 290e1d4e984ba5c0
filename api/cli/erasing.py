"""The commands that erase, and that prove it."""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import whilom
from whilom.cli import erasure_text, output
from whilom.cli.commands import Commands, memory, pairs
from whilom.engine import phrases
from whilom.engine.errors import InputError, shown
from whilom.engine.proofs import Receipt
from whilom.engine.receipts import SCRUB_NOTES
from whilom.erasure import as_receipt


def register(commands: Commands) -> None:
    command = commands.add("erase", _erase, "show what an erasure would remove, ask, and erase it", view=False)
    what = command.add_argument_group("what to erase: one of these, or --scope alone").add_mutually_exclusive_group()
    what.add_argument("name", nargs="?", metavar="subject", help="a person or other entity")
    what.add_argument("--subject", action="append", help="repeatable")
    what.add_argument("--subjects-from", metavar="FILE", help="a text file with one subject on each line")
    what.add_argument("--record", action="append", metavar="ID", help="repeatable")
    what.add_argument("--session", action="append")
    what.add_argument("--origin", action="append")
    what.add_argument("--whole-tenant", action="store_true")
    add_narrowing(command)
    command.add_argument("--suppress", action="store_true", help="make later imports skip the subject")
    command.add_argument("--no-scrub", action="store_true", help="leave the scrub of the files to `whilom scrub`")
    ask = command.add_mutually_exclusive_group()
    ask.add_argument("--yes", action="store_true", help="don't show the plan or ask")
    ask.add_argument("--dry-run", action="store_true", help="only show the plan")

    command = commands.add("verify", _verify, "look in the store again for what a receipt says is gone", view=False)
    command.add_argument("receipt", help="a receipt's id, or a JSON file of receipts")
    command.add_argument("--subject", help="also search for this subject's records")
    add_narrowing(command, mentions=False)

    commands.add("receipts", _receipts, "list the receipts of erasures", view=False)

    command = commands.add("replay", _replay, "repeat erasures on a restored backup", view=False)
    command.add_argument("file", help="receipts, as `whilom receipts --json` printed them")

    command = commands.add("scrub", _scrub, "finish removing erased text from the store's files", view=False)
    command.add_argument("--wait", type=float, default=30, metavar="SECONDS", help="for readers to finish")

    command = commands.add("unsuppress", _unsuppress, "let imports take an erased name again", view=False)
    command.add_argument("subject")
    add_narrowing(command, mentions=False)


def add_narrowing(command: ArgumentParser, *, mentions: bool = True) -> None:
    meaning = "only records with this label, as for a namesake; repeatable"
    command.add_argument("--scope", dest="within", action="append", metavar="LABEL=VALUE", help=meaning)
    if mentions:
        command.add_argument("--no-mentions", action="store_true", help="leave out what only mentions the name")


def narrowing(args: Namespace) -> dict[str, Any]:
    told: dict[str, Any] = {"scope": pairs(args.within, "--scope") or None}
    return told | {"mentions": not args.no_mentions} if "no_mentions" in args else told


def _erase(args: Namespace) -> int:
    with memory(args) as mem:
        requests = _requests(args, mem.tenant)
        if mem.audit_head() == "0:":
            raise InputError(f"The store has no tenant {shown(mem.tenant)}, so nothing was erased. Check --tenant.")
        plans = [] if args.yes else [mem.plan_erasure(**request, **narrowing(args)) for request in requests]
        if args.dry_run and args.json:
            output.as_json(plans if _is_job(args) else plans[0])
            return 0
        with output.aside(args.json):
            for plan in plans:
                erasure_text.show_records(plan)
            # Two subjects may each be the other's independent source, so facts are worked out for all together.
            ids = {id for plan in plans for id in plan.ids}
            if ids:
                erasure_text.show_effects(plans[0] if len(plans) == 1 else mem.plan_erasure(records=ids))
            if args.dry_run:
                return 0
            if not args.yes and not _confirmed():
                output.say("Nothing was erased.")
                return 1
        options = {"suppress": args.suppress, "scrub": not args.no_scrub}
        if _is_job(args):
            subjects = [request["subject"] for request in requests]
            with output.progress_bar() as progress:
                issued = mem.erase_many(
                    plans or subjects, progress=progress, **options, **({} if plans else narrowing(args))
                )
        else:
            issued = [
                mem.erase(plans[0], **options) if plans else mem.erase(**requests[0], **narrowing(args), **options)
            ]
    if args.json:
        output.as_json(issued if _is_job(args) else issued[0])
    else:
        erasure_text.show_receipts(issued)
    return int(issued[-1].scrub == "pending" and not args.no_scrub)


def _is_job(args: Namespace) -> bool:
    return args.subjects_from is not None or len(args.subject or ()) > 1


def _requests(args: Namespace, tenant: str) -> list[dict[str, Any]]:
    subjects = [args.name] if args.name is not None else args.subject or []
    if args.subjects_from is not None:
        from whilom.adapters.files import name_lists

        subjects = name_lists.read(args.subjects_from)
    if subjects:
        return [{"subject": subject} for subject in subjects]
    for label in ("session", "origin"):
        if values := getattr(args, label):
            if len(values) > 1:
                raise InputError(f"--{label} is given twice. Erase one at a time.")
            return [{label: values[0]}]
    if args.record or args.whole_tenant:
        return [{"records": args.record} if args.record else {"tenant": tenant}]
    if not args.within:
        raise InputError("Say what to erase: a subject, --record, --session, --origin, --scope or --whole-tenant.")
    return [{}]


def _confirmed() -> bool:
    print("\nThis can't be undone. Erase? [y/N] ", end="", flush=True)
    answer = sys.stdin.readline()
    if not answer:
        output.say()
        raise InputError("There was no answer, so nothing was erased. To erase without being asked, give --yes.")
    return answer.strip().lower() in ("y", "yes")


def _verify(args: Namespace) -> int:
    with memory(args) as mem:
        asked = receipts_named(mem, args.receipt)
        found = [mem.verify(receipt, subject=args.subject, **narrowing(args)) for receipt in asked]
    if args.json:
        output.as_json(found)
    for verification in () if args.json else found:
        erasure_text.show_verification(verification)
    if not all(receipt.records for receipt in asked):
        output.remark("A receipt here erased nothing. If it should have, check the spelling of the subject.")
    return int(not all(verification.ok for verification in found))


def receipts_named(mem: whilom.Memory, name: str) -> list[Receipt]:
    return [receipt for receipt in mem.receipts() if receipt.id == name] or _read_receipts(name)


def _read_receipts(path: str) -> list[Receipt]:
    from whilom.adapters.files import receipt_files

    return list(map(as_receipt, receipt_files.read(path)))


def _receipts(args: Namespace) -> None:
    with memory(args) as mem:
        found = mem.receipts()
    if args.json:
        return output.as_json(found)
    rows = (
        [r.id, phrases.time(r.at.replace(microsecond=0)), r.actor or "-", r.by, f"{len(r.records):,}", r.scrub]
        for r in found
    )
    return output.table(("receipt", "at", "actor", "by", "records", "scrub"), rows, "No receipts.")


def _replay(args: Namespace) -> int:
    with memory(args) as mem:
        issued = mem.replay(_read_receipts(args.file))
    (output.as_json if args.json else erasure_text.show_receipts)(issued)
    return int(issued[-1].scrub == "pending")


def _scrub(args: Namespace) -> int:
    with memory(args) as mem:
        state = mem.scrub(wait=args.wait)
    print(json.dumps(state) if args.json else SCRUB_NOTES[state])
    return int(state == "pending")


def _unsuppress(args: Namespace) -> int:
    with memory(args) as mem:
        lifted = mem.unsuppress(args.subject, **narrowing(args))
    said = "Imports take that name again." if lifted else "That name is not suppressed in that scope."
    print(json.dumps(lifted) if args.json else said)
    return int(not lifted)
