"""The command that asks the graph."""

import json
from argparse import Namespace
from datetime import datetime, timedelta
from typing import Any

from whilom.cli.command_table import Commands, memory
from whilom.cli.render import output
from whilom.engine.asking.results import Answer
from whilom.engine.model import trust, wording
from whilom.engine.model.errors import InputError
from whilom.engine.model.values import Value

_PASSED_ON = ("as_of", "known_at", "min_trust", "asker", "reference_time")


def register(commands: Commands) -> None:
    command = commands.add("ask", _ask, "the graph's exact answer: a chain, a list, a count or a time")
    add = command.add_argument
    add("question", help="in plain words, or a query as a JSON object")
    add("--as-of", metavar="T", help="a time in the world (default: now, or what the question says)")
    add("--known-at", metavar="T", help="leave out what was recorded after T")
    add("--min-trust", choices=trust.NAMES[1:], default="standard")
    add("--reference-time", metavar="T", help="what 'last year' is relative to (default: --as-of, or now)")
    add("--asker", metavar="NAME", help="who 'I' is")
    add("--explain", action="store_true", help="show the query that was run, and the facts that the answer rests on")
    add("--embedder", help="none, onnx:MODEL or sentence-transformers:MODEL (default: WHILOM_EMBEDDER)")
    add("--llm", metavar="MODEL", help="writes the query where no path fits (default: WHILOM_LLM, or none)")


def _ask(args: Namespace) -> None:
    question = _question(args.question)
    with memory(args) as mem:
        answer = mem.ask(question, **{name: getattr(args, name) for name in _PASSED_ON})
    if args.json:
        return output.as_json(answer)
    return show(answer, explain=args.explain)


def show(answer: Answer, *, explain: bool) -> None:
    for value in answer.values:
        output.say(_shown(value))
    if answer.reason:
        output.remark(answer.reason if answer.values else f"No answer. {answer.reason}")
    if explain and answer.query:
        output.say()
        output.say(f"Query: {json.dumps(answer.query.as_dict(), ensure_ascii=False)}")
        if answer.values:
            output.say(f"Confidence: {answer.confidence:.2f}")
            output.facts(answer.facts)


def _question(text: str) -> Any:
    if not text.lstrip().startswith("{"):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The query is not valid JSON: {error}. See docs/asking.md.") from None


def _shown(value: Value | timedelta) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, timedelta):
        return wording.counted(value.days, "day") if value.days else str(value)
    return wording.time(value) if isinstance(value, datetime) else str(value)
