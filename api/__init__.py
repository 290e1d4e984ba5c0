"""Whilom: a temporal knowledge-graph memory for AI agents."""

from whilom.copies import backup, copy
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
from whilom.engine.proofs import (
    AuditCheck,
    AuditEntry,
    CopyReport,
    ErasurePlan,
    PlanChangedError,
    Reached,
    Receipt,
    Recipient,
    Rectification,
    Restriction,
    SubjectReport,
    Verification,
)
from whilom.engine.scopes import ANY
from whilom.engine.values import Literal
from whilom.memory import Memory, open
from whilom.writes import Batch, Pending

__version__ = "0.1.0"

__all__ = [
    "ANY",
    "AmbiguousDateError",
    "AuditCheck",
    "AuditEntry",
    "Batch",
    "Change",
    "CheckReport",
    "CopyReport",
    "ErasurePlan",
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
    "PlanChangedError",
    "Reached",
    "Receipt",
    "Recipient",
    "Record",
    "Rectification",
    "Restriction",
    "ScopeError",
    "SkippedRow",
    "StoreError",
    "SubjectReport",
    "TimeError",
    "UnavailableError",
    "Verification",
    "WhilomError",
    "WriteReport",
    "backup",
    "copy",
    "open",
]
