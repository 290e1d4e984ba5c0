"""Reads that only a remote caller needs, since it can't hold an iterator or search the results itself."""

from collections.abc import Iterable
from typing import get_args

from whilom.engine.model import drafts, limits, names, times
from whilom.engine.model.kinds import Kind
from whilom.engine.model.results import Record
from whilom.engine.model.times import Time
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph import entity_search, timelines
from whilom.queries.graph.timelines import Timeline
from whilom.runtime import arguments
from whilom.runtime.connection import Viewpoint


class Browsing(Viewpoint):
    def page_records(
        self, kinds: Iterable[Kind] | None, known_at: Time | None, after: int, limit: int
    ) -> tuple[list[Record], int | None]:
        """Up to `limit` records past a sequence number, and the number to go on from if there are more."""
        visibility = arguments.visibility(self._view, known_at)
        wanted = set(drafts.several(get_args(Kind) if kinds is None else kinds, "kinds"))

        def work(tx: Reader, now: int) -> tuple[list[Record], int | None]:
            found, last = [], after
            while page := tx.records("all", scopes=visibility.view.scopes, after=last, limit=max(limit + 1, 500)):
                found += [record for record in page if record.kind in wanted and visibility.shows(record)]
                if len(found) > limit:
                    break
                last = page[-1].seq
            shown = [Record.of(record, visibility.known_at) for record in found[:limit]]
            return shown, found[limit - 1].seq if len(found) > limit else None

        return self._read("records", work)

    def entities(self, search: str, *, limit: int = 20) -> list[str]:
        """The entities whose names have words that begin as these do, in any order and whatever their accents.

        The best match is first. Parts of words, past a name's start, are looked for in the first 20,000 names.
        """
        text, visibility = names.name(search, "search"), Visibility(self._view)
        arguments.count(limit, "limit", limits.PAGE_FACTS)
        return self._read("entities", lambda tx, now: entity_search.search(tx, visibility, text, limit))

    def timeline(
        self, entity: str, *, as_of: Time | None = None, known_at: Time | None = None, limit: int = 2_000
    ) -> Timeline:
        """Every fact that an entity is in, with what was corrected, retracted or contested. `as_of` says what to keep
        if there are over `limit`."""
        key, visibility = arguments.entity(entity, "The entity"), arguments.visibility(self._view, known_at)
        at = None if as_of is None else times.instant(as_of, "as_of")
        arguments.count(limit, "limit", limits.PAGE_FACTS)
        return self._read(
            "timeline",
            lambda tx, now: timelines.of_entity(tx, visibility, entity, key, now if at is None else at, now, limit),
        )
