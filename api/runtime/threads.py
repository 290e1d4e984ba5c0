"""Gives async callers' reads threads of their own, since writers that wait for a lock can fill any shared pool."""

import asyncio
import contextvars
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Literal

from whilom.engine.ports.store import T

ONLY_READ = frozenset(
    """ask audit_retention auto_consolidation blocks cached changes claims corroborators cypher
    facts find_procedures forgetting history iter_facts jobs minimisation minimise neighbours page_facts pinned
    plan_erasure procedures quarantined recall receipts record records required_labels resolve restrictions schema
    scratchpad shortest_path sparql suggest_schema to_networkx why""".split()  # noqa: SIM905
)
"""The methods of `Memory` and `Conversation` that take no write lock, but for a conversation's `recall`."""

Lane = Literal["read", "check"]
"""A check, of a token or of the store's health, is quick, and waits for no slow read either."""

_THREADS: dict[Lane, int] = {"read": 40, "check": 8}


@cache
def _pool(lane: Lane, process: int) -> ThreadPoolExecutor:
    """By process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(_THREADS[lane], f"whilom-{lane}")


async def run(lane: Lane | None, call: Callable[..., T], /, *args: object, **kwargs: object) -> T:
    """As `asyncio.to_thread`, whose threads it uses for a call with no lane: one that may write."""
    in_context = partial(contextvars.copy_context().run, call, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(lane and _pool(lane, os.getpid()), in_context)
