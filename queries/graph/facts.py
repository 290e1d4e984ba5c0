"""Finds the facts that a reader sees: from stored edges where those are its answer, else from claims."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from whilom.engine.model import audiences, scopes, values
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.ports.store import Reader
from whilom.engine.timeline import declared, rules, statements
from whilom.engine.timeline.slots import Slot, Slots, covering, mirrored, spelled_out
from whilom.engine.timeline.spelling import OwnSpelling
from whilom.engine.timeline.visibility import PLAIN, Aliases, Visibility
from whilom.queries.graph import directions

Row = TypeVar("Row", Edge, Record)
Pair = tuple[str, str]


def lookup(tx: Reader, visibility: Visibility, matches: Sequence[Match]) -> list[Edge]:
    """`Finder.facts`, straight from the store where no alias, scope or visibility can change what that gives."""
    head = tx.head()
    if len(matches) != 1 or visibility is not PLAIN or head.has_aliases:
        return Finder(tx, visibility).facts(matches)
    subject, predicate, value, _, since, before = matches[0][:6]
    known = declared.in_force(tx, PLAIN, SHARED) if head.declared else None
    if known and predicate:
        predicate = known.canonical.get(predicate, predicate)
    (edges,) = tx.edges([match := Match(subject, predicate, value, SHARED, since, before)])
    if known and predicate in known.may_turn and (other := directions.stored_as(match, predicate, known)):
        (opposite,) = tx.edges(other)
        edges += filter(None, [directions.turned(edge, known) for edge in set(opposite).difference(edges)])
    if len(edges) != 1 or edges[0].statement or edges[0].over != OPEN:
        edges = _as_then(tx, edges, matches[0])
    return sorted(OwnSpelling(tx, visibility.view).edges(edges) if head.has_variants else edges)


class Finder:
    """One reader's questions within one transaction."""

    def __init__(self, tx: Reader, visibility: Visibility) -> None:
        self.tx, self.visibility = tx, visibility
        self.slots = Slots(tx, visibility)
        self.spelling = OwnSpelling(tx, visibility.view)
        self._scopes = visibility.view.scopes
        # Across scopes this joins every user's aliases, so it only widens a search, and never decides one.
        self._aliases = (
            Aliases(tx, visibility, None) if self._scopes is None else self.slots.aliases(visibility.view.scope)
        )
        self._declared = held = declared.stored(tx, self._scopes)
        self.links = bool(held and held.links)
        """A claim may show in another slot than the one that it names."""
        self.mixed = bool(held and held.scoped and self._scopes is None)
        """A predicate's name may mean something else in each scope."""
        declares = held and held.scoped and any(scope in held.records for scope in (self._scopes or ())[1:])
        self.from_claims = visibility != Visibility(visibility.view) or bool(declares) or self._has_own_aliases()
        self.sifts = tx.head().has_private and audiences.readers(visibility.view) is not None
        """Stored edges may rest on, or have been ended by, private claims that this reader isn't served."""

    def _has_own_aliases(self) -> bool:
        """Whether the reader's narrower scopes have aliases.

        A stored edge knows the aliases of its own scope, but not those of a narrower reader.
        """
        narrower = [scope for scope in self._scopes or () if scope != SHARED]
        return bool(
            narrower and self.tx.head().has_aliases and self.tx.records("kind", ["alias"], scopes=narrower, limit=1)
        )

    def facts(self, matches: Sequence[Match], *, turning: bool = True) -> list[Edge]:
        """Returns the facts that fit any of `matches`, each once, sorted by subject, predicate and start.

        The matches must share one range of time. With `turning`, a fact that fits only as its inverse says it is
        given in that direction.
        """
        if not matches:
            return []
        others = self.other_ways(matches) if turning else []
        wanted = [*matches, *others]
        asked = self._asked_for(wanted)
        from_claims = self.from_claims or (self.sifts and any(map(self._may_cross, asked)))
        edges = self._computed(asked) if from_claims else self._stored(asked)
        since, before = matches[0].since, matches[0].before
        in_range = [edge for edge in edges if edge.valid_to > since and edge.valid_from < before]
        found = self.fitting(matches, in_range)
        if others:
            rest = set(in_range).difference(found)
            turned = (directions.turned(edge, self.slots.aliases(edge.scope).declared) for edge in rest)
            found += self.fitting(matches, filter(None, turned))
        return sorted(self.spelling.edges(_as_then(self.tx, found, matches[0])))

    def _asked_for(self, matches: Sequence[Match]) -> list[Match]:
        if self.mixed:
            return self.widened(match._replace(predicate=None) for match in matches)
        if not self._declared or self.from_claims or self.sifts or self.tx.head().has_aliases:
            return self.widened(matches, covering)
        # Only edges will be read, and none is kept under a predicate's other names.
        kept_as = self._aliases.declared.canonical
        return [
            match._replace(predicate=match.predicate and kept_as.get(match.predicate, match.predicate), scope=scope)
            for match in matches
            for scope in self._scopes or [None]
        ]

    def other_ways(self, matches: Sequence[Match]) -> list[Match]:
        """Matches for the stored facts that fit `matches` only as their inverses say them."""
        if not self.links:
            return []
        if self.mixed:
            return [mirrored(match, None) for match in matches if match[:3] != (None, None, None)]
        aliases = self._aliases
        aliases.learn(_keys(matches))
        named = ((match, match.predicate and aliases.canonical(match.predicate)) for match in matches)
        return [
            other for match, predicate in named for other in directions.stored_as(match, predicate, aliases.declared)
        ]

    def _opposite(self, match: Match) -> str | None:
        """The other direction of a match's predicate, once that is learnt."""
        reading = self._aliases.declared.readings.get(self._aliases.canonical(match.predicate or ""))
        return reading.opposite if reading else None

    def _is_of_types(self, match: Match) -> bool:
        return match.predicate is None or self._aliases.canonical(match.predicate) == declared.IS_A_KEY

    def _may_cross(self, match: Match) -> bool:
        """Whether claims that don't fit a `widened` match can bear on facts that do."""
        return self.links and (self._is_of_types(match) or self._opposite(match) is not None)

    def claims(self, matches: Sequence[Match]) -> list[Record]:
        """Returns the claims that fit, as they were written, whether or not they count.

        Those that were written in a predicate's other direction fit too.
        """
        if self.links:
            self._aliases.learn(_keys(matches))
            matches = [*matches, *(mirrored(match, other) for match in matches if (other := self._opposite(match)))]
        asked = self.widened((match._replace(predicate=None) for match in matches) if self.mixed else matches, covering)
        found = {claim.seq: claim for claims in self.tx.claims(asked) for claim in claims}
        shown = [claim for _, claim in sorted(found.items()) if self.visibility.shows(claim)]
        return self.fitting(matches, shown)

    def widened(
        self, matches: Iterable[Match], spell: Callable[[Match, Aliases], list[Match]] = spelled_out
    ) -> list[Match]:
        """Expands `matches` to each alias and each scope that the reader sees."""
        matches = list(matches)
        self._aliases.learn(_keys(matches))
        return list(
            dict.fromkeys(
                spelling._replace(scope=scope)
                for match in matches
                for spelling in spell(match, self._aliases)
                for scope in self._scopes or [None]
            )
        )

    def fitting(self, matches: Sequence[Match], rows: Iterable[Row]) -> list[Row]:
        """The rows that have the names asked for, by the aliases that apply to each."""
        shapes = {tuple(key is not None for key in match[:3]) for match in matches}
        wanted: dict[str, set[tuple[str | None, ...]]] = {}
        fitting = []
        for row in rows:
            vantage = self.visibility.view.vantage(row.scope)
            aliases = self.slots.aliases(vantage)
            if vantage not in wanted:
                aliases.learn(_keys(matches))
                wanted[vantage] = {tuple(key and aliases.canonical(key) for key in match[:3]) for match in matches}
            for subject, predicate, value in shapes:
                keys = (
                    aliases.canonical(row.subject_key) if subject else None,
                    aliases.canonical(row.predicate_key) if predicate else None,
                    aliases.canonical(row.object_key) if value else None,
                )
                if keys in wanted[vantage]:
                    fitting.append(row)
                    break
        return fitting

    def _stored(self, asked: Sequence[Match]) -> set[Edge]:
        view = self.visibility.view
        edges = {edge for found in self.tx.edges(asked) for edge in found if view.sees(edge.scope)}
        if not (differing := self._overridden(edges) | self.unserved(asked)):
            return edges
        kept = {edge for edge in edges if edge[:2] not in differing}
        return kept | self._computed(self.widened(Match(*pair) for pair in differing))

    def _overridden(self, edges: Collection[Edge]) -> set[Pair]:
        """The subjects and predicates of those edges that a narrower scope has facts for too."""
        if self._scopes is None or self.visibility.view.scope == SHARED:
            return set()
        narrower = [
            Match(subject, predicate, None, other)
            for subject, predicate, scope in {(edge.subject_key, edge.predicate_key, edge.scope) for edge in edges}
            for other in self._narrower_than(scope)
        ]
        pairs = {edge[:2] for found in self.tx.edges(narrower) for edge in found}
        if narrower and self.links and self.tx.head().has_scopes:
            pairs.update(edge[:2] for edge in edges if self.slots.inverses(self._inverse_slots(edge)))
        return pairs

    def _inverse_slots(self, edge: Edge) -> Iterator[Slot]:
        """The slots of narrower scopes in which a `set` that was written in the inverse direction would hide a fact."""
        reading = self._aliases.declared.readings.get(edge.predicate_key)
        if reading and reading.opposite and (reading.backward or values.is_entity(edge.object)):
            pair = edge[:2] if reading.backward else (edge.object_key, reading.opposite)
            yield from (Slot(*pair, scope) for scope in self._narrower_than(edge.scope))

    def _narrower_than(self, scope: str) -> list[str]:
        return [other for other in self._scopes or () if other != scope and scopes.covers(other, scope)]

    def unserved(self, asked: Iterable[Match]) -> set[Pair]:
        """The subjects and predicates, among some `widened` matches, with a claim that the reader isn't served."""
        if not self.sifts:
            return set()
        shared = [match for match in asked if match.scope in (SHARED, None)]
        pairs = {match[:2] for match in shared if match.subject is not None or match.object is None}
        # A private claim of another value may have ended the fact that has this one.
        if by_value := [Match(*match[:3], SHARED) for match in shared if match[:2] not in pairs]:
            claimed = {Match(c.subject_key, c.predicate_key) for claims in self.tx.claims(by_value) for c in claims}
            pairs.update(match[:2] for match in self.widened(claimed))
        found = self.tx.claims([Match(subject, predicate, None, SHARED, private=True) for subject, predicate in pairs])
        hidden = [claim for claims in found for claim in claims if not self.visibility.serves(claim)]
        # An edge is kept under the names of its own scope, and a reader's aliases may give it others.
        self._aliases.learn(key for claim in hidden for key in (claim.subject_key, claim.predicate_key))
        members = self._aliases.members
        return {(s, p) for claim in hidden for s in members(claim.subject_key) for p in members(claim.predicate_key)}

    def _computed(self, asked: Sequence[Match]) -> set[Edge]:
        by_pair = defaultdict(list)
        for slot, members in self._slots_for(asked).items():
            by_pair[slot[:2]].append((slot, members))
        edges: set[Edge] = set()
        for slots in by_pair.values():
            exclusive: dict[str, list[tuple[int, int]]] = {}
            # A scope's JSON is longer than that of any wider one, so narrower scopes come first.
            for slot, members in sorted(slots, key=lambda item: -len(item[0].scope)):
                hidden = [
                    span for scope, spans in exclusive.items() if scopes.covers(scope, slot.scope) for span in spans
                ]
                computed = self.slots.compute(slot, members, hidden, narrower=self._narrower_than(slot.scope))
                edges.update(computed.edges)
                if self._scopes is not None and slot.scope != SHARED and len(slots) > 1:
                    exclusive[slot.scope] = self._hiding(slot, members, computed.timeline)
        return edges

    def _hiding(self, slot: Slot, claims: Iterable[Record], line: rules.Timeline) -> list[tuple[int, int]]:
        """Where a slot hides those of wider scopes."""
        if (reading := self.slots.reading(slot)) and reading.time == "event":
            return []
        return line.exclusive + rules.in_place_of_sets(self.slots.as_claims(slot, self.slots.read(slot, claims)))

    def _slots_for(self, asked: Sequence[Match]) -> dict[Slot, list[Record]]:
        """The slots that may have a fact which fits, each with its claims that count."""
        if any(map(self._may_cross, asked)):
            return self._crossing_slots(asked)
        claims = self._counted(asked)
        if any(match.object is not None for match in asked):
            pairs = {Match(c.subject_key, None if self.mixed else c.predicate_key) for c in claims}
            claims = self._counted(self.widened(pairs, covering))
        return self.slots.sorted_into_slots(claims)

    def _crossing_slots(self, asked: Sequence[Match]) -> dict[Slot, list[Record]]:
        types = self._declared.types if self._declared else ()
        wanted = {*asked, *directions.naming(filter(self._is_of_types, asked), types)}
        wanted.update(self.widened(mirrored(match, other) for match in asked if (other := self._opposite(match))))
        claims, shapes = self._counted(wanted), {match[:2] for match in asked}
        slots = [*self.slots.sorted_into_slots(claims), *(slot for slot, _ in self.slots.types_in(claims))]
        fitting = {
            slot._replace(scope=scope)
            for slot in slots
            if any((s, p) in shapes for s in (slot.subject, None) for p in (slot.predicate, None))
            for scope in self._scopes or [slot.scope]
        }
        loaded = self.slots.load({slot: [slot.match()] for slot in fitting})
        counted = {slot: list(filter(self.visibility.counts, some.values())) for slot, some in loaded.items()}
        self.slots.inverses(other for slot, some in counted.items() for other in self.slots.opposite_slots(slot, some))
        return {slot: some for slot, some in counted.items() if some}

    def _counted(self, asked: Iterable[Match]) -> Collection[Record]:
        found = self.tx.claims([match._replace(since=UNKNOWN, before=OPEN) for match in asked])
        sees, counts = self.visibility.view.sees, self.visibility.counts
        return {c.seq: c for claims in found for c in claims if counts(c) and sees(c.scope)}.values()


def _as_then(tx: Reader, edges: list[Edge], match: Match) -> list[Edge]:
    """Leaves out the events of other times, and gives each fact the statement of this one."""
    if match.during:
        edges = [edge for edge in edges if edge.over > match.since]
    return statements.as_of(tx, edges, match.since, match.before)


def _keys(matches: Iterable[Match]) -> set[str]:
    return {key for match in matches for key in (match.subject, match.predicate, match.object) if key}
