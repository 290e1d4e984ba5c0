"""The embedded store: one SQLite file, shared by threads and processes."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from whilom.adapters.stores.sqlite import migrations, scrubbing
from whilom.adapters.stores.sqlite.rows import USUAL_CACHE, Rows
from whilom.engine.model.errors import FormatError, StoreError, UnavailableError
from whilom.engine.model.records import FORMAT
from whilom.engine.ports.store import Reader, Scrub, T, Writer

APPLICATION_ID = 0x5748_4C4D  # "WHLM"

PRAGMAS = (
    "synchronous = FULL",
    "fullfsync = ON",
    "secure_delete = ON",
    USUAL_CACHE,
    f"journal_size_limit = {2**26}",
)

_stores: "weakref.WeakSet[SqliteStore]" = weakref.WeakSet()


class SqliteStore:
    def __init__(self, path: str | os.PathLike[str], *, create: bool, timeout: float) -> None:
        # Absolute, so that it is the same file after a chdir and is never read as a `file:` URI.
        self.path = Path(os.path.expanduser(path)).absolute()
        self.timeout = timeout
        self._idle: list[apsw.Connection] = []
        # Threads queue here, which is fairer and quicker than polling SQLite's lock.
        self.writing = threading.Lock()
        self._closed = False
        scrubbing.check_library()
        self._make_file(create)
        try:
            with self._connection() as db:
                self._prepare(db, create)
        except BaseException:
            self.close()
            raise
        _stores.add(self)

    def _make_file(self, create: bool) -> None:
        try:
            if self.path.is_dir():
                raise StoreError(f"{self.path} is a folder. Give the path of a file in it.")
            if self.path.exists():
                # SQLite would take a file of one byte for an empty one, and write over it.
                if _size(self.path) == 1:
                    raise self._explained(apsw.NotADBError())
                self._free_side_files()
                return
            if not create:
                raise StoreError(f"There is no store at {self.path}. Check the path, or write to it first.")
            with suppress(FileExistsError):  # A file in the folder's place is reported below.
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            # It will hold personal data, so only its owner may read it. SQLite's side files inherit that.
            # Exclusive, because closing a file that this process has open in SQLite would drop its locks.
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"Can't create {self.path}: {cause}. Check the folder and its permissions.") from None

    def _free_side_files(self) -> None:
        """A reader of a read-only store leaves them read-only, which would outlast the store's own mode."""
        for side in (f"{self.path}-wal", f"{self.path}-shm"):
            with suppress(OSError):
                if not os.lstat(side).st_mode & 0o222:
                    os.chmod(side, self.path.stat().st_mode & 0o777)

    def _is_cut_short(self, page: int) -> bool:
        """SQLite notices missing pages, but reads the missing end of the last one as zeros.

        While there is a log, a checkpoint may be under way or have been cut off, and the log has that page.
        """
        return bool(_size(self.path) % page and not _size(f"{self.path.resolve()}-wal") and _size(self.path) % page)

    def _prepare(self, db: apsw.Connection, create: bool) -> None:
        if self._is_made(db):
            if self._is_cut_short(db.execute("PRAGMA page_size").get):
                raise self._explained(apsw.CorruptError())
            self._migrate(db)
            return
        if not create:
            raise FormatError(f"{self.path} is empty, not a Whilom store. Check the path, or write to it first.")
        # Entering WAL mode doesn't wait for other processes as other statements do.
        if not _within(self.timeout, lambda: db.execute("PRAGMA journal_mode = WAL").get == "wal"):
            raise UnavailableError(f"{self.path} can't be put in WAL mode. Keep it on a local disk.")
        with _transaction(db, "BEGIN IMMEDIATE"):
            if not self._is_made(db):
                db.execute(Path(__file__).with_name("schema.sql").read_text(encoding="utf-8"))
                db.execute(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}")

    def _migrate(self, db: apsw.Connection) -> None:
        if db.execute("PRAGMA user_version").get == FORMAT:
            return
        try:
            with _transaction(db, "BEGIN IMMEDIATE"):
                migrations.run(db)
        except apsw.ReadOnlyError:
            raise FormatError(
                f"{self.path} has an earlier format, and is read-only. Open a writable copy, which upgrades it."
            ) from None

    def _is_made(self, db: apsw.Connection) -> bool:
        application, version, tables = db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_application_id, pragma_user_version"
        ).get
        if application != APPLICATION_ID and (application or version or tables):
            raise FormatError(f"{self.path} is another program's SQLite database. Give Whilom a file of its own.")
        if version > FORMAT:
            raise FormatError(
                f"{self.path} has format version {version}, and this release reads up to {FORMAT}. Upgrade Whilom."
            )
        return bool(application)

    @contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        try:
            db = self._borrow()
            try:
                yield db
            finally:
                self._give_back(db)
        except apsw.Error as error:
            raise self._explained(error) from error

    def _borrow(self) -> apsw.Connection:
        if self._closed:
            raise StoreError("This memory is closed. Open it again.")
        try:
            return self._idle.pop()
        except IndexError:
            return self._connect()

    def _give_back(self, db: apsw.Connection) -> None:
        self._idle.append(db)
        if self._closed:
            self.release()

    def _connect(self) -> apsw.Connection:
        db = apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READWRITE, statementcachesize=200)
        try:
            db.set_busy_timeout(int(self.timeout * 1000))
            # Otherwise a statement with a bound LIMIT, or one that a partial index might serve, is planned at each run.
            db.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
            for pragma in PRAGMAS:
                db.execute(f"PRAGMA {pragma}").fetchall()
        except apsw.Error:
            db.close()
            raise
        return db

    def _explained(self, error: apsw.Error) -> StoreError:
        match error:
            case apsw.BusyError() | apsw.LockedError():
                return self._busy()
            case apsw.NotADBError():
                return FormatError(f"{self.path} is not a Whilom store. Check the path.")
            case apsw.CorruptError():
                return FormatError(f"{self.path} is damaged or cut short. Restore it from a backup.")
            case apsw.FullError():
                return StoreError(f"The disk that holds {self.path} is full. Free some space.")
            case apsw.IOError():
                # A quota gives this too, as does a disk with no room for the side files.
                return StoreError(
                    f"{self.path} can't be read or written. Check the disk, its free space and any quota."
                )
            case apsw.ReadOnlyError() | apsw.CantOpenError() | apsw.PermissionsError():
                return StoreError(f"{self.path} can't be opened for writing. Check its and its folder's permissions.")
        return StoreError(f"SQLite failed on {self.path}: {error}. Check the disk, then run `whilom check`.")

    def _busy(self) -> UnavailableError:
        return UnavailableError(
            f"Another writer has held {self.path} for over {self.timeout:g} s. Try again, or raise timeout=."
        )

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self.writing.acquire(timeout=self.timeout):
            raise self._busy()
        try:
            yield
        finally:
            self.writing.release()

    def read(self, tenant: str, work: Callable[[Reader], T]) -> T:
        return self._run(tenant, work, False)

    def write(self, tenant: str, work: Callable[[Writer], T]) -> T:
        with self._turn():
            return self._run(tenant, work, True)

    def _run(self, tenant: str, work: Callable[[Rows], T], writing: bool) -> T:
        # Spelt out, since `_connection` and `_transaction` together take as long as a lookup.
        try:
            db, rows = self._borrow(), None
            try:
                db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                result = work(rows := Rows(db, tenant, writing))
                if writing:
                    rows.finish()
                db.execute("COMMIT")
                return result
            finally:
                try:
                    if db.in_transaction:
                        db.execute("ROLLBACK")
                    if rows and rows.large:
                        db.execute(f"PRAGMA {USUAL_CACHE}")
                finally:
                    self._give_back(db)
        except apsw.Error as error:
            raise self._explained(error) from error

    def tenants(self) -> list[str]:
        with self._connection() as db:
            return [str(name) for (name,) in db.execute("SELECT name FROM tenants ORDER BY name")]

    def scrub(self, wait: float | None) -> Scrub:
        with self._connection() as db:
            return scrubbing.Scrubber(db, self._turn, self.timeout).run(wait)

    def release(self) -> None:
        """Closes the connections that are not in use. Others are opened when needed."""
        while True:
            try:
                self._idle.pop().close()
            except IndexError:
                return

    def close(self) -> None:
        self._closed = True
        self.release()


@contextmanager
def _transaction(db: apsw.Connection, begin: str) -> Iterator[None]:
    try:
        db.execute(begin)
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def _size(path: str | Path) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0


def _within(seconds: float, attempt: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while True:
        try:
            if attempt():
                return True
        except apsw.BusyError:
            pass
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)


_held_over_fork: list[SqliteStore] = []


def _before_fork() -> None:
    """A connection carried into a child process can corrupt the file, so none is left open."""
    for store in list(_stores):
        # The audit log's thread may be in the middle of a write.
        if store.writing.acquire(timeout=5):
            _held_over_fork.append(store)
        store.release()


def _after_fork() -> None:
    while _held_over_fork:
        _held_over_fork.pop().writing.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
