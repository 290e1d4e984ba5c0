"""A tenant whose write lock is taken."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

_PATIENCE = 240


@contextmanager
def held(mem):
    """Another writer is in the middle of a transaction."""
    locked, done = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(mem._connection.store.write, mem.tenant, lambda tx: locked.set() or done.wait(_PATIENCE))
        try:
            assert locked.wait(_PATIENCE)
            yield
        finally:
            done.set()
