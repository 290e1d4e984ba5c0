"""Rebuilds slots from all their claims, after a change other than new claims."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from whilom.engine.model import names, scopes, words
from whilom.engine.model.records import Edge, Record, State
from whilom.engine.model.scopes import SHARED
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.timeline import declared
from whilom.engine.timeline.slots import Computed, Slot, Slots
from whilom.engine.timeline.spelling import stored_spellings
from whilom.engine.timeline.visibility import Aliases, Visibility


@dataclass
class Difference:
    """The edges to remove and add, and the records' new states."""

    removed: set[Edge] = field(default_factory=set)
    added: set[Edge] = field(default_factory=set)
    states: dict[str, State] = field(default_factory=dict)

    def note(self, stored: Iterable[Edge], right: Iterable[Edge]) -> None:
        """Adds a change from the edges `stored` to the edges `right`. An edge that comes and goes cancels out."""
        old, new = set(stored), set(right)
        gone, come = old - new, new - old
        restored, undone = come & self.removed, gone & self.added
        self.removed -= restored
        self.removed |= gone - undone
        self.added -= undone
        self.added |= come - restored

    def follow_with(self, later: "Difference") -> None:
        self.note(later.removed, later.added)
        self.states |= later.states

    def note_states(self, claims: Iterable[Record], computed: Computed) -> None:
        for claim in claims:
            if (state := computed.state_of(claim)) != claim.state:
                self.states[claim.id] = state

    def apply(self, tx: Writer) -> None:
        tx.put_states(self.states)
        tx.swap_edges(self.removed, self.added)


def recomputed(slots: Slots, stale: Collection[Slot]) -> Difference:
    """Recomputes these slots from all their claims, and returns how the store differs."""
    stale = list(stale)
    current = {}
    for slot in stale:
        aliases = slots.aliases(slot.scope)
        aliases.learn(slot[:2])
        # A slot that an alias has merged into another keeps no edges.
        if (aliases.canonical(slot.subject), aliases.canonical(slot.predicate)) == slot[:2]:
            current[slot] = [slot.match()]
    loaded = slots.load(current)
    if slots.has_declarations:
        # Together, since each would otherwise be a query of its own.
        slots.inverses(other for slot, some in loaded.items() for other in slots.opposite_slots(slot, some.values()))
    difference = Difference()
    for slot, stored in zip(stale, slots.tx.edges([slot.match() for slot in stale]), strict=True):
        claims = loaded.get(slot, {}).values()
        computed = slots.compute(slot, claims)
        difference.note(stored, computed.edges)
        own = (claim for claim in claims if slots.slot_of(claim) == slot) if slots.reading(slot) else claims
        difference.note_states(own, computed)
    return difference


def claims_touched(
    tx: Reader, changed: Iterable[Record], visibility: Visibility | None = None, *, wider: bool = False
) -> list[Record]:
    """The claims among `changed`, and those that the aliases and declarations among them bear on.

    These change the stored edges of their own and narrower scopes. For their readers they change `wider` ones too.
    """
    claims: dict[int, Record] = {}
    joining: dict[str, list[Record]] = {}
    for record in changed:
        if record.kind == "claim":
            claims[record.seq] = record
        elif record.kind in ("alias", "declaration"):
            joining.setdefault(record.scope, []).append(record)
    for scope, records in joining.items():
        within = (visibility or Visibility()).view.scopes if wider else scanning.around(tx, scope)
        keys = {key for record in records for key in _joined_by(tx, record, within)}
        named = claims_naming(tx, keys, scope, visibility, within)
        claims |= {claim.seq: claim for claim in named if wider or scopes.covers(claim.scope, scope)}
    return list(claims.values())


def _joined_by(tx: Reader, record: Record, within: Collection[str] | None) -> set[str]:
    """The keys of an alias's names, or those of a declaration's predicates before or after any cut."""
    if record.kind == "alias":
        return {record.subject_key, record.object_key}
    versions = [*declared.in_record(words.whole(record))]
    if held := declared.stored(tx, within and {*within, record.scope}):
        versions += held.declarations.get(record.id, ())
    keys = {names.predicate_key(name) for one in versions for name in one.all_names}
    if declared.IS_A_KEY in keys and held:
        keys |= held.joined_with(held.types)
    return keys | {declared.IS_A_KEY} if declared.entity_types(versions) else keys


def claims_naming(
    tx: Reader,
    keys: Collection[str],
    scope: str,
    visibility: Visibility | None = None,
    within: Collection[str] | None = None,
) -> list[Record]:
    """The claims that name one of `keys`, or another name that a reader of `scope` may have for it.

    A claim names the types that its predicate is declared with.
    """
    aliases = Aliases(tx, visibility or Visibility(), within, near=scope)
    held, found, new = declared.stored(tx, within), set[str](), set(keys)
    while new:
        aliases.learn(new)
        found.update(member for key in new for member in aliases.members(key))
        new = held.joined_with(found) - found if held else set()
    return [record for record in tx.records("name", found, scopes=within) if record.kind == "claim"]


@contextmanager
def rebuilding(tx: Writer, claims: Collection[Record], done: Difference) -> Iterator[None]:
    """Around a change to records: rebuilds each slot that `claims` were in before it, or are in after."""
    stale = Slots(tx).reached(claims)
    yield
    slots = Slots(tx)
    difference = recomputed(slots, stale | slots.reached(claims))
    difference.apply(tx)
    done.note(difference.removed, difference.added)


@contextmanager
def changing(tx: Writer, records: Collection[Record], done: Difference) -> Iterator[None]:
    """Around storing, altering or deleting these records: rebuilds all that they bear on."""
    declares = any(record.kind == "declaration" for record in records)
    with rebuilding(tx, claims_touched(tx, records), done):
        if declares:
            # Before too, since the change may read the declarations half way.
            declared.note_change(tx)
        yield
        if declares:
            declared.note_change(tx)


def restate(tx: Writer, changed: Collection[Record], done: Difference) -> None:
    """Stores these records' new states, with the edges and spellings that follow."""
    with changing(tx, changed, done):
        tx.put_states({record.id: record.state for record in changed})
        respell(tx, _may_be_first_in(tx, changed), done)


def _may_be_first_in(tx: Reader, changed: Collection[Record]) -> set[str]:
    """The `names_at_stake` that no earlier trusted record spells. One such as "user" is in every user's records."""
    known = tx.names(keys) if (keys := names_at_stake(changed)) else {}
    first = min((record.seq for record in changed), default=0)
    return keys - {key for key, name in known.items() if name.trusted and name.seq < first}


def names_at_stake(changed: Iterable[Record]) -> set[str]:
    """The keys of the names whose spelling may change as these records leave quarantine or go back."""
    return {key for record in changed if record.trust < STANDARD for key in record.names()}


def respell(tx: Writer, keys: Collection[str], done: Difference) -> None:
    """Gives each name the spelling that the stored records give it, and drops a name that none has."""
    if not keys:
        return
    known, right = tx.names(keys), stored_spellings(tx, keys)
    changed = [key for key, name in right.items() if name.spelling != known[key].spelling]
    with rebuilding(tx, claims_naming(tx, changed, SHARED) if changed else [], done):
        tx.put_names(right.values(), drop=known.keys() - right.keys())
