"""Finds the entities that are one: their names are alike, and their facts fit together."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from networkx.utils import UnionFind

from whilom.engine.model.times import DAY
from whilom.engine.naming import likeness
from whilom.engine.naming.likeness import Parsed
from whilom.queries.suggestions.usage import Held, Usage, clashing

_SURNAME = "the same last word"
_SURE = (likeness.SPELLING, likeness.LEGAL_FORM)
_SHORTENING = (likeness.INITIALS, likeness.PART, likeness.ACRONYM, _SURNAME)
_REASONS = (*likeness.REASONS, _SURNAME)
_LARGEST_BLOCK = 100
_LONGEST_NAME = 120
_COMMON = 20
"""A value with this many facts, such as a party, says nothing of who has it."""
_SILENCE = 5 * 365 * DAY
_A_SUCCESSION = 5
"""So many facts, one after another, show that a thing has one value at a time."""


class Pair(NamedTuple):
    key: str
    other: str
    """The shorter name, or else the less used."""
    why: str
    shared: int
    """How many of the other's facts have a value that the first has too."""
    follows: int
    """How many of those begin where one of the first's ends, or end where it begins."""
    clashes: int

    @property
    def evidence(self) -> str:
        counts = f"facts that share a value: {self.shared:,}, continue one: {self.follows:,}, clash: {self.clashes:,}"
        return f"{self.why}; {counts}" if self.shared or self.clashes else self.why


class _Roles:
    """Each entity's facts, by predicate and by the side that it is on."""

    def __init__(self, usage: Mapping[str, Usage]) -> None:
        self.of: dict[str, dict[tuple[str, bool], list[Held]]] = defaultdict(dict)
        self.single = {(key, False) for key, used in usage.items() if sum(used.several) * 5 <= len(used.several)}
        self.counts: Counter[str] = Counter()
        for key, used in usage.items():
            for is_object, side in enumerate((used, used.flipped)):
                for entity, slot in side.slots.items():
                    self.of[entity][key, bool(is_object)] = slot
                    self.counts[entity] += len(slot)

    def pair(self, key: str, other: str, why: str) -> Pair | None:
        """None if their facts show them to be two things."""
        own, theirs = self.of[key], self.of[other]
        if any(held.value == key for slot in theirs.values() for held in slot):
            return None
        if not (roles := own.keys() & theirs.keys()) and why not in _SURE and len(own) > 1 < len(theirs):
            return None
        if why in _SHORTENING and _of_other_times(own.values(), theirs.values()):
            return None
        if why not in _SURE and any(_side_by_side(own[role], theirs[role]) for role in roles - self.single):
            return None
        alike = [(held, [h for h in own[role] if h.value == held.value]) for role in roles for held in theirs[role]]
        shared = sum(bool(same) for _, same in alike)
        follows = sum(any(map(held.meets, same)) for held, same in alike)
        clashes = sum(clashing(theirs[role], own[role]) for role in (roles if why == _SURNAME else roles & self.single))
        telling = any(self.counts[held.value] < _COMMON and any(map(held.meets, same)) for held, same in alike)
        if why == _SURNAME and (clashes or not telling or any(is_object for _, is_object in roles)):
            return None
        if why not in _SURE and not shared and any(_begin_apart(own[r], theirs[r]) for r in roles & self.single):
            return None
        # Two names for one thing are how an update comes to miss its slot, so a few clashes prove nothing.
        return None if why not in _SURE and clashes > 2 + shared else Pair(key, other, why, shared, follows, clashes)


def _of_other_times(*each: Iterable[Sequence[Held]]) -> bool:
    """Whether each has several facts, and one's all ended years before the other's began, as with namesakes."""
    facts = [[held for slot in slots for held in slot] for slots in each]
    began, ended = max(min(held.start for held in own) for own in facts), min(max(h.end for h in own) for own in facts)
    return min(map(len, facts)) > 1 and began - ended > _SILENCE


def _side_by_side(own: Sequence[Held], theirs: Sequence[Held]) -> bool:
    """Whether each has had one value at a time, and mostly not the other's, as a post and its deputy have holders."""
    for slot in (own, theirs):
        if len({held.value for held in slot}) < _A_SUCCESSION or clashing(slot, slot):
            return False
    return clashing(theirs, own) * 2 > len(theirs)


def _begin_apart(own: Sequence[Held], theirs: Sequence[Held]) -> bool:
    """Whether each began another value at one time, which no update explains."""
    return any(held.start == other.start and held.clashes(other) for held in own for other in theirs)


def merges(
    usage: Mapping[str, Usage], spellings: Mapping[str, str], refused: Container[frozenset[str]] = ()
) -> list[Pair]:
    """The surest first. A shortened name joins only one other, so that "Sam" never links two Sams."""
    roles = _Roles(usage)
    parsed = {key: likeness.parsed(name) for key, name in spellings.items() if len(name) <= _LONGEST_NAME}
    pairs = []
    for keys in (keys for keys in _comparable(parsed) if frozenset(keys) not in refused):
        other, key = sorted(keys, key=lambda key: (_fullness(parsed[key]), roles.counts[key], key))
        if why := likeness.compare(parsed[key], parsed[other]) or _shares_a_surname(parsed[key], parsed[other]):
            pairs.append(roles.pair(key, other, why))
    ranked = sorted(filter(None, pairs), key=_rank)
    joined: UnionFind[str] = UnionFind()
    shortened, kept = set(), []
    for pair in ranked:
        if joined[pair.key] != joined[pair.other] and not (pair.why in _SHORTENING and pair.other in shortened):
            joined.union(pair.key, pair.other)
            kept.append(pair)
        if pair.why in _SHORTENING:
            shortened.add(pair.other)
    return kept


def _rank(pair: Pair) -> tuple[object, ...]:
    fit = 2 * pair.follows + pair.shared - 2 * pair.clashes
    return pair.why not in _SURE, pair.why == _SURNAME, -fit, _REASONS.index(pair.why), pair.key, pair.other


def _fullness(name: Parsed) -> tuple[int, int]:
    return sum(len(word) > 1 for word in name.core), len(name.core)


def _shares_a_surname(one: Parsed, other: Parsed) -> str | None:
    """Bob Casey may be Robert Casey, but only their facts can say so."""
    are_people = all(2 <= len(name.core) <= 3 and name.is_proper and not name.numbers for name in (one, other))
    return _SURNAME if are_people and one.core[-1] == other.core[-1] not in likeness.SUFFIXES else None


def _comparable(parsed: Mapping[str, Parsed]) -> set[tuple[str, str]]:
    """The pairs that have a part in common. Comparing every pair would be quadratic."""
    blocks: dict[object, list[str]] = defaultdict(list)
    for key, name in sorted(parsed.items()):
        for part in set(_parts(name)) if name.core else ():
            blocks[name.numbers, part].append(key)
    small: Iterable[list[str]] = (keys for keys in blocks.values() if len(keys) <= _LARGEST_BLOCK)
    return {pair for keys in small for pair in combinations(keys, 2)}


def _parts(name: Parsed) -> Iterator[str]:
    core, joined = name.core, "".join(name.core)
    yield from (joined, "".join(name.words), "".join(sorted(core)), core[0], core[-1], f"{core[0][0]} {core[-1]}")
    yield from ("".join(core[:-1]), "".join(core[1:]), likeness.initials(core)) if len(core) > 2 else ()
    # Two names that differ by a slip are equal once each has lost at most one letter.
    yield from (joined[:at] + joined[at + 1 :] for at in range(1, len(joined)) if len(core) == 1 or not name.numbers)
