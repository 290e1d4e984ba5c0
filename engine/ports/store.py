"""The store port. A store keeps flat rows and finds them by key; it knows no rule about them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NewType, Protocol, TypeVar

from whilom.engine.model.records import Edge, Head, Match, Name, Record, State

T = TypeVar("T")
Shelf = NewType("Shelf", str)
"""The name of a key-value table. `bookkeeping.shelves` has them all."""

By = Literal[
    "all", "id", "id_start", "seq", "key", "kind", "session", "name", "alias", "words", "label", "changed",
    "restricted", "untrusted",
]  # fmt: skip


class Reader(Protocol):
    """Reads one tenant as it is at one moment.

    Given `scopes`, or a `Match` with a scope, a read costs what those scopes hold and never what the others do.
    """

    def head(self) -> Head: ...

    def records(
        self,
        by: By,
        wanted: Collection[str] | Collection[int] = (),
        *,
        scopes: Collection[str] | None = None,
        after: int = 0,
        limit: int | None = None,
    ) -> list[Record]:
        """Records past the sequence number `after`, in recorded order, each once.

        `all`, `restricted`, `untrusted` (as written): every such one. `id`, `seq`, `key`, `session`, `kind`: by that
        field (not the kind `claim`). `name`: those with a wanted key in `names()`. `alias`: the aliases among them.
        `words`: those whose `words.indexed` has *all* their `terms`. `label`: those whose scope has all the labels of
        the one scope given, which has some. `changed`: recorded or withdrawn after the one time given. `id_start`:
        those whose id starts with the one hexadecimal string given.
        """

    def scopes(self, *, after: str = "", limit: int) -> list[str]:
        """The scopes that have a record of any kind, in order."""

    def reach(self, ids: Collection[str], *, down: bool) -> list[Record]:
        """These records and all their descendants, or all their ancestors, in recorded order."""

    def claims(self, matches: Sequence[Match]) -> list[list[Record]]:
        """The claims for each match, in any order."""

    def edges(self, matches: Sequence[Match]) -> list[list[Edge]]:
        """The edges for each match, in any order."""

    def pairs(self, match: Match, *, from_claims: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        """The distinct subject and predicate keys of matching edges, or claims if `from_claims`, in order."""

    def names(self, keys: Collection[str]) -> dict[str, Name]: ...

    def names_near(self, key: str, limit: int) -> list[Name]:
        """The `limit` names before a key and the `limit` from it on, in key order: entities or predicates, as it is."""

    def vectors(self, seqs: Collection[int]) -> dict[int, bytes]:
        """What `put_vectors` stored for these records, by sequence number."""

    def items(
        self, shelf: Shelf, keys: Collection[str] | None = None, *, after: str = "", limit: int | None = None
    ) -> dict[str, str]:
        """Bookkeeping, such as audit entries and receipts, in key order. Only one shelf holds users' text."""


class Writer(Reader, Protocol):
    """Changes one tenant, locked against other writers. It reads its own writes."""

    def expect(self, drafts: Sequence[Record]) -> None:
        """A hint that these are about to be written, so that a distant store can fetch what they need together."""

    def head_of(self, tenant: str) -> Head:
        """Another tenant's. If that one exists, nobody can change it until this transaction ends."""

    def put_head(self, head: Head) -> None: ...

    def put_names(self, names: Collection[Name], drop: Collection[str] = ()) -> None: ...

    def add_records(self, records: Sequence[Record]) -> None:
        """Stores new records. Their names, and their parents outside this call, are already stored."""

    def put_states(self, states: Mapping[str, State]) -> None: ...

    def delete_records(self, records: Collection[Record]) -> None:
        """Deletes records with their links, vectors and index entries. A scrub is then due."""

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        """Replaces records. Each new one has an old one's id and place, and keeps its children but no vectors.

        Without `scrub`, nothing is being erased, and so no scrub becomes due.
        """

    def reindex(self, records: Sequence[Record]) -> None:
        """Indexes these stored records anew: their words, and whatever an earlier format had no index of."""

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None: ...

    def put_vectors(self, vectors: Mapping[int, bytes]) -> None:
        """Stores vectors, leaving out those of records that are no longer stored."""

    def put_items(self, shelf: Shelf, items: Mapping[str, str | None]) -> None:
        """Stores bookkeeping items. A value of None deletes its key."""


Scrub = Literal["done", "pending", "logical"]
"""Deleted text is in no file; or still may be, until a scrub succeeds; or this store can't remove it."""


class Store(Protocol):
    """Runs transactions. `work` may be run more than once, so it has no effect outside its transaction."""

    @property
    def timeout(self) -> float | None:
        """How long a write may wait for its turn, in seconds. None for a store whose commits cost nothing."""

    def read(self, tenant: str, work: Callable[[Reader], T]) -> T: ...

    def write(self, tenant: str, work: Callable[[Writer], T]) -> T:
        """Runs `work` in one transaction: all of it is stored, or none."""

    def tenants(self) -> list[str]:
        """Lists the tenants' names, for copying a whole store."""

    def scrub(self, wait: float | None) -> Scrub:
        """Removes deleted text from the store's files, waiting that long for readers. None only looks."""

    def close(self) -> None: ...
