"""The results that callers get: frozen pydantic models, made from the engine's rows."""

import json
import typing
from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any, NoReturn, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, model_validator

from whilom.engine.model import records, scopes, times, trust, values
from whilom.engine.model.kinds import Kind
from whilom.engine.model.records import Edge
from whilom.engine.model.times import OPEN
from whilom.engine.model.trust import Trust
from whilom.engine.model.values import Literal, ObjectType, Value

Item = TypeVar("Item")
Disclosed = Annotated[tuple[str, ...], Field(exclude=True)]
"""The ids of the records that a result gives something of. They are for the audit log, and are not sent."""


class _Frozen(dict[str, Item]):
    """A dict that can't change, so that results can go in sets."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, Item]]]:
        return type(self), (dict(self),)

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("This part of a result can't be changed. Copy it with dict().")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


class Scope(_Frozen[str]):
    """Labels."""


class Tally(_Frozen[int]):
    """How many there were of each kind."""


def _as_json(value: Value | None) -> str | bool | int | float | None:
    if isinstance(value, date):
        return value.isoformat()
    return value.text if isinstance(value, Literal) else value


Labels = Annotated[dict[str, str], AfterValidator(Scope)]
Counts = Annotated[dict[str, int], AfterValidator(Tally)]
Object = Annotated[Value, PlainSerializer(_as_json, when_used="json")]

_FROM_JSON: dict[str, Callable[[str], Value]] = {
    "text": Literal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
}


class Result(BaseModel):
    # Validators are built on first use, which keeps the command line quick to start.
    model_config = ConfigDict(frozen=True, defer_build=True)


class _WithObjects(Result):
    @model_validator(mode="before")
    @classmethod
    def _typed(cls, data: Any) -> Any:
        """JSON has only strings for entities, text and dates. The type beside each tells them apart."""
        for field in ("object", "replacing") if isinstance(data, dict) else ():
            read = _FROM_JSON.get(data.get(f"{field}_type"))
            if read and isinstance(data.get(field), str):
                data = data | {field: read(data[field])}
        return data


class Fact(_WithObjects):
    """One stretch of time during which a subject had a value. None is an unknown start or an open end."""

    # Nothing else would build its serializer, since `of` doesn't validate.
    model_config = ConfigDict(defer_build=False)

    subject: str
    predicate: str
    object: Object
    object_type: ObjectType
    valid_from: datetime | None
    valid_to: datetime | None
    claims: tuple[str, ...]
    trust: Trust
    scope: Labels
    contested: bool
    statement: str | None = None
    """A sentence with what the triple can't hold."""
    time: typing.Literal["state", "event", "always"] = "state"
    """As its predicate is declared. An event happened at `valid_from`, and never ends."""

    @classmethod
    def of(cls, edge: Edge) -> Self:
        """Made as unpickling would, since validating these would take as long as finding them."""
        _, _, start, _, scope, end, subject, predicate, term, level, contested, claims, statement, time, _, _ = edge
        fields = {
            "subject": subject,
            "predicate": predicate,
            "object": values.decode(term),
            "object_type": values.type_of(term),
            "valid_from": times.bound(start),
            "valid_to": times.bound(end),
            "claims": claims,
            "trust": trust.NAMES[level],
            "scope": _NO_LABELS if scope == scopes.SHARED else Scope(scopes.decode(scope)),
            "contested": contested,
            "statement": statement or None,
            "time": time,
        }
        fact = cls.__new__(cls)
        fact.__setstate__({"__dict__": fields, **_FACT_STATE})
        return fact


_FACT_STATE = {
    "__pydantic_fields_set__": set(Fact.model_fields),
    "__pydantic_extra__": None,
    "__pydantic_private__": None,
}
_NO_LABELS = Scope()


class Record(_WithObjects):
    """Something that was written to the memory, in the words in which it was written."""

    id: str
    kind: Kind
    recorded_at: datetime
    scope: Labels
    trust: Trust
    """One that was written as untrusted is standard while it is released."""
    author: str | None
    origin: str | None
    session: str | None
    key: str | None
    uri: str | None
    version: str | None
    metadata: dict[str, Any]
    importance: float | None
    sources: tuple[str, ...]
    about: tuple[str, ...]
    text: str | None
    at: datetime | None
    """With the offset from UTC that it was given with."""
    target: str | None
    rectifies: str | None
    supersedes: tuple[str, ...]
    op: str | None
    subject: str | None
    predicate: str | None
    object: Object | None
    object_type: ObjectType | None
    replacing: Object | None
    replacing_type: ObjectType | None
    valid_from: datetime | None
    valid_to: datetime | None
    withdrawn_at: datetime | None
    """When it was retracted, or went stale because a record that it derives from was."""

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def statement(self) -> str | None:
        """A claim's `text`."""
        return self.text if self.kind == "claim" else None

    @classmethod
    def of(cls, record: records.Record, known_at: int = OPEN) -> Self:
        fields = record._asdict()
        for field in ("recorded_at", "at", "valid_from", "valid_to"):
            fields[field] = times.local(fields[field], record.utc_offset if field == "at" else None)
        for field in ("object", "replacing"):
            term = fields[field]
            fields[field], fields[f"{field}_type"] = (
                term and values.decode(term),
                term and values.type_of(term),
            )
        withdrawn_at = record.state.withdrawn_at
        fields["withdrawn_at"] = None if withdrawn_at is None or withdrawn_at > known_at else times.bound(withdrawn_at)
        fields["scope"] = scopes.decode(record.scope)
        fields["trust"] = trust.NAMES[trust.effective(record, known_at)]
        fields["metadata"] = json.loads(record.metadata or "{}")
        return cls(**fields)


class Resolution(Result):
    """Whether a name is in use and, if it isn't, which names it resembles. Resembling one merges nothing."""

    name: str
    kind: typing.Literal["entity", "predicate"]
    known: bool
    candidates: tuple[str, ...] = ()
    """The likeliest first."""
    reasons: tuple[str, ...] = ()
    """Why each is a candidate."""


class WriteReport(Result):
    id: str
    kind: Kind
    recorded_at: datetime
    trust: Trust
    scope: Labels
    duplicate: bool
    """The idempotency key was known: nothing was stored, and `id` is the earlier record's."""
    quarantined: bool
    """It is untrusted, and so has no effect on any fact."""
    stale: bool
    """It, or one of its sources, is retracted."""
    restricted: bool
    """It falls under a restriction, and has no effect until that is lifted."""
    added: tuple[Fact, ...] = ()
    removed: tuple[Fact, ...] = ()
    """A fact that got an end or another claim is here in its old form, and in `added` in its new one."""
    scrubbed: Counts = Field(default_factory=Tally)
    """How many of each kind of secret or personal data were taken out before it was stored."""
    notes: tuple[str, ...] = ()
    """In plain words: what was stored, and what waits in quarantine and why."""
    similar: tuple[Resolution, ...] = ()
    """Its new names and predicates that resemble known ones."""


class Page(Result):
    facts: tuple[Fact, ...]
    cursor: str | None
    """Pass it back, with the same filters, for the next page. None on the last."""


class Change(Result):
    kind: typing.Literal["began", "ended", "learned", "dropped"]
    at: datetime | None
    """When it began or ended. None on the recorded axis, which compares two states of belief."""
    fact: Fact


class Neighbour(Result):
    name: str
    distance: int
    facts: tuple[Fact, ...]
    """The facts that link it to entities one step nearer."""


class Explanation(Result):
    fact: Fact | None
    claims: tuple[Record, ...]
    """The fact's claims, or the one record that was asked about."""
    sources: tuple[Record, ...]
    """All that those derive from, at any depth, oldest first. Each names its own sources."""
    releases: tuple[Record, ...] = ()
    """What let any of them out of quarantine. The sources of a corroboration are the other authors' records."""
    ended_by: tuple[Record, ...] = ()
    """The claims that ended the fact, or a claim's last fact. Empty if it holds on, or its own claims gave its end."""


class SchemaReport(Result):
    declarations: dict[str, dict[str, Any]]
    """What is declared, as `declare` takes it."""
    counts: Counts
    """How many facts each declared predicate has, at any time."""
    undeclared: Counts
    """The same for the other predicates in use, the commonest first."""


class CheckReport(Result):
    ok: bool
    records: int
    facts: int
    missing: tuple[Fact, ...]
    """Facts that the claims give and the store lacks."""
    unexpected: tuple[Fact, ...]
    misjudged: tuple[str, ...]
    """Ids of records whose computed state, such as being retracted, is stored wrong."""
    repaired: bool


class SkippedRow(Result):
    line: int
    cause: str


class ImportReport(Result):
    """For a source that is no table, a row is an item, a line is its position, and `ended` counts old versions."""

    rows: int
    stored: int
    unchanged: int
    ended: int
    skipped: tuple[SkippedRow, ...]
    suppressed: tuple[int, ...]
    """The lines that were left out because they name someone who was erased with `suppress`."""
    origin: str
    notes: tuple[str, ...]
    similar: tuple[Resolution, ...] = ()
    """A table's new names and predicates that resemble others. Of a large table, only some are looked up."""
    preview: tuple[Record, ...] = ()
    """The first records that a dry run would have stored. Their ids name nothing."""
