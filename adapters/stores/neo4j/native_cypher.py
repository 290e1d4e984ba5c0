"""An analyst's own Cypher, run by Neo4j."""

import re
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, suppress
from datetime import UTC
from itertools import islice
from typing import Any

import neo4j
from neo4j import exceptions, graph, spatial, time

from whilom.adapters.cypher.tokens import misleading_escape, tokens, unquoted
from whilom.engine.cypher.results import (
    CypherError,
    CypherResult,
    Duration,
    GraphPath,
    Node,
    Query,
    Relationship,
    out_of_range,
    read_only,
)
from whilom.engine.cypher.schema import INTERNAL, UNSHOWN_ON_NAMES
from whilom.engine.model.errors import WhilomError

Sessions = Callable[[], AbstractContextManager[neo4j.Session]]

# A read transaction still lets a procedure read files, reach other servers and stop other people's work.
_PROCEDURES = re.compile(
    r"(db\.(labels|relationshipTypes|propertyKeys|info|ping|schema\.\w+|index\.fulltext\.queryNodes)|dbms\.components)\("
)
_STOP = """SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.whilom = $tag
    TERMINATE TRANSACTIONS id YIELD message RETURN message"""
_PLAN_COLUMNS = ("operator", "details", "estimated rows", "rows", "db hits")


def run(sessions: Sessions, query: Query) -> CypherResult:
    """The driver can't be interrupted while it waits, so it waits in another thread."""
    _check_text(query.text)
    tag, answer = secrets.token_hex(12), Future[CypherResult]()

    def work() -> None:
        try:
            with sessions() as session:
                answer.set_result(_answer(session, query, tag))
        except BaseException as error:
            if not answer.done():
                answer.set_exception(error)

    try:
        threading.Thread(target=work, daemon=True).start()
        if not wait([answer], query.timeout).done:
            raise query.too_slow()
        return answer.result()
    finally:
        # Its transaction may not have begun yet. If this fails, the server's own time limit ends it.
        with suppress(WhilomError):
            for _ in range(3):
                if not answer.done():
                    with sessions() as session:
                        session.run(_STOP, tag=tag).consume()
                    wait([answer], 0.3)


def _answer(session: neo4j.Session, query: Query, tag: str) -> CypherResult:
    parameters = _sent(query.parameters)
    try:
        # Never committed: closing the session rolls it back.
        tx = session.begin_transaction({"whilom": tag, "timed": True}, query.timeout + 1)
        explained = tx.run("EXPLAIN " + _without_mode(query.text), parameters).consume()
        _check_plan(explained)
        result = tx.run(query.text, parameters)
        columns, records = result.keys(), list(islice(result, query.max_rows + 1))
        if len(records) > query.max_rows:
            raise query.too_many_rows()
        summary = result.consume()
    except exceptions.Neo4jError as error:
        code = error.code or ""
        if "TimedOut" in code:
            raise query.too_slow() from None
        if "AccessMode" in code:
            raise read_only("A write") from None
        if any(part in code for part in (".Statement.", ".Procedure.", "Memory", "UnknownError")):
            cause = (error.message or code).partition('\n"')[0].replace("\n", " ").rstrip(".")
            raise CypherError(f"Neo4j can't run the query: {cause}. Change it, or narrow it.") from None
        raise
    if plan := summary.profile or summary.plan:
        return CypherResult(_PLAN_COLUMNS, (_plan_row(*step) for step in _steps(plan)))
    try:
        return CypherResult(columns, (map(_value, record) for record in records))
    except (ValueError, OverflowError, exceptions.BrokenRecordError):
        raise out_of_range() from None


def _without_mode(text: str) -> str:
    first = next((token for token in tokens(text) if not token.blank), None)
    return text[first.end :] if first and first.text.upper() in ("PROFILE", "EXPLAIN") else text


def _check_text(text: str) -> None:
    """A plan leaves out the steps of a subquery inside CASE or a comprehension, so they are looked for here."""
    if escape := misleading_escape(text):
        raise CypherError(f"The escape {escape} is refused here. Write the character itself.")
    # Any other character outside ASCII is either a space to Neo4j or an error.
    parts = [t.text for t in tokens(text) if not t.blank and (t.kind != "symbol" or t.text.isascii())]
    for place, part in enumerate(parts):
        if part.upper().endswith("LOAD") and "".join(parts[place + 1 : place + 2]).upper() == "CSV":
            raise read_only("LOAD CSV")
        if part.upper() == "CALL":
            end = place + 2
            while parts[end : end + 1] == ["."]:
                end += 2
            name = "".join(map(unquoted, parts[place + 1 : end]))
            # Without a namespace after it, `call` may be a variable.
            if re.match(r"\w+\.", name) and not _PROCEDURES.match(f"{name}("):
                raise read_only(f"The procedure {name}")


def _check_plan(explained: neo4j.ResultSummary) -> None:
    """Goes by Neo4j's own plan, which no comment or escape in the text can mislead."""
    for _, step in _steps(explained.plan or {}):
        operator, details = step.get("operatorType", ""), step.get("args", {}).get("Details", "")
        if operator.startswith("LoadCSV"):
            raise read_only("LOAD CSV")
        if operator.startswith("Terminate"):
            raise read_only("TERMINATE")
        if operator.startswith("ProcedureCall") and not _PROCEDURES.match(details):
            raise read_only(f"The procedure {details.partition('(')[0]}")
    if explained.query_type != "r" or explained.database == "system":
        raise read_only("A write or an administrative command")


def _steps(step: Mapping[str, Any], depth: int = 0) -> Iterator[tuple[int, Mapping[str, Any]]]:
    yield depth, step
    for child in step.get("children", ()):
        yield from _steps(child, depth + 1)


def _plan_row(depth: int, step: Mapping[str, Any]) -> list[Any]:
    notes, operator = step.get("args", {}), "  " * depth + step["operatorType"].partition("@")[0]
    return [operator, notes.get("Details"), round(notes.get("EstimatedRows", 0)), step.get("rows"), step.get("dbHits")]


def _sent(value: Any) -> Any:
    if isinstance(value, Duration):
        return time.Duration(**vars(value))
    if isinstance(value, Mapping):
        return {name: _sent(item) for name, item in value.items()}
    return [_sent(item) for item in value] if isinstance(value, list) else value


def _value(value: Any) -> Any:
    match value:
        case graph.Node():
            return Node(value.labels, _shown(value))
        case graph.Relationship():
            return Relationship(value.type, _shown(value))
        case graph.Path():
            forward = (link.start_node == node for node, link in zip(value.nodes, value, strict=False))
            return GraphPath(tuple(map(_value, value.nodes)), tuple(map(_value, value)), tuple(forward))
        case time.DateTime():
            native = value.to_native()
            return native.astimezone(UTC) if native.tzinfo else native
        case time.Date() | time.Time():
            return value.to_native()
        case time.Duration():
            return Duration(value.months, value.days, *divmod(value.seconds * 10**9 + value.nanoseconds, 10**9))
        case spatial.Point():
            return {"srid": value.srid, **dict(zip("xyz", value, strict=False))}
        case list():
            return [_value(item) for item in value]
        case dict():
            # As properties() and {.*} give them.
            return _shown(value) if _stored(value) else {name: _value(item) for name, item in value.items()}
        case None | bool() | int() | float() | str() | bytes():
            return value
    # Inside a list, the driver leaves a placeholder for what it could not convert.
    raise ValueError(type(value))


def _stored(properties: Mapping[str, Any]) -> bool:
    marks = [{words, "recorded_at", "seq"} for words in ("words", "recent_words")]
    marks += [{"ends", "subject_key"}, {"term", "type", "value"}, {"trusted", "key"}]
    return "tenant" in properties and any(properties.keys() >= mark for mark in marks)


def _shown(properties: Mapping[str, Any]) -> dict[str, Any]:
    hidden = INTERNAL.union(UNSHOWN_ON_NAMES if "trusted" in properties else ()) if _stored(properties) else ()
    # A tenant's node holds the key to its hashes of names.
    return {name: _value(item) for name, item in properties.items() if name not in hidden and name != "secret"}
