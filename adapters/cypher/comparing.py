"""Equality, order and grouping. The engine takes a string for a date, a date for a time, and '["a"]' for 'a'."""

from whilom.adapters.cypher.code import (
    BOOLEAN,
    DATE,
    DATETIME,
    DURATION,
    FLOAT,
    INTEGER,
    LIST,
    MAP,
    NODE,
    NOTHING,
    NUMBERS,
    OFFSET,
    PATH,
    RELATIONSHIP,
    STRING,
    Code,
    Program,
    Type,
    boolean,
    is_a,
    key,
    of,
)
from whilom.engine.cypher.results import unsupported
from whilom.engine.cypher.schema import RELATIONSHIP_PROPERTIES

RANKS = ((DATETIME,), (DATE,), (STRING,), (BOOLEAN,), NUMBERS)
"""The order in which Neo4j sorts values of different types."""

_FAMILY = {FLOAT: INTEGER, OFFSET: DATETIME}


def _alike(a: Code, b: Code) -> bool:
    return _FAMILY.get(a.kind, a.kind) == _FAMILY.get(b.kind, b.kind)


def _note_unlike_times(program: Program, left: Code, right: Code) -> None:
    for time, other in ((left, right), (right, left)):
        is_time = time.kinds and (time.kinds <= {DATETIME, OFFSET} or time.kinds == {DATE})
        if is_time and other.kinds and other.kinds <= {DATE, STRING} - time.kinds:
            program.compares_unlike_times = True


def equal(program: Program, left: Code, right: Code) -> Code:
    _note_unlike_times(program, left, right)

    def rule(a: Code, b: Code) -> Code | None:
        if not _alike(a, b):
            return boolean(f"CASE WHEN {a} IS NOT NULL AND {b} IS NOT NULL THEN false END")
        if a.kind == STRING:
            return boolean(f"{a} = {b} AND size({a}) = size({b})")
        if OFFSET in (a.kind, b.kind):
            return _with_offsets("=", a, b)
        if a.kind in (NODE, RELATIONSHIP):
            return boolean(f"{a}.uid = {b}.uid")
        if a.kind == LIST:
            place = program.name("x")
            same = equal(program, Code(f"{a}[{place}]", a.type.item), Code(f"{b}[{place}]", b.type.item))
            pairwise = f"all({place} IN range(0, size({a}) - 1) WHERE {same})"
            return boolean(f"CASE size({a}) = size({b}) WHEN true THEN {pairwise} WHEN false THEN false END")
        return None if a.kind in (MAP, PATH) else boolean(f"{a} = {b}")

    return program.apply("=", [left, right], rule, null_safe=True)


def ordered(program: Program, operator: str, left: Code, right: Code) -> Code:
    _note_unlike_times(program, left, right)

    def rule(a: Code, b: Code) -> Code | None:
        if not _alike(a, b):
            return NOTHING
        if OFFSET in (a.kind, b.kind):
            return _with_offsets(operator, a, b)
        if a.kind == DURATION:
            raise unsupported(
                f"{operator} on durations, which Neo4j doesn't order either,",
                "Add them to a time, or compare their days or seconds",
            )
        return boolean(f"{a} {operator} {b}") if any(a.kind in rank for rank in RANKS) else None

    return Code(program.apply(operator, [left, right], rule, null_safe=True).text, of(BOOLEAN))


def _with_offsets(operator: str, a: Code, b: Code) -> Code:
    """Neo4j tells two datetimes of one instant apart by their offsets."""
    tie = f"{a}.offsetSeconds {operator} {b}.offsetSeconds"
    return boolean(f"CASE WHEN {a} = {b} THEN {tie} ELSE {a} {operator} {b} END")


def member(program: Program, value: Code, among: Code) -> Code:
    among = program.only("IN", among, LIST)
    each = Code(program.name("x"), among.type.item)

    def body(one: Code, listed: Code) -> Code:
        exact = f"any({each} IN {listed} WHERE {equal(program, one, each)})"
        if one.kinds == each.kinds == {STRING}:
            # The engine's own IN is quick, and errs only in finding too much.
            return boolean(f"{one} IN {listed} AND {exact}")
        return boolean(exact)

    return program.let([value, among], body) if among.kinds else NOTHING


def plain(program: Program, type: Type) -> bool:
    """Whether the engine groups such values as Neo4j does."""
    copied = RELATIONSHIP in type.kinds and program.before
    # What properties() gives also holds the element's identity.
    marked = type.fields.keys() >= RELATIONSHIP_PROPERTIES.keys()
    if len(type.kinds) > 1 or type.kinds & {OFFSET, PATH} or copied or marked:
        return False
    return all(plain(program, part) for part in [*type.fields.values(), *filter(None, [type.items])])


def identity(program: Program, value: Code) -> Code:
    """A stand-in that is the same for two values just if Neo4j would put them in one group, as it does 1 and 1.0."""

    def rule(v: Code) -> Code | None:
        if v.kind == FLOAT:
            text = f"(CASE WHEN {v} = floor({v}) THEN coalesce(toInteger({v}), {v}) ELSE {v} END)"
        elif v.kind == RELATIONSHIP:
            text = f"['{v.kind}', {v}.uid]"
        elif v.kind == PATH:
            each = program.name("x")
            text = f"['{v.kind}', [{each} IN nodes({v}) + relationships({v}) | {each}.uid]]"
        elif v.kind == LIST:
            item = Code(program.name("x"), v.type.item)
            text = f"['{v.kind}', [{item} IN {v} | {identity(program, item)}]]"
        elif v.kind == MAP:
            fields = [(name, Code(f"{v}.{key(name)}", type)) for name, type in v.type.fields.items()]
            parts = (f", {program.constant(key(n)[1:-1])} IN keys({v}), {identity(program, f)}" for n, f in fields)
            text = f"['{v.kind}'{''.join(parts)}]"
        else:
            text = v.text if v.kind == INTEGER else f"['{v.kind}', {v}]"
        return None if v.kind == OFFSET else Code(text, of(LIST))

    return value if plain(program, value.type) else program.apply("Grouping or DISTINCT", [value], rule)


def sort_key(program: Program, value: Code) -> Code:
    ranks = {kind: rank for rank, kinds in enumerate(RANKS) for kind in kinds}

    def rule(v: Code) -> Code | None:
        if v.kind == LIST:
            item = Code(program.name("x"), v.type.item)
            text, rank = f"[{item} IN {v} | {sort_key(program, item)}]", -1
        elif v.kind == DURATION:
            # By Neo4j's average month, and then by its parts.
            length = f"{v}.months * 2629746 + {v}.days * 86400 + {v}.seconds"
            return Code(f"[1.5, [{length}, {v}.nanosecondsOfSecond, {v}.months, {v}.days]]", of(LIST))
        elif v.kind in ranks:
            text, rank = v.text, ranks[v.kind]
        else:
            return None
        return Code(f"[{rank}, {text}]", of(LIST))

    if any(value.kinds <= set(kinds) for kinds in RANKS):
        return value
    return program.apply("ORDER BY", [value], rule)


def extreme_inputs(program: Program, function: str, value: Code) -> list[Code]:
    """For min or max: the values of each rank apart, starting with the rank that wins."""
    value = program.only(f"{function}()", value, *(kind for kinds in RANKS for kind in kinds))
    ranks = [kinds for kinds in RANKS[:: 1 if function == "min" else -1] if value.kinds.intersection(kinds)]
    if len(ranks) < 2:
        return [value]

    def within(kinds: tuple[str, ...]) -> Code:
        return program.let(
            [value], lambda v: Code(f"(CASE WHEN {' OR '.join(is_a(v, k) for k in kinds)} THEN {v} END)", v.type)
        )

    return [within(kinds) for kinds in ranks]
