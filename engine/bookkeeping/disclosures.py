"""What a result discloses, for the audit log and the usage meter."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from whilom.engine.bookkeeping import tallies
from whilom.engine.model import records
from whilom.engine.model.kinds import COUNTED_AS_EVENTS
from whilom.engine.model.results import Fact, Record
from whilom.engine.recall.results import RecallItem, TimePhrase

_PLAIN = (str, int, float, bool, records.Record)


def served(result: object) -> list[str]:
    """Returns the ids of the records that a result shows.

    It walks any result, so that a new kind of read can't be left out of the audit log.
    """
    ids: list[str] = []
    if type(result) is list and _all_facts(result):
        return list(dict.fromkeys([id for fact in result for id in fact.claims]))
    for part in _parts(result):
        if isinstance(part, Fact):
            ids += part.claims
        elif isinstance(part, str):
            ids.append(part)
        elif id := part.anchor if isinstance(part, TimePhrase) else part.id:
            ids.append(id)
    return list(dict.fromkeys(ids))


def event_sizes(result: object) -> list[int]:
    if type(result) is list and _all_facts(result):
        return []
    sizes = {}
    for part in _parts(result):
        if isinstance(part, Record | RecallItem) and part.kind in COUNTED_AS_EVENTS:
            metadata = part.metadata if isinstance(part, Record) else None
            sizes[part.id] = tallies.size(part.text, json.dumps(metadata, ensure_ascii=False) if metadata else None)
    return list(sizes.values())


def _all_facts(result: list[Any]) -> bool:
    """Whether the result is only facts. That is the commonest one, and needs no walk."""
    return {Fact}.issuperset(map(type, result))


def _parts(result: object) -> Iterator[Fact | Record | RecallItem | TimePhrase | str]:
    """Yields the parts of a result that disclose something.

    A string is the id of a record that the result shows in a form of its own.
    """
    if result is None or type(result) in _PLAIN:
        return
    if isinstance(result, Fact | Record | TimePhrase):
        yield result
    elif isinstance(result, RecallItem):
        yield result
        yield from _parts(result.fact)
    elif record_ids := getattr(result, "record_ids", None):
        yield from record_ids()
    elif isinstance(result, list | tuple | BaseModel):
        for part in vars(result).values() if isinstance(result, BaseModel) else result:
            yield from _parts(part)
