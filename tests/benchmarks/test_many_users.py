"""One user's calls take as many of SQLite's steps among many users as among few."""

import importlib
import threading
from functools import partial
from pathlib import Path

import apsw


def test_no_call_of_the_benchmark_works_harder_among_five_times_the_users(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    crowd, users = (importlib.import_module(f"benchmarks.speed.many.{name}") for name in ("crowd", "users"))
    paths, here = [crowd.file(size, tmp_path) for size in (30, 150)], threading.local()

    def step():
        here.steps = getattr(here, "steps", 0) + 1
        return False

    def counted(call, *args, **options):
        here.steps = 0
        result = call(*args, **options)
        return here.steps, result

    monkeypatch.setattr(apsw, "connection_hooks", [lambda db: db.set_progress_handler(step, 10)])
    least = [{}, {}]
    for path, steps in zip(paths, least, strict=True):
        with users.opened(path, None) as mem:
            mem.set_forgetting(episode_ttl_days=36_500)
            for user in (3, 13, 23):
                for work, count in users.calls(
                    mem, partial(users.opened, path, None), user, scrubs=True, timed=counted
                ):
                    steps[work] = min(count, steps.get(work, count))
    few, many = least
    assert len(few) == 13
    assert {work: (few[work], count) for work, count in many.items() if count > 1.5 * few[work] + 20} == {}
