"""Who a `user` label is, judged by who speaks there as the user."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal

from whilom.engine.model import scopes, turns, values
from whilom.engine.model.records import Record
from whilom.engine.model.trust import STANDARD, effective
from whilom.engine.privacy import forms, stubs
from whilom.engine.privacy.searching import SELF_WORDS, Search
from whilom.engine.privacy.vocabulary import GENERIC

Verdict = Literal["theirs", "only_voice", "unclear", "not_theirs"]
"""`only_voice`: nobody else speaks there, but the label looks like another name."""

_SELF = frozenset(map(forms.name_key, SELF_WORDS))
_NAME_PREDICATES = frozenset(map(forms.name_key, ("name", "full name", "has name", "is named", "display name")))


class Account:
    """The records with one `user` label."""

    def __init__(self, label: str, records: list[Record]) -> None:
        self.label, self.records = label, records
        self.spellings: dict[str, str] = {}
        """The names that speak here or are said to be the user's, by key."""
        self.turns: Counter[str] = Counter()
        self._unsigned = 0
        self._first_voice: list[str] | None = None
        self._as_user: set[str] = set()
        self._declared: set[str] = set()
        for record in records:
            self._read(record)

    def is_self(self, name: str) -> bool:
        return name == self.label or forms.name_key(name) in _SELF

    def _read(self, record: Record) -> None:
        if record.kind == "token" and record.author:
            self._declared.update(self._named(record.author))
        elif record.kind == "claim" and record.object and values.type_of(record.object) in ("entity", "text"):
            is_name = self.is_self(record.subject or "") and forms.name_key(record.predicate or "") in _NAME_PREDICATES
            if is_name and stands(record):
                self._declared.update(self._named(record.object[2:]))
        elif _is_a_persons_turn(record):
            keys = self._named(record.author or self.label)
            self._first_voice = keys if self._first_voice is None else self._first_voice
            # A stub has lost its role, and a document with an address was not said here.
            self._unsigned += not keys and record.kind != "stub"
            self.turns.update(dict.fromkeys(keys, int(record.uri is None)))
            self._as_user.update(keys if turns.role(record) == "user" else ())

    def _named(self, name: str) -> list[str]:
        if self.is_self(name):
            return []
        self.spellings.setdefault(key := forms.name_key(name), name)
        return [key]

    def verdict(self, keys: set[str], visitors: set[str]) -> Verdict:
        """Whether it belongs to the person with these names. `visitors` are known to have accounts elsewhere."""
        own = keys & self.spellings.keys()
        if not own or self._declared:
            return "theirs" if own & self._declared and self._declared <= own else self._doubted(own)
        rivals = {key for key, count in self.turns.items() if count} - own - visitors
        said, alone = sum(self.turns[key] for key in own), not (rivals or self._unsigned)
        fits = any(map(self._fits, own)) and not any(map(self._fits, rivals))
        if rivals & self._as_user and not own & self._as_user:
            return "not_theirs"
        if said and forms.name_key(self.label) in own and not any(map(self._fits, rivals)):
            return "theirs"
        if said and alone:
            return "theirs" if fits or self._is_opaque() or own & self._as_user else "only_voice"
        if not any(map(self._fits, own)) and not self._is_opaque():
            return "unclear" if own & self._as_user else "not_theirs"
        if own & self._as_user and not rivals & self._as_user:
            return "theirs"
        if fits and said > self._unsigned:
            return "theirs"
        return "not_theirs" if own <= visitors and not alone else "unclear"

    def may_be_named(self, key: str) -> bool:
        """Whether this is the only name that speaks here, and it speaks first or again, as one mail would not."""
        speaks = self.turns[key] > 1 or (self.turns[key] == 1 and self._first_voice == [key])
        return speaks and self.spellings.keys() == {key} and self.verdict({key}, set()) == "unclear"

    def _doubted(self, own: set[str]) -> Verdict:
        return "unclear" if own & (self._declared | self._as_user) else "not_theirs"

    def _runs(self) -> list[str]:
        """The stretches of letters in the label that could be a name."""
        letters = re.findall(r"[^\W\d]+", " ".join(forms.parts_of(self.label.partition("@")[0])))
        return [run for run in letters if (len(run) > 2 or forms.is_unspaced(run)) and run not in GENERIC]

    def _fits(self, key: str) -> bool:
        parts = [part for part in forms.parts_of(self.spellings[key]) if len(part) > 2 or forms.is_unspaced(part)]
        return any(part in run or part.startswith(run) for run in self._runs() for part in parts)

    def _is_opaque(self) -> bool:
        is_random = len(re.findall(r"\d+", self.label)) > 1 or re.search(r"\d[A-Za-z]", self.label)
        return bool(is_random) or all(re.fullmatch("[a-f]+", run) and forms.is_id(self.label) for run in self._runs())


def shows_a_voice(record: Record) -> bool:
    """Whether it may bear on who its account is."""
    if record.kind == "claim":
        return forms.name_key(record.predicate or "") in _NAME_PREDICATES
    return record.kind == "token" or _is_a_persons_turn(record)


def _is_a_persons_turn(record: Record) -> bool:
    return stubs.former_kind(record) == "episode" and not (turns.by_assistant(record) or turns.from_outside(record))


def listed_users(record: Record) -> list[str]:
    """The users that a restriction was made for, or the other names that a chat's log gives a turn's user."""
    users = json.loads(record.metadata).get("users") if record.metadata else None
    return list(map(str, users)) if isinstance(users, list) else []


def stands(record: Record) -> bool:
    """What is retracted or quarantined may name someone else."""
    return effective(record) >= STANDARD and record.state.withdrawn_at is None


class Accounts(dict[str, Account]):
    """Loads each as it is asked for."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._speaking: dict[str, set[str]] = {}

    def __missing__(self, label: str) -> Account:
        return self.setdefault(label, Account(label, self._search.of_user(label)))

    def where(self, name: str) -> set[str]:
        """The labels under which this name speaks, or is said to be the user's."""
        if (key := forms.name_key(name)) not in self._speaking:
            self._speaking[key] = set(_speaking(key, self._search.containing(name, self._search.home)))
        return self._speaking[key]

    def some_where(self, name: str, after: int) -> Iterator[str]:
        """A few of those, mostly from just past a sequence number. A label may come more than once."""
        return _speaking(forms.name_key(name), self._search.some_containing(name, after))

    def verdict(self, label: str, keys: set[str]) -> Verdict:
        account = self[label]
        if (first := account.verdict(keys, set())) != "unclear":
            return first
        visitors = {key for key, name in account.spellings.items() if self._has_another(key, name, label)}
        return account.verdict(keys, visitors)

    def _has_another(self, key: str, name: str, label: str) -> bool:
        others = self.where(name) - {label}
        return any(self[other].verdict({key}, set()) == "theirs" for other in others) or bool(self[name].records)


def _speaking(key: str, records: Iterable[Record]) -> Iterator[str]:
    return (label for record in records if (label := user_of(record)) and key in Account(label, [record]).spellings)


def user_of(record: Record) -> str | None:
    return scopes.user(record.scope)
