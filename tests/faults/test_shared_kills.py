"""kill -9 while threads share commits loses no write that was acknowledged, and leaves none half done."""

import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count

import whilom
from support.children import FORKS, Child, assert_sound, opened
from support.fuzzing import SCALE

pytestmark = FORKS

ROUNDS = {"sqlite": 3 * SCALE, "neo4j": SCALE}
THREADS = 8


def writing(place, suffix):
    def write(mem, user, tell):
        for step in count():
            with mem.batch() as batch:
                said = batch.remember(f"I have {step} seats.", key=f"said {step}")
                batch.set("user", "seats", step, metadata={"said": said.id})
            tell([report.id for report in batch.reports])
            if user == 0:
                # A refusal rolls back the others that are in its transaction.
                with suppress(whilom.KeyConflictError):
                    mem.remember("Refused.", key=f"said {step}")

    def steps(tell):
        mem, one_at_a_time = opened(place, suffix), threading.Lock()

        def tell_in_turn(message):
            with one_at_a_time:
                tell(message)

        for user in range(THREADS):
            threading.Thread(target=write, args=(mem.scoped(user=f"u{user}"), user, tell_in_turn)).start()
        threading.Event().wait()

    return steps


def test_killed_while_threads_share_commits(durable):
    rng = random.Random(SCALE)
    for number in range(ROUNDS[durable.kind]):
        with Child(writing(durable, suffix := f"-{number}")) as child:
            told = [next(child) for _ in range(rng.randint(2 * THREADS, 4 * THREADS))]
            time.sleep(rng.random() / 100)
            child.process.kill()
            told += child.rest(-signal.SIGKILL)
        with opened(durable, suffix) as mem:
            assert_sound(mem)
            logged = [list(entry.written) for entry in mem.audit_log() if entry.written]
            records = list(mem.scoped(user=whilom.ANY).records())
        assert all(ids in logged for ids in told)
        assert [record.id for record in records] == [id for ids in logged for id in ids]
        assert Counter(record.kind for record in records) == {"episode": len(logged), "claim": len(logged)}
        assert len(logged) - len(told) <= THREADS
