"""Whilom: a temporal knowledge-graph memory for AI agents."""

from whilom.engine.errors import (
    AmbiguousDateError,
    FileError,
    FormatError,
    InputError,
    KeyConflictError,
    LimitError,
    NotFoundError,
    ScopeError,
    StoreError,
    TimeError,
    UnavailableError,
    WhilomError,
)
from whilom.engine.model import (
    Change,
    CheckReport,
    Explanation,
    Fact,
    ImportReport,
    Neighbour,
    Page,
    Record,
    SkippedRow,
    WriteReport,
)
from whilom.engine.scopes import ANY
from whilom.engine.values import Literal
from whilom.memory import Memory, open
from whilom.writes import Batch, Pending

__version__ = "0.1.0"

__all__ = [
    "ANY",
    "AmbiguousDateError",
    "Batch",
    "Change",
    "CheckReport",
    "Explanation",
    "Fact",
    "FileError",
    "FormatError",
    "ImportReport",
    "InputError",
    "KeyConflictError",
    "LimitError",
    "Literal",
    "Memory",
    "Neighbour",
    "NotFoundError",
    "Page",
    "Pending",
    "Record",
    "ScopeError",
    "SkippedRow",
    "StoreError",
    "TimeError",
    "UnavailableError",
    "WhilomError",
    "WriteReport",
    "open",
]
