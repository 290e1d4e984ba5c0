"""Whether writes stay flat as a slot grows, and lookups as a store does."""

import random
import sys
from functools import partial

import harness

from support.ticks import tick

WRITES = 10_000
TIMED = 50
"""Near the 100th and near the 10,000th write, this many are timed."""
VALUES_PER_SUBJECT = 5


def in_one_slot(mem, name, write):
    for subject, size in (("small", 100), ("large", WRITES)):
        with mem.batch() as batch:
            for number in range(size - TIMED // 2):
                write(batch, f"{name} {subject}", number)
    return harness.medians(
        (partial(write, mem, f"{name} small", 100 + n), partial(write, mem, f"{name} large", WRITES + n))
        for n in range(-TIMED // 2, TIMED // 2)
    )


def writes(mem):
    rng = random.Random(1)
    kinds = {
        "change of value, 100th and 10,000th": lambda to, s, n: to.set(s, "p", f"v{n}", valid_from=tick(n)),
        "the same, between two values": lambda to, s, n: to.set(s, "p", f"v{n % 2}", valid_from=tick(n)),
        "the same, each older than all before": lambda to, s, n: to.set(s, "p", f"v{n}", valid_from=tick(-n)),
        "value added, 100th and 10,000th": lambda to, s, n: to.add(s, "p", f"v{n}", valid_from=tick(n)),
        "the same, with random starts": lambda to, s, n: to.add(s, "p", f"v{n}", valid_from=tick(rng.randrange(999))),
    }
    met = [harness.report(work, *in_one_slot(mem, work, write), 3) for work, write in kinds.items()]

    return all(met)


def lookups(kind, large):
    rng = random.Random(2)

    def rows(size):
        for n in range(size):
            yield f"s{n // VALUES_PER_SUBJECT}", "plan", f"v{n % 997}", 2000 + n % VALUES_PER_SUBJECT

    def lookup(mem, size):
        subject = f"s{rng.randrange(size // VALUES_PER_SUBJECT)}"
        (_,) = mem.facts(subject, "plan", as_of=f"{rng.randrange(2000, 2006)}-06-01")

    with harness.new_store(kind) as few, harness.new_store(kind) as many:
        harness.load(few, rows(10_000), single="plan")
        seconds = harness.load(many, rows(large), single="plan")
        pair = partial(lookup, few, 10_000), partial(lookup, many, large)
        harness.medians([pair] * 2_000)
        met = harness.report(f"as-of lookup among 10,000 and {large:,} facts", *harness.medians([pair] * 3_000), 2)
    print(f"\nImporting {large:,} facts took {seconds:.0f} s.")
    return met


def main():
    options = harness.options(__doc__, large=1_000_000)
    harness.heading(options.store)
    with harness.new_store(options.store) as mem:
        met = writes(mem)
    return 0 if lookups(options.store, options.large) and met else 1


if __name__ == "__main__":
    sys.exit(main())
