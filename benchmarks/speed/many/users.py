"""One user's calls among 10,000 users in one SQLite tenant, beside the same calls among 1,000."""

import contextlib
import multiprocessing
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import psutil

import whilom
from benchmarks.speed import stand_in
from benchmarks.speed.lines import Growth
from benchmarks.speed.many import crowd
from whilom.adapters.extractors.local import LocalExtractor
from whilom.engine.bookkeeping import consolidation_state
from whilom.runtime.handle import Handle

ROUNDS = 15
_WARMING = 3


def measure(quick):
    yield from on_sqlite(*((40, 80) if quick else (1_000, 10_000)), rounds=1 if quick else ROUNDS, at_most=1.5)


def on_sqlite(*sizes, rounds, at_most):
    with tempfile.TemporaryDirectory(dir=".") as folder:
        places = [(crowd.file(size, Path(folder)), None) for size in sizes]
        yield from compare("SQLite", places, sizes, rounds, at_most)


def opened(location, auth):
    return whilom.open(location, auth=auth, embedder=stand_in.Embedder(), extractor=LocalExtractor())


def compare(store, places, sizes, rounds, at_most):
    """Each round takes two users of each store, turn about. Users are spread over the order in which they came."""
    taken = [{} for _ in places]
    with contextlib.ExitStack() as stack:
        memories = [stack.enter_context(opened(*place)) for place in places]
        for mem in memories:
            mem.set_forgetting(episode_ttl_days=36_500)
            mem.usage()
        for turn in range(_WARMING + rounds):
            for place, mem, size, times in zip(places, memories, sizes, taken, strict=True):
                user = 1 + turn * (size - 3) // (_WARMING + rounds)
                for work, seconds in calls(mem, partial(opened, *place), user, scrubs=store == "SQLite"):
                    times.setdefault(work, []).append(seconds)
    few, many = taken
    for work in few:
        medians = (statistics.median(times[work][_WARMING:]) for times in (many, few))
        yield Growth(work, store, sizes[1], *medians, sizes[0], at_most)
    resident = []
    for place in reversed(places):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            resident.append(pool.submit(_resident, place).result())
    yield Growth("resident memory after one recall", store, sizes[1], *resident, sizes[0], at_most, "bytes")


def calls(mem, reopen, user, *, scrubs, timed=stand_in.timed):
    """Yields each call's name and cost, having checked its result. It erases this user and the next."""
    own, other = ({"user": crowd.label(number)} for number in (user, user + 1))
    view = mem.scoped(**own)

    def cost(call, is_right, *args, **options):
        took, result = timed(call, *args, **options)
        assert is_right(result), str(result)[:500]
        return took

    def is_found(answer):
        return "I live in" in answer.prompt and all(item.scope == own for item in answer.items)

    with reopen() as fresh:
        yield "first recall of a new `Memory`", cost(fresh.scoped(**own).recall, is_found, crowd.QUESTION)
    view.recall(crowd.QUESTION)
    mem.erase(subject="user", scope=other)
    yield "recall after another user is erased", cost(view.recall, is_found, crowd.QUESTION)
    yield '`facts("user")`', cost(view.facts, lambda facts: len(facts) == crowd.FACTS, "user")
    moving = partial(view.remember, "I moved to Oslo.", extract=True, metadata={"role": "user"})
    yield (
        "`remember(extract=True)`",
        cost(moving, lambda told: told.extraction.added),
    )
    yield "`alias`", cost(view.alias, lambda report: report.id, "user", "Sam Lee")
    yield "`quarantined`, with none waiting", cost(view.quarantined, lambda waiting: not waiting)
    with tempfile.TemporaryDirectory() as folder:
        yield "their archive", cost(view.export, lambda report: 30 < report.records < 40, Path(folder, "own.jsonl"))
    yield (
        '`access("user", scope=…)`',
        cost(mem.access, lambda report: len(report.facts) >= crowd.FACTS, "user", scope=own),
    )
    erased = cost(mem.erase, lambda receipt: len(receipt.records) > crowd.FACTS, subject="user", scope=own, scrub=False)
    yield '`erase("user", scope=…)`, scrub aside', erased
    if scrubs:
        yield "the scrub", cost(mem.scrub, lambda state: state == "done")
    yield "`usage`", cost(mem.usage, lambda used: used.record_hours)
    yield "an idle `expire`", cost(mem.expire, lambda report: report.remaining and not report.expired)
    Handle.of(mem).connection.write_unlogged(_as_if_consolidated)
    yield "an idle `consolidate`", cost(mem.consolidate, lambda report: not report.summaries)


def _as_if_consolidated(tx):
    consolidation_state.put_cursor(tx, consolidation_state.Cursor(tx.head().seq, tx.head().revision))


def _resident(place):
    with opened(*place) as mem:
        assert mem.scoped(user=crowd.label(0)).recall(crowd.QUESTION).items
        return psutil.Process().memory_info().rss
