"""Whilom: a temporal knowledge-graph memory for AI agents."""

from whilom.config import Config
from whilom.copies import backup, copy
from whilom.costs import cost
from whilom.engine.costs import CostLine, Rate, Worksheet
from whilom.engine.cypher import (
    CypherError,
    CypherResult,
    CypherTimeoutError,
    Duration,
    GraphPath,
    Node,
    Relationship,
    UnsupportedCypherError,
)
from whilom.engine.errors import (
    AmbiguousDateError,
    EmbedderMismatchError,
    FileError,
    FormatError,
    InputError,
    KeyConflictError,
    LimitError,
    ModelError,
    NotFoundError,
    ScopeError,
    StoreError,
    TimeError,
    UnavailableError,
    WhilomError,
    WithheldError,
)
from whilom.engine.inference import Embedder, Reranker
from whilom.engine.minimisation import Minimisation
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
from whilom.engine.recalled import Applied, Contradiction, IndexReport, Recall, RecallItem, Signal, TimePhrase
from whilom.engine.scopes import ANY
from whilom.engine.usage import Usage
from whilom.engine.values import Literal
from whilom.memory import Memory, open
from whilom.queries.exports import ExportReport
from whilom.queries.saved import QueryParameter, SavedQuery, saved_queries
from whilom.recall import needs_recall
from whilom.writes import Batch, Pending

__version__ = "0.1.0"

__all__ = [
    "ANY",
    "AmbiguousDateError",
    "Applied",
    "AuditCheck",
    "AuditEntry",
    "Batch",
    "Change",
    "CheckReport",
    "Config",
    "Contradiction",
    "CopyReport",
    "CostLine",
    "CypherError",
    "CypherResult",
    "CypherTimeoutError",
    "Duration",
    "Embedder",
    "EmbedderMismatchError",
    "ErasurePlan",
    "Explanation",
    "ExportReport",
    "Fact",
    "FileError",
    "FormatError",
    "GraphPath",
    "ImportReport",
    "IndexReport",
    "InputError",
    "KeyConflictError",
    "LimitError",
    "Literal",
    "Memory",
    "Minimisation",
    "ModelError",
    "Neighbour",
    "Node",
    "NotFoundError",
    "Page",
    "Pending",
    "PlanChangedError",
    "QueryParameter",
    "Rate",
    "Reached",
    "Recall",
    "RecallItem",
    "Receipt",
    "Recipient",
    "Record",
    "Rectification",
    "Relationship",
    "Reranker",
    "Restriction",
    "SavedQuery",
    "ScopeError",
    "Signal",
    "SkippedRow",
    "StoreError",
    "SubjectReport",
    "TimeError",
    "TimePhrase",
    "UnavailableError",
    "UnsupportedCypherError",
    "Usage",
    "Verification",
    "WhilomError",
    "WithheldError",
    "Worksheet",
    "WriteReport",
    "backup",
    "copy",
    "cost",
    "needs_recall",
    "open",
    "saved_queries",
]
