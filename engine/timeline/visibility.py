"""Which records count for a reader, and what names mean to it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from whilom.engine.model import audiences, scopes, trust
from whilom.engine.model.kinds import HIDDEN
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED, View
from whilom.engine.model.times import OPEN
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports.store import Reader
from whilom.engine.timeline import declared


@dataclass(frozen=True, slots=True)
class Visibility:
    """Decides which records count for a reader. Stored edges are computed under the default one."""

    view: View = field(default_factory=lambda: View(everything=True))
    known_at: int = OPEN
    min_trust: int = STANDARD
    instead: Mapping[str, bool] = field(default_factory=dict)
    """For asking "what if": whether each of these records counts, whatever its state."""

    @property
    def is_present(self) -> bool:
        """Whether it asks what is believed now, with the usual trust, and leaves nothing out."""
        return self.known_at == OPEN and self.min_trust == STANDARD and not (self.instead or self.view.without)

    def serves(self, record: Record) -> bool:
        """Whether this reader is in the record's audience: it isn't private, or it is theirs. See `audiences`."""
        if record.id in self.view.without:
            return False
        return record.audience is None or audiences.serves(self.view, record, self.known_at)

    def counts(self, record: Record) -> bool:
        if (record.audience or self.view.without) and not self.serves(record):
            return False
        if record.id in self.instead:
            return self.instead[record.id]
        state = record.state
        return (
            record.recorded_at <= self.known_at
            and (record.trust or trust.effective(record, self.known_at)) >= self.min_trust
            and not state.restricted
            and (state.withdrawn_at is None or state.withdrawn_at > self.known_at)
        )

    def shows(self, record: Record) -> bool:
        """Whether the record itself may be read. Unlike a fact, it may be retracted or quarantined."""
        return (
            self.view.sees(record.scope)
            and record.recorded_at <= self.known_at
            and not record.state.restricted
            and record.kind not in HIDDEN
            and self.serves(record)
        )


PLAIN = Visibility(View())
"""That of a reader with no labels, who asks what is believed now."""


class Aliases:
    """Groups the names that some scopes' aliases and declarations make one. It loads what it is asked to `learn`."""

    def __init__(
        self, tx: Reader, visibility: Visibility, within: Collection[str] | None, near: str | None = None
    ) -> None:
        """`within` None is every scope. With `near`, those that conflict with it are left out."""
        self._tx, self._visibility, self._within, self._near = tx, visibility, within, near
        self._active = tx.head().has_aliases
        self._seen: set[str] = set()
        self._classes: dict[str, list[str]] = {}
        self.declared = declared.in_force(tx, visibility, near or max(within or [SHARED], key=len))
        self._declared_as = self.declared.canonical

    def learn(self, keys: Iterable[str]) -> None:
        if not self._active:
            return
        found: dict[int, Record] = {}
        new = {key for key in keys if key[:1] in ("e", "p")} - self._seen
        while new:
            new.update([member for key in new for member in self.declared.members.get(key, ())])
            self._seen |= new
            aliases = [alias for alias in self._tx.records("alias", new, scopes=self._within) if self._holds(alias)]
            found |= {alias.seq: alias for alias in aliases}
            new = {key for alias in aliases for key in (alias.subject_key, alias.object_key)} - self._seen
        for _, alias in sorted(found.items()):
            self._join(alias.subject_key, alias.object_key)

    @property
    def empty(self) -> bool:
        return not (self._classes or self._declared_as)

    def members(self, key: str) -> list[str]:
        """Every key for the same thing, the canonical one first."""
        return self._classes.get(key) or self.declared.members.get(key) or [key]

    def canonical(self, key: str) -> str:
        return self._classes[key][0] if key in self._classes else self._declared_as.get(key, key)

    def _holds(self, alias: Record) -> bool:
        return self._visibility.counts(alias) and not (self._near and scopes.conflicts(self._near, alias.scope))

    def _join(self, name: str, other: str) -> None:
        """A declared name is the one that is kept, and two that are declared apart stay apart."""
        kept, joining = self.members(name), self.members(other)
        if joining[0] in self._declared_as:
            kept, joining = joining, kept
        if kept[0] != joining[0] and joining[0] not in self._declared_as:
            if kept[0] not in self._classes:
                self._classes.update(dict.fromkeys(kept, kept := list(kept)))
            kept += joining
            self._classes.update(dict.fromkeys(joining, kept))


class Vantages(dict[str, Aliases]):
    """The aliases as they are seen from each scope."""

    def __init__(self, tx: Reader, visibility: Visibility) -> None:
        self._tx, self._visibility = tx, visibility

    def __missing__(self, scope: str) -> Aliases:
        self[scope] = Aliases(self._tx, self._visibility, scopes.visible_from(scope))
        return self[scope]
