"""A change to the graph that Cypher sees. The first one builds it from nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Properties = Mapping[str, Any]
Place = tuple[str, int]
"""A node's first label, and its number. No two nodes or relationships ever have one number."""


@dataclass
class Patch:
    removed: list[tuple[Place, Place, int]] = field(default_factory=list)
    """The start, end and number of facts. A value goes with its fact."""
    altered: list[tuple[Place, Properties]] = field(default_factory=list)
    """A property that is None is removed."""
    nodes: list[tuple[int, tuple[str, ...], Properties]] = field(default_factory=list)
    """Number, labels and properties."""
    relationships: list[tuple[int, str, Place, Place, Properties]] = field(default_factory=list)
    """Number, type, start, end and properties."""

    @property
    def empty(self) -> bool:
        return not (self.removed or self.altered or self.nodes or self.relationships)
