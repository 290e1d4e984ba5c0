"""Looks on at a memory's transactions: what they read, and what another process does between them."""

from contextlib import contextmanager


class _Counting:
    def __init__(self, tx, rows):
        self._tx, self._rows = tx, rows

    def __getattr__(self, method):
        def call(*args, **options):
            answer = getattr(self._tx, method)(*args, **options)
            if method in ("claims", "edges"):
                self._rows.append(sum(map(len, answer)))
            elif isinstance(answer, list | dict):
                self._rows.append(len(answer))
            return answer

        return call


@contextmanager
def _in_place(store, **methods):
    vars(store).update(methods)
    try:
        yield
    finally:
        for name in methods:
            delattr(store, name)


def rows_read(mem, call):
    """How many rows the store gives during a call."""
    store, rows = mem._connection.store, []

    def counted(run):
        return lambda tenant, work, **options: run(tenant, lambda tx: work(_Counting(tx, rows)), **options)

    with _in_place(store, read=counted(store.read), write=counted(store.write)):
        call()
    return sum(rows)


@contextmanager
def before_each_write(mem, intrude):
    """Calls `intrude` just before each of this memory's writes takes the lock."""
    store, inside = mem._connection.store, []

    def write(*args, run=store.write, **options):
        if not inside:
            inside.append(True)
            intrude()
            inside.pop()
        return run(*args, **options)

    with _in_place(store, write=write):
        yield
