"""Reads that let someone look round a memory without knowing a name in it."""

from itertools import islice

from whilom.engine.model import names
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.results import Result
from whilom.engine.model.scopes import View
from whilom.engine.model.times import Time
from whilom.queries.overview import contents, conversations, directory
from whilom.queries.overview.contents import Overview
from whilom.queries.overview.conversations import Conversations, Turns
from whilom.queries.overview.directory import ScopeSummary
from whilom.runtime import arguments
from whilom.runtime.connection import Viewpoint

_MOST_ITEMS, _MOST_SKIPPED = 200, 10**9


class Scopes(Result):
    items: tuple[ScopeSummary, ...]
    more: bool
    """Send the last one's labels as `after` for the next page."""


class Overviews(Viewpoint):
    def overview(self, *, known_at: Time | None = None) -> Overview:
        """Entities by type, predicates, documents and recent changes. In a large store, those of the latest records."""
        visibility = arguments.visibility(self._view, known_at)
        return self._read("overview", lambda tx, now: contents.overview(tx, visibility))

    def scopes(
        self,
        search: str | None = None,
        *,
        after: dict[str, str] | None = None,
        known_at: Time | None = None,
        limit: int = 20,
    ) -> Scopes:
        """The scopes that hold something. `search` is part of a label's value, or words of a speaker's name."""
        visibility, past = arguments.visibility(self._view, known_at), "" if after is None else _scope(after)
        text = None if search is None else names.name(search, "search")
        arguments.count(limit, "limit", _MOST_ITEMS)
        found = self._read(
            None, lambda tx, now: tuple(islice(directory.summaries(tx, visibility, text, past), limit + 1))
        )
        self._connection.disclosed(self._caller, "scopes", page := Scopes(items=found[:limit], more=len(found) > limit))
        return page

    def conversations(self, of: dict[str, str], *, known_at: Time | None = None) -> Conversations:
        """The conversations in the scope with the labels `of` and, if that is a user's, in any narrower one."""
        visibility, scope = arguments.visibility(self._view, known_at), _scope(of)
        return self._read("conversations", lambda tx, now: conversations.listed(tx, visibility, scope))

    def turns(self, id: str, *, known_at: Time | None = None, skip: int = 0, limit: int = 50) -> Turns:
        """The conversation that has this turn, or a document's passages, each with the claims drawn from it."""
        visibility, id = arguments.visibility(self._view, known_at), self._id(id)
        arguments.count(limit, "limit", _MOST_ITEMS)
        if skip < 0 or skip > _MOST_SKIPPED:
            raise InputError(f"skip can't be {shown(skip)}. Give the number of turns that you have already.")
        return self._read("turns", lambda tx, now: conversations.page(tx, visibility, id, skip, limit))


def _scope(labels: dict[str, str]) -> str:
    return View().narrowed(labels).scope
