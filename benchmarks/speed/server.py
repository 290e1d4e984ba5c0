"""One Neo4j for all rows, started by the first that asks."""

import contextlib
import functools

from benchmarks import harness

lifetime = contextlib.ExitStack()
"""The runner closes it."""


@functools.cache
def shared():
    lifetime.callback(shared.cache_clear)
    return lifetime.enter_context(harness.neo4j_server.running(heap="3g", page_cache="4g"))
