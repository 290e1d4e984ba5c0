"""Reads that only a remote caller needs, since it can't hold an iterator or search the results itself."""

from collections.abc import Iterable
from itertools import islice
from typing import get_args

from whilom import arguments
from whilom.connection import Viewpoint
from whilom.engine import drafts, limits, names, records, scanning
from whilom.engine.lens import Lens
from whilom.engine.model import Record
from whilom.engine.ports import Reader
from whilom.engine.records import Kind, Match
from whilom.engine.times import Time

_SEARCHED = 2_000


class Browsing(Viewpoint):
    def page_records(
        self, kinds: Iterable[Kind] | None, known_at: Time | None, after: int, limit: int
    ) -> tuple[list[Record], int | None]:
        """Up to `limit` records past a sequence number, and the number to go on from if there are more."""
        lens = arguments.lens(self._view, known_at)
        wanted = set(drafts.several(get_args(Kind) if kinds is None else kinds, "kinds"))

        def work(tx: Reader, now: int) -> tuple[list[Record], int | None]:
            found, last = [], after
            while page := tx.records("all", scopes=lens.view.scopes, after=last, limit=max(limit + 1, 500)):
                found += [record for record in page if record.kind in wanted and lens.shows(record)]
                if len(found) > limit:
                    break
                last = page[-1].seq
            shown = [Record.of(record, lens.known_at) for record in found[:limit]]
            return shown, found[limit - 1].seq if len(found) > limit else None

        return self._read("records", work)

    def entities(self, search: str, *, limit: int = 20) -> list[str]:
        """The entities that have these words in their names, and the subjects whose names begin with them."""
        folded = names.fold(names.name(search, "search"))
        arguments.count(limit, "limit", limits.PAGE_FACTS)
        lens = Lens(self._view)

        def work(tx: Reader, now: int) -> list[str]:
            naming = [*_beginning(tx, lens, names.entity_key(folded), limit), *scanning.containing(tx, folded)]
            counted = islice((record for record in naming if lens.shows(record) and lens.counts(record)), _SEARCHED)
            keys = {
                key
                for record in counted
                for key, spelling in record.names().items()
                if key.startswith(names.ENTITY) and record.kind != "procedure" and folded in names.fold(spelling)
            }
            spelt = [name.spelling for name in tx.names(keys).values()] if keys else []
            return sorted(spelt, key=lambda name: (not names.fold(name).startswith(folded), len(name), name))[:limit]

        return self._read("entities", work)


def _beginning(tx: Reader, lens: Lens, prefix: str, limit: int) -> list[records.Record]:
    """The claims of one slot for each of the first subjects whose keys begin with `prefix`."""
    matches = []
    for scope in lens.view.scopes or [None]:
        pairs = tx.pairs(Match(scope=scope), told=False, after=(prefix, ""), limit=_SEARCHED)
        slots = {subject: predicate for subject, predicate in pairs if subject.startswith(prefix)}
        matches += [Match(*slot, scope=scope) for slot in islice(slots.items(), limit)]
    return [claim for claims in tx.claims(matches) for claim in claims] if matches else []
