"""Counts a connection's reads and model calls, and stores the counts in batches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from whilom.engine.bookkeeping import tallies, usage
from whilom.engine.bookkeeping.tallies import Tally
from whilom.engine.ports.models import Tokens
from whilom.engine.ports.store import Writer
from whilom.runtime.deferred import Deferred

_CHARS_PER_TOKEN = 4


class Meter:
    def __init__(self, write: Callable[[Callable[[Writer], None]], None], clock: Callable[[], int]) -> None:
        self._write, self._clock = write, clock
        self.counts_reads = False
        """Off for a tenant that doesn't exist, and for a connection whose reads must write nothing."""
        self.waiting = Deferred(self._save, "%d reads or model calls are not in the usage counts. %s")

    def returned(self, sizes: Iterable[int]) -> None:
        """Counts the events that a read gave back, each by its `tallies.size`."""
        if self.counts_reads and (tally := tallies.traffic("returned", sizes)):
            self._count(tally)

    def retrieval(self, tokens: int, history_chars: int) -> None:
        """Counts one search, the tokens that it served, and the size of all the episodes that it could see."""
        if self.counts_reads:
            self._count(Tally(retrievals=1, served_tokens=tokens, history_tokens=history_chars // _CHARS_PER_TOKEN))

    def model(self, tokens: Tokens, calls: int = 1) -> None:
        if any(tokens):
            names = ("input_tokens", "output_tokens", "retries", "retry_input_tokens", "retry_output_tokens")
            self._count(Tally(dict(zip(names, tokens, strict=True), model_calls=calls)))

    def _count(self, tally: Tally) -> None:
        self.waiting.add((tallies.month_of(self._clock()), tally))

    def _save(self, counted: Sequence[tuple[str, Tally]]) -> None:
        months: dict[str, Tally] = defaultdict(Tally)
        for month, tally in counted:
            months[month].update(tally)
        self._write(lambda tx: usage.add(tx, months))
