"""Pieces of a query in the engine's dialect, each with the types that its value may have."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import count, product
from typing import Any

from whilom.engine.cypher.results import CypherError, Duration, too_intricate, unsupported

# All but OFFSET are named as the engine's valueType() names them.
BOOLEAN, INTEGER, FLOAT, STRING, DATE, DURATION = "BOOLEAN", "INTEGER", "FLOAT", "STRING", "DATE", "DURATION"
LIST, MAP, NODE, RELATIONSHIP, PATH = "LIST", "MAP", "NODE", "RELATIONSHIP", "PATH"
DATETIME = "ZONED DATETIME"
OFFSET = "ZONED DATETIME outside UTC"
NUMBERS = (INTEGER, FLOAT)

PREFIX = "p_"
"""Goes before each property and map key, since the engine makes up values for `id`, `name`, `type` and others."""
HIDDEN = "h_"
FAILURE = "whilom-failure-"

_MOST_STEPS = 200_000
_ROW_VARIABLE = re.compile(r"\bv\d+\b")
_SIMPLE = re.compile(r"[\w$]+(\.`?\w+`?)?")
_PYTHON = {bool: BOOLEAN, int: INTEGER, float: FLOAT, str: STRING, date: DATE, datetime: DATETIME}


@dataclass(frozen=True)
class Type:
    """Any value may be null, and one with no `kinds` is."""

    kinds: frozenset[str] = frozenset()
    items: "Type | None" = None
    fields: Mapping[str, "Type"] = field(default_factory=dict)

    @property
    def item(self) -> "Type":
        return self.items or Type()

    def __or__(self, other: "Type") -> "Type":
        if self == other:
            return self
        kinds, names = self.kinds | other.kinds, {**self.fields, **other.fields}
        return Type(
            kinds - {DATETIME} if OFFSET in kinds else kinds,
            self.item | other.item if LIST in kinds else None,
            {name: self.fields.get(name, Type()) | other.fields.get(name, Type()) for name in names},
        )


def of(*kinds: str) -> Type:
    return Type(frozenset(kinds))


def list_of(item: Type) -> Type:
    return Type(frozenset([LIST]), item)


def either(types: Iterable[Type]) -> Type:
    joined = Type()
    for one in types:
        joined |= one
    return joined


@dataclass(frozen=True)
class Code:
    """Its text binds as tightly as a name does. Users' strings are never in it: they travel as parameters."""

    text: str
    type: Type
    value: Any = None
    """What it comes to, if that is known before the query runs."""

    def __str__(self) -> str:
        return self.text

    @property
    def kinds(self) -> frozenset[str]:
        return self.type.kinds

    @property
    def kind(self) -> str:
        """Inside a rule, where there is only one."""
        (kind,) = self.type.kinds
        return kind

    @property
    def reads(self) -> list[str]:
        """The variables of the row that it needs."""
        return _ROW_VARIABLE.findall(self.text)


NOTHING = Code("null", Type())
Rule = Callable[..., Code | None]


def boolean(text: str) -> Code:
    return Code(f"({text})", of(BOOLEAN))


def key(name: str) -> str:
    if not re.fullmatch(r"[^`\\\x00]*", name) or re.search(r"\W[vx]\d+\b", name):
        raise unsupported(f"The key {name!r}", "Choose a plainer one")
    return f"`{PREFIX}{name}`"


def is_a(value: Code | str, kind: str) -> str:
    return f"(valueType({value}) STARTS WITH '{DATETIME if kind == OFFSET else kind}')"


class Program:
    """What the pieces of one query share."""

    def __init__(self, now: datetime) -> None:
        self.now = now
        self.parameters: dict[str, Any] = {}
        self.failures: list[CypherError] = []
        self.before: list[str] = []
        self.after: list[str] = []
        self.left_to_right = False
        """If the engine starts a pattern from its right, it reverses the lists of relationships in it."""
        self.reaches = False
        self.compares_unlike_times = False
        self._numbers = count()
        self._steps = 0

    def name(self, letter: str) -> str:
        """`v` starts a variable of the row, and `x` one that is local to an expression."""
        return f"{letter}{next(self._numbers)}"

    def constant(self, value: Any) -> Code:
        if value is None:
            return NOTHING
        if isinstance(value, Duration):
            parts = ", ".join(f"{unit}: {amount}" for unit, amount in vars(value).items())
            return Code(f"duration({{{parts}}})", of(DURATION))
        name = self.name("c")
        self.parameters[name], type = _typed(value)
        return Code(f"${name}", type, value)

    def failure(self, error: CypherError) -> str:
        """An expression that stops the query with `error`, if it is ever evaluated."""
        self.failures.append(error)
        return f"datetime('{FAILURE}{len(self.failures) - 1}')"

    def refusing(self, when: str, what: str, remedy: str, otherwise: Code) -> Code:
        stop = self.failure(unsupported(what, remedy))
        return Code(f"(CASE WHEN {when} THEN {stop} ELSE {otherwise} END)", otherwise.type)

    def let(self, values: Sequence[Code], body: Callable[..., Code]) -> Code:
        """Evaluates each of `values` once, however often `body` uses it."""
        named = [v if _SIMPLE.fullmatch(v.text) else Code(self.name("x"), v.type, v.value) for v in values]
        result = body(*named)
        text = result.text
        for name, value in zip(named, values, strict=True):
            if name is not value:
                pieces = re.split(rf"\b{name}\b", text)
                text = f"([{name} IN [{value}] | {text}][0])" if len(pieces) > 2 else value.text.join(pieces)
        self.spend(len(text) // 100)
        return Code(text, result.type)

    def spend(self, steps: int) -> None:
        """Restating has no time limit, and some nestings double its work at each level."""
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise too_intricate()

    def apply(self, what: str, values: Sequence[Code], rule: Rule, *, null_safe: bool = False) -> Code:
        """Asks `rule` for the code for each combination of kinds, and picks among them as the query runs.

        The result is null if any value is. With `null_safe`, the rule's code is known to see to that itself.
        """
        if not all(value.kinds for value in values):
            return NOTHING

        def body(*named: Code) -> Code:
            tests: dict[str, list[str]] = defaultdict(list)
            types, wrong = [], []
            for kinds in product(*(sorted(value.kinds) for value in named)):
                pairs = list(zip(named, kinds, strict=True))
                narrowed = [Code(v.text, Type(frozenset([k]), v.type.items, v.type.fields), v.value) for v, k in pairs]
                if code := rule(*narrowed):
                    tests[code.text].append(" AND ".join(is_a(v, k) for v, k in pairs if len(v.kinds) > 1))
                    types.append(code.type)
                else:
                    wrong.append(" and ".join(kinds))
            if wrong:
                error = unsupported(f"{what} on {' or '.join(wrong[:6])}", "Convert the values or filter them by type")
                if not tests:
                    raise error
            last = self.failure(error) if wrong else max(tests, key=lambda text: len(tests[text]))
            branches = [f"WHEN {' OR '.join(when)} THEN {text}" for text, when in tests.items() if text != last]
            absent = " OR ".join(f"{value} IS NULL" for value in named if value.value is None)
            if absent and (branches or not null_safe):
                branches.insert(0, f"WHEN {absent} THEN null")
            return Code(f"(CASE {' '.join(branches)} ELSE {last} END)" if branches else last, either(types))

        return self.let(values, body)

    def only(self, what: str, value: Code, *kinds: str) -> Code:
        return self.apply(what, [value], lambda v: v if v.kind in kinds else None, null_safe=True)


def _typed(value: Any) -> tuple[Any, Type]:
    if isinstance(value, list):
        typed = [_typed(item) for item in value]
        return [item for item, _ in typed], list_of(either(type for _, type in typed))
    if isinstance(value, dict):
        entries = {name: _typed(item) for name, item in value.items()}
        fields = {name: type for name, (_, type) in entries.items()}
        return {PREFIX + name: item for name, (item, _) in entries.items()}, Type(frozenset([MAP]), None, fields)
    if isinstance(value, Duration):
        raise unsupported("A duration inside a list or map parameter", "Pass it as a parameter of its own")
    return value, Type() if value is None else of(_PYTHON[type(value)])
