"""Time as small whole numbers, so that a timeline reads as a row of letters."""

from datetime import UTC, datetime, timedelta


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def tick(number):
    return None if number is None else utc(2000, 1, 1) + timedelta(days=number)


def untick(time):
    return None if time is None else (time - tick(0)).days


class Clock:
    """Moves on by a second each time it is read, so that every write has its own recorded time."""

    def __init__(self):
        self.time = utc(2030, 1, 1)

    def __call__(self):
        self.time += timedelta(seconds=1)
        return self.time


def tell(mem, op, value, start=None, end=None, replacing=None, *, subject="s", predicate="p", **told):
    if op == "end":
        return mem.end(subject, predicate, value, at=tick(start), **told)
    if op == "correct":
        told["replacing"] = replacing
    return getattr(mem, op)(subject, predicate, value, valid_from=tick(start), valid_to=tick(end), **told)


def row(mem, ticks=range(1, 8), subject="s", **options):
    """The values at each tick, with . for none."""
    cells = (sorted(fact.object for fact in mem.facts(subject, "p", as_of=tick(n), **options)) for n in ticks)
    return " ".join("".join(cell) or "." for cell in cells)


def objects(facts):
    return [fact.object for fact in facts]


def spans(facts):
    return [(fact.object, untick(fact.valid_from), untick(fact.valid_to)) for fact in facts]
