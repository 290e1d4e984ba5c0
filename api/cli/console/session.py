"""What a console holds between statements, and its commands. It knows nothing of terminals."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from whilom.adapters.cypher.tokens import tokens, unquoted
from whilom.cli.render import cypher
from whilom.cli.render.output import remark, say
from whilom.engine.cypher.results import CypherResult
from whilom.engine.model import times, wording
from whilom.engine.model.errors import InputError, shown
from whilom.memory.cypher import DEFAULT_ROWS, DEFAULT_TIMEOUT, check_limits
from whilom.memory.memory import Memory
from whilom.queries.saved import SavedQuery, saved_queries

HELP = {
    ":as-of [TIME]": "set $as_of; with no time, now. It filters only where a query uses it.",
    ":known-at [TIME]": "show the graph as it was believed then; with no time, as it is now",
    ":view tenant|all": "see a projection of this tenant and scope, or have the database run queries on every tenant",
    ":param NAME => VALUE": "set $NAME to a Cypher expression; also :param {NAME: VALUE}",
    ":params [clear]": "list the parameters, or forget them",
    ":queries": "list the saved queries",
    ":run QUERY [NAME=VALUE ...]": "run a saved query",
    ":show QUERY": "print a saved query's text",
    ":schema": "explain the graph, and list its predicates",
    ":format table|csv|json": "choose the output",
    ":timeout SECONDS": "stop a query after this long",
    ":max-rows COUNT": "fail a query that gives more rows than this",
    ":help": "list these commands",
    ":exit": "leave, as Ctrl-D does",
}

_SCHEMA = """\
(:Entity {name})-[:FACT {predicate, valid_from, valid_to, claims, trust, scope, contested, ...}]->(:Entity | :Value)
(:Value {value, type})         a number, boolean, date, datetime or exact text
(:Record {id, seq, kind, recorded_at, withdrawn_at, author, origin, session, trust, scope, sources, ...})
    :Claim {op, subject, predicate, object, valid_from, valid_to}
    :Episode {text, at}, :Note {text}, and a label for each other kind
(:Record)-[:DERIVED_FROM]->(:Record)
(:Record)-[:ABOUT]->(:Entity)
(:Predicate {name})

Records are what was written to the memory. A FACT is one stretch of time computed from the claims whose ids it lists.
Past and future FACTs are all there. One holds from valid_from up to valid_to, and null is an open bound:
    WHERE (f.valid_from IS NULL OR f.valid_from <= $as_of) AND (f.valid_to IS NULL OR $as_of < f.valid_to)
Times are UTC datetimes, so compare them with datetime('2024-03-01'), not with a string or a date.
Everything has a tenant, and $tenant is this console's. A scope is labels as JSON, and '{}' is shared.
"""
_ARGUMENT = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|(?!["'])(\S*))(?:\s+|$)""")


def split(text: str) -> tuple[list[str], str]:
    """The finished statements in `text`, and the rest. A query ends with `;`, and a command also with its line."""
    statements: list[str] = []
    while first := next((token for token in tokens(text) if not token.blank), None):
        text = text[first.start :]
        if first.text == ":":
            line = text.partition("\n")[0]
            # An argument that isn't quoted may have a semicolon inside it.
            ends = (t.end for t in tokens(line) if t.text == ";" and not line[t.end : t.end + 1].strip())
            line = line[: next(ends, None)]
            statements.append(line.strip().removesuffix(";").rstrip())
            text = text[len(line) :]
        elif end := next((token for token in tokens(text) if token.text == ";"), None):
            statements += filter(None, [text[: end.start]])
            text = text[end.end :]
        else:
            return statements, text
    return statements, ""


@dataclass
class Session:
    memory: Memory
    format: str = "table"
    timeout: float = DEFAULT_TIMEOUT
    max_rows: int = DEFAULT_ROWS
    as_of: datetime | None = None
    known_at: datetime | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    all_tenants: bool = False
    finished: bool = False

    @property
    def native(self) -> bool:
        return self.all_tenants and self.known_at is None

    def see(self, *, all_tenants: bool) -> None:
        if all_tenants and not self.memory.has_native_cypher:
            raise InputError("This store can't run Cypher over every tenant. Open a console on each with --tenant.")
        self.all_tenants = all_tenants

    def sight(self) -> str:
        """What queries now see, in a sentence."""
        tenant = shown(self.memory.tenant)
        if self.native:
            return (
                "The database runs these queries, and they see EVERY TENANT and scope, with restricted records too. "
                f"$tenant is {tenant}. To see only that one: :view tenant"
            )
        then = f", as believed at {wording.time(self.known_at)}" if self.known_at else ""
        why = "The database holds only present belief. " * self.all_tenants
        return f"{why}Queries run on a projection of tenant {tenant} alone, from this console's scope{then}."

    def run_all(self, text: str) -> None:
        """The last query needs no `;`. It stops at the first error."""
        statements, rest = split(text)
        for statement in filter(None, [*statements, rest]):
            if not self.finished:
                self._statement(statement)

    def _statement(self, statement: str) -> None:
        if not statement.startswith(":"):
            return self._print(statement, self.parameters)
        word, *rest = statement.split(maxsplit=1)
        name = {":quit": ":exit", ":as_of": ":as-of", ":known_at": ":known-at"}.get(word.lower(), word.lower())
        if name not in (usage.split()[0] for usage in HELP):
            raise InputError(f"There is no command {shown(word)}. See :help.")
        if rest and name in HELP:
            raise InputError(f"{name} takes nothing after it. End it with ; or a new line.")
        command: Callable[[str], None] = getattr(self, "_" + name[1:].replace("-", "_"))
        return command("".join(rest))

    def ask(self, query: str | SavedQuery, parameters: dict[str, Any] | None = None) -> CypherResult:
        return self.memory.cypher(
            query,
            parameters,
            as_of=None if "as_of" in (parameters or ()) else self.as_of,
            known_at=self.known_at,
            all_tenants=self.native,
            timeout=self.timeout,
            max_rows=self.max_rows,
        )

    def _print(self, query: str | SavedQuery, parameters: dict[str, Any]) -> None:
        began = time.monotonic()
        result = self.ask(query, parameters)
        seconds = time.monotonic() - began
        cypher.show(result, self.format)
        if self.format == "table":
            remark(f"{wording.counted(len(result), 'row')} in {seconds:.2f} s")
        for note in result.notes:
            remark(note)

    def _as_of(self, when: str) -> None:
        self.as_of = read_time(when, ":as-of")
        remark(f"$as_of is {wording.time(self.as_of, 'now')}.")

    def _known_at(self, when: str) -> None:
        self.known_at = read_time(when, ":known-at")
        remark(self.sight())

    def _view(self, which: str) -> None:
        if which not in ("", "tenant", "all"):
            raise InputError(f":view can't be {shown(which)}. Use tenant or all.")
        if which:
            self.see(all_tenants=which == "all")
        remark(self.sight())

    def _param(self, text: str) -> None:
        if text in ("", "clear"):
            return self._params(text)
        if text.startswith("{"):
            given = self.ask(f"RETURN {text} AS given", self.parameters)[0]["given"]
        elif found := re.fullmatch(r"\$?(\w+|`[^`]+`)\s*(?:=>|[:=]|\s)\s*(.+)", text, re.DOTALL):
            given = {unquoted(found[1]): self.ask(f"RETURN {found[2]} AS given", self.parameters)[0]["given"]}
        else:
            given = None
        if not isinstance(given, dict):
            raise InputError(f":param can't read {shown(text)}. Write it as :param name => 'Acme'.")
        return self.set(given)

    def set(self, given: dict[str, Any]) -> None:
        if "as_of" in given:
            self.as_of = read_time(given.pop("as_of"), "$as_of")
        self.parameters |= given

    def _params(self, text: str) -> None:
        if text == "clear":
            self.parameters.clear()
        elif text:
            self._param(text)
        else:
            known = {"tenant": self.memory.tenant, "as_of": self.as_of or "now", **self.parameters}
            cypher.show(CypherResult(("parameter", "value"), known.items()), self.format)

    def _queries(self, text: str) -> None:
        def usage(query: SavedQuery) -> Iterator[str]:
            yield query.name
            for one in query.parameters:
                yield f"{one.name}=" if one.required else f"[{one.name}=]"

        rows = ((" ".join(usage(query)), query.summary) for query in saved_queries().values())
        cypher.show(CypherResult(("query", "answers"), rows), self.format)

    def _run(self, text: str) -> None:
        name, rest = (*text.split(maxsplit=1), "", "")[:2]
        query = _saved(name)
        takes = {"tenant", *(parameter.name for parameter in query.parameters)}
        given = {name: value for name, value in self.parameters.items() if name in takes}
        while rest:
            if not (found := _ARGUMENT.match(rest)):
                raise InputError(f""":run can't read {shown(rest)}. Write each parameter as name="some value".""")
            given[found[1]], rest = found[2] or found[3] or found[4] or "", rest[found.end() :]
        self._print(query, given)
        if query.note:
            remark(f"Note: {query.note}")

    def _show(self, name: str) -> None:
        print(_saved(name).text, end="")

    def _schema(self, text: str) -> None:
        if self.format == "table":
            print(_SCHEMA)
        self._print(saved_queries()["predicates"], {k: v for k, v in self.parameters.items() if k == "tenant"})

    def _format(self, name: str) -> None:
        if name not in cypher.FORMATS:
            raise InputError(f":format can't be {shown(name)}. Use table, csv or json.")
        self.format = name

    def _timeout(self, text: str) -> None:
        self.timeout, _ = check_limits(float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else text, self.max_rows)

    def _max_rows(self, text: str) -> None:
        _, self.max_rows = check_limits(self.timeout, int(text) if re.fullmatch(r"\d{1,20}", text) else text)

    def _help(self, text: str) -> None:
        say("End a query with ; and Enter. Tab completes, and Ctrl-C stops a query.")
        for usage, meaning in HELP.items():
            say(f"  {usage:29}{meaning}")

    def _exit(self, text: str) -> None:
        self.finished = True


def read_time(given: Any, what: str) -> datetime | None:
    given = given.strip("'\"") if isinstance(given, str) else given
    return None if given in (None, "", "now") else times.to_datetime(times.instant(given, what))


def _saved(name: str) -> SavedQuery:
    if name not in saved_queries():
        raise InputError(f"There is no saved query {shown(name)}. Use one of {', '.join(saved_queries())}.")
    return saved_queries()[name]
