"""The facts that the rows store: accounts, each of which has changed its plan five times."""

import random
import tempfile
from datetime import date, timedelta
from pathlib import Path

CHANGES = 5
PLANS = 1_000
_FIRST = date(2000, 1, 1)
_DAYS_APART = 1_500


def subject(number):
    # Scattered, since real names don't arrive in the order of an index.
    return f"Account {number * 2_654_435_761 % 2**32:08x}"


def _day(number):
    return (_FIRST + timedelta(number)).isoformat()


def write_file(path, size, *, by_time=False):
    """As a table's dump has them, account by account, or as a log has them, `by_time`."""
    rng, rows = random.Random(size), []
    for number in range(size // CHANGES):
        for change, plan in enumerate(rng.sample(range(PLANS), CHANGES)):
            rows.append((change * _DAYS_APART + rng.randrange(_DAYS_APART), number, plan))
    with path.open("w") as file:
        file.write("subject,predicate,object,valid_from\n")
        for day, number, plan in sorted(rows) if by_time else rows:
            file.write(f"{subject(number)},plan,Plan {plan},{_day(day)}\n")


def fill(mem, size, **flags):
    with tempfile.TemporaryDirectory() as folder:
        write_file(path := Path(folder, "accounts.csv"), size)
        mem.import_file(path, single="plan", **flags)


def questions(rng, size, count):
    """Accounts, each with a day on which it had a plan."""
    days = range(_DAYS_APART, CHANGES * _DAYS_APART)
    return [(subject(rng.randrange(size // CHANGES)), _day(rng.choice(days))) for _ in range(count)]


def changes(rng, size, count):
    """Accounts, each with a plan that it has never had."""
    numbers = rng.sample(range(size // CHANGES), count)
    return [(subject(number), f"Plan {PLANS + rng.randrange(50)}") for number in numbers]
