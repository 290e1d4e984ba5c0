"""Removes deleted text from the file and its log, at a cost that follows what was deleted.

Most of it goes with the deletion itself: `secure_delete` zeroes rows and freed pages, and the word index's
`secure-delete` takes a row's words out of its segments. That leaves the old pages in the log, and the copies that a
half-done merge of the word index holds.
"""

import secrets
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

import apsw

from whilom.engine.model.errors import StoreError, UnavailableError
from whilom.engine.ports.store import Scrub

OLDEST_SQLITE = (3, 55)
"""Earlier ones leave copies of rows in the unused parts of pages that they rebalance, even with `secure_delete`."""

_MANY_ROWS = 1_000
_REBUILT_PER_DELETED = 30
"""How many rows the word index can take in anew in the time that it takes to remove one."""
_MERGE_PAGES = 64
_SMALL_PAGES = 2_000
_DRAIN_MS = 50
"""How long writers may be held while the reads that are under way end."""
_PAUSE = 0.01

_SET_SECURE = "INSERT INTO words (words, rank) VALUES ('secure-delete', {})"
# NULL in a file that an earlier release wrote, and 0 while the word index holds deleted words.
_IS_SECURE = "SELECT v FROM words_config WHERE k = 'secure-delete'"


def check_library() -> None:
    if tuple(map(int, apsw.sqlite_lib_version().split("."))) < OLDEST_SQLITE:
        raise StoreError(
            f"apsw was built with SQLite {apsw.sqlite_lib_version()}, which leaves erased text in the file. "
            "Install one with SQLite 3.55 or newer: `pip install --upgrade apsw`."
        )


def before_deleting(db: apsw.Connection, rows: int) -> None:
    """If it is quicker to make the word index anew than to take these rows out, leaves that to the scrub."""
    is_large = rows >= _MANY_ROWS and rows * _REBUILT_PER_DELETED > db.execute("SELECT total(seq) FROM tenants").get
    if is_large and db.execute(_IS_SECURE).get:
        db.execute(_SET_SECURE.format(0))


def make_due(db: apsw.Connection) -> None:
    """Each deletion leaves another number, so that a scrub can tell whether there has been one since it began."""
    db.execute("UPDATE store SET scrubs_due = ?", (1 + secrets.randbits(62),))


class Scrubber:
    """`turn` queues with this process's writers. It is taken for each step, and never while waiting for a reader."""

    def __init__(self, db: apsw.Connection, turn: Callable[[], AbstractContextManager[None]], timeout: float) -> None:
        self._db, self._turn, self._timeout = db, turn, timeout

    def run(self, wait: float | None) -> Scrub:
        due = self._db.execute("SELECT scrubs_due FROM store").get
        if wait is not None:
            with suppress(apsw.BusyError, apsw.FullError, apsw.IOError, UnavailableError):
                if due:
                    self._remove_copies()
                # Even if none is due: deleted bookkeeping, such as a finished job's hashes, stays in the log too.
                if self._log_emptied(wait) and due:
                    self._write("UPDATE store SET scrubs_due = 0 WHERE scrubs_due = ?", due)
                    return "done"
        return "pending" if due else "done"

    def _remove_copies(self) -> None:
        """Each step removes its own cause last, so that one which is interrupted is taken again."""
        is_secure = self._db.execute(_IS_SECURE).get
        # Another program has run ANALYZE, which copies index keys, and it may not have zeroed what it freed.
        is_analysed = self._db.table_exists("main", "sqlite_stat4")
        if is_secure is None or is_analysed or self._is_all_but_empty():
            self._write("VACUUM")
        if is_analysed:
            self._write("DROP TABLE IF EXISTS sqlite_stat4")
        if not is_secure:
            self._write(f"BEGIN IMMEDIATE; INSERT INTO words (words) VALUES ('rebuild'); {_SET_SECURE.format(1)}; END")
        # The segments that go into a merge keep their words and keys until it ends, and no deletion reaches those.
        # A step that finds no work counts as one change.
        while self._write("INSERT INTO words (words, rank) VALUES ('merge', ?)", _MERGE_PAGES) > 1:
            time.sleep(_PAUSE / 10)

    def _is_all_but_empty(self) -> bool:
        """Then a rewrite takes a moment, and gives the space back."""
        pages, free, has_records = self._db.execute(
            "SELECT page_count, freelist_count, EXISTS (SELECT 1 FROM records)"
            " FROM pragma_page_count, pragma_freelist_count"
        ).get
        return bool(pages - free <= _SMALL_PAGES and (2 * free > pages or not has_records))

    def _write(self, sql: str, *values: int) -> int:
        """Returns how many rows it changed."""
        before = self._db.total_changes()
        with self._turn():
            try:
                self._db.execute(sql, values)
            finally:
                if self._db.in_transaction:
                    self._db.execute("ROLLBACK")
        return self._db.total_changes() - before

    def _log_emptied(self, wait: float) -> bool:
        """Emptying it locks writers out, so that is tried only when no long read is in the way."""
        deadline, earlier = time.monotonic() + wait, None
        while True:
            # This holds up nobody. It copies the log as far as the oldest reader allows.
            busy, frames, copied = self._db.execute("PRAGMA wal_checkpoint(PASSIVE)").get
            have_readers_moved_on = copied == frames or (earlier is not None and copied >= earlier)
            if not busy and have_readers_moved_on and self._truncated():
                return True
            if time.monotonic() >= deadline:
                return False
            if not busy and (earlier is None or have_readers_moved_on or frames < earlier):
                earlier = frames
            time.sleep(_PAUSE)

    def _truncated(self) -> bool:
        self._db.set_busy_timeout(_DRAIN_MS)
        try:
            with self._turn():
                # A checkpoint that a reader blocks says so in its result, and doesn't raise.
                return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").get[0]
        finally:
            self._db.set_busy_timeout(int(self._timeout * 1000))
