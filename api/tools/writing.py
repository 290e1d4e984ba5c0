"""The tools that write. None of them removes anything: a change closes an interval, and the history stays."""

from typing import Annotated, Any, Literal

from pydantic import Field

from whilom.engine.ledger import redating
from whilom.engine.model import drafts, quoting, times
from whilom.engine.model.errors import InputError
from whilom.engine.model.results import WriteReport
from whilom.engine.model.values import Value
from whilom.memory.memory import Memory
from whilom.runtime.objects import typed
from whilom.tools import shown, stating
from whilom.tools.agent import is_the_user
from whilom.tools.definition import Answer, Json, Key, Label, Name, Sources, Text, Time, Tool, Trust
from whilom.tools.nearby import Attempt, Nearby

Object = Text | int | float | bool
ObjectType = Literal["entity", "text", "date", "datetime", "number", "boolean"]
Insist = Annotated[bool, Field(description="Only when asked.")]


def as_value(given: Object, kind: ObjectType) -> Value:
    if isinstance(given, str):
        return typed(given, kind)
    if kind not in ("entity", "boolean" if isinstance(given, bool) else "number"):
        raise InputError(f"An object of the type {kind} is a string. Quote it, or leave out the type.")
    return given


def start_of(given: str, what: str) -> str | int:
    """A day, a month or a year is left for the ledger to place, after what was said earlier in it."""
    first, end = times.period(given, what)
    return times.Sometime.within(first, end) if first < end else given


def _past(last: str) -> str:
    """The exclusive end that includes this day."""
    end = times.unless_endless(times.period(last, "valid_to")[1])
    return last if end == times.OPEN else times.to_datetime(end).isoformat()


class Write(Tool):
    effect = "adds"

    sources: Sources = None
    trust: Trust = None
    key: Key = None

    def arguments(self, *fields: str) -> Json:
        return self.given(*Write.model_fields, *fields)


class _Claim(Write):
    subject: Name
    predicate: Label
    object_type: ObjectType = "entity"
    insist: Insist = False

    def resolved(self, mem: Memory, budget: int, *objects: Object | None) -> tuple[str, list[Value | None]]:
        """The subject and the objects as they are to be stored. It raises if the model must first choose a name."""
        subject = self.agent.subject(self.subject, self.predicate)
        given = (None if one is None else as_value(one, self.object_type) for one in objects)
        found = [self.agent.object(one, self.predicate) if isinstance(one, str) else one for one in given]
        if not self.insist:
            subject = stating.picked_before(self.agent, mem, subject)
            try:
                stating.check_names(self.agent, subject, self.predicate, *found)
            except stating.SimilarNameError as error:
                if not (listed := Nearby(self.agent, mem, budget).listed([Attempt(subject, self.predicate, found[0])])):
                    raise
                hint = "To change one of these stored facts, call update_fact with its id"
                raise InputError(f"{error} {hint}: {quoting.as_json(listed)}") from None
        return subject, found

    def written(self, report: WriteReport, subject: str) -> Answer:
        answer = shown.written(report)
        taken = [] if is_the_user(self.subject) else stating.taken_as(self.subject, subject)
        return answer._replace(notes=[*answer.notes, *taken])


class StateFact(_Claim):
    """Record that a fact is true, or became true. The earlier value stays in the history. If the reply's may_update
    has a fact that this changes, call update_fact. {user} {schema}"""

    tool, needs = "state_fact", "set"

    object: Object
    mode: Literal["replaces", "adds"] = Field(
        description="adds: beside others. replaces: the only value from then on, unless the predicate has several "
        "values: change one of those with update_fact."
    )
    valid_from: Time | None = Field(None, description="When it became true, if not now.")
    valid_to: Time | None = Field(None, description="Its last day.")
    statement: Text | None = Field(None, description="One sentence, if there is more to it.")

    def run(self, mem: Memory, budget: int) -> Answer:
        subject, (value,) = self.resolved(mem, budget, self.object)
        assert value is not None
        verb = mem.set if self.mode == "replaces" and not self.agent.has_many(self.predicate) else mem.add
        start = self.valid_from and start_of(self.valid_from, "valid_from")
        end = self.valid_to and _past(self.valid_to)
        report = verb(subject, self.predicate, value, valid_from=start, valid_to=end, **self.arguments("statement"))
        nearby = Nearby(self.agent, mem, budget, self.statement)
        return nearby.added_to(self.written(report, subject), report.added, report.removed)


class EndFact(_Claim):
    """Record that a fact stopped being true, with no new value. With no object, every value ends."""

    tool, needs = "end_fact", "end"

    object: Object | None = None
    at: Time | None = None

    def run(self, mem: Memory, budget: int) -> Answer:
        subject, (value,) = self.resolved(mem, budget, self.object)
        first, end = times.period(self.at, "at") if self.at else (0, 0)
        at = times.Sometime.within(first, end) if end - first == times.DAY else self.at
        report = mem.end(subject, self.predicate, value, at=at, **self.arguments())
        answer = self.written(report, subject)
        if (
            report.removed
            or report.quarantined
            or not stating.ends_nothing(self.agent, mem, subject, self.predicate, value)
        ):
            return answer
        answer = answer._replace(notes=[stating.NOTHING_ENDED, *report.notes[1:]])
        return Nearby(self.agent, mem, budget).added_to(answer, (), (), [Attempt(subject, self.predicate, value)])


class CorrectFact(_Claim):
    """Mend a mistake, not a change: say what was really true from valid_from on."""

    tool, needs = "correct_fact", "correct"

    object: Object | None = Field(description="null if nothing did.")
    valid_from: Time = Field(description="Often the wrong fact's.")
    valid_to: Time | None = Field(None, description="Exclusive.")
    replacing: Object | None = Field(None, description="The wrong value, if others must stay.")

    def run(self, mem: Memory, budget: int) -> Answer:
        subject, (value, wrong) = self.resolved(mem, budget, self.object, self.replacing)
        arguments: Json = self.arguments("valid_from", "valid_to") | {"replacing": wrong}
        if self.valid_to == self.valid_from:
            arguments["valid_to"] = _past(self.valid_from)
        if value is not None and wrong in (None, value) and self.agent.may_read:
            arguments["was"] = self._old_dates(mem, subject, value, arguments.get("valid_to"))
        return self.written(mem.correct(subject, self.predicate, value, **arguments), subject)

    def _old_dates(self, mem: Memory, subject: str, value: Value, until: str | None) -> tuple[Any, Any] | None:
        """A model mends a date by giving a fact's own value and its other date. That would change nothing by itself."""
        new = self.valid_from, until
        match mem.facts(subject, self.predicate, value, during=new):
            case [fact] if fact.time == "state" and fact.scope == mem.scope:
                start, end = drafts.interval(*new)
                old = redating.given_span(was := (fact.valid_from, fact.valid_to))
                if ((start or 0) // times.DAY == old[0] // times.DAY) != (end == old[1]):
                    return was
        return None
