"""Which messages a session has had, so that a loop which sends its whole list again stores only the new ones.

A session's log is one item on a shelf: keyed hashes and a record's id for each message, in order. It holds no text
and no name, so it can outlive an erasure, which is what stops the loop from bringing the erased words back.
Entries are only ever inserted, so every list that was sent before is a subsequence of the log.
Each of a person's messages also has an item of its own, by which it is known when a loop takes it to another session.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from whilom.engine.bookkeeping import shelves
from whilom.engine.ports.store import Reader, Writer


class Entry(NamedTuple):
    mark: str
    """A keyed hash of the message."""
    id: str = ""
    """Of the record that was made of it, which may be gone. Empty if none was."""
    check: str = ""
    """A keyed hash of that record's text, which shows whether it has been cut since."""
    role: str = ""
    """For a user's message: `ALONE` if their list had no other, and else `USER`."""


USER, ALONE = "u", "a"


def _entry(text: str) -> Entry:
    return Entry(*text.split(":")[:4])


def last_said(tx: Reader, marks: Collection[str]) -> dict[str, Entry]:
    """The latest entry for each of these marks that any session has had."""
    return {mark: _entry(f"{mark}:{rest}") for mark, rest in tx.items(shelves.OBSERVED, marks).items()}


def note_said(tx: Writer, entries: Collection[Entry]) -> None:
    tx.put_items(shelves.OBSERVED, {entry.mark: f"{entry.id}:{entry.check}" for entry in entries})


class Log:
    """A session's log, lined up with the `marks` of one list of messages. `users` are the places of a user's."""

    def __init__(self, tx: Reader, key: str, marks: Sequence[str], users: Collection[int]) -> None:
        self._key, self._marks, self._users = key, marks, users
        listed = tx.items(shelves.OBSERVED, [key]).get(key, "").split()
        self.entries = list(map(_entry, listed))
        logged = [entry.mark for entry in self.entries]
        self._places = _common(marks, logged)
        self.asked = max(users, default=-1)
        """The place in the list of the user's last message."""
        if min(self._places, default=-1) > self.asked >= 0:
            # The list is all new, and only its reply is worded like an old one.
            self._places = {}
        self._lone: int | None = None
        """For a list with one message of the user's, the latest place of those words in the log."""
        if len(users) == 1 and self.asked in self._places:
            self._lone = last = len(logged) - 1 - logged[::-1].index(marks[self.asked])
            after = _common(marks[self.asked + 1 :], logged[last + 1 :])
            latest = _common(marks[: self.asked], logged[:last]) | {self.asked: last}
            latest |= {self.asked + 1 + n: last + 1 + place for n, place in after.items()}
            self._places = max(latest, self._places, key=len)
        self._copies: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._copies[entry.mark].append(entry)
        self._counts, self._matched = Counter(marks), list(self._places)
        self._settled = max(self._places.keys() & users, default=-1)

    def ids(self) -> list[str]:
        """Those of the records that were made of the list's words, wherever they stand in the log."""
        return [entry.id for mark in self._counts for entry in self._copies.get(mark, ()) if entry.id]

    def has(self, n: int) -> bool:
        """Whether the words of the list's nth message are anywhere in the log."""
        return self._marks[n] in self._copies

    def lone(self) -> Entry | None:
        """The latest entry for the list's only message of the user's, if it is taken for an old one."""
        return None if self._lone is None else self.entries[self._lone]

    def is_said_again(self, *, is_later: bool, is_live: bool) -> bool:
        """Whether anything shows that the `lone` message is not an old one sent again.

        It is new if it answers something new, or if the log goes on past the list and its time `is_later`. Once the
        user has said something else, it is also new if it has a new reply, or `is_live`.
        """
        if self._lone is None:
            return False
        goes_on = max(self._places.values()) + 1 < len(self.entries)
        if (self.asked and self.asked - 1 not in self._places) or (goes_on and is_later):
            return True
        since = [bool(entry.role) for entry in self.entries[self._lone + 1 :]]
        has_new_reply = self.asked + 1 < len(self._marks) and self.asked + 1 not in self._places
        return any(since) and (is_live or (has_new_reply and not since[0]))

    def comes_one_by_one(self) -> bool:
        """Whether the list is just the `lone` message, in a session whose loop is seen to send only what is new.

        It then can't be the start of a whole list that is being sent again.
        """
        if self._lone is None or len(self._marks) > 1:
            return False
        roles = [entry.role for entry in self.entries[self._lone :] if entry.role]
        return USER not in roles and (self._lone > 0 or len(roles) > 1)

    def ends_with_lone(self) -> bool:
        return self._lone == len(self.entries) - 1

    def take_as_new(self) -> None:
        self._places, self._matched, self._settled, self._lone = {}, [], -1, None

    def earlier(self, n: int, is_whole: Callable[[Entry], bool]) -> Entry | None:
        """The entry for the list's nth message, or None if it is new. `is_whole` tells if a record has all its text.

        Known words out of their place were either moved there by the loop or said again. They were said again if
        the list has them more often than the log, or if they come after all that the user is known to have said.
        """
        if n in self._places:
            return self.entries[self._places[n]]
        copies = self._copies.get(self._marks[n])
        if not copies or self._counts[self._marks[n]] > len(copies):
            return None
        # Words that were erased come back only as what the user has just said.
        is_again = n > self._settled and (n == self.asked or is_whole(copies[-1]))
        return None if is_again else copies[-1]

    def around(self, n: int) -> tuple[list[Entry], Entry] | None:
        """For a new message among old ones: the entries that it may be an edit of, and the one that follows it."""
        before = bisect(self._matched, n)
        if before == len(self._matched) or n == self.asked:
            return None
        start, end = self._places[self._matched[before - 1]] + 1 if before else 0, self._places[self._matched[before]]
        return self.entries[start:end], self.entries[end]

    def add(self, tx: Writer, new: Mapping[int, tuple[str, str]]) -> None:
        """Enters the new messages, each by its place in the list, with its `id` and `check`."""
        merged: list[Entry] = []
        waiting: list[Entry] = []
        done, role = 0, ALONE if len(self._users) == 1 else USER
        for n, mark in enumerate(self._marks):
            if n in new:
                waiting.append(Entry(mark, *new[n], role * (n in self._users)))
            elif (place := self._places.get(n)) is not None:
                merged += [*self.entries[done:place], *waiting]
                waiting, done = [], place
        merged += [*self.entries[done:], *waiting]
        tx.put_items(shelves.OBSERVED, {self._key: " ".join(map(":".join, merged))})


def _common(sent: Sequence[str], logged: Sequence[str]) -> dict[int, int]:
    """A longest common subsequence, as places in `logged` by places in `sent`. It prefers the earlier of `sent`.

    difflib's need not be a longest one, and so could miss a message of a list that is sent again. This is the
    bit-parallel method of Allison and Dix, run from the ends: a clear bit in a row is a step up in the length.
    """
    wanted = set(sent)
    places = [place for place, mark in reversed(list(enumerate(logged))) if mark in wanted]
    bits: dict[str, int] = defaultdict(int)
    for bit, place in enumerate(places):
        bits[logged[place]] |= 1 << bit
    rows = [full := (1 << len(places)) - 1]
    for mark in reversed(sent):
        matched = rows[-1] & bits[mark]
        rows.append(((rows[-1] + matched) | (rows[-1] - matched)) & full)

    def length(row: int, width: int) -> int:
        return width - (row & ((1 << width) - 1)).bit_count()

    found: dict[int, int] = {}
    width = len(places)
    for n, mark in enumerate(sent):
        first = (bits[mark] & ((1 << width) - 1)).bit_length() - 1
        if first >= 0 and length(rows[-n - 2], first) + 1 == length(rows[-n - 1], width):
            found[n], width = places[first], first
    return found
