"""Reads are answered while more writers wait for the store than there are threads for them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

import whilom
from support.locks import held
from support.serving import bearer
from whilom.access import create_token
from whilom.runtime import threads
from whilom.server import create_app
from whilom.tools import Tools

PATIENCE = 120
WRITERS = 50


@pytest.fixture
def mem(make_place):
    mem = make_place("sqlite").open(embedder=None, timeout=PATIENCE)
    mem.set("Acme", "plan", "Pro")
    return mem


async def read_among_writers(mem, write, reads, *, threads_for_writers):
    """Each read once beforehand too, since an actor's first waits a moment for its note in the audit log."""
    expected = [await read() for read in reads]
    with held(mem):
        writes = [asyncio.ensure_future(write(number)) for number in range(WRITERS)]
        async with asyncio.timeout(PATIENCE / 2):
            while len(mem._connection._commits._waiting) < threads_for_writers - 1:
                await asyncio.sleep(0.005)
            assert [await read() for read in reads] == expected
        assert not any(one.done() for one in writes)
    return expected, await asyncio.gather(*writes)


def test_the_server(mem):
    headers = bearer(create_token(mem, roles=["read", "write"], scope={}).secret)

    async def story():
        transport = httpx.ASGITransport(create_app(mem))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost", headers=headers) as client:

            async def status(path, **body):
                return (await client.request("POST" if body else "GET", path, json=body or None)).status_code

            reads = [
                lambda: status("/health"),
                lambda: status("/v1/whoami"),
                lambda: status("/v1/facts", subject="Acme"),
                lambda: status("/v1/recall", question="Which plan is Acme on?"),
            ]
            return await read_among_writers(
                mem, lambda n: status("/v1/note", text=f"Note {n}."), reads, threads_for_writers=40
            )

    assert asyncio.run(story()) == ([200] * 4, [200] * WRITERS)


def test_an_async_memory_and_the_tools(mem):
    twin, tools = whilom.AsyncMemory(mem), Tools(mem)

    async def tool_fails():
        return (await tools.acall("recall", {"question": "Which plan is Acme on?"})).is_error

    async def story():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(4))
        reads = [lambda: twin.facts("Acme"), tool_fails]
        return await read_among_writers(mem, lambda n: twin.note(f"Note {n}."), reads, threads_for_writers=4)

    ((fact,), failed), written = asyncio.run(story())
    assert (fact.object, failed, len({report.id for report in written})) == ("Pro", False, WRITERS)


def test_the_listed_reads_exist(mem):
    assert {*dir(mem), *dir(mem.conversation("s1"))} >= threads.ONLY_READ
