"""Which records are a person's: the seeds of an erasure, a restriction or an access request."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from whilom.engine import names, scanning, scopes, stubs, words
from whilom.engine.ports import Reader
from whilom.engine.records import Record
from whilom.engine.scopes import SHARED
from whilom.engine.trust import STANDARD, effective

Reason = Literal["selected", "author", "about", "claim", "scope", "source", "mention", "derived", "earlier"]


class KnownAs(NamedTuple):
    """One of a subject's names. It means them in `scope` and in narrower ones."""

    key: str
    spelling: str
    scope: str


class Subject:
    def __init__(self, name: str, scope: str = SHARED, mentions: bool = True) -> None:
        self.names = [KnownAs(names.entity_key(name), name, scope)]
        self.mentions = mentions
        self.aliases: list[str] = []
        """The ids of the aliases that gave it more names."""

    def reason(self, record: Record) -> Reason | None:
        """Why the record is theirs, if it is."""
        here = [name for name in self.names if scopes.covers(record.scope, name.scope)]
        keys = {name.key for name in here}
        if not keys.isdisjoint(stubs.named(record)):
            return "claim" if stubs.former_kind(record) == "claim" else "about"
        if record.author and names.entity_key(record.author) in keys:
            return "author"
        if not keys.isdisjoint(map(names.entity_key, scopes.decode(record.scope).values())):
            return "scope"
        # Someone else's restriction must not be lifted because their name contains this one.
        if self.mentions and record.kind != "restriction":
            texts = list(words.texts(record))
            if any(words.mentions(text, name.spelling) for name in here for text in texts):
                return "mention"
        return None

    def seeds(self, tx: Reader, without: Collection[str] = ()) -> dict[str, tuple[Reason, str | None]]:
        """Each seed's id with its reason and, for an episode, the claim that came from it."""
        candidates = {record.id: record for record in tx.records("name", {name.key for name in self.names})}
        for spelling in {name.key: name.spelling for name in self.names}.values():
            candidates |= {record.id: record for record in scanning.containing(tx, spelling)}
        reasons = {
            id: reason for id, record in candidates.items() if id not in without and (reason := self.reason(record))
        }
        seeds: dict[str, tuple[Reason, str | None]] = {id: (reason, None) for id, reason in reasons.items()}
        cited = {source: id for id, reason in reasons.items() if reason == "claim" for source in candidates[id].sources}
        for source in tx.records("id", cited) if cited else ():
            for version in _versions(tx, source) if stubs.former_kind(source) == "episode" else ():
                if reasons.get(version.id, "mention") == "mention" and version.id not in without:
                    seeds[version.id] = ("source", cited[source.id])
        return seeds

    def follow(self, known: KnownAs, alias: Record) -> Iterator[KnownAs]:
        """Takes on the alias's other name, within the alias's scope, unless it has that name already."""
        if scopes.conflicts(known.scope, alias.scope):
            return
        scope = scopes.union(known.scope, [alias.scope])
        for key, spelling in alias.names().items():
            if not any(name.key == key and scopes.covers(scope, name.scope) for name in self.names):
                self.names.append(KnownAs(key, spelling, scope))
                self.aliases.append(alias.id)
                yield self.names[-1]


def _versions(tx: Reader, record: Record) -> list[Record]:
    """A record as it was before and after any rectification."""
    if record.rectifies is None and record.state.withdrawn_at is None:
        return [record]
    first = record.rectifies or record.id
    return [*tx.records("id", [first]), *(r for r in scanning.containing(tx, first) if r.rectifies == first)]


def follow_aliases(tx: Reader, subjects: Sequence[Subject], without: Collection[str] = ()) -> None:
    """A retracted or quarantined alias is not followed: its other name may be someone else's."""
    frontier = [(subject, name) for subject in subjects for name in subject.names]
    while frontier and tx.head().has_aliases:
        aliases: dict[str, list[Record]] = defaultdict(list)
        for alias in tx.records("alias", {name.key for _, name in frontier}):
            if effective(alias) >= STANDARD and alias.state.withdrawn_at is None and alias.id not in without:
                for key in alias.names():
                    aliases[key].append(alias)
        frontier = [
            (subject, other)
            for subject, name in frontier
            for alias in aliases[name.key]
            for other in subject.follow(name, alias)
        ]
