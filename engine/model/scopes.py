"""Scopes and views. A scope is stored as its labels in canonical JSON."""

import enum
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from uuid import UUID

from whilom.engine.model import limits, names
from whilom.engine.model.errors import InputError, ScopeError, shown

SHARED = "{}"


class Wildcard(enum.Enum):
    ANY = "ANY"

    def __repr__(self) -> str:
        return "whilom.ANY"


ANY = Wildcard.ANY

Labels = Mapping[str, str | int | UUID | Wildcard]


def encode(labels: Mapping[str, str]) -> str:
    if not labels:
        return SHARED
    limits.within(len(labels), limits.SCOPE_LABELS, "The scope", "labels", "Use fewer.")
    scope = json.dumps(dict(labels), sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    limits.within(len(scope.encode()), limits.SCOPE_BYTES, "The scope", "bytes")
    return scope


def decode(scope: str) -> dict[str, str]:
    return {} if scope == SHARED else json.loads(scope)


def user(scope: str) -> str | None:
    return decode(scope).get("user") if '"user":' in scope else None


def covers(narrow: str, wide: str) -> bool:
    """Whether `narrow` has all the labels of `wide`."""
    return wide in (SHARED, narrow) or decode(wide).items() <= decode(narrow).items()


def conflicts(one: str, other: str) -> list[str]:
    """The labels to which the two scopes give different values."""
    labels = decode(other)
    return [label for label, value in decode(one).items() if labels.get(label, value) != value]


def union(scope: str, others: Iterable[str]) -> str:
    for other in others:
        if covers(scope, other):
            continue
        if clashing := conflicts(scope, other):
            raise ScopeError(
                f"The view and the sources of this write disagree on the label {shown(clashing[0])}. "
                "Derive a record only from sources that one reader can see together."
            )
        scope = encode(decode(scope) | decode(other))
    return scope


def visible_from(scope: str) -> tuple[str, ...]:
    """The scopes that a reader in `scope` sees, widest first."""
    if scope == SHARED:
        return (SHARED,)
    # Any two labels have this between them.
    if '","' not in scope:
        return SHARED, scope
    labels = decode(scope).items()
    return tuple(encode(dict(some)) for size in range(len(labels) + 1) for some in combinations(labels, size))


@dataclass(frozen=True, slots=True)
class View:
    """Where a caller stands: the labels that it writes with, and what it reads."""

    scope: str = SHARED
    any_of: frozenset[str] = frozenset()
    """Labels that are read whatever their value."""
    everything: bool = False
    author: str | None = None
    """Who a token or a tool server says that the caller is. Empty for a reader who is none of the authors."""
    without: frozenset[str] = frozenset()
    """The ids of records that it isn't served at any `known_at`."""

    @property
    def wild(self) -> bool:
        return self.everything or bool(self.any_of)

    @property
    def unlabelled(self) -> bool:
        return self.scope == SHARED and self.author is None and not (self.everything or self.any_of)

    @property
    def scopes(self) -> tuple[str, ...] | None:
        """The scopes to ask a store for. None is all, to be sifted by `sees`."""
        return None if self.wild else visible_from(self.scope)

    def sees(self, scope: str) -> bool:
        if self.everything or scope in (SHARED, self.scope):
            return True
        own = decode(self.scope)
        return all(label in self.any_of or own.get(label) == value for label, value in decode(scope).items())

    def vantage(self, scope: str) -> str:
        """The scope whose aliases apply to a fact in `scope`. Across scopes, each keeps its own."""
        return scope if self.wild else self.scope

    def check_writable(self) -> None:
        if self.wild:
            raise ScopeError(
                "This view reads any scope, so what it wrote would be shared with all of them. "
                "Write from a view with the labels that you mean."
            )

    def narrowed(self, labels: Labels | Wildcard) -> "View":
        if labels is ANY:
            return replace(self, any_of=frozenset(), everything=True)
        if not isinstance(labels, Mapping):
            raise InputError(f"A scope can't be {shown(labels)}. Give labels such as {{'user': 'priya'}}.")
        own, any_of = decode(self.scope), set(self.any_of)
        for given, value in labels.items():
            label = names.name(given, "A scope label", limits.LABEL_CHARS)
            if value is ANY:
                any_of.add(label)
                continue
            is_id = isinstance(value, UUID) or (type(value) is int and value.bit_length() <= 128)
            text = names.name(str(value) if is_id else value, f"The scope label {shown(label)}")
            if own.setdefault(label, text) != text:
                raise ScopeError(
                    f"This view already has another value for the label {shown(label)}. "
                    "Call scoped() on a view without that label."
                )
            any_of.discard(label)
        return replace(self, scope=encode(own), any_of=frozenset(any_of), everything=self.everything and not labels)
