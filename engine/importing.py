"""Turns a file's rows into claims, so that importing the same file again adds nothing."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whilom.engine import names, scanning, times, values, words
from whilom.engine.errors import FileError, InputError, shown
from whilom.engine.ledger import Ledger
from whilom.engine.records import Record, new_id
from whilom.engine.rows import Row
from whilom.engine.slots import as_claim
from whilom.engine.timeline import timeline
from whilom.engine.times import OPEN
from whilom.engine.upkeep import Difference

_CHUNK = 5_000

Triple = tuple[str, str, str]


class Counts(NamedTuple):
    stored: int = 0
    ended: int = 0


@dataclass(frozen=True)
class Import:
    like: Record
    """A draft with the scope, trust and origin that each claim gets."""
    single: frozenset[str]
    """The keys of the predicates whose rows are `set`s."""
    progress: Callable[[int], None]

    def rows(self, ledger: Ledger, rows: Sequence[Row]) -> Counts:
        """Dated rows are known by their content. Undated ones start now, unless their origin said so before."""
        stored = 0
        if undated := [row for row in rows if row.valid_from is None]:
            news, _ = self._compared(self._feed(ledger), undated, ledger.now)
            stored = self._tell(ledger, news, len(rows) - len(undated))
        for first in range(0, len(rows), _CHUNK):
            dated = [row for row in rows[first : first + _CHUNK] if row.valid_from is not None]
            stored += self._tell(ledger, [self._keyed(self._draft(row)) for row in dated], first)
        return Counts(stored)

    def snapshot(self, ledger: Ledger, rows: Sequence[Row], at: int, *, complete: bool) -> Counts:
        """Starts what is new since this origin's last snapshot and, if it is `complete`, ends what is gone."""
        feed = self._feed(ledger)
        latest = max((r.at for r in feed if r.kind == "snapshot" and r.at is not None), default=times.UNKNOWN)
        if at < latest:
            raise InputError(
                f"The origin {shown(self.like.origin)} already has a snapshot of {times.text(latest)}, which is "
                f"after {times.text(at)}. Import snapshots oldest first, or give another export its own --origin."
            )
        news, gone = self._compared(feed, rows, at)
        predicates = {names.predicate_key(row.predicate) for row in rows}
        if gone and predicates.isdisjoint(claim.predicate_key for claim in feed):
            raise InputError(
                f"This file shares no predicate with earlier imports from the origin {shown(self.like.origin)}, "
                "so it would end all their facts. Give each export its own --origin."
            )
        replaced = {(claim.subject_key, claim.predicate_key) for claim in news if claim.op == "set"}
        ends = [
            self._draft(Row(0, claim.subject or "", claim.predicate or "", claim.object or "", at, OPEN), "end")
            for claim in gone
            if complete and (claim.subject_key, claim.predicate_key) not in replaced
        ]
        marker = [self.like._replace(id=new_id(), kind="snapshot", at=at)] if at > latest else []
        # Ends go first, so that one for an old name doesn't cut the same value under its alias.
        self._tell(ledger, [*marker, *ends], 0)
        return Counts(self._tell(ledger, news, len(rows) - len(news)), len(ends))

    def _tell(self, ledger: Ledger, drafts: Sequence[Record], done: int) -> int:
        stored = 0
        for first in range(0, len(drafts), _CHUNK):
            self.progress(done + first)
            stored += sum(not told.duplicate for told in ledger.tell(drafts[first : first + _CHUNK], guard_scope=False))
            ledger.difference = Difference()  # An import reports counts, not facts.
        return stored

    def _draft(self, row: Row, op: str | None = None) -> Record:
        predicate = names.predicate_key(row.predicate)
        return Record(
            new_id(),
            "claim",
            scope=self.like.scope,
            trust=self.like.trust,
            origin=self.like.origin,
            op=op or ("set" if predicate in self.single else "add"),
            subject=row.subject,
            predicate=row.predicate,
            object=row.object,
            valid_from=row.valid_from,
            valid_to=row.valid_to,
            subject_key=names.entity_key(row.subject),
            predicate_key=predicate,
            object_key=values.key(row.object),
        )

    @staticmethod
    def _keyed(draft: Record) -> Record:
        content = "\0".join(map(str, (draft.op, draft.trust, draft.valid_from, draft.valid_to, *_triple(draft))))
        return draft._replace(key=words.IMPORTED + hashlib.blake2b(content.encode(), digest_size=16).hexdigest())

    def _feed(self, ledger: Ledger) -> list[Record]:
        """What this origin has said. Retracted claims are in it, so that a repeat doesn't bring them back."""
        like = self.like
        return [
            record
            for record in scanning.containing(ledger.tx, like.origin or "")
            if (record.origin, record.scope) == (like.origin, like.scope) and record.trust >= like.trust
        ]

    def _compared(self, feed: list[Record], rows: Iterable[Row], at: int) -> tuple[list[Record], list[Record]]:
        """Drafts for the rows that `feed` doesn't hold at `at`, and its claims that are in no row."""
        held = _held(feed, at)
        drafts: dict[Triple, Record] = {}
        only: dict[tuple[str, str], tuple[str, int]] = {}
        for row in rows:
            draft = self._draft(row._replace(valid_from=at))
            drafts.setdefault(_triple(draft), draft)
            if draft.op == "set":
                value, line = only.setdefault((draft.subject_key, draft.predicate_key), (draft.object_key, row.line))
                if value != draft.object_key:
                    raise FileError(
                        f"Lines {line} and {row.line} give {shown(row.subject)} two values of {shown(row.predicate)} "
                        "at once. Keep one, or leave that predicate out of --single.",
                        row.line,
                    )
        news = [draft for triple, draft in drafts.items() if triple not in held]
        return news, [claim for triple, claim in held.items() if triple not in drafts]


def _triple(claim: Record) -> Triple:
    return claim.subject_key, claim.predicate_key, claim.object_key


def _held(feed: Iterable[Record], at: int) -> dict[Triple, Record]:
    slots: dict[tuple[str, str], dict[int, Record]] = defaultdict(dict)
    for record in feed:
        if record.kind == "claim":
            slots[record.subject_key, record.predicate_key][record.seq] = record
    return {
        (*slot, fact.value): claims[fact.claims[-1]]
        for slot, claims in slots.items()
        for fact in timeline(as_claim(claim, str) for claim in claims.values()).facts
        if fact.start <= at < fact.end
    }
