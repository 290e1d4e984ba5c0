"""Processes that write, read and erase at once get what one process would, taking their calls in recorded order."""

import multiprocessing
import random
from contextlib import ExitStack, suppress

import whilom
from support.children import FORKS, Child, assert_sound, opened
from support.fuzzing import SCALE
from support.ticks import tell

pytestmark = FORKS

WRITERS, READERS, ERASERS = 8, 2, 2
WRITES = 12
"""By each writer, in each round."""
AUTHORS = ["Quinn", "Rae", "Sol", "Tam", None]


def random_call(rng, own):
    if own and rng.random() < 0.1:
        return "retract", own.pop(rng.randrange(len(own)))
    op, start = rng.choice(["set", "set", "add", "end", "correct"]), rng.randrange(12)
    end = rng.choice([None, start + rng.randint(1, 4)])
    sources = [rng.choice(own)] if own and rng.random() < 0.2 else []
    return op, rng.choice("ABCD"), start, end, rng.choice("pq"), rng.choice(AUTHORS), sources


def made(mem, call, own_id=lambda id: id):
    """`own_id` gives this memory's id for one in the call."""
    match call:
        case "erase", author:
            return mem.erase(subject=author, scrub=author == AUTHORS[0])
        case "retract", id:
            return mem.retract(own_id(id))
        case op, value, start, end, predicate, author, sources:
            return tell(mem, op, value, start, end, predicate=predicate, author=author, sources=map(own_id, sources))


def state(facts, real_id=lambda id: id):
    return {
        (fact.predicate, fact.object, fact.valid_from, fact.valid_to, fact.contested, *map(real_id, fact.claims))
        for fact in facts
    }


def raced(place, suffix, seed):
    """Each call and its result, by its actor, and the states that each reader saw."""
    context = multiprocessing.get_context("fork")
    start, over = context.Barrier(WRITERS + READERS + ERASERS), context.Event()
    # The others keep pace with the writers, so that they neither flood the store nor finish early.
    reads_due, erasures_due = context.Semaphore(0), context.Semaphore(0)

    def writer(mem, name, rng):
        own = []
        for number in range(WRITES):
            call, actor = random_call(rng, own), f"{name}-{number}"
            # What it cites may have been erased.
            with suppress(whilom.NotFoundError):
                yield actor, (call, report := made(mem.acting_as(actor), call))
                own += [report.id] * (call[0] != "retract")
            reads_due.release()
            if number % 6 == 2:
                erasures_due.release()

    def eraser(mem, name, rng):
        for number in range(WRITES * WRITERS // 6 // ERASERS):
            erasures_due.acquire()
            call, actor = ("erase", rng.choice(AUTHORS[:-1])), f"{name}-{number}"
            yield actor, (call, made(mem.acting_as(actor), call))

    def reader(mem, name, rng):
        while not over.is_set():
            if reads_due.acquire(timeout=0.05):
                yield state(mem.history("s"))
        yield state(mem.history("s"))

    def child(role, number):
        def work(tell):
            with opened(place, suffix, timeout=600) as mem:
                start.wait(600)
                name = f"{role.__name__}{number}"
                results = list(role(mem, name, random.Random(f"{seed} {name}")))
            tell(results)

        return stack.enter_context(Child(work))

    with ExitStack() as stack:
        acting = [child(role, n) for role, many in ((writer, WRITERS), (eraser, ERASERS)) for n in range(many)]
        reading = [child(reader, n) for n in range(READERS)]
        calls = dict(pair for each in acting for pair in each.rest()[0])
        over.set()
        return calls, [each.rest()[0] for each in reading]


def replayed(calls):
    """Checks each call's result against the same call made alone. Returns every state on the way."""
    own, real, receipts, states = {}, {}, {}, [set()]
    with whilom.open(":memory:", embedder=None) as alone:
        for call, result in calls:
            again = made(alone, call, own.__getitem__)
            if call[0] == "erase":
                erased = {real[id] for id in again.records}
                # One that comes while the same erasure is still finishing is its rerun, and lists its records too.
                assert set(result.records) in (erased, erased | receipts.get(call, erased))
                receipts[call] = set(result.records)
            else:
                own[result.id], real[again.id] = again.id, result.id
                assert (state(again.added, real.get), state(again.removed, real.get)) == (
                    state(result.added),
                    state(result.removed),
                )
            states.append(state(alone.history("s"), real.get))
        return states, [real[record.id] for record in alone.records()]


def test_racing_processes_equal_a_serial_replay_in_recorded_order(durable):
    for seed in range(SCALE):
        calls, readings = raced(durable, f"-{seed}", seed)
        with opened(durable, f"-{seed}") as mem:
            order = [entry.actor for entry in mem.audit_log() if entry.actor]
            assert sorted(order) == sorted(calls)
            states, records = replayed(calls[actor] for actor in order)
            assert state(mem.history("s")) == states[-1]
            assert [record.id for record in mem.records()] == records
            assert_sound(mem)
        assert any(result.records for call, result in calls.values() if call[0] == "erase")
        for seen in readings:
            at = 0
            for one in seen:
                assert one in states[at:], "a reader saw a state that never was, or went back in time"
                at = states.index(one, at)
            assert seen[-1] == states[-1]
