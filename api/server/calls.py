"""The routes that differ from their methods: those with files, iterators or a `with` block."""

import operator
import tempfile
from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack, cast

from pydantic import BaseModel, Field, StrictInt, StrictStr

from whilom.access.browsing import Browsing
from whilom.adapters.text.sources import Loaded, Origin
from whilom.adapters.transfer.formats import ExportFormat
from whilom.engine.bookkeeping.audit import AuditEntry
from whilom.engine.cypher.results import jsonable
from whilom.engine.erasure.results import ErasurePlan, Receipt
from whilom.engine.model import names
from whilom.engine.model.drafts import Provenance
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.kinds import Kind
from whilom.engine.model.results import Fact, Record, Resolution, WriteReport
from whilom.engine.model.times import Time
from whilom.engine.model.trust import Trust
from whilom.memory.memory import Memory
from whilom.memory.writes import Batch, Pending
from whilom.queries.saved import saved_queries
from whilom.runtime.selecting import Selectors, selected
from whilom.server import answers, wire
from whilom.server.answers import PAGE, Download, Facts, Items, Limit, Rows

# A call holds one of the server's threads, so none may ask to hold it for long.
Seconds = Annotated[float, Field(ge=0, le=120)]
RowLimit = Annotated[int, Field(ge=1, le=100_000)]

_VERBS = ("remember", "note", "procedure", "set", "add", "end", "correct", "retract", "alias")


def facts(mem: Memory, **given: Any) -> Facts:
    page = mem.page_facts(**given)
    return Facts(items=list(page.facts), cursor=page.cursor, similar=[] if page.facts else _similar(mem, given))


def history(mem: Memory, limit: int = PAGE, cursor: str | None = None, **given: Any) -> Facts:
    found, after = answers.page(mem.history(**given), limit, cursor)
    return Facts(items=found, cursor=after, similar=[] if found else _similar(mem, given))


def _similar(mem: Memory, given: Mapping[str, Any]) -> list[Resolution]:
    named = ((part, name) for part in ("subject", "predicate", "object") if isinstance(name := given.get(part), str))
    found = (
        mem.resolve(name, kind="predicate" if part == "predicate" else "entity", known_at=given.get("known_at"))
        for part, name in named
    )
    return [one for one in found if one.candidates]


def records(
    mem: Memory,
    kinds: Iterable[Kind] | None = None,
    known_at: Time | None = None,
    limit: Limit = PAGE,
    cursor: str | None = None,
) -> Items[Record]:
    found, last = cast(Browsing, mem).page_records(kinds, known_at, answers.position(cursor), limit)
    return Items[Record](items=found, cursor=None if last is None else str(last))


def audit_log(mem: Memory, limit: int = PAGE, cursor: str | None = None, **given: Any) -> Items[AuditEntry]:
    if last := answers.position(cursor):
        given["before" if given.get("newest_first") else "after"] = last
    found = list(islice(mem.audit_log(**given), limit + 1))
    return Items[AuditEntry](items=found[:limit], cursor=str(found[limit - 1].seq) if len(found) > limit else None)


_Part = dict[str, dict[str, Any]] | Literal["person", "customer"]
DECLARATIONS: Any = _Part | list[_Part]


def declare(mem: Memory, declarations: Any, **provenance: Unpack[Provenance]) -> WriteReport:
    """Declares predicates, in one record: a table of them, a starter schema's name, or a list of these."""
    return mem.declare(declarations, **provenance)


def _write(verb: str) -> type[wire.Body]:
    sources = Field(default=None, description="Record ids, or the positions of earlier writes in this batch, from 0.")
    fields = wire.fields_of(getattr(Batch, verb)) | {"sources": (list[StrictStr | StrictInt] | None, sources)}
    return wire.model(f"batch_{verb}", {"verb": (Literal[verb], ...)} | fields)


WRITES: Any = list[Annotated[reduce(operator.or_, map(_write, _VERBS)), Field(discriminator="verb")]]  # type: ignore[misc]


class BatchReport(BaseModel):
    reports: tuple[WriteReport, ...]
    added: tuple[Fact, ...]
    removed: tuple[Fact, ...]


def batch(mem: Memory, writes: list[wire.Body]) -> BatchReport:
    """Writes that are stored together or not at all."""
    pending: list[Pending] = []
    with mem.batch() as opened:
        for write in writes:
            given = write.given()
            given["sources"] = [_source(source, pending) for source in given.get("sources") or ()]
            pending.append(getattr(opened, given.pop("verb"))(**given))
    return BatchReport(reports=opened.reports, added=opened.added, removed=opened.removed)


def _source(source: str | int, earlier: list[Pending]) -> str:
    if isinstance(source, str):
        return source
    if not 0 <= source < len(earlier):
        raise InputError(f"Write {len(earlier)} cites write {shown(source)}. Cite only one that comes before it.")
    return earlier[source].id


def cypher(
    mem: Memory,
    query: str | None = None,
    saved: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    as_of: Time | None = None,
    known_at: Time | None = None,
    min_trust: Trust = "standard",
    timeout: Seconds = 30,
    max_rows: RowLimit = 100_000,
) -> Rows:
    """Runs a `query` that only reads, or a `saved` one by its name, over what this view sees."""
    chosen = query if saved is None else saved_queries().get(saved)
    if chosen is None or (query is not None and saved is not None):
        raise InputError(f"Give either a query, or saved as one of {', '.join(saved_queries())}.")
    result = mem.cypher(
        chosen, parameters, as_of=as_of, known_at=known_at, min_trust=min_trust, timeout=timeout, max_rows=max_rows
    )
    return Rows(columns=list(result.columns), rows=jsonable(list(result)), notes=list(result.notes))


def sparql(
    mem: Memory,
    query: str,
    as_of: Time | None = None,
    known_at: Time | None = None,
    min_trust: Trust = "standard",
    timeout: Seconds = 30,
    max_rows: RowLimit = 100_000,
) -> bool | list[dict[str, Any]]:
    result = mem.sparql(query, as_of=as_of, known_at=known_at, min_trust=min_trust, timeout=timeout, max_rows=max_rows)
    return cast(bool | list[dict[str, Any]], jsonable(result))


def export(
    mem: Memory,
    format: ExportFormat,
    history: bool = False,
    as_of: Time | None = None,
    known_at: Time | None = None,
    min_trust: Trust = "standard",
    base: str | None = None,
    shared_only: bool = False,
) -> Download:
    """The facts that this view sees or, with labels or `shared_only`, an archive of its records."""
    with tempfile.TemporaryDirectory(prefix="whilom-") as folder:
        path = Path(folder, "export")
        when: dict[str, Any] = {"history": history, "as_of": as_of, "known_at": known_at}
        mem.export(path, format=format, shared_only=shared_only, min_trust=min_trust, base=base, **when)
        return Download(path.read_bytes())


def upload(content: str) -> Loaded:
    """Wraps a request's text as a loaded file, so that the importers open none on the server."""
    return Loaded("upload", names.checked(content, "content", len(content), blank=True).encode(), Origin(None, None))


def erase(
    mem: Memory,
    plan: ErasurePlan | None = None,
    confirm: str | None = None,
    suppress: bool = False,
    scrub: bool = True,
    **selectors: Unpack[Selectors],
) -> Receipt:
    return mem.erase(plan and _checked(plan), confirm=confirm, suppress=suppress, scrub=scrub, **selectors)


def erase_many(mem: Memory, subjects: list[str | ErasurePlan], **given: Any) -> list[Receipt]:
    return mem.erase_many([one if isinstance(one, str) else _checked(one) for one in subjects], **given)


def _checked(plan: ErasurePlan) -> ErasurePlan:
    """Checks a plan that came back as JSON, since unlike one made in Python it could select anything."""
    selectors: Any = {"scope": plan.scope or None, "mentions": plan.mentions, "take": plan.take, "keep": plan.keep}
    if plan.by != "scope":
        only = plan.values[0] if len(plan.values) == 1 else None
        selectors[plan.by] = {"records": plan.values, "tenant": plan.tenant}.get(plan.by, only)
    request = selected(plan.tenant, selectors)
    if (request.values, request.take, request.keep) != (plan.values, plan.take, plan.keep):
        raise InputError("This plan has been altered. Send it back as plan_erasure gave it.")
    return plan


def scrub(mem: Memory, wait: Seconds = 5) -> str:
    return mem.scrub(wait=wait)
