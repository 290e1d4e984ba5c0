"""Keeps stored edges equal to what the claims give, touching as little of a slot as it can."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from whilom.engine import scopes
from whilom.engine.lens import Aliases, Lens
from whilom.engine.ports import Reader, Writer
from whilom.engine.records import Edge, Match, Record, State
from whilom.engine.slots import Computed, Slot, Slots


@dataclass
class Difference:
    """What must change in a store."""

    removed: set[Edge] = field(default_factory=set)
    added: set[Edge] = field(default_factory=set)
    states: dict[str, State] = field(default_factory=dict)

    def note(self, stored: Iterable[Edge], right: Iterable[Edge]) -> None:
        """Follows what is noted so far with a change from `stored` to `right`."""
        old, new = set(stored), set(right)
        gone, come = old - new, new - old
        restored, undone = come & self.removed, gone & self.added
        self.removed -= restored
        self.removed |= gone - undone
        self.added -= undone
        self.added |= come - restored

    def note_states(self, claims: Iterable[Record], computed: Computed) -> None:
        for claim in claims:
            if (state := computed.state_of(claim)) != claim.state:
                self.states[claim.id] = state

    def apply(self, tx: Writer) -> None:
        tx.put_states(self.states)
        tx.swap_edges(self.removed, self.added)


@dataclass(slots=True)
class _Window:
    """The part of a slot that some new claims can change."""

    new: list[Record]
    start: int
    """Nothing changes before the earliest new claim."""
    values: set[str] | None
    """The only values whose facts can change. None is all."""
    edges: list[Edge] = field(default_factory=list)
    claims: dict[int, Record] = field(default_factory=dict)

    @property
    def since(self) -> int:
        """A fact that runs into the window is computed whole, so its start is needed too."""
        return min([self.start, *(edge.valid_from for edge in self.edges)])


def extended(slots: Slots, claims: Collection[Record], new_keys: Collection[str]) -> Difference:
    """What new claims, not stored yet, change. No stored record names any of `new_keys`."""
    windows: dict[Slot, _Window] = {}
    for slot, new in slots.sorted_into_slots(claims).items():
        canonical = slots.aliases(slot.scope).canonical
        values = None if any(c.sweeping for c in new) else {canonical(c.object_key) for c in new}
        windows[slot] = _Window(new, min(claim.valid_from or 0 for claim in new), values)

    known = {s: w for s, w in windows.items() if s.subject not in new_keys and s.predicate not in new_keys}
    _load(slots, known)

    difference = Difference()
    for slot, window in windows.items():
        in_play = [*window.claims.values(), *window.new]
        computed = slots.compute(slot, in_play, since=window.since)
        edges = [edge for edge in computed.edges if edge.valid_to >= window.start]
        if window.values is not None and window.claims:
            canonical = slots.aliases(slot.scope).canonical
            edges = [edge for edge in edges if edge.object_key in window.values]
            in_play = [claim for claim in in_play if canonical(claim.object_key) in window.values]
        difference.note(window.edges, edges)
        difference.note_states(in_play, computed)
    return difference


def _load(slots: Slots, windows: Mapping[Slot, _Window]) -> None:
    asked = [
        (window, slot.match(value, window.start - 1))
        for slot, window in windows.items()
        for value in window.values or [None]
    ]
    for (window, _), edges in zip(asked, slots.tx.edges([match for _, match in asked]), strict=True):
        window.edges += edges

    wanted: dict[Slot, list[Match]] = {}
    for slot, window in windows.items():
        since = window.since
        wanted[slot] = [slot.match(value, since) for value in window.values or [None]]
        if window.values:
            wanted[slot].append(slot.match(None, since)._replace(sweeping=True))

    # `add` and `end` bear on their own value alone, unless a `set` has that value. The `set`s of other
    # values bear on theirs, though, and how long those hold depends on the claims of *their* values.
    wider: dict[Slot, _Window] = {}
    further: dict[Slot, list[Match]] = {}
    for slot, claims in slots.load(wanted).items():
        window = windows[slot]
        window.claims = claims
        if window.values:
            canonical = slots.aliases(slot.scope).canonical
            swept = {canonical(c.object_key) for c in claims.values() if c.sweeping and c.object_key}
            if swept & window.values:
                window.values, window.edges = None, []
                wider[slot] = window
            elif swept:
                since = window.since
                further[slot] = [slot.match(value, since) for value in swept]
    for slot, claims in slots.load(further).items():
        windows[slot].claims |= claims
    if wider:
        _load(slots, wider)


def recomputed(slots: Slots, stale: Collection[Slot]) -> Difference:
    """What it takes to make these slots right, from all their claims."""
    stale = list(stale)
    current = {}
    for slot in stale:
        aliases = slots.aliases(slot.scope)
        aliases.learn(slot[:2])
        # A slot that an alias has merged into another keeps no edges.
        if (aliases.canonical(slot.subject), aliases.canonical(slot.predicate)) == slot[:2]:
            current[slot] = [slot.match()]
    loaded = slots.load(current)
    difference = Difference()
    for slot, stored in zip(stale, slots.tx.edges([slot.match() for slot in stale]), strict=True):
        claims = loaded.get(slot, {}).values()
        computed = slots.compute(slot, claims)
        difference.note(stored, computed.edges)
        difference.note_states(claims, computed)
    return difference


def claims_touched(
    tx: Reader, changed: Iterable[Record], lens: Lens | None = None, *, wider: bool = False
) -> list[Record]:
    """The claims among `changed`, and those that the aliases among them may move to another slot.

    An alias moves the stored edges of its own and narrower scopes. For its readers it moves `wider` ones too.
    """
    claims: dict[int, Record] = {}
    joined: dict[str, set[str]] = {}
    for record in changed:
        if record.kind == "claim":
            claims[record.seq] = record
        elif record.kind == "alias":
            joined.setdefault(record.scope, set()).update((record.subject_key, record.object_key))
    for scope, keys in joined.items():
        named = claims_naming(tx, keys, scope, lens)
        claims |= {claim.seq: claim for claim in named if wider or scopes.covers(claim.scope, scope)}
    return list(claims.values())


def claims_naming(tx: Reader, keys: Collection[str], scope: str, lens: Lens | None = None) -> list[Record]:
    """The claims that name one of `keys`, or an alias that a reader of `scope` may have for it."""
    aliases = Aliases(tx, lens or Lens(), None, near=scope)
    aliases.learn(keys)
    named = tx.records("name", {member for key in keys for member in aliases.members(key)})
    return [record for record in named if record.kind == "claim"]


@contextmanager
def rebuilding(tx: Writer, claims: Collection[Record], done: Difference) -> Iterator[None]:
    """Around a change to records: rebuilds each slot that `claims` were in before it, or are in after."""
    stale = _slots_of(Slots(tx), claims)
    yield
    slots = Slots(tx)
    difference = recomputed(slots, stale | _slots_of(slots, claims))
    difference.apply(tx)
    done.note(difference.removed, difference.added)


def _slots_of(slots: Slots, claims: Collection[Record]) -> set[Slot]:
    return set(slots.sorted_into_slots(claims))
