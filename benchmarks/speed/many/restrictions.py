"""A write, an erasure and one more restriction with 1,000 restrictions in force, beside the same with none."""

import shutil
import statistics
import tempfile
from pathlib import Path

import whilom
from benchmarks.speed import stand_in
from benchmarks.speed.lines import Ratio
from benchmarks.speed.many import crowd


def measure(quick):
    count, rounds = (20, 3) if quick else (1_000, 30)
    with tempfile.TemporaryDirectory(dir=".") as folder:
        plain, restricted = Path(folder, "plain.db"), Path(folder, "restricted.db")
        with whilom.open(plain, embedder=None) as mem:
            crowd.fill(mem, range(count + rounds + 1))
        shutil.copy(plain, restricted)
        with whilom.open(restricted, embedder=None) as mem:
            for number in range(count):
                _restrict(mem, number)
        with whilom.open(restricted, embedder=None) as mem, whilom.open(plain, embedder=None) as floor:
            taken = [[_calls(side, count + number) for side in (mem, floor)] for number in range(rounds)]
    for work in taken[0][0]:
        took, without = (statistics.median(one[side][work] for one in taken) for side in range(2))
        yield Ratio(f"{work}, SQLite, with {count:,} restrictions", took, "none", without, at_most=1.5)


def _restrict(mem, number):
    """By turns, a user by their label, and the subject "user" in their scope."""
    label = crowd.label(number)
    subject, scope = (label, None) if number % 2 else ("user", {"user": label})
    mem.restrict(subject, scope=scope)
    assert not mem.scoped(user=label).facts()


def _calls(mem, number):
    own = {"user": crowd.label(number)}
    writes = [stand_in.timed(mem.scoped(own).set, "user", "plan", f"Tier {tier}") for tier in range(200, 210)]
    erasing, receipt = stand_in.timed(mem.erase, subject="user", scope=own, scrub=False)
    assert all(report.added for _, report in writes)
    assert len(receipt.records) >= crowd.FACTS + len(writes)
    restricting, _ = stand_in.timed(mem.restrict, label := crowd.label(number + 1))
    assert not mem.scoped(user=label).facts()
    mem.unrestrict(label)
    setting = statistics.median(took for took, _ in writes)
    return {"one `set`": setting, "an erasure, scrub aside": erasing, "`restrict`": restricting}
