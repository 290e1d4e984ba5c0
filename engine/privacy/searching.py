"""Finds the records that bear on a subject, in the scopes where they can be, and notes what it looked for."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import product
from typing import Literal

from whilom.engine.model import names, scopes, words
from whilom.engine.model.errors import InputError
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader

Watch = frozenset[str]
"""Marks, such as words and labels. A search would have a new answer if a record with all of them came or went."""
Sift = Callable[[Iterable[Record]], list[Record]]

SELF_WORDS = ("user", "the user", "me", "I")
VOICE = "voice|"
"""The mark of a record that shows who speaks in a user's scope."""
ANY_USER = "*"

_SELF_KEYS = frozenset(map(names.entity_key, SELF_WORDS))
_SMALL_VIEW = 500
_MOST_WORDS = 16
_SAMPLES = (32, 512)


def means_the_user(key: str, scope: str) -> bool:
    """Whether a name is one that every user has, such as "me", and so tells nothing of this one in others' scopes."""
    return key in _SELF_KEYS and scopes.user(scope) is not None


def label_marks(scope: str) -> set[str]:
    return {f"label|{name}={value}" for name, value in scopes.decode(scope).items()}


def name_mark(key: str) -> str:
    return f"name|{key}"


def tie_mark(tie: str, key: str, user: str | None) -> str:
    """That of an alias, or a claim of an address or a number, for this name in this user's scope."""
    return f"{tie}|{key}|{'' if user is None else '=' + user}"


def _can_be_a_label(name: str) -> bool:
    """A name may have more bytes than a scope may."""
    try:
        return bool(scopes.encode({"user": name}))
    except InputError:
        return False


def _longest_words(text: str) -> list[str]:
    return sorted(words.words(text), key=lambda word: (-len(word), word))[:_MOST_WORDS]


class Search:
    """The reads of one request, which is made from `home`. Every answer goes through `sift`."""

    def __init__(self, tx: Reader, home: str, sift: Sift = list) -> None:
        self._tx, self.home, self._sift = tx, home, sift
        self.watches: set[Watch] = set()
        self.relied_on: set[str] = set()
        """The ids of records whose going would change an answer, though no watch is for them."""
        self._narrower: dict[tuple[str, int | None], list[str] | None] = {}
        self._found: dict[tuple[frozenset[str], str], list[Record]] = {}

    def watch(self, marks: Iterable[str], within: str) -> None:
        self.watches.add(frozenset({*marks, *label_marks(within)}))

    def containing(self, text: str, within: str, *, watch: bool = True) -> list[Record]:
        """At least the records that have this text, among those with the labels of `within`."""
        wanted = _longest_words(text)
        if watch:
            self.watch(words.terms(" ".join(wanted)), within)
        if (key := (frozenset(words.terms(text)), within)) not in self._found:
            if (held := self._scopes(within)) is None:
                # A label's value is one of a record's words.
                text = " ".join([*wanted, *scopes.decode(within).values()])
            self._found[key] = self._within(scanning.containing(self._tx, text, held) if held != [] else (), within)
        return self._found[key]

    def some_containing(self, text: str, after: int) -> Iterator[Record]:
        """A few of those, mostly from just past a sequence number. Nothing is watched for, so they prove no absence."""
        if (wanted := _longest_words(text)) and (held := self._scopes(self.home)) != []:
            for limit, start in product(_SAMPLES, (after, 0)):
                yield from self._within(
                    self._tx.records("words", wanted, scopes=held, after=start, limit=limit), self.home
                )

    def naming(self, keys: Collection[str], within: str) -> list[Record]:
        for key in keys:
            self.watch([name_mark(key)], within)
        held = self._scopes(within, None if any(means_the_user(key, within) for key in keys) else _SMALL_VIEW)
        return self._within(self._tx.records("name", keys, scopes=held) if held != [] else (), within)

    def in_session(self, session: str) -> list[Record]:
        held = self._scopes(self.home)
        return self._within(self._tx.records("session", [session], scopes=held) if held != [] else (), self.home)

    def of_user(self, label: str) -> list[Record]:
        """The records at home that have this `user` label. Only a change in who speaks there is watched for."""
        if scopes.user(self.home) not in (None, label) or not _can_be_a_label(label):
            return []
        found = self._within(scanning.labelled(self._tx, ("user", label)), self.home)
        self.watch([f"label|user={label}", *[VOICE] * bool(found)], self.home)
        self.relied_on.update(record.id for record in found[:1])
        return found

    def tied_to(self, tie: Literal["alias", "contact"], keys: Collection[str], near: str) -> list[Record]:
        """At least the aliases of these names, or the claims of their addresses, that don't conflict with a scope."""
        user = scopes.user(near)
        self.watches.update(
            frozenset([tie_mark(tie, key, one)]) for key in keys for one in ((user, None) if user else (ANY_USER,))
        )
        own = {key for key in keys if means_the_user(key, near)}
        if own:
            # A record in a new scope of the user's brings more scopes into their sight.
            self.watch((), near)
        if tie == "alias" and not self._tx.head().has_aliases:
            return []
        by: Literal["alias", "name"] = "alias" if tie == "alias" else "name"
        found = self._tx.records(by, others) if (others := set(keys) - own) else []
        found += self._tx.records(by, own, scopes=self.in_sight(near)) if own else []
        return self._sift(record for record in found if not scopes.conflicts(near, record.scope))

    def in_sight(self, scope: str) -> list[str]:
        """The scopes in use that have these labels, and all that a reader in any of them sees."""
        return sorted(
            {seen for one in (scope, *(self._scopes(scope, None) or ())) for seen in scopes.visible_from(one)}
        )

    def _scopes(self, within: str, most: int | None = _SMALL_VIEW) -> list[str] | None:
        """Those in use that have these labels. None if that is all, or if they hold too much to read for this."""
        if within != SHARED and (within, most) not in self._narrower:
            held = self._tx.records("label", [within], limit=most)
            self._narrower[within, most] = None if len(held) == most else sorted({record.scope for record in held})
            if len(held) != most:
                self._narrower[within, None] = self._narrower[within, most]
        return self._narrower.get((within, most))

    def _within(self, records: Iterable[Record], within: str) -> list[Record]:
        return self._sift(record for record in records if scopes.covers(record.scope, within))
