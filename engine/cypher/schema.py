"""The graph that Cypher sees, which is the same on every store."""

from typing import get_args

from whilom.engine.model.kinds import HIDDEN, Kind

RECORD_LABELS = tuple(kind.title() for kind in get_args(Kind) if kind not in HIDDEN)
LABELS = ("Entity", "Value", "Predicate", "Record", *RECORD_LABELS)
TYPES = ("FACT", "ABOUT", "DERIVED_FROM")

RECORD_PROPERTIES = {
    **dict.fromkeys(("id", "kind", "scope", "trust", "author", "origin", "session", "key", "uri"), "text"),
    **dict.fromkeys(("version", "metadata", "text", "target", "rectifies", "op", "subject", "predicate"), "text"),
    **dict.fromkeys(("recorded_at", "at", "valid_from", "valid_to", "withdrawn_at"), "time"),
    "seq": "integer",
    "importance": "float",
    "object": "value",
    "replacing": "value",
    "sources": "texts",
    "about": "texts",
    "supersedes": "texts",
}
NODE_PROPERTIES = RECORD_PROPERTIES | {
    "tenant": "text",
    "name": "text",
    "value": "value",
    "type": "text",
    "restricted": "boolean",
}
RELATIONSHIP_PROPERTIES = {
    "tenant": "text",
    "predicate": "text",
    "valid_from": "time",
    "valid_to": "time",
    "claims": "texts",
    "trust": "text",
    "scope": "text",
    "contested": "boolean",
    "statement": "text",
    "time": "text",
}

INTERNAL = frozenset(
    {
        "words",
        "recent_words",
        "vector",
        "quote",
        "utc_offset",
        "withheld",
        "audience",
        "by_model",
        "over",
        "implied",
        "horizon",
        "until",
        "released",
        "sweeping",
        "ends",
        "trusted",
        "varied",
        "untrusted",
        "term",
        "object_term",
        "replacing_term",
    }
    | {"subject_key", "predicate_key", "object_key"}
)
"""Properties that a store may keep for its own use."""
UNSHOWN_ON_NAMES = ("key", "seq")
"""An Entity or a Predicate has these, and doesn't show them unless asked."""
