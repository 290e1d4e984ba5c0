"""One user's recall among 1,000 users: Whilom on SQLite beside Mem0, which tells users apart by `user_id`."""

import tempfile
from pathlib import Path

from benchmarks.speed import sides
from benchmarks.speed.beside_mem0 import ON_FAISS, ON_QDRANT
from benchmarks.speed.many import one_user
from benchmarks.speed.peers import process


def measure(quick):
    with (
        tempfile.TemporaryDirectory(dir=Path.cwd()) as folder,
        sides.ours(Path(folder, "whilom.db")) as ours,
        process.running("mem0", "qdrant", folder) as qdrant,
        process.running("mem0", "faiss", folder) as faiss,
    ):
        yield from one_user.compare({"SQLite": ours}, {ON_QDRANT: qdrant, ON_FAISS: faiss}, quick)
