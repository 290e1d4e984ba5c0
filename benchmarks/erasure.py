"""Whether erasing one subject costs the same in a large store as in a small one."""

import sys
from functools import partial

import harness

SUBJECTS = 20


def tell_about(mem, name):
    """100 records: 20 episodes, each with a note, two claims about them and one about someone else."""
    with mem.batch() as batch:
        for n in range(20):
            call = batch.remember(f"This is call {n}, about my order.", author=name, at=2000 + n)
            batch.note(f"{name} rang about an order.", sources=[call.id])
            batch.set(name, "city", f"v{n}", sources=[call.id])
            batch.add(name, "ordered", f"v{n + 20}", sources=[call.id])
            batch.set(f"person {n * 37}", "plan", f"v{n + 40}", sources=[call.id])


def fill(mem, size):
    """A tenth are episodes. The subjects' records are spread through the store, and share words with it."""
    share = size // SUBJECTS - 100
    for part in range(SUBJECTS):
        first, episodes = part * share, share // 10
        rows = (
            (f"person {n // 5}", "plan", f"v{n % 997}", 2000 + n % 5) for n in range(first, first + share - episodes)
        )
        harness.load(mem, rows, single="plan")
        with mem.batch() as batch:
            for n in range(episodes):
                batch.remember(f"This is call {n}, about my order.", author=f"person {(first + n) // 5}")
        tell_about(mem, f"person x{part}")


def erase(mem, part):
    assert len(mem.erase(subject=f"person x{part}", scrub=False).records) == 100


def main():
    options = harness.options(__doc__, large=1_000_000)
    harness.heading(options.store)
    with harness.new_store(options.store) as few, harness.new_store(options.store) as many:
        fill(few, 10_000)
        fill(many, options.large)
        times = harness.medians((partial(erase, few, part), partial(erase, many, part)) for part in range(SUBJECTS))
        met = harness.report(f"erasing 100 records among 10,000 and {options.large:,}", *times, 2)
        if options.store == "sqlite":
            harness.report("the scrub after it", harness.timed(few.scrub), harness.timed(many.scrub), None)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
