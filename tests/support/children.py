"""Forked children, which start in milliseconds, and tell their parent what they have done."""

import multiprocessing
import os
import traceback

import pytest

import whilom

FORKS = pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
_PATIENCE = 600


class Child:
    """Runs `work(tell)`. What it has told survives its death."""

    def __init__(self, work):
        context = multiprocessing.get_context("fork")
        self._pipe, writing = context.Pipe(duplex=False)
        self.process = context.Process(target=_run, args=(work, writing))
        self.process.start()
        writing.close()

    def __iter__(self):
        return self

    def __next__(self):
        assert self._pipe.poll(_PATIENCE), "the child hangs"
        try:
            failure, message = self._pipe.recv()
        except (EOFError, OSError):
            raise StopIteration from None
        assert not failure, failure
        return message

    def rest(self, exit_code=0):
        messages = list(self)
        self.process.join()
        assert self.process.exitcode == exit_code
        return messages

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.join()
        self._pipe.close()


def _run(work, pipe):
    try:
        work(lambda message: pipe.send((None, message)))
    except BaseException:
        pipe.send((traceback.format_exc(), None))
    os._exit(0)


def in_child(work):
    """What `work()` returns."""
    with Child(lambda tell: tell(work())) as child:
        return child.rest()[0]


def opened(place, suffix="", **options):
    """Unlike `place.open`, it keeps no handle for a child to inherit."""
    return whilom.open(place.location, tenant=place.tenant + suffix, auth=place.auth, embedder=None, **options)


def assert_sound(mem):
    assert (report := mem.check()).ok, report
    assert (chain := mem.verify_audit()).ok, chain
