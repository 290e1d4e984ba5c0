"""Shows how far the upgrade of an older store has got, if it takes long enough to be noticed."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SECONDS_APART = 2.0


@contextmanager
def shown() -> Iterator[None]:
    """On standard error."""
    log, last = logging.getLogger("whilom.upgrade"), time.monotonic()

    def show(record: logging.LogRecord) -> bool:
        nonlocal last
        if (now := time.monotonic()) - last >= _SECONDS_APART:
            last = now
            print(record.getMessage(), file=sys.stderr)
        return False

    level = log.level
    log.setLevel(logging.INFO)
    log.addFilter(show)
    try:
        yield
    finally:
        log.removeFilter(show)
        log.setLevel(level)
