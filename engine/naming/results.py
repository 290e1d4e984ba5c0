"""What `suggest_schema` proposes."""

from typing import Any

from whilom.engine.model.drafts import AliasKind
from whilom.engine.model.results import Result


class SuggestedDeclaration(Result):
    predicate: str
    keys: dict[str, Any]
    """As `declare` takes them, with those that are already declared."""
    evidence: tuple[str, ...]


class Merge(Result):
    """Two names that may be one thing's, as `alias` takes them."""

    name: str
    other: str
    kind: AliasKind = "entity"
    evidence: str = ""


class Suggestions(Result):
    facts: int
    """How many were read."""
    declarations: tuple[SuggestedDeclaration, ...]
    merges: tuple[Merge, ...]
    """The surest first."""
    refused: tuple[SuggestedDeclaration | Merge, ...] = ()
    """What was offered in quarantine and rejected there, and so is not suggested."""
