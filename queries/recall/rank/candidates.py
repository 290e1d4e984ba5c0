"""Turns the best rows into memories, read afresh from the store. The index only says where to look."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whilom.engine.model import names
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.timeline.declared import schema_in_force
from whilom.queries.graph.facts import Finder
from whilom.queries.recall.index import procedure_spans
from whilom.queries.recall.index.index import FACT, FROM, Floats, Mask, Rows
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.question.request import Window
from whilom.queries.recall.rank.ranking import Ranking

_SLOTS_FOLLOWED = 3
_CLAIMS_OF_A_TEXT = 200


@dataclass
class Candidate:
    row: int
    record: Record
    """For a fact, one of its claims."""
    edge: Edge | None = None
    superseded: bool = False
    displaced: str | None = None
    """For a procedure, a verified one that it took the place of."""
    until: int | None = None
    """For a text, the date of one that supersedes it."""
    lapsed: tuple[Record, ...] = ()
    """For a text, those of its claims that others have ended or replaced."""
    claim_asked: str | None = None
    """The id of its claim that best matches the question."""


class Candidates:
    def __init__(self, finder: Finder, visible: Visible, window: Window) -> None:
        self._finder, self._visible, self._window = finder, visible, window
        self._versions = visible.once(procedure_spans.versions, finder.visibility.view.wild)
        self._ends = visible.once(Visible.superseded)
        self._read: dict[str, Record | None] = {}

    def _records(self, rows: Iterable[int]) -> dict[str, Record]:
        ids, visibility = set(map(self._visible.id, rows)), self._finder.visibility
        if new := ids.difference(self._read):
            found = self._finder.tx.records("id", new)
            self._read |= dict.fromkeys(new)
            self._read |= {
                record.id: record
                for record in found
                if visibility.counts(record) and visibility.view.sees(record.scope)
            }
        return {id: record for id in ids if (record := self._read[id])}

    def texts(self, ranking: Ranking, among: Mask, count: int) -> list[Candidate]:
        """Returns the best texts, each record once, by its best passage."""
        visible = self._visible
        among = among & (visible["kind"] != FACT)
        for row, version in self._versions.items():
            if version.end <= version.start or not self._window.overlaps(version.start, version.end):
                among[visible.passages(row)] = False
        for row, end in self._ends.items():
            if not self._window.overlaps(UNKNOWN, end):
                among[visible.passages(row)] = False
        rows: dict[str, int] = {}
        while len(rows) < count and len(more := ranking.best(among, count - len(rows))):
            for row in more.tolist():
                rows.setdefault(visible.id(row), row)
                among[visible.passages(row)] = False
        return self._texts(list(rows.values()), ranking.scores)

    def of_rows(self, rows: Collection[int]) -> dict[int, Candidate]:
        """Reads these rows' texts and claims, and returns those that still count and hold."""
        is_claim, present = self._visible.of_kind(FACT), self._window.present
        found = self._texts([row for row in rows if not is_claim[row]], None)
        claims = self._records(row for row in rows if is_claim[row])
        asked = {Match(c.subject_key, c.predicate_key, c.object_key, since=present) for c in claims.values()}
        for edge in self._finder.facts(list(asked)):
            found += (Candidate(self._visible.row(id), claims[id], edge) for id in edge.claims if id in claims)
        return {candidate.row: candidate for candidate in found}

    def of_edges(self, edges: Iterable[Edge]) -> list[Candidate]:
        rows = {edge: row for edge in edges if (row := max(map(self._visible.row, edge.claims))) >= 0}
        records, id = self._records(rows.values()), self._visible.id
        return [
            Candidate(row, records[id(row)], edge, edge.valid_to <= self._window.present)
            for edge, row in rows.items()
            if id(row) in records
        ]

    def _texts(self, rows: Sequence[int], scores: Floats | None) -> list[Candidate]:
        records, id = self._records(rows), self._visible.id
        found = [Candidate(row, records[id(row)]) for row in rows if id(row) in records]
        self._judge_claims(found, scores)
        for candidate in found:
            first = self._visible.passages(candidate.row).start
            if held := self._versions.get(first):
                candidate.superseded, candidate.displaced = held.end <= self._window.present, held.displaced
            if (until := self._ends.get(first)) is not None:
                candidate.until = until
                candidate.superseded |= until <= self._window.present
        return found

    def _judge_claims(self, texts: Sequence[Candidate], scores: Floats | None) -> None:
        """Marks a text as superseded if none of its claims holds now or later, and notes those that lapsed."""
        visible, present = self._visible, self._window.present
        resting = self._claims_of([text.record for text in texts])
        claims = self._records(row for rows in resting.values() for row in rows)
        asked = {Match(c.subject_key, c.predicate_key, c.object_key, since=present) for c in claims.values()}
        holding = {id for edge in self._finder.facts(list(asked)) for id in edge.claims}
        for text in texts:
            if (rows := resting.get(text.record.id)) is None:
                continue
            if scores is not None and rows:
                rows = sorted(rows, key=scores.item, reverse=True)
                text.claim_asked = visible.id(rows[0])
            ids = list(dict.fromkeys(map(visible.id, rows)))
            text.superseded = holding.isdisjoint(ids)
            ended = (claims[id] for id in ids if id in claims and id not in holding)
            # "I lived in Paris until 2020" is as true as ever.
            text.lapsed = tuple(claim for claim in ended if (claim.valid_to or OPEN) > present)

    def _claims_of(self, texts: Collection[Record]) -> dict[str, list[int]]:
        """The rows of the claims that cite each, or else of its sources if all are claims."""
        visible, resting = self._visible, dict[str, list[int]]()
        for text in texts:
            sources = [visible.row(id) for id in text.sources[: _CLAIMS_OF_A_TEXT + 1]]
            if visible.index.knows(FROM + text.id) and visible.ever_posted(FROM + text.id):
                resting[text.id] = visible.posted(FROM + text.id).tolist()
            elif sources and all(row >= 0 and visible["kind"][row] == FACT for row in sources):
                resting[text.id] = sources
        return {id: rows for id, rows in resting.items() if len(rows) <= _CLAIMS_OF_A_TEXT}

    def facts(self, ranking: Ranking, among: Mask, count: int) -> list[Candidate]:
        """Returns the best facts.

        Goes down the ranking until enough claims prove to hold, so that past values can't crowd one out.
        """
        visible, scores, among = self._visible, ranking.scores, among & self._in_time
        untried, found = among.copy(), dict[Edge, int]()
        rows = ranking.best(untried, count)
        rows, whole_slots = np.concatenate([rows, *self._newest_of_slots(rows, among)]), False
        while len(rows):
            # At one instant, a slot of `set` claims has one value. So it costs no more to ask for all of it.
            whole = visible["sole"][rows] & (self._window.instant is not None) | whole_slots
            slots, tried = visible["slot"][rows[whole]], rows.tolist()
            for edge in self._edges(self._matches(slots, rows[~whole])):
                supporting = [row for row in map(visible.row, edge.claims) if row >= 0 and among[row]]
                if supporting:
                    found[edge] = max([(scores.item(row), row) for row in supporting])[1]
                    tried += supporting
            if len(found if whole_slots else set(rows.tolist()).intersection(found.values())) >= count:
                break
            untried[tried] = False
            if len(slots):
                # The extra cell takes the -1 of rows that have no slot.
                open_slots = np.ones(visible.index.slot_count + 1, bool)
                open_slots[slots] = False
                untried &= open_slots.take(visible["slot"])
            rows, whole_slots = ranking.best(untried, len(rows) * 2), True
        if whole_slots:
            found = dict(sorted(found.items(), key=lambda item: (-scores[item[1]], -item[1]))[: count * 2])
        records, present = self._records(found.values()), self._window.present
        # A fact that was claimed in both directions is found in both.
        once = {(edge.claims, edge.valid_from, edge.scope): (edge, row) for edge, row in sorted(found.items())}
        return [
            Candidate(row, record, edge, edge.valid_to <= present)
            for edge, row in once.values()
            if (record := records.get(visible.id(row)))
        ]

    def _matches(self, slots: Rows, claims: Rows) -> set[Match]:
        whole = {Match(*self._visible.index.slot(slot)[1:]) for slot in set(slots.tolist())}
        return whole | {Match(c.subject_key, c.predicate_key, c.object_key) for c in self._records(claims).values()}

    @cached_property
    def _in_time(self) -> Mask:
        visible, (since, before) = self._visible, self._window.hull
        held = (visible["start"] < before) & (visible["end"] > since)
        return visible.of_kind(FACT) & (held | self._dated | self._not_states)

    @property
    def _not_states(self) -> Mask:
        """Claims of events and of timeless facts, which hold outside the times that the claims give."""
        schema, index = schema_in_force(self._finder.tx, self._finder.visibility), self._visible.index
        keys = {names.predicate_key(name) for one in schema if one.time != "state" for name in one.all_names}
        if not keys:
            return np.zeros(self._visible.size, bool)
        # The extra cell takes the -1 of rows that have no predicate.
        listed = np.array([*(names.predicate_key(name) in keys for name in index.predicates), False])
        found: Mask = listed.take(self._visible["predicate"])
        return found

    @cached_property
    def _dated(self) -> Mask:
        """Claims whose value is a time that the question names: "What is due in March?"."""
        values, dated = self._visible["dated"], np.zeros(self._visible.size, bool)
        for since, before in self._window.spans if self._window.inferred else ():
            dated |= (values != UNKNOWN) & (values >= since) & (values < before)
        return dated

    def _edges(self, asked: Collection[Match]) -> list[Edge]:
        window, dated = self._window, self._dated
        since, before = (UNKNOWN, OPEN) if dated.any() else window.hull
        edges = self._finder.facts([Match(*match[:3], None, since, before) for match in asked])
        if window.instant is None and (window.inferred or window.hull[1] != OPEN):
            # An event stays true, but is no part of a later period.
            edges = [edge for edge in edges if edge.over == OPEN or window.overlaps(edge.valid_from, edge.over)]
        if len(window.spans) == 1 and (since, before) == window.hull:
            return edges

        def by_value(edge: Edge) -> bool:
            row = self._visible.row(edge.claims[0])
            return row >= 0 and dated[row] and edge.valid_from <= window.present < edge.valid_to

        return [edge for edge in edges if window.overlaps(edge.valid_from, edge.valid_to) or by_value(edge)]

    def _newest_of_slots(self, rows: Rows, among: Mask) -> Iterable[Rows]:
        """Yields the two newest claims of each slot that these rows are in.

        Among a slot's many similar values, "the last" and "the one before" are the likeliest to be meant.
        """
        slots, starts = self._visible["slot"], self._visible["start"]
        for slot in list(dict.fromkeys(slots[rows].tolist()))[:_SLOTS_FOLLOWED]:
            members = np.flatnonzero(among & (slots == slot))
            yield members[np.argsort(starts[members], kind="stable")[-2:]]
