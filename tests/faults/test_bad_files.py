"""A full disk, or a file that is read-only, cut short or not Whilom's: a clear error or the right result."""

import ctypes
import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import apsw
import pytest

import whilom
from support.children import FORKS, Child, assert_sound, in_child
from support.fuzzing import SCALE
from whilom.cli import main

pytestmark = FORKS

PAGE = 4096


@pytest.fixture(scope="module")
def seed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seed")
    rows = (f"Shop {row},keeper,Keeper {row},2020\n" for row in range(60))
    (folder / "rows.csv").write_text("subject,predicate,object,valid_from\n" + "".join(rows))
    with whilom.open(folder / "memory.db") as mem, mem.batch() as batch:
        for number in range(20):
            said = batch.remember(f"Turn {number} is about the plan. " * 20, author="Walrus" if number < 3 else "Ada")
            batch.set("Acme", "plan", f"Plan {number}", valid_from=2000 + number, sources=[said.id])
    return folder / "memory.db"


def contents(mem):
    return list(mem.records()), mem.history()


def contents_of(path):
    with whilom.open(path, audit_reads=False) as mem:
        assert_sound(mem)
        return contents(mem)


def outcome(call):
    """None, or the message of its WhilomError."""
    try:
        call()
    except whilom.WhilomError as error:
        return str(error)


def works(seed):
    """Each, with how many records it adds."""
    return {
        "write": (lambda mem, folder: mem.remember("A long story. " * 4000), 1),
        "import": (lambda mem, folder: mem.import_file(seed.with_name("rows.csv")), 60),
        "erase": (lambda mem, folder: mem.erase(subject="Walrus"), -6),
        "export": (lambda mem, folder: mem.export(folder / "out.jsonl"), 0),
        "backup": (lambda mem, folder: whilom.backup(folder / "memory.db", folder / "out.db"), 0),
    }


class Tmpfs:
    """A small filesystem that really fills up."""

    def __init__(self, folder):
        self.folder = folder

    def fill(self, room):
        usage = shutil.disk_usage(self.folder)
        (self.folder / "ballast").write_bytes(bytes(usage.free - room))


class SizeLimit(Tmpfs):
    """No file may grow past the room, as under a quota. It needs no privileges."""

    def fill(self, room):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))


@pytest.fixture(params=[Tmpfs, SizeLimit])
def disk(request, tmp_path):
    if request.param is SizeLimit:
        yield SizeLimit(tmp_path)
        return
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("This user may not mount a tmpfs, so only a limit on file size stands for a full disk.")
    try:
        yield Tmpfs(tmp_path)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def rooms(name):
    """From none to plenty."""
    rng = random.Random(f"{name} {SCALE}")
    return [0, *(int(2 ** rng.uniform(3, 7.5)) * PAGE for _ in range(4 * SCALE)), 700 * PAGE]


def emptied(folder):
    for path in folder.iterdir():
        path.unlink()
    return folder / "memory.db"


@pytest.mark.parametrize("name", ["write", "import", "erase", "export", "backup"])
def test_on_a_full_disk_a_call_is_done_or_undone_and_works_once_there_is_room(disk, seed, name):
    (work, added), before, errors = works(seed)[name], contents_of(seed), []
    for room in rooms(name):
        path = shutil.copy(seed, emptied(disk.folder))

        def attempt(path=path, room=room):
            with whilom.open(path) as mem:
                disk.fill(room)
                error = outcome(lambda: work(mem, disk.folder))
                during = contents(mem)
                left = {file.name for file in disk.folder.glob("out*")}
                resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
                (disk.folder / "ballast").unlink(missing_ok=True)
                if error and "erased already" in error:
                    assert len(during[0]) == len(before[0]) + added
                    work(mem, disk.folder)
                elif error:
                    assert (during, left) == (before, set())
                    work(mem, disk.folder)
                if name == "erase":
                    assert mem.scrub() == "done"
                return error

        errors.append(in_child(attempt))
        assert len(contents_of(path)[0]) == len(before[0]) + added
        if name == "erase":
            assert b"walrus" not in path.read_bytes().lower()
        if name == "backup":
            assert contents_of(disk.folder / "out.db") == before
    assert errors[0]
    assert errors[-1] is None
    assert [error for error in errors if error and "space" not in error] == []


def test_a_store_that_could_not_be_made_or_opened_on_a_full_disk_works_once_there_is_room(disk, seed):
    for room in rooms("open"):
        new = emptied(disk.folder)
        old = shutil.copy(seed, disk.folder / "old.db")

        def attempt(room=room, paths=(new, old)):
            disk.fill(room)
            return [outcome(lambda path=path: whilom.open(path).close()) for path in paths]

        assert [error for error in in_child(attempt) if error and "space" not in error] == []
        (disk.folder / "ballast").unlink(missing_ok=True)
        assert (contents_of(new), contents_of(old)) == (([], []), contents_of(seed))


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="There is no /dev/full.")
@pytest.mark.parametrize("command", ["facts", "records --json", "export -"])
def test_a_command_whose_output_goes_to_a_full_disk_says_so(seed, tmp_path, command):
    def run():
        with suppress(OSError), open("/dev/full", "w") as sys.stdout, open(tmp_path / "err", "w") as sys.stderr:
            statuses.append(main([*command.split(), "--store", str(shutil.copy(seed, tmp_path))]))
        return statuses

    statuses = []
    assert in_child(run) == [1]
    assert "No space left" in (tmp_path / "err").read_text()


def without_privileges():
    """Root stays the files' owner, and loses the capabilities that let it ignore their modes."""
    if os.geteuid() == 0:
        version_3 = 0x20080522
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()) == 0


@pytest.mark.parametrize(("file", "folder"), [(0o400, 0o700), (0o400, 0o500), (0o600, 0o500), (0o000, 0o700)])
def test_a_read_only_store_is_read_rightly_or_refused_and_is_never_changed(seed, tmp_path, file, folder):
    path, before = shutil.copy(seed, tmp_path / "memory.db"), contents_of(seed)

    def attempt():
        without_privileges()
        path.chmod(file)
        tmp_path.chmod(folder)
        try:
            with whilom.open(path) as mem:
                assert contents(mem) == before
                return [outcome(lambda name=name: works(seed)[name][0](mem, tmp_path)) for name in ("write", "erase")]
        except whilom.StoreError as error:
            return [str(error)]

    def once_it_is_writable():
        without_privileges()
        with whilom.open(path) as mem:
            mem.note("It works again.")

    errors = in_child(attempt)
    tmp_path.chmod(0o700)
    path.chmod(0o600)
    assert all("permissions" in str(error) for error in errors), errors
    assert len(errors) == (2 if (file, folder) == (0o400, 0o700) else 1)
    assert path.read_bytes() == seed.read_bytes()
    in_child(once_it_is_writable)
    assert contents_of(path)[1] == before[1]


def assert_refused_and_left_alone(path, data):
    path.write_bytes(data)
    with pytest.raises(whilom.FormatError, match=path.name):
        whilom.open(path).close()
    assert path.read_bytes() == data


def test_a_store_that_was_cut_short_is_refused_and_left_alone(seed, tmp_path):
    whole, rng = seed.read_bytes(), random.Random(SCALE)
    edges = [1, 15, 16, 99, 100, PAGE, len(whole) - PAGE, len(whole) - PAGE + 1, len(whole) - 500, len(whole) - 1]
    for size in (*edges, *rng.sample(range(1, len(whole)), 20 * SCALE)):
        assert_refused_and_left_alone(tmp_path / f"cut-{size}.db", whole[:size])


def test_a_write_ahead_log_that_was_cut_short_leaves_the_store_as_it_was_after_an_earlier_write(seed, tmp_path):
    path = shutil.copy(seed, tmp_path / "memory.db")

    def write_and_stay_open(tell):
        mem = whilom.open(path)
        tell([mem.set("Acme", "size", number).id for number in range(6)])
        signal.pause()

    with Child(write_and_stay_open) as child:
        ids = next(child)
    log, kept = (tmp_path / "memory.db-wal").read_bytes(), set()
    for size in (0, len(log), *random.Random(SCALE).sample(range(len(log)), 10 * SCALE)):
        shutil.copy(seed, emptied(tmp_path))
        (tmp_path / "memory.db-wal").write_bytes(log[:size])
        found = [record.id for record in contents_of(path)[0] if record.predicate == "size"]
        assert found == ids[: len(found)]
        kept.add(len(found))
    assert kept > {0, 6}


def test_a_file_that_is_not_whiloms_is_refused_and_left_alone(seed, tmp_path):
    files = [b"\n", b"notes\n", bytes(3 * PAGE), random.Random(1).randbytes(3 * PAGE), gzip.compress(seed.read_bytes())]
    for number, pragmas in enumerate(["", "PRAGMA journal_mode = WAL;", "PRAGMA application_id = 7;"]):
        other = apsw.Connection(str(tmp_path / f"other-{number}"))
        other.execute(f"{pragmas} CREATE TABLE records (id); INSERT INTO records VALUES (1)").fetchall()
        other.close()
        files.append((tmp_path / f"other-{number}").read_bytes())
    for data in files:
        assert_refused_and_left_alone(emptied(tmp_path), data)
        assert os.listdir(tmp_path) == ["memory.db"]
