"""The lines of the table."""

from typing import NamedTuple


class Ratio(NamedTuple):
    """Two times, in seconds, from one run."""

    work: str
    ours: float
    beside: str
    theirs: float
    at_most: float | None = None
    """How many times as long Whilom may take."""
    faster: float | None = None
    """Or how many times faster it must be."""

    @property
    def share(self):
        return self.ours / self.theirs

    @property
    def limit(self):
        """The largest share that meets the target."""
        return 1 / self.faster if self.faster else self.at_most

    @property
    def met(self):
        return self.limit is None or self.share <= self.limit

    def cells(self):
        ratio = f"{self.share:.2f} times as long" if self.share >= 1 else f"{1 / self.share:.2f} times as fast"
        target = f"{self.faster:g} times as fast" if self.faster else self.at_most and f"at most {self.at_most:g}"
        return self.work, duration(self.ours), self.beside, duration(self.theirs), ratio, _verdict(target, self.met)


class Figure(NamedTuple):
    """One that has no other side, such as memory."""

    work: str
    value: float
    unit: str
    under: float | None = None

    @property
    def met(self):
        return self.under is None or self.value < self.under

    def cells(self):
        target = self.under and f"under {self.under:,g} {self.unit}"
        return self.work, f"{self.value:,.0f} {self.unit}", "", "", "", _verdict(target, self.met)


class Growth(NamedTuple):
    """What one user's call costs among many users, and among fewer, from one run."""

    work: str
    store: str
    users: int
    ours: float
    theirs: float
    fewer: int
    at_most: float
    unit: str = "seconds"

    @property
    def met(self):
        return self.ours <= self.at_most * self.theirs

    def cells(self):
        ours, theirs = (duration(n) if self.unit == "seconds" else f"{n / 1e6:.0f} MB" for n in self[3:5])
        work, target = f"{self.work}, {self.store}, {self.users:,} users", f"at most {self.at_most:g}"
        return work, ours, f"{self.fewer:,} users", theirs, f"{self.ours / self.theirs:.2f}", _verdict(target, self.met)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}" if seconds < 999 else f"{seconds:,.0f} s"
    return f"{seconds * 1e6:.3g} µs"


def _verdict(target, met):
    return (target or "none") + ("" if met else ": MISSED")
