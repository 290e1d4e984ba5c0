"""A short story, told in a temporary store."""

import shlex
import tempfile
from argparse import Namespace
from datetime import UTC, datetime
from pathlib import Path

import whilom
from whilom.cli import demo_store
from whilom.cli.command_table import Commands
from whilom.cli.commands import asking, reads, ui
from whilom.cli.demo_store import BAKERY
from whilom.cli.render import chart, erasure, output
from whilom.engine.model.errors import InputError


def register(commands: Commands) -> None:
    command = commands.add("demo", _demo, "tell a short story in a temporary store", store=False)
    command.add_argument("--ui", action="store_true", help="explore a fuller version of it in a browser")
    ui.add_flags(command)


def _demo(args: Namespace) -> None:
    if args.ui:
        return _explore(args)
    if args.no_browser or args.port:
        raise InputError("--no-browser and --port are for the explorer. Add --ui.")
    calendar = ["2024-01-08"]
    with (
        tempfile.TemporaryDirectory(prefix="whilom-demo-") as folder,
        whilom.open(Path(folder, "demo.db"), clock=lambda: calendar[-1], embedder=None) as mem,
    ):
        output.say("A support agent remembers a customer. Each $ line is the command that asks the same.")
        _tell(mem, calendar)
        _converse(mem, calendar)
        output.say()
        output.say("The store was temporary, and is gone. Try your own: whilom set Acme plan Basic --from 2024-01")
    return None


def _explore(args: Namespace) -> None:
    from whilom.access.grants import ROLES, Grant

    with tempfile.TemporaryDirectory(prefix="whilom-demo-") as folder:
        demo_store.fill(path := Path(folder, "demo.db"))
        behind = datetime.now(UTC) - demo_store.TODAY
        with whilom.open(path, clock=lambda: datetime.now(UTC) - behind, embedder=None) as mem:
            grant = Grant.of(mem.tenant, roles=ROLES, scope=whilom.ANY, trust="verified", actor="explorer")
            output.remark(f"Open mira to see her words become facts. Then ask as her: {demo_store.QUESTION}")
            ui.explore(mem, grant, args)


def _tell(mem: whilom.Memory, calendar: list[str]) -> None:
    def on(day: str, what: str) -> None:
        calendar.append(day)
        output.say()
        output.say(f"== {day}: {what}")

    def ask(**when: str) -> None:
        _command("facts", BAKERY, "plan", **when)
        output.facts(mem.facts(BAKERY, "plan", as_of=when.get("as_of"), known_at=when.get("known_at")))

    on("2024-01-08", "the bakery signs up for the Starter plan.")
    mem.set(BAKERY, "plan", "Starter")
    ask()

    on("2024-06-03", "the plan changes. The old fact is closed, and nothing is overwritten.")
    call = mem.remember("We open a second shop today, so move us up to Chain.", author="Oda Brandvold")
    mem.set(BAKERY, "plan", "Chain", sources=[call.id])
    ask()
    ask(as_of="2024-04-15")

    on("2024-07-10", "late news. An invoice shows that they had been on Growth since March.")
    invoice = mem.remember("Invoice 2291: Growth plan, billed from 1 March.", at="2024-03-01", trust="verified")
    mem.set(BAKERY, "plan", "Growth", sources=[invoice.id], trust="verified")
    ask(as_of="2024-04-15")
    output.say()
    output.say("What the agent believed on 1 July about that same day is still there:")
    ask(as_of="2024-04-15", known_at="2024-07-01")

    on("2024-08-02", "a mistake is corrected. The first four weeks were a trial.")
    mem.correct(BAKERY, "plan", "Trial", valid_from="2024-01-08", valid_to="2024-02-05")
    _command("history", BAKERY, "plan")
    chart.history(mem.history(BAKERY, "plan"))
    _command("why", BAKERY, "plan")
    reads.explain(mem.why(mem.facts(BAKERY, "plan")[0]))

    on("2024-09-16", "Oda leaves the bakery, and asks to be forgotten.")
    _command("erase", subject="Oda Brandvold")
    plan = mem.plan_erasure(subject="Oda Brandvold")
    erasure.show_plan(plan)
    receipt = mem.erase(plan)
    output.say()
    erasure.show_receipts([receipt])
    erasure.show_verification(mem.verify(receipt, subject="Oda Brandvold"))
    output.say()
    output.say("The move to Chain was known only from Oda's words. Now the memory has never heard of it:")
    ask()
    ask(known_at="2024-08-15")


def _converse(mem: whilom.Memory, calendar: list[str]) -> None:
    mira = mem.scoped(user="mira")
    calendar.append("2024-10-07")
    output.say()
    output.say(f"== {calendar[-1]}: Mira chats with the agent, and her words become facts that only she is served.")
    for day, text in (
        ("2024-10-07", "I work at Fernhill Bakery. I live in Bergen."),
        ("2024-12-02", "I live in Voss now."),
    ):
        calendar.append(day)
        _command("remember", text, "--extract", scope="user=mira", at=day)
        mira.remember(text, extract=True)
    _command("history", "mira", scope="user=mira")
    output.facts(mira.history("mira"))

    output.say()
    output.say(f"== {calendar[-1]}: her question takes a chain of three facts, her own and two from the sales sheet.")
    mem.set(BAKERY, "account manager", "Tomas Reyl", valid_from="2024-01-08")
    mem.set("Tomas Reyl", "reports_to", "Sigrid Aune", valid_from="2023-03-01")
    _command("ask", demo_store.QUESTION, "--explain", scope="user=mira")
    asking.show(mira.ask(demo_store.QUESTION), explain=True)


def _command(*words: str, **flags: str) -> None:
    given = [part for name, value in flags.items() for part in (f"--{name.replace('_', '-')}", value)]
    output.say()
    output.say(f"$ whilom {shlex.join([*words, *given])}")
