"""One scope's index, with how far it has followed the store."""

import threading
from collections.abc import Collection, Sequence

from whilom.engine.model.records import Record
from whilom.queries.recall.index import segments
from whilom.queries.recall.index.index import Index, Rows, Segment
from whilom.queries.recall.index.vectors import Many


class Shard:
    """It holds no label of its own, so that an erased user's is gone with their rows."""

    def __init__(self) -> None:
        self.index = Index()
        self.seq = 0
        """It has its scope's records up to this sequence number."""
        self.is_loaded = False
        self.vector_writes = 0
        """It has the vectors of that many of the tenant's writes of them."""
        self.unstored = 0
        """How many of its records have come since the last stored segment."""
        self.erasures = 0
        """Rises as an erasure starts, which tells a search that it may have met half of one."""
        self.loading = threading.Lock()
        """Held by the one thread that reads the store for it."""
        self.changing = threading.Lock()
        """Held for each change to the index, and never over a read."""
        self._stale: set[int] = set()
        self._reading: set[int] = set()
        self._erased_meanwhile: set[int] = set()

    @property
    def is_stale(self) -> bool:
        """Whether some of its records have changed in the store, and must be read again."""
        return bool(self._stale or self._reading)

    def changed(self, seqs: Collection[int], *, erased: bool) -> None:
        """Notes that these records have changed. If text may have gone from them, it is forgotten at once."""
        with self.changing:
            self._stale.update(seqs)
            if erased:
                self.erasures += 1
                self._erased_meanwhile.update(seqs)
                self.index.erase(seqs)

    def start_reading(self) -> list[int]:
        """Comes before the read of each page. Returns the records that are to be read again with it."""
        with self.changing:
            self._reading |= self._stale
            self._stale, self._erased_meanwhile = set(), set()
            return [seq for seq in self._reading if seq <= self.seq]

    def add(self, segment: Segment, last: int, read_again: Sequence[Record]) -> None:
        """Applies a page, but for what has been erased since `start_reading`."""
        index = self.index
        cut = segments.of(record for record in read_again if not index.has(record.id)) if read_again else None
        with self.changing:
            index.set_states([record for record in read_again if index.has(record.id)])
            if cut and cut.ids:
                index.put_back(cut)
                self.vector_writes = 0
            index.add(segment)
            if self._erased_meanwhile:
                index.erase(self._erased_meanwhile)
            self.seq, self._reading = last, set()

    def add_vectors(self, rows: Rows, found: Many) -> None:
        """`rows` are the first rows of the records that were asked for."""
        index = self.index
        with self.changing:
            firsts, parts = rows[found.places], index.columns["part"][: index.size]
            # Passages may be cut differently than when a vector was stored.
            alone = (parts.take(firsts + 1, mode="wrap") == 0).nonzero()[0]
            index.set_vectors(firsts[alone], found.matrix if len(alone) == len(firsts) else found.matrix[alone])
            for place, embedding in found.others.items():
                if (own := index.rows_of[index.ids[rows[place]]]).start == rows[place]:
                    index.set_embedding(own, embedding)
