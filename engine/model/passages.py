"""An imported document is stored as passages: episodes that keep, in their metadata, where they stand in it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from whilom.engine.model.records import Record
from whilom.engine.model.results import Result

PASSAGE = "passage"
"""An episode's `op`: it is part of an imported document."""
DELETION = "This file was deleted from its folder."
"""The text of the last version of a file that has gone. It ends the version before, and is no memory itself."""


class Place(Result):
    """Where a passage stands in its document. An erasure may have taken any part."""

    title: str | None = None
    headings: tuple[str, ...] = ()
    """From the outermost in."""
    page: int | None = None
    """Of a PDF, from 1."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.title, *self.headings) if self.title else self.headings

    def __str__(self) -> str:
        return ", ".join(filter(None, [" / ".join(self.names), f"page {self.page}" if self.page else ""]))


class Section(NamedTuple):
    """The text under one heading, on one page. Each paragraph, list item or table row is one line."""

    headings: tuple[str, ...]
    page: int | None
    text: str


class Document(NamedTuple):
    title: str | None
    sections: Sequence[Section]


def marks_a_deletion(record: Record) -> bool:
    return record.op == PASSAGE and record.text == DELETION


def place(record: Record) -> Place | None:
    """None unless the record is a passage."""
    return place_in(json.loads(record.metadata or "{}")) if record.op == PASSAGE else None


def place_in(metadata: Mapping[str, Any]) -> Place:
    # An archive may hold anything.
    title, headings, page = map(metadata.get, ("title", "headings", "page"))
    return Place(
        title=title if isinstance(title, str) else None,
        headings=tuple(map(str, headings)) if isinstance(headings, list) else (),
        page=page if type(page) is int else None,
    )
