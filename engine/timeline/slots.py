"""From stored claims to edges: sorts claims into slots, through aliases and declarations, and runs the timeline."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from whilom.engine.model import names, values
from whilom.engine.model.records import Edge, Match, Record, State
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports.store import Reader
from whilom.engine.timeline import events, readings, statements
from whilom.engine.timeline.coverage import Span
from whilom.engine.timeline.declared import IS_A_KEY, Reading
from whilom.engine.timeline.rules import (
    Claim,
    Limit,
    Stretch,
    Timeline,
    in_place_of_sets,
    limits_of,
    timeline,
    without,
)
from whilom.engine.timeline.spelling import Spelling
from whilom.engine.timeline.visibility import Aliases, Vantages, Visibility

_MOST_SPELLINGS = 16


class Slot(NamedTuple):
    subject: str
    predicate: str
    scope: str

    def match(self, value: str | None = None, since: int = UNKNOWN) -> Match:
        return Match(self.subject, self.predicate, value, self.scope, since)


class Computed(NamedTuple):
    edges: list[Edge]
    timeline: Timeline

    def state_of(self, claim: Record) -> State:
        withdrawn_at, restricted, _, _, released = claim.state
        until, horizon = self.timeline.until.get(claim.seq), self.timeline.horizon.get(claim.seq)
        return State(withdrawn_at, restricted, until, horizon, released)


class Inverse(NamedTuple):
    """A slot of an inverse predicate that has sweeping claims, which bear on slots of the other direction."""

    claims: list[Record]
    """Those that count, in either direction."""
    sweeping: list[Record]
    limits: dict[int, Limit]
    exclusive: list[Span]


class Slots:
    """Computes slots under one visibility. It caches aliases and names, so it lasts only while those stand.

    A fact between two entities is kept in its predicate's declared direction. A slot of the inverse has a timeline
    too, and a claim shows only where it does in both.
    """

    def __init__(self, tx: Reader, visibility: Visibility | None = None) -> None:
        self.tx = tx
        self.visibility = visibility or Visibility()
        self.spelling = Spelling(tx)
        self.has_declarations = bool(tx.head().declared)
        self.crossed: set[Slot] = set()
        """The slots computed so far on which an `Inverse` had a bearing."""
        self._vantages = Vantages(tx, self.visibility)
        self._vantage = None if self.visibility.view.wild else self.visibility.view.scope
        self._used: dict[tuple[str, str], list[str]] = {}
        self._inverses: dict[Slot, Inverse | None] = {}

    def aliases(self, scope: str) -> Aliases:
        return self._vantages[self._vantage or scope]

    def reading(self, slot: Slot) -> Reading | None:
        """None if its predicate isn't declared."""
        return self.aliases(slot.scope).declared.readings.get(slot.predicate) if self.has_declarations else None

    def holds_types(self, slot: Slot) -> bool:
        return slot.predicate == IS_A_KEY and self.aliases(slot.scope).declared.typed

    def as_written(self, claim: Record) -> Slot:
        """The slot that a claim names, once aliases are applied. Call `learn` first."""
        canonical = self.aliases(claim.scope).canonical
        return Slot(canonical(claim.subject_key), canonical(claim.predicate_key), claim.scope)

    def slot_of(self, claim: Record) -> Slot:
        """The slot that a claim belongs to, which is in its predicate's declared direction. Call `learn` first."""
        slot = self.as_written(claim)
        if (reading := self.reading(slot)) and reading.backward and reading.opposite and readings.links(claim):
            return Slot(self.aliases(slot.scope).canonical(claim.object_key), reading.opposite, slot.scope)
        return slot

    def types_in(self, claims: Iterable[Record]) -> Iterator[tuple[Slot, str]]:
        """Each `is_a` slot that these claims give a value, with that value's key. Call `learn` first."""
        for claim in claims if self.has_declarations else ():
            if reading := self.reading(self.as_written(claim)):
                canonical = self.aliases(claim.scope).canonical
                for entity, kind in readings.types_in(claim, reading, canonical):
                    yield Slot(entity, IS_A_KEY, claim.scope), canonical(kind)

    def reached(self, claims: Collection[Record], *, with_types: bool = True) -> set[Slot]:
        """Every slot whose facts can depend on one of these claims."""
        found = set(self.sorted_into_slots(claims))
        if not self.has_declarations:
            return found
        crossing = [(inverse, claim) for claim in claims if (inverse := self._inverse_slot(claim))]
        self._find_inverses(inverse for inverse, _ in crossing)
        for slot in {inverse for inverse, claim in crossing if self._stirs(claim, inverse)}:
            found.update([slot, *(self.slot_of(claim) for one in self.inverses([slot]) for claim in one.claims)])
        return found.union(slot for slot, _ in self.types_in(claims)) if with_types else found

    def _inverse_slot(self, claim: Record) -> Slot | None:
        slot = self.as_written(claim)
        if not ((reading := self.reading(slot)) and reading.opposite):
            return None
        if reading.backward:
            return slot
        value = self.aliases(slot.scope).canonical(claim.object_key)
        return Slot(value, reading.opposite, slot.scope) if readings.links(claim) else None

    def _stirs(self, claim: Record, slot: Slot) -> bool:
        """Whether a claim can change more than its own value in an inverse slot: it sweeps, or ends one that does."""
        if not (inverse := self._inverses[slot]):
            return False
        canonical, is_written_here = self.aliases(slot.scope).canonical, self.as_written(claim) == slot
        value = canonical(claim.object_key if is_written_here else claim.subject_key)
        return (is_written_here and claim.sweeping) or any(canonical(c.object_key) == value for c in inverse.sweeping)

    def learn(self, claims: Collection[Record]) -> None:
        """Loads the aliases and spellings that these claims need."""
        by_scope: dict[str, set[str]] = defaultdict(set)
        for claim in claims:
            keys = by_scope[claim.scope]
            keys.update((claim.subject_key, claim.predicate_key, claim.object_key))
            if claim.replacing:
                keys.add(values.key(claim.replacing))
        shown: set[str] = set()
        for scope, keys in by_scope.items():
            aliases = self.aliases(scope)
            aliases.learn(keys)
            shown.update(aliases.canonical(key) for key in keys if key[:1] in ("e", "p"))
            if self.has_declarations:
                related = {other for key in keys for other in aliases.declared.related.get(aliases.canonical(key), ())}
                aliases.learn(related)
                shown.update(key for key in related if key.startswith(names.PREDICATE) and key != IS_A_KEY)
        self.spelling.expect(shown)

    def sorted_into_slots(self, claims: Collection[Record]) -> dict[Slot, list[Record]]:
        self.learn(claims)
        slots: dict[Slot, list[Record]] = defaultdict(list)
        slot_of = self.slot_of if self.has_declarations else self.as_written
        for claim in claims:
            slots[slot_of(claim)].append(claim)
        return slots

    def load(self, matches: Mapping[Slot, Sequence[Match]]) -> dict[Slot, dict[int, Record]]:
        """Loads each slot's matching claims, by sequence number, under whichever name they were written."""
        asked = [
            (slot, spelt)
            for slot, wanted in matches.items()
            for match in wanted
            for spelt in self._spellings(slot, match)
        ]
        loaded: dict[Slot, dict[int, Record]] = {slot: {} for slot in matches}
        if asked:
            for (slot, _), found in zip(asked, self.tx.claims([spelt for _, spelt in asked]), strict=True):
                is_exact = self.aliases(slot.scope).empty or self.reading(slot)
                claims = found if is_exact else [c for c in found if any(self._fits(c, m) for m in matches[slot])]
                loaded[slot].update((claim.seq, claim) for claim in claims)
            self.learn([claim for claims in loaded.values() for claim in claims.values()])
        return loaded

    def _fits(self, claim: Record, match: Match) -> bool:
        canonical = self.aliases(claim.scope).canonical
        keys = zip(match[:3], (claim.subject_key, claim.predicate_key, claim.object_key), strict=True)
        return claim.sweeping >= match.sweeping and all(k is None or canonical(k) == canonical(own) for k, own in keys)

    def _spellings(self, slot: Slot, match: Match) -> list[Match]:
        aliases = self.aliases(slot.scope)
        if not (reading := self.reading(slot)):
            return covering(match, aliases)
        wanted = [match]
        if reading.opposite and not match.sweeping and values.is_entity(match.object or names.ENTITY):
            wanted += [mirrored(match, reading.opposite)] if self._in_use(reading.opposite, slot.scope) else []
        aliases.learn([slot.subject])
        in_use = {key for one in wanted for key in self._in_use(one.predicate or "", slot.scope)}
        spelt = [each for one in wanted for each in spelled_out(one, aliases) if each.predicate in in_use]
        if self.holds_types(slot):
            for naming in (Match(subject=slot.subject, scope=slot.scope), Match(object=slot.subject, scope=slot.scope)):
                spelt += spelled_out(naming, aliases)
        return spelt

    def _in_use(self, predicate: str, scope: str) -> list[str]:
        """Those of a predicate's names that some record has. Most that are declared need no query for claims."""
        if (found := self._used.get((predicate, scope))) is None:
            (aliases := self.aliases(scope)).learn([predicate])
            self.spelling.learn(members := aliases.members(predicate))
            found = self._used[predicate, scope] = [key for key in members if key in self.spelling.known]
        return found

    def read(self, slot: Slot, claims: Iterable[Record]) -> list[Record]:
        """A slot's claims as its declaration has them. It reads nothing from the store."""
        if not (reading := self.reading(slot)):
            return list(claims)
        aliases, read, typing = self.aliases(slot.scope), [], []
        for claim in claims:
            predicate = aliases.canonical(claim.predicate_key)
            if predicate == slot.predicate:
                # An `is_a` slot is loaded with every claim that names its subject.
                read += [claim] if aliases.canonical(claim.subject_key) == slot.subject else []
            elif predicate == reading.opposite:
                read += filter(None, [readings.turned(claim, slot.subject, reading, aliases.canonical)])
            elif other := aliases.declared.readings.get(predicate):
                typing.append((claim, other))
        if typing:
            read += readings.implied(slot.subject, typing, aliases.canonical)
        return [readings.as_declared(claim, reading) for claim in read]

    def as_claims(self, slot: Slot, read: Iterable[Record]) -> list[Claim]:
        """Claims that have been `read`, as the timeline rules take them."""
        canonical, reading = self.aliases(slot.scope).canonical, self.reading(slot)
        one = bool(reading and reading.one)
        return [as_claim(claim, canonical, one=one) for claim in read]

    def inverses(self, slots: Iterable[Slot]) -> list[Inverse]:
        """Those of these slots of inverse predicates that have sweeping claims."""
        self._find_inverses(slots := list(slots))
        return [inverse for slot in slots if (inverse := self._inverses[slot])]

    def _find_inverses(self, slots: Iterable[Slot]) -> None:
        new = {slot for slot in slots if slot not in self._inverses}
        self._inverses |= dict.fromkeys(new)
        if not (new := {slot for slot in new if self._in_use(slot.predicate, slot.scope)}):
            return
        counts = self.visibility.counts
        found = self.load({slot: [slot.match()._replace(sweeping=True)] for slot in new})
        sweeping = {slot: some for slot, claims in found.items() if (some := list(filter(counts, claims.values())))}
        for slot, claims in self.load({slot: [slot.match()] for slot in sweeping}).items():
            counting = list(filter(counts, claims.values()))
            inverse = Inverse(counting, sweeping[slot], {}, [])
            if (reading := self.reading(slot)) and reading.time != "event":
                read = self.as_claims(slot, self.read(slot, counting))
                inverse = inverse._replace(limits=limits_of(read), exclusive=timeline(read).exclusive)
                inverse.exclusive.extend(in_place_of_sets(read))
            self._inverses[slot] = inverse

    def opposite_slots(self, slot: Slot, claims: Iterable[Record]) -> set[Slot]:
        """For a slot in the declared direction, the inverse slot of each entity that it has as a value."""
        reading = self.reading(slot)
        if not reading or reading.backward or not (reading.opposite and self._in_use(reading.opposite, slot.scope)):
            return set()
        return set(filter(None, map(self._inverse_slot, claims)))

    def compute(
        self,
        slot: Slot,
        claims: Iterable[Record],
        hidden: Iterable[Span] = (),
        since: int = UNKNOWN,
        narrower: Sequence[str] = (),
    ) -> Computed:
        """Runs the timeline on a slot.

        With `since`, only claims whose horizon reaches it are needed. A `set` that was written in the other
        direction in one of the `narrower` scopes hides what it bears on. Call `learn` first.
        """
        counted = {claim.seq: claim for claim in claims if self.visibility.counts(claim)}
        reading, limits, settled, written = self.reading(slot), None, None, counted
        if reading:
            crossing, limits = self._crossing(slot, counted.values(), narrower) if reading.opposite else ([], None)
            counted = {claim.seq: claim for claim in self.read(slot, [*counted.values(), *crossing])}
        if since != UNKNOWN:
            hidden = [*hidden, (UNKNOWN, since)]
            ends = ((seq, claim.state.until) for seq, claim in counted.items())
            settled = {seq: until for seq, until in ends if until is not None and until < since}
        read = self.as_claims(slot, counted.values())
        is_event = reading and reading.time == "event"
        line = events.timeline(read) if is_event else timeline(read, hidden, settled, limits)
        # What an inverse slot has of an entity is a fact of that entity's slot.
        facts = [f for f in line.facts if not values.is_entity(f.value)] if reading and reading.backward else line.facts
        edges = [self.edge(slot, fact, [counted[seq] for seq in fact.claims]) for fact in facts]
        if reading and self.holds_types(slot):
            implying = {claim.id for claim in written.values() if self.as_written(claim) != slot}
            edges = [edge._replace(implied=not implying.isdisjoint(edge.claims)) for edge in edges]
        return Computed(edges, line)

    def _crossing(
        self, slot: Slot, claims: Collection[Record], narrower: Sequence[str]
    ) -> tuple[list[Record], dict[int, Limit]]:
        """The sweeping claims of the other direction that may bear on a slot, and what they leave of its claims."""
        if not (opposite := self.opposite_slots(slot, claims)):
            return [], {}
        self._find_inverses(other._replace(scope=scope) for other in opposite for scope in (slot.scope, *narrower))
        limits: dict[int, Limit] = {}
        for claim in claims:
            if other := self._inverse_slot(claim):
                own, *overriding = (self._inverses[other._replace(scope=scope)] for scope in (slot.scope, *narrower))
                if own or any(overriding):
                    limit = (own and own.limits.get(claim.seq)) or Limit([(UNKNOWN, OPEN)], [], OPEN)
                    spans = (span for inverse in overriding if inverse for span in inverse.exclusive)
                    limits[claim.seq] = limit._replace(shows=without(limit.shows, spans))
                    self.crossed.add(slot)
        return [claim for inverse in self.inverses(opposite) for claim in inverse.sweeping], limits

    def edge(self, slot: Slot, fact: Stretch, support: Sequence[Record]) -> Edge:
        """`support` are the fact's claims, as they were `read`."""
        value, start, end, _, contested = fact
        reading, spelling = self.reading(slot), self.spelling
        term = "e:" + spelling[value] if values.is_entity(value) else support[0].object or ""
        # One that counts though it was written as untrusted has been released.
        trust = max(STANDARD, *(claim.trust for claim in support))
        time = reading.time if reading else "state"
        return Edge(
            *(slot.subject, slot.predicate, start, value, slot.scope, end),
            *(spelling[slot.subject], reading.spelling if reading else spelling[slot.predicate], term),
            *(trust, contested, tuple(claim.id for claim in support)),
            statement=statements.latest(support, trust),
            time=time,
            over=events.over(start, support) if time == "event" else OPEN,
        )


def as_claim(record: Record, canonical: Callable[[str], str], *, one: bool = False) -> Claim:
    return Claim(
        UNKNOWN if record.valid_from is None else record.valid_from,
        record.seq,
        record.op or "",
        canonical(record.object_key) or None,
        OPEN if record.valid_to is None else record.valid_to,
        record.replacing and canonical(values.key(record.replacing)),
        one,
    )


def mirrored(match: Match, predicate: str | None) -> Match:
    """The same question in the other direction."""
    return Match(match.object, predicate, match.subject, *match[3:])


def covering(match: Match, aliases: Aliases) -> list[Match]:
    """Finds at least what `spelled_out` does. Where several of its names have many aliases, it asks by one alone."""
    if aliases.empty:
        return [match]
    subjects, predicates, objects = counts = [len(aliases.members(key)) if key else 1 for key in match[:3]]
    if subjects * predicates * objects > max(_MOST_SPELLINGS, *counts):
        match = match._replace(
            predicate=match.predicate if predicates == 1 else None,
            object=None if match.subject and objects > 1 else match.object,
            sweeping=False,
        )
    return spelled_out(match, aliases)


def spelled_out(match: Match, aliases: Aliases) -> list[Match]:
    """Repeats `match` for every combination of its names' aliases."""
    if aliases.empty:
        return [match]
    subjects, predicates, objects = (
        [None] if key is None else aliases.members(key) for key in (match.subject, match.predicate, match.object)
    )
    return [
        match._replace(subject=subject, predicate=predicate, object=value)
        for subject in subjects
        for predicate in predicates
        for value in objects
    ]
