"""kill -9 at a random moment loses nothing that was acknowledged, and leaves no call half done."""

import random
import signal
import time
from collections import Counter
from itertools import count

import apsw
import pytest

import whilom
from support import traces
from support.children import FORKS, Child, assert_sound, opened
from support.fuzzing import SCALE

pytestmark = FORKS

ROUNDS = {"sqlite": 5 * SCALE, "neo4j": SCALE}
"""Of each of the four kinds of work. With Neo4j only its client dies, which has fewer ways to go wrong."""
ROUNDS_A_TENANT = 5
ROWS, ROWS_A_COMMIT = 24, 8


def tell_of(mem, name):
    """Four records, one of which supersedes an earlier call's."""
    with mem.batch() as batch:
        said = [batch.remember(f"{name} has a {thing}.", origin=name, session=name) for thing in ("kiln", "van", "cat")]
        claim = batch.set("Acme", "contact", name, sources=[said[0].id], origin=name)
    return [record.id for record in (*said, claim)]


class Writes:
    """`name` is the origin of a step's records. Each check runs after the kill, before the next child."""

    def __init__(self, place, folder):
        self.place, self.folder = place, folder

    def prepare(self, mem, name):
        pass

    def act(self, mem, name):
        return tell_of(mem, name)

    def check_done(self, mem, name, ids):
        assert [record.id for record in stored(mem, name)] == ids

    def check_killed(self, mem, name):
        """Returns how far it had got."""
        found = len(stored(mem, name))
        assert found in (0, 4)
        return "done" if found else "undone"


class Imports(Writes):
    """Every other one is stored in several transactions."""

    def prepare(self, mem, name):
        rows = (f"Shop {row % 5},keeper,{name} {row},{1990 + row}\n" for row in range(ROWS))
        (self.folder / name).write_text("subject,predicate,object,valid_from\n" + "".join(rows))

    def size(self, name):
        return ROWS_A_COMMIT if int(name[-1]) % 2 else ROWS

    def act(self, mem, name):
        return mem.import_file(self.folder / name, single=["keeper"], commit_every=self.size(name)).stored

    def check_done(self, mem, name, count):
        assert len(stored(mem, name)) == count == ROWS

    def check_killed(self, mem, name):
        found = len(stored(mem, name))
        assert found % self.size(name) == 0
        self.check_done(mem, name, found + self.act(mem, name))
        return {0: "undone", ROWS: "done"}.get(found, "partly done")


class Consolidations(Writes):
    def prepare(self, mem, name):
        tell_of(mem, name)

    def act(self, mem, name):
        return mem.consolidate().summaries

    def summaries(self, mem, name):
        episodes = {record.id for record in stored(mem, name) if record.kind == "episode"}
        assert len(episodes) == 3
        return tuple(note.id for note in mem.records(kinds=["note"]) if set(note.sources) == episodes)

    def check_done(self, mem, name, ids):
        (summary,) = self.summaries(mem, name)
        assert summary in ids
        assert set(ids) <= {record.id for record in mem.records()}

    def check_killed(self, mem, name):
        found = self.summaries(mem, name)
        self.check_done(mem, name, found + self.act(mem, name))
        return "done" if found else "undone"


class Erasures(Writes):
    def prepare(self, mem, name):
        tell_of(mem, name)

    def act(self, mem, name):
        return mem.erase(subject=name)

    def check_done(self, mem, name, receipt):
        assert stored(mem, name) == []
        assert receipt.scrub != "pending"
        assert len(receipt.records) == 4
        assert receipt.id in {kept.id for kept in mem.receipts()}
        assert name.lower() not in traces.held(self.place, mem)

    def check_killed(self, mem, name):
        found = len(stored(mem, name))
        assert found in (0, 4)
        outcome = "undone" if found else f"done, scrub {mem.receipts()[-1].scrub}"
        receipt = self.act(mem, name)
        if not receipt.records:
            # The child had finished, and died before it could say so.
            receipt = mem.receipts()[-2]
        self.check_done(mem, name, receipt)
        assert mem.verify(receipt, subject=name).ok
        return outcome


def stored(mem, name):
    return [record for record in mem.records() if record.origin == name]


def killed(place, suffix, work, names, rng):
    """The results that were acknowledged, by name, and the name of the step that was cut short, if one was."""

    def steps(tell):
        mem = opened(place, suffix)
        for name in names:
            work.prepare(mem, name)
            tell((name, None))
            began = time.monotonic()
            result = work.act(mem, name)
            tell((name, (result, time.monotonic() - began)))

    with Child(steps) as child:
        # Whole steps, then the start of another. The last one's length says when to strike.
        told = [next(child) for _ in range(2 * rng.randint(1, 2) + 1)]
        time.sleep(told[-2][1][1] * rng.random())
        child.process.kill()
        told += child.rest(-signal.SIGKILL)
    return {name: done[0] for name, done in told if done}, None if told[-1][1] else told[-1][0]


@pytest.mark.parametrize("kind", [Writes, Imports, Consolidations, Erasures])
def test_killed_at_a_random_moment(durable, tmp_path, kind):
    work, rng, outcomes = kind(durable, tmp_path), random.Random(f"{kind.__name__} {SCALE}"), Counter()
    for number in range(ROUNDS[durable.kind]):
        suffix = f"-{number // ROUNDS_A_TENANT}"
        if number % ROUNDS_A_TENANT == 0:
            with opened(durable, suffix) as mem:
                mem.set("Acme", "contact", "Nobody", valid_from="2001")
                head, kept = mem.audit_head(), {record.id for record in mem.records()}
        names = (f"Walrus{number:05}x{step:05}" for step in count(number))
        done, cut_short = killed(durable, suffix, work, names, rng)
        with opened(durable, suffix) as mem:
            assert_sound(mem)
            assert mem.verify_audit(head).ok
            records = {record.id for record in mem.records()}
            assert kept <= records <= {id for entry in mem.audit_log() for id in entry.written}
            for name, result in done.items():
                work.check_done(mem, name, result)
            outcomes[work.check_killed(mem, cut_short) if cut_short else "between steps"] += 1
            # A child that was killed between steps may have left a session with no summary.
            mem.consolidate()
            head, kept = mem.audit_head(), {record.id for record in mem.records() if record.kind != "note"}
    if durable.kind == "sqlite":
        db = apsw.Connection(durable.location)
        assert db.execute("PRAGMA integrity_check").get == "ok"
        db.close()
    print(f"\n{durable.kind} {kind.__name__}: {dict(outcomes)}")


def test_a_killed_restore_is_never_read_as_a_memory_and_can_be_run_again(durable, tmp_path):
    with whilom.open(":memory:") as source:
        ids = [id for name in ("Ada", "Ben") for id in tell_of(source, name)]
        source.export(tmp_path / "archive.jsonl")

    def restore(tell):
        opened(durable).import_archive(tmp_path / "archive.jsonl", progress=lambda *step: tell(step) or signal.pause())

    with Child(restore) as child:
        next(child)
    with opened(durable) as mem:
        with pytest.raises(whilom.StoreError, match="has not finished"):
            mem.facts()
        mem.import_archive(tmp_path / "archive.jsonl")
        assert [record.id for record in mem.records()] == ids
        assert_sound(mem)
