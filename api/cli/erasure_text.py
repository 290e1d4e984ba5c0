"""Plans, receipts and verifications, as the command line prints them."""

from collections.abc import Sequence

from whilom.cli import output
from whilom.engine import phrases
from whilom.engine.model import Record
from whilom.engine.proofs import ErasurePlan, Receipt, Verification

_MOST_SHOWN = 200


def show_plan(plan: ErasurePlan) -> None:
    show_records(plan)
    show_effects(plan)


def show_records(plan: ErasurePlan) -> None:
    what = " or ".join(plan.names) or " ".join([plan.by, *plan.values[:3], *phrases.labels(plan.scope)])
    output.say(f"Erasing {what} removes {phrases.counted(len(plan.records), 'record')} from tenant {plan.tenant}.")
    for id in plan.absent:
        output.say(f"There is no record {id}.")
    firm = [reached for reached in plan.records if not reached.mention_only]
    for title, found in (("Records", firm), ("Only by a mention, which --no-mentions would keep", plan.mentioned)):
        lines = [
            f"{r.record.id}  {r.reason}{f' via {r.via}' if r.via else ''}: {phrases.told(r.record)[:160]}"
            for r in found[:_MOST_SHOWN]
        ]
        _section(title, lines, len(found))
    _list_records("Sources of the subject's claims that stay; erase any with --record", plan.sources_kept)


def show_effects(plan: ErasurePlan) -> None:
    for title, facts in (
        ("The subject's facts", plan.own_facts),
        ("Facts about others that are lost" if plan.names else "Facts that are lost", plan.others_facts),
        ("Facts that stay on an independent source", plan.kept_facts),
        ("Facts that become current again", plan.restored_facts),
        ("Facts that change", plan.changed_facts),
    ):
        _section(title, list(map(phrases.sentence, facts[:_MOST_SHOWN])), len(facts))
    _list_records("Restricted records that would be served again", plan.released)


def _list_records(title: str, records: Sequence[Record]) -> None:
    _section(title, [f"{record.id}  {phrases.told(record)[:160]}" for record in records[:_MOST_SHOWN]], len(records))


def _section(title: str, lines: Sequence[str], total: int) -> None:
    if lines:
        output.say(f"{title} ({total:,}):")
    for line in lines:
        output.say(f"  {line}")
    if total > len(lines):
        output.say(f"  and {total - len(lines):,} more, which --dry-run --json lists")


def show_receipts(issued: Sequence[Receipt]) -> None:
    for receipt in issued:
        show_receipt(receipt, note=receipt is issued[-1])


def show_receipt(receipt: Receipt, *, note: bool = True) -> None:
    erased = (
        f"Erased {phrases.counted(len(receipt.records), 'record')}" if receipt.records else "Found nothing to erase"
    )
    output.say(f"{erased}. Receipt {receipt.id}.")
    if note:
        output.say(receipt.note)


def show_verification(found: Verification) -> None:
    logical = " The erasure is logical: the database's files can keep the text." if found.scrub == "logical" else ""
    output.say(f"Verified: none of it is in the store.{logical}" if found.ok else "NOT VERIFIED:")
    for line in (*found.problems, *(f"record {id}" for id in found.remaining[:_MOST_SHOWN])):
        output.say(f"  {line}")
