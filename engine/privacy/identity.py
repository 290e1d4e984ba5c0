"""Who a subject is: their names, their `user` labels, and their addresses and numbers. `resolution` finds these."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from whilom.engine.model import names, words
from whilom.engine.model.errors import InputError
from whilom.engine.model.records import Record
from whilom.engine.privacy import forms as folding
from whilom.engine.privacy.forms import Forms
from whilom.engine.privacy.searching import Search, means_the_user

Label = tuple[str, str]

_MOST_TERMS = 16


class AmbiguousSubjectError(InputError):
    """The name fits several users. `choices` has each, as `take` wants it."""

    def __init__(self, message: str, choices: tuple[str, ...]) -> None:
        super().__init__(message, choices)
        self.choices = choices

    def __str__(self) -> str:
        return str(self.args[0])


class KnownAs(NamedTuple):
    """One of a subject's names. It means them in `scope` and in narrower ones."""

    key: str
    spelling: str
    scope: str


class Choices(NamedTuple):
    """The labels that the caller has said are the subject's, and are not."""

    taken: Collection[Label] = ()
    kept: Collection[Label] = ()


class _Wanted(NamedTuple):
    """The records that have all these index terms, and these labels."""

    terms: frozenset[str]
    within: str


class Identity(Forms):
    def __init__(self, home: str, *, sure_only: bool = False) -> None:
        super().__init__()
        self.home = home
        self.sure_only = sure_only
        """Possible mentions are not wanted, so a name that is in doubt is not searched for."""
        self.searched_for: list[str] = []
        self.names: list[KnownAs] = []
        """With the addresses and numbers that are aliases."""
        self.users: list[str] = []
        self.contacts: list[str] = []
        self.doubtful: list[str] = []
        """Names, addresses and numbers that others have too, or that may not be theirs."""
        self.undecided: set[Label] = set()
        self.rejected: set[Label] = set()
        """Labels that resemble theirs, and are someone else's."""
        self.aliases: list[str] = []
        """The ids of the aliases that gave it more names."""
        self._searches: set[_Wanted] = set()
        """Any record of theirs, or with a sure mention, is found by one of these."""
        self._wider_searches: set[_Wanted] = set()
        self._needles: set[str] = set()
        self._entities: dict[str, set[str]] = defaultdict(set)
        """The keys of their names, by the scope in which to look."""

    def know(self, name: str, scope: str, *, sure: bool, exact: bool = False) -> None:
        self.add(folding.of_name(name, exact=exact), scope, self.home, sure=sure)
        for spelling in () if folding.is_number(name) else folding.spellings(name):
            self._needles.update((parts := folding.parts_of(spelling)) or [""])
            self.longest = max(self.longest, 0 if folding.is_contact(name) else len(parts))
        if sure or not self.sure_only:
            self._search_for(name, scope if means_the_user(names.entity_key(name), scope) else self.home)
        if folding.is_symbolic(name) and not folding.is_number(name):
            self.symbolic.append(name)

    def _search_for(self, name: str, within: str) -> None:
        self.searched_for.append(name)
        self._entities[within].add(names.entity_key(name))
        if folding.is_number(name):
            self._search(self._searches, within, words.phone_term(folding.digits(name)))
            return
        for spelling in folding.spellings(name):
            self._search(self._searches, within, " ".join(parts := folding.parts_of(spelling)))
            if not folding.is_contact(name):
                self._search(self._searches, within, "".join(parts))
                self._search(self._wider_searches, within, *map(" ".join, folding.name_parts(spelling)))

    def own(self, user: str) -> None:
        """The label is theirs, whether or not any record has it."""
        self.add([(f"u:{user}", "user")], self.home, self.home, sure=True)
        self._search(self._searches, self.home, user)

    def take(self, label: Label) -> None:
        """The caller says that this label, which is no `user`, is theirs."""
        self.labels.add(label)
        self._search(self._searches, self.home, label[1])

    def _search(self, searches: set[_Wanted], within: str, *texts: str) -> None:
        searches.update(_Wanted(frozenset(sorted(words.terms(text))[:_MOST_TERMS]), within) for text in texts)

    def may_be_in(self, text: str) -> bool:
        if not text.isascii():
            return True
        lowered = text.lower()
        return any(needle in lowered for needle in self._needles) or bool(words.DIGITS.search(text))

    def candidates(self, search: Search) -> list[Record]:
        """At least the records that are theirs, or that surely or possibly mention them."""
        found = [record for within, keys in self._entities.items() for record in search.naming(keys, within)]
        for terms, within in self._searches:
            search.watch(terms, within)
        for terms, within in (searches := self._searches | self._wider_searches):
            if not any(other.terms and other.terms < terms and other.within == within for other in searches):
                found += search.containing(" ".join(terms), within, watch=False)
        return sorted({record.id: record for record in found}.values(), key=lambda record: record.seq)
