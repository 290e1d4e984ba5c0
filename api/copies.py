"""Copies and backups of whole stores."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Literal

from whilom.engine.bookkeeping import departures
from whilom.engine.erasure import left_behind
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import drafts, limits, names
from whilom.engine.model.errors import FileError, InputError, NotFoundError, shown
from whilom.engine.model.scopes import View
from whilom.engine.ports.store import Store
from whilom.engine.transfer import copying
from whilom.engine.transfer.copying import CopyReport
from whilom.engine.transfer.moving import Move
from whilom.memory.memory import Memory
from whilom.runtime import arguments
from whilom.runtime.arguments import Progress
from whilom.runtime.connection import Connection, Location, checked_actor, open_store
from whilom.runtime.handle import Handle

Auth = tuple[str, str] | None


def copy(
    source: Location | Memory,
    target: Location | Memory,
    *,
    tenants: Iterable[str] | None = None,
    auth: Auth = None,
    target_auth: Auth = None,
    move: bool = False,
    actor: str | None = None,
    progress: Progress | None = None,
) -> list[CopyReport]:
    """Copies every tenant, or `tenants`, into a store that doesn't have them. A `Memory` stands for its store.

    With `move`, it also takes what is written meanwhile, and the source then refuses every call on those tenants.
    """
    arguments.flags(move=move)
    return _copy("move" if move else "copy", source, target, tenants, auth, target_auth, actor, progress)


def backup(
    source: Location | Memory,
    path: Location,
    *,
    tenants: Iterable[str] | None = None,
    auth: Auth = None,
    actor: str | None = None,
    progress: Progress | None = None,
) -> list[CopyReport]:
    """Copies a store, which may be in use, into a new SQLite file. The file appears only once it is whole."""
    if not isinstance(path, str | os.PathLike) or "://" in str(path) or str(path).strip() in ("", ":memory:"):
        raise InputError("A backup goes to a file. Give a path, or use copy for another kind of store.")
    final = Path(os.path.expanduser(path))
    unfinished = Path(f"{final}.partial")
    for taken in (final, unfinished, Path(f"{final}-wal")):
        if os.path.lexists(taken):
            raise FileError(f"{taken} exists, and a backup overwrites nothing. Remove it, or name another file.")
    try:
        reports = _copy("backup", source, unfinished, tenants, auth, None, actor, progress)
        # Closing a store moves its log into the file, and is silent if there is no room for that.
        if os.path.exists(f"{unfinished}-wal"):
            raise FileError(f"{final} could not be finished. Check the disk and its free space.")
        unfinished.rename(final)
    finally:
        for side in ("", "-wal", "-shm"):
            Path(f"{unfinished}{side}").unlink(missing_ok=True)
    return reports


def _copy(
    action: Literal["copy", "move", "backup"],
    source: Location | Memory,
    target: Location | Memory,
    tenants: Iterable[str] | None,
    auth: Auth,
    target_auth: Auth,
    actor: str | None,
    progress: Progress | None,
) -> list[CopyReport]:
    with ExitStack() as stack:

        def store_of(place: Location | Memory, credentials: Auth, *, create: bool) -> Store:
            if isinstance(place, Memory):
                connection = Handle.of(place).connection
                connection.reads.flush()
                return connection.store
            return stack.enter_context(
                closing(open_store(place, auth=credentials, database=None, create=create, timeout=60))
            )

        origin = store_of(source, auth, create=False)
        wanted = _tenants(origin, tenants)
        destination = store_of(target, target_auth, create=True)
        report_progress = arguments.progress(progress)
        handle = Handle.of(source) if isinstance(source, Memory) else None
        own, clock = (handle.caller.actor, handle.connection.time) if handle else (None, None)
        can_vouch, erasures = left_behind.can_vouch(destination), {}

        def announce(tenant: str) -> None:
            """It is logged first, so that the copy's chain is the same as the original's."""
            # A plain copy is the way back from a move whose target was lost.
            if action != "copy" or not departures.is_fenced(origin.read(tenant, lambda tx: tx.head())):
                caller = Caller(tenant, View(), checked_actor(actor) or own)
                logged = "copy" if action == "move" else action
                Connection(origin, tenant, clock).write(caller, logged, lambda ledger: None)
            if can_vouch:
                erasures[tenant] = origin.read(tenant, left_behind.so_far)

        if action == "move":
            reports = Move(origin, destination, announce, report_progress).run(wanted, is_whole=tenants is None)
        else:
            reports = _one_by_one(origin, destination, wanted, announce, report_progress)
        for tenant, earlier in erasures.items():
            destination.write(tenant, partial(left_behind.vouch, earlier))
        # Starting an interrupted copy again deletes its first attempt.
        destination.scrub(5)
        return reports


def _one_by_one(
    source: Store, target: Store, tenants: list[str], announce: Callable[[str], None], progress: Progress
) -> list[CopyReport]:
    for tenant in tenants:
        copying.check_free(target, tenant)
    reports = []
    for tenant in tenants:
        announce(tenant)
        reports.append(copying.copy(source, target, tenant, partial(progress, tenant)))
    return reports


def _tenants(store: Store, tenants: Iterable[str] | None) -> list[str]:
    held = departures.tenants(store)
    if tenants is None:
        return held
    listed = drafts.several(tenants, "tenants", limits.BATCH_WRITES)
    wanted = list(dict.fromkeys(names.name(tenant, "A tenant", limits.LABEL_CHARS) for tenant in listed))
    for absent in set(wanted).difference(held):
        raise NotFoundError(f"The store has no tenant {shown(absent)}. Check the name.")
    return wanted
