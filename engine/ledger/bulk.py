"""Stores an import's claims as `Ledger.write` would, but computes each slot once, however its rows are spread.

It has no rules of its own: `admission` checks each record, and `timeline` computes the facts. These claims have no
sources and come with their times, so all that is left to work out is their names, their edges and their states.
"""

from array import array
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from itertools import groupby
from typing import NamedTuple

from whilom.engine.ledger import admission, modes
from whilom.engine.ledger.ledger import Ledger, Written
from whilom.engine.model import names, times, values, words
from whilom.engine.model.import_rows import Row
from whilom.engine.model.records import Edge, Name, Record, State, new_id, new_ids
from whilom.engine.model.scopes import SHARED
from whilom.engine.model.trust import STANDARD
from whilom.engine.privacy import restriction
from whilom.engine.timeline import incremental, rebuild
from whilom.engine.timeline.rebuild import Difference
from whilom.engine.timeline.rules import Claim, timeline
from whilom.engine.timeline.slots import Slot, Slots
from whilom.engine.timeline.spelling import Spelling, merged

PAGE = 5_000

_MOST_MET = 250_000
_UNSETTLED = State()


class Stated(NamedTuple):
    """A row that has a start and has passed the write filter. It takes a third of the memory of its record."""

    subject_key: str
    predicate_key: str
    object_key: str
    op: str
    row: Row
    keyed: bool = False

    def key(self, like: Record) -> str | None:
        """The row's idempotency key. It isn't kept, since it would take as much memory as all the rest."""
        _, _, value, _, row, keyed = self
        if not keyed:
            return None
        subject, predicate = names.spelt_key(names.ENTITY, row.subject), names.spelt_key(names.PREDICATE, row.predicate)
        if values.is_entity(value):
            value = names.spelt_key(names.ENTITY, row.object[2:])
        # A quarantined row has another key, so that it can't keep the same row from being imported honestly.
        # An end that stands for none is keyed as it was written, as it always has been.
        content = f"{like.trust < STANDARD}\0{row.valid_from}\0{row.valid_to}\0{subject}\0{predicate}\0{value}"
        return words.IMPORTED + blake2b(content.encode(), digest_size=16).hexdigest()


def record(like: Record, stated: Stated, id: str, seq: int = 0, now: int = 0, state: State = _UNSETTLED) -> Record:
    """The claim that a row becomes."""
    subject_key, predicate_key, object_key, op, (_, subject, predicate, term, start, end, statement), _ = stated
    end = times.unless_endless(end)
    # By position, since naming the fields takes four times as long.
    return tuple.__new__(
        Record,
        (
            id, "claim", seq, now, like.scope, like.trust, None, like.origin, None, stated.key(like),
            None, None, None, None, statement, None, None, None, None, None, None, None, None,
            op, subject, predicate, term, None, start, end, subject_key, predicate_key, object_key, (), (), (), state,
        ),
    )  # fmt: skip


def store(ledger: Ledger, like: Record, stated: Sequence[Stated], progress: Callable[[int], None]) -> None:
    """Stores rows as claims with the scope, trust and origin of `like`. No stored record may have any of their keys."""
    if ledger.guard:
        # A guard must see each draft, and each fact that it changes.
        write_drafts(ledger, [record(like, row, new_id()) for row in stated], progress)
    elif stated:
        _Load(ledger, like, stated).run(progress)


def write_drafts(ledger: Ledger, drafts: Sequence[Record], progress: Callable[[int], None]) -> list[Written]:
    """Imports drafts of any kind through `Ledger.write`, a page at a time."""
    written = []
    for first in range(0, len(drafts), PAGE):
        progress(first)
        written += ledger.write(drafts[first : first + PAGE], modes.IMPORT)
        ledger.difference = Difference()  # An import reports counts, not facts.
    return written


class _Load:
    """One bulk import: first the names, then the edges, then the records. `at` is a position in `stated`."""

    def __init__(self, ledger: Ledger, like: Record, stated: Sequence[Stated]) -> None:
        self._ledger, self._tx, self._like, self._stated = ledger, ledger.tx, like, stated
        self._first_seq = ledger.reserve(len(stated))
        self._first_import = self._first_seq == 1
        self._ids = new_ids(len(stated))
        self._counting = like.trust >= STANDARD
        self._postponed: set[int] = set()
        """Rows with a declared predicate or a statement. Their slots are computed last, from the stored claims."""
        self._until, self._horizon = array("q", [0]) * len(stated), array("q", [0]) * len(stated)

    def run(self, progress: Callable[[int], None]) -> None:
        tx, count = self._tx, len(self._stated)
        pages = [range(first, min(first + PAGE, count)) for first in range(0, count, PAGE)]
        progress(0)
        # What is wrong with one row is mostly wrong with all, so a refusal needn't wait for the edges.
        admission.check(tx.head(), [self._record(0)])
        new_keys = self._store_names(pages)
        done = 0
        for slots in self._slots() if self._counting else ():
            self._store_edges(slots, new_keys)
            progress((done := done + sum(map(len, slots))) // 3)
        restrictions: set[str] = set()
        for page in pages:
            # The edges take about a third of the time.
            progress(count // 3 + page.start * 2 // 3)
            records = [self._record(at, self._state(at)) for at in page]
            admission.check(tx.head(), records)
            tx.add_records(records)
            restrictions |= restriction.stirred(tx, records)
        self._ledger.written += self._ids
        self._store_postponed()
        restriction.rework(tx, restrictions, Difference())

    def _record(self, at: int, state: State = _UNSETTLED) -> Record:
        return record(self._like, self._stated[at], self._ids[at], self._first_seq + at, self._ledger.now, state)

    def _state(self, at: int) -> State:
        is_settled = self._counting and at not in self._postponed
        return State(None, False, self._until[at], self._horizon[at], ()) if is_settled else _UNSETTLED

    def _store_postponed(self) -> None:
        rows, stale = sorted(self._postponed), set[Slot]()
        for first in range(0, len(rows), PAGE):
            stale |= Slots(self._tx).reached(list(map(self._record, rows[first : first + PAGE])))
        ordered = sorted(stale)
        for first in range(0, len(ordered), PAGE):
            rebuild.recomputed(Slots(self._tx), ordered[first : first + PAGE]).apply(self._tx)

    def _store_names(self, pages: Sequence[range]) -> set[str]:
        """Stores the rows' names, and returns the keys of those that are new. A first import needs none returned."""
        met: dict[str, str] = {}
        new_keys: set[str] = set()
        for page in pages:
            firsts: dict[str, Name] = {}
            if len(met) > _MOST_MET:
                met.clear()
            for at in page:
                subject_key, predicate_key, object_key, _, row, _ = self._stated[at]
                entity = row.object[2:] if object_key != subject_key and values.is_entity(object_key) else ""
                for key, spelling in (subject_key, row.subject), (predicate_key, row.predicate), (object_key, entity):
                    if spelling and met.get(key) != spelling:
                        met[key] = spelling
                        firsts[key] = merged(firsts.get(key), Name(key, spelling, self._first_seq + at, self._counting))
            adopted = Spelling(self._tx).adopt_firsts(self._tx, firsts, self._like.scope != SHARED)
            if not self._first_import:
                new_keys |= adopted
        return new_keys

    def _slots(self) -> Iterator[list[list[int]]]:
        """The claims of each slot, a page of whole slots at a time."""
        subjects, predicates = [s.subject_key for s in self._stated], [s.predicate_key for s in self._stated]
        aliases = Slots(self._tx).aliases(self._like.scope)
        for first in range(0, len(subjects), PAGE):
            aliases.learn([*subjects[first : first + PAGE], *predicates[first : first + PAGE]])
        if not aliases.empty:
            subjects, predicates = list(map(aliases.canonical, subjects)), list(map(aliases.canonical, predicates))
        order = sorted(range(len(subjects)), key=predicates.__getitem__)
        readings, stated = aliases.declared.readings, self._stated
        self._postponed = {at for at in order if predicates[at] in readings or stated[at].row.statement}
        if self._postponed:
            order = [at for at in order if at not in self._postponed]
        order.sort(key=subjects.__getitem__)
        page, size = [], 0
        for _, members in groupby(order, lambda at: (subjects[at], predicates[at])):
            page.append(slot := list(members))
            if (size := size + len(slot)) >= PAGE:
                yield page
                page, size = [], 0
        if page:
            yield page

    def _store_edges(self, page: Sequence[list[int]], new_keys: set[str]) -> None:
        slots = Slots(self._tx)
        keys = {key for members in page for at in members for key in self._stated[at][:3] if key[0] in "ep"}
        aliases = slots.aliases(self._like.scope)
        aliases.learn(keys)
        slots.spelling.learn(map(aliases.canonical, keys))
        edges: list[Edge] = []
        others: list[int] = []
        for members in page:
            subject, predicate = map(aliases.canonical, self._stated[members[0]][:2])
            if self._first_import or subject in new_keys or predicate in new_keys:
                edges += self._edges_of_new_slot(slots, subject, predicate, members)
            else:
                others += members
        self._tx.swap_edges((), edges)
        if others:
            difference = incremental.extended(slots, list(map(self._record, others)), ()).difference
            for at in others:
                state = difference.states.pop(self._ids[at])
                self._until[at], self._horizon[at] = state.until or 0, state.horizon or 0
            difference.apply(self._tx)

    def _edges_of_new_slot(self, slots: Slots, subject: str, predicate: str, members: list[int]) -> list[Edge]:
        """What `Slots.compute` gives, without making records."""
        stated, ids, scope, trust = self._stated, self._ids, self._like.scope, self._like.trust
        canonical, spelling = slots.aliases(scope).canonical, slots.spelling.known
        claims = []
        for at in members:
            _, _, value, op, row, _ = stated[at]
            claims.append(Claim(row.valid_from or 0, at, op, canonical(value), times.unless_endless(row.valid_to)))
        line = timeline(claims)
        for at in members:
            self._until[at], self._horizon[at] = line.until[at], line.horizon[at]
        spelt, called = spelling[subject].spelling, spelling[predicate].spelling
        edges = []
        for value, start, end, support, contested in line.facts:
            term = "e:" + spelling[value].spelling if values.is_entity(value) else stated[support[0]].row.object
            cited = tuple(map(ids.__getitem__, support))
            edges.append(
                Edge(subject, predicate, start, value, scope, end, spelt, called, term, trust, contested, cited)
            )
        return edges
