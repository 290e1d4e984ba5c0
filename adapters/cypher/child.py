"""The process that holds one projection. It is run as a script, and imports nothing of Whilom's."""

import os
import pickle
import signal
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

_ROWS_PER_STATEMENT = 20_000
_QUERY_BYTES = 4 * 2**30


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    threading.Thread(target=_leave_with, args=(int(sys.argv[1]),), daemon=True).start()
    sys.path[:] = sys.argv[2:]
    import kglite

    kglite.set_query_warning_policy("silent")
    # Whatever the engine imports on first use must be loaded while files can still be opened.
    samples = {"samples": [datetime.now(UTC), date.min, {"a": 1.5}]}
    graph: Any = kglite.KnowledgeGraph()
    graph.cypher("RETURN $samples AS x", params=samples).to_list()
    for name in ("NOFILE", "FSIZE", "CORE"):
        _limit(name, 0)
    passes, is_new = set(kglite.cypher_pass_names()), True
    with suppress(EOFError, BrokenPipeError):
        while True:
            verb, *arguments = pickle.load(sys.stdin.buffer)
            try:
                if verb == "patch":
                    answer = _patch(graph, *arguments)
                    if is_new:
                        _limit("DATA", _QUERY_BYTES + 4_000 * (len(arguments[2]) + len(arguments[3])))
                    is_new = False
                else:
                    answer = _query(graph, sorted(passes.difference(arguments[0])), *arguments[1:])
            except kglite.CypherTimeoutError:
                answer = "timeout", None
            except Exception as error:
                answer = "error", str(error)
            pickle.dump(answer, answers)
            answers.flush()
            del answer, arguments


def _leave_with(parent: int) -> None:
    """A closed pipe goes unnoticed during a query, and a fork of the parent keeps it open."""
    while os.name != "posix" or os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


def _limit(name: str, most: int) -> None:
    if sys.platform != "win32":
        import resource

        # Only a limit that is already lower, or that the system lacks, can be refused.
        with suppress(ValueError):
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))


def _patch(
    graph: Any, removed: list[Any], altered: list[Any], nodes: list[Any], relationships: list[Any], indexes: list[str]
) -> tuple[str, Any]:
    statements = defaultdict(list)
    for (_, start), (label, end), number in removed:
        if label == "Value":
            statements["MATCH (n:Value {id: row}) DETACH DELETE n"].append(end)
        else:
            statements["MATCH (:Entity {id: row[0]})-[r:FACT]->() WHERE r.uid = row[1] DELETE r"].append(
                [start, number]
            )
    for (label, number), properties in altered:
        statements[f"MATCH (n:{label} {{id: row[0]}}) SET n += row[1]"].append([number, properties])
    for labels, properties in nodes:
        creation = f"CREATE (n:{':'.join(labels)} {{id: row[0]}}) SET n += row[1]"
        statements[creation].append([properties["uid"], properties])
    for type, start, end, properties in relationships:
        ends = f"(a:{start[0]} {{id: row[0]}}), (b:{end[0]} {{id: row[1]}})"
        statements[f"MATCH {ends} CREATE (a)-[r:{type}]->(b) SET r += row[2]"].append([start[1], end[1], properties])
    for statement, rows in statements.items():
        for first in range(0, len(rows), _ROWS_PER_STATEMENT):
            some = {"rows": rows[first : first + _ROWS_PER_STATEMENT]}
            graph.cypher(f"UNWIND $rows AS row {statement}", params=some, timeout_ms=0)
    for index in indexes:
        graph.cypher(index, timeout_ms=0)
    return "rows", []


def _query(
    graph: Any, off: list[str], statements: list[str], after: list[str], parameters: Any, seconds: float, most: int
) -> tuple[str, Any]:
    options = {"params": parameters, "disabled_passes": off, "streaming": False}
    if sys.platform != "win32":
        # If even the thread that watches the parent is held up, the system ends this process.
        signal.alarm(int(seconds) + 10)
    try:
        for statement in statements:
            result = graph.cypher(statement, timeout_ms=int(seconds * 1000) + 1, row_limit=most + 1, **options)
        return ("too many", None) if len(result) > most else ("rows", result.to_list())
    finally:
        try:
            for statement in after:
                graph.cypher(statement, timeout_ms=0)
        except Exception:
            os._exit(1)
        if sys.platform != "win32":
            signal.alarm(0)


if __name__ == "__main__":
    main()
