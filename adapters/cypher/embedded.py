"""A graph loaded into the embedded engine, and its answers as Whilom's own types."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from whilom.adapters.cypher.clauses import Translation
from whilom.adapters.cypher.code import FAILURE, HIDDEN, PREFIX
from whilom.adapters.cypher.patterns import INDEXED
from whilom.adapters.cypher.sandbox import Sandbox
from whilom.engine.cypher import schema
from whilom.engine.cypher.patches import Patch
from whilom.engine.cypher.results import CypherError, CypherResult, Duration, GraphPath, Node, Query, Relationship
from whilom.engine.model.errors import how_to_install

# The engine mostly stops itself, which keeps the projection. After this much longer it is killed.
_GRACE = 1.0
# The engine's optimisations are off unless they are named here or in `run`, where the tests reach them.
_PASSES = ("push_where_into_match.1", "push_where_into_match.2")


class Projection(Sandbox):
    def __init__(self) -> None:
        super().__init__()
        self._unindexed = dict(INDEXED)

    def apply(self, patch: Patch) -> None:
        altered = [(place, _of_node(place[0], properties)) for place, properties in patch.altered]
        nodes = [(labels, _of_node(labels[0], held) | {"uid": number}) for number, labels, held in patch.nodes]
        relationships = [
            (type, start, end, _marked(properties, ()) | {"uid": number, f"{HIDDEN}type": type})
            for number, type, start, end, properties in patch.relationships
        ]
        due = self._unindexed.keys() & {labels[0] for labels, _ in nodes}
        indexes = [f"CREATE INDEX FOR (n:{label}) ON (n.{PREFIX}{self._unindexed.pop(label)})" for label in due]
        status, detail = self.ask(("patch", patch.removed, altered, nodes, relationships, indexes), None)
        if status != "rows":
            raise CypherError(
                f"The Cypher engine could not load the projection: {detail or 'its process ended'}. "
                f"Check the free memory, or install the engine again. {how_to_install('cypher')}"
            )

    def run(self, translation: Translation, query: Query) -> CypherResult:
        program = translation.program
        passes = [*_PASSES]
        passes += [] if program.left_to_right else ["optimize_pattern_start_node"]
        passes += ["mark_fast_var_length_paths"] if program.reaches else []
        if translation.sample_size:
            sample = self._run(translation, query, [*passes, "push_limit_into_match"])
            # A full sample can't be short of rows, whatever the engine skipped to get it.
            if len(sample) == translation.sample_size:
                return sample
        return self._run(translation, query, passes)

    def _run(self, translation: Translation, query: Query, passes: list[str]) -> CypherResult:
        program = translation.program
        request = [*program.before, translation.text], program.after, program.parameters, query.timeout, query.max_rows
        status, detail = self.ask(("query", passes, *request), query.timeout + _GRACE)
        if status == "timeout":
            raise query.too_slow()
        if status == "too many":
            raise query.too_many_rows()
        if status == "ended":
            raise CypherError(
                "The Cypher engine stopped, because the query ran out of memory or the memory was closed or erased "
                "from. Narrow the query, or run it again."
            )
        if status == "error":
            if failure := re.search(rf"{FAILURE}(\d+)", detail):
                for error in program.failures[int(failure[1]) :]:
                    raise error
            cause = detail.partition("\n")[0].removeprefix("Cypher execution error: ").rstrip(".")
            raise CypherError(f"The query failed: {cause}. Change it, or narrow it.")
        places = [f"r{n}" for n in range(len(translation.columns))]
        return CypherResult(translation.columns, ([_value(row[place]) for place in places] for row in detail))


def _of_node(label: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    return _marked(properties, () if label == "Record" else schema.UNSHOWN_ON_NAMES)


def _marked(properties: Mapping[str, Any], hidden: tuple[str, ...]) -> dict[str, Any]:
    return {(HIDDEN if name in hidden else PREFIX) + name: value for name, value in properties.items()}


def _value(value: Any) -> Any:
    """The keys of a query's own maps all have the prefix, so none can pass for one of the engine's structures."""
    match value:
        case datetime():
            return value.astimezone(UTC)
        case float() if math.isnan(value):
            raise CypherError("The query gives a value that is not a number. Guard its arithmetic with CASE.")
        case list():
            return [_value(item) for item in value]
        case {"labels": labels, "properties": properties}:
            return Node(labels, _value(properties))
        case {"start": _, "properties": properties}:
            return Relationship(properties[f"{HIDDEN}type"], _value(properties))
        case {"nodes": nodes, "relationships": links}:
            forward = (link["start"] == node["id"] for node, link in zip(nodes, links, strict=False))
            return GraphPath(tuple(_value(nodes)), tuple(_value(links)), tuple(forward))
        case {"months": _}:
            return Duration(**value)
        case dict():
            return {name[len(PREFIX) :]: _value(item) for name, item in value.items() if name.startswith(PREFIX)}
    return value
