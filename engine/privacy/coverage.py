"""What one restriction hides, and which changes to records could alter that."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Literal, NamedTuple, cast

from whilom.engine.model import scopes, words
from whilom.engine.model.records import Record
from whilom.engine.ports.store import By, Reader
from whilom.engine.privacy import accounts, contacts, cuts, forms, resolution, searching, selection
from whilom.engine.privacy.consequences import Change, Decisions
from whilom.engine.privacy.cuts import Spans
from whilom.engine.privacy.findings import Examiner
from whilom.engine.privacy.identity import Choices, Identity
from whilom.engine.privacy.searching import Search, Watch

WITH_MENTIONS = "mentions"
"""As a restriction's `op`: it also covers sure mentions of the subject."""
RUN = "run|"
"""Begins the mark of some words in a row, with no spaces between. A record has too many to list."""
_WHOLE_NAMES = ("full", "reversed")

Effect = Literal["hidden", "blank", "followed", "read"] | Spans
"""What a restriction is to a record. Spans are cut from it. A `blank` note loses all its text, and goes on superseding
an older one. The last two leave it alone: it was only `read`, or what derives from it was `followed` too."""


class Terms(NamedTuple):
    """All that decides what a restriction hides."""

    subject: str
    home: str
    mentions: bool
    users: tuple[str, ...]

    @classmethod
    def of(cls, restriction: Record) -> "Terms":
        users = tuple(accounts.listed_users(restriction))
        return cls(restriction.about[0], restriction.scope, restriction.op == WITH_MENTIONS, users)


class Coverage(NamedTuple):
    effects: dict[str, Effect]
    """By record id."""
    watches: Collection[Watch] = ()


def is_in_force(record: Record) -> bool:
    return record.kind == "restriction" and record.state.withdrawn_at is None


def work_out(tx: Reader, terms: Terms, without: Collection[str] = (), examiner: Examiner | None = None) -> Coverage:
    """It can take some records as gone."""
    search = Search(tx, terms.home, _unrestricted)
    choices = Choices([("user", user) for user in terms.users])
    who, near = resolution.resolve(search, terms.subject, choices, strict=False, sure_only=True, without=without)
    reader = cast(Reader, traced := _Traced(tx, search))
    found = selection.of_subject(reader, who, near, mentions=terms.mentions, possible=False, examiner=examiner)
    outcome = selection.follow(reader, found, terms.home, Decisions(), personal=True)
    effects: dict[str, Effect] = dict.fromkeys(traced.ids | search.relied_on, "read")
    effects |= {record.id: "followed" for record in outcome.family}
    effects |= {id: _effect(change) for id, change in outcome.changes.items()}
    _watch_respacings(search, who)
    return Coverage(effects, search.watches)


def _unrestricted(records: Iterable[Record]) -> list[Record]:
    """As if there were no restrictions, so that none depends on another, or on what it has cut."""
    return [words.whole(record) for record in records if not is_in_force(record)]


def _effect(change: Change) -> Effect:
    if change.how == "cut":
        return change.spans
    if change.how == "empty" and cuts.emptied(change.record, 0).kind == "note":
        return "blank"
    # A bare version keeps an old version past.
    return "followed" if (change.record.kind, change.how) == ("version", "bare") else "hidden"


def _watch_respacings(search: Search, who: Identity) -> None:
    """A record with one part of a name matters only if it has all the name, spaced in another way."""
    for name in who.searched_for:
        runs = [RUN + key.removeprefix("n:") for key, kind in forms.of_name(name) if kind in _WHOLE_NAMES]
        for part in (part for spelling in forms.spellings(name) for part in forms.name_parts(spelling)):
            for run in runs:
                search.watch([*words.terms(" ".join(part)), run], who.home)


class _Traced:
    """Stands in for a reader while the lineage is followed, and notes what that reads."""

    def __init__(self, tx: Reader, search: Search) -> None:
        self._tx, self._search = tx, search
        self.ids: set[str] = set()

    def records(self, by: By, wanted: Collection[str], **options: Any) -> list[Record]:
        assert by in ("id", "words"), "nothing would watch for what this finds"
        if by == "words":
            self._search.watch(words.terms(" ".join(wanted)), scopes.SHARED)
        return self._noted(self._tx.records(by, wanted, **options))

    def reach(self, ids: Collection[str], *, down: bool) -> list[Record]:
        return self._noted(self._tx.reach(ids, down=down))

    def _noted(self, records: Iterable[Record]) -> list[Record]:
        found = _unrestricted(records)
        self.ids.update(record.id for record in found)
        return found


def marks(stored: Record) -> set[str]:
    """All by which a `Search` could find a record, but for its `runs`."""
    record, user = words.whole(stored), scopes.user(stored.scope)
    keys = record.names()
    found = {*words.indexed(record), *searching.label_marks(record.scope), *map(searching.name_mark, keys)}
    if user is not None and accounts.shows_a_voice(record):
        found.add(searching.VOICE)
    if record.kind == "alias" or (record.kind == "claim" and contacts.in_claim(record)):
        tie = "alias" if record.kind == "alias" else "contact"
        found.update(searching.tie_mark(tie, key, one) for key in keys for one in (user, searching.ANY_USER))
    return found


def runs(record: Record, length: int) -> Iterator[str]:
    """The marks of this length that its words make in a row."""
    for parts in map(forms.parts_of, words.texts(words.whole(record))):
        for first in range(len(parts)):
            run, at = RUN, first
            while len(run) < length and at < len(parts):
                run, at = run + parts[at], at + 1
            if len(run) == length:
                yield run
