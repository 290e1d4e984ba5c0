"""The row `users`, with 100,000 of them. Filling the store takes about ten minutes and 3 GB."""

from benchmarks.speed.many import users


def measure(quick):
    sizes = (40, 120) if quick else (1_000, 100_000)
    yield from users.on_sqlite(*sizes, rounds=1 if quick else users.ROUNDS, at_most=2)
