"""Resolves a subject to an identity, by following aliases, who speaks under which label, and addresses on record."""

from collections import defaultdict
from collections.abc import Collection
from itertools import groupby

from whilom.engine.model import names, scopes, turns, words
from whilom.engine.model.errors import shown
from whilom.engine.model.records import Record
from whilom.engine.privacy import bystanders, contacts
from whilom.engine.privacy import forms as folding
from whilom.engine.privacy.accounts import Accounts, stands, user_of
from whilom.engine.privacy.identity import AmbiguousSubjectError, Choices, Identity, KnownAs
from whilom.engine.privacy.searching import Search, means_the_user


def resolve(
    search: Search,
    subject: str,
    choices: Choices,
    *,
    strict: bool = True,
    sure_only: bool = False,
    without: Collection[str] = (),
) -> tuple[Identity, list[Record]]:
    """The identity, and the records that may bear on it.

    If the name fits several users it raises or, unless `strict`, takes them all. It can take some records as gone.
    With `sure_only`, it leaves out what bears only on possible mentions, and on the scopes that are undecided.
    """
    accounts, shared = Accounts(search), set[str]()
    while True:
        # Finding that others have a name changes what its aliases and its claims show, so it starts again.
        resolver = _Resolver(
            search, Identity(search.home, sure_only=sure_only), subject, choices, accounts, shared, without
        )
        resolver.run(strict)
        if resolver.shared <= shared:
            break
        shared = shared | resolver.shared
    found = [record for record in resolver.identity.candidates(search) if record.id not in without]
    resolver.judge_accounts_of(found)
    bystanders.Bystanders(resolver.identity, accounts, choices).note(found)
    return resolver.identity, found


class _Resolver:
    def __init__(
        self,
        search: Search,
        identity: Identity,
        subject: str,
        choices: Choices,
        accounts: Accounts,
        shared: set[str],
        without: Collection[str],
    ) -> None:
        self._search, self._subject, self._home, self._choices = search, subject, search.home, choices
        self._accounts, self._without = accounts, without
        self.identity = identity
        self.shared = set(shared)
        """The keys of names that turn out to be another user's too."""
        self._waiting: list[KnownAs] = []
        self._partly_judged: list[KnownAs] = []
        """Names for which one namesake was found, and no more were looked for."""
        self._nicknames: set[tuple[str, str]] = set()

    def run(self, strict: bool) -> None:
        for taken in self._choices.taken:
            if taken[0] != "user":
                self.identity.take(taken)
        self._name(self._subject, self._home)
        for label, value in self._choices.taken:
            if label == "user":
                self._user(value)
        self._follow_aliases()
        for user in self._users_who_speak_as_the_subject(strict):
            self._user(user)
        self._follow_aliases()
        self._read_contacts()
        self._follow_aliases()
        self._judge_other_accounts()

    def _name(self, name: str, scope: str) -> None:
        identity, key = self.identity, names.entity_key(name)
        if any(known.key == key and scopes.covers(scope, known.scope) for known in identity.names):
            return
        everywhere = scope == self._home
        sure = folding.name_key(name) not in self.shared and (name == self._subject or self._is_theirs_alone(name))
        is_label = everywhere and bool(self._accounts[name].records) and ("user", name) not in self._choices.kept
        identity.names.append(known := KnownAs(key, name, scope))
        identity.know(name, scope, sure=sure, exact=is_label)
        if sure:
            self._waiting.append(known)
        else:
            identity.doubtful.append(name)
        if everywhere and is_label and (sure or (name == self._subject and not self._choices.taken)):
            self._user(name)
        elif everywhere and sure and ("user", name) not in self._choices.kept:
            identity.own(name)
        if sure and everywhere and folding.is_contact(name):
            identity.contacts.append(name)

    def _doubt(self, name: str) -> None:
        if name not in self.identity.doubtful:
            self.identity.doubtful.append(name)
            self.identity.know(name, self._home, sure=False)

    def _user(self, label: str) -> None:
        if label in self.identity.users:
            return
        self.identity.users.append(label)
        self.identity.own(label)
        self._name(label, self._home)
        account = self._accounts[label]
        for key, name in account.spellings.items():
            if (verdict := self._accounts.verdict(label, {key})) == "theirs":
                self._name(name, self._home)
            elif verdict != "not_theirs" and len(self.identity.names) == 1:
                self._doubt(name)
        for alias in account.records:
            if alias.kind == "alias" and account.is_self(alias.subject or "") and stands(alias):
                self._waiting.append(KnownAs(alias.subject_key, alias.subject or "", alias.scope))

    def _follow_aliases(self) -> None:
        while self._waiting:
            known = self._waiting.pop()
            for alias in self._search.tied_to("alias", [known.key], known.scope):
                if stands(alias) and alias.id not in self._without:
                    self._follow(known, alias)

    def _follow(self, known: KnownAs, alias: Record) -> None:
        """An alias holds in its own scope. In the subject's, it also tells what others may call them."""
        if folding.is_contact(known.spelling) and not self._is_theirs_alone(known.spelling):
            return
        scope, count = scopes.union(known.scope, [alias.scope]), len(self.identity.names)
        for key, name in alias.names().items():
            if key != known.key and (self._is_their_scope(alias) or not folding.is_anothers(scope, self._home)):
                is_own_contact = self._is_their_scope(alias) and folding.is_contact(name)
                self._name(name, self._home if is_own_contact else scope)
                if self._is_their_scope(alias) and not is_own_contact and len(name.split()) > 1:
                    self._doubt(name)
            elif key != known.key and (key, scope) not in self._nicknames:
                # What another user calls someone of that name, who may be someone else.
                self._nicknames.add((key, scope))
                self.identity.know(name, scope, sure=False)
                self._waiting.append(KnownAs(key, name, scope))
        if len(self.identity.names) > count:
            self.identity.aliases.append(alias.id)

    def _is_their_scope(self, record: Record) -> bool:
        return user_of(record) in self.identity.users

    def _users_who_speak_as_the_subject(self, strict: bool) -> list[str]:
        if any(label == "user" for label, _ in self._choices.taken):
            return []
        subject, users, key = self._subject, self.identity.users, folding.name_key(self._subject)
        others = self._accounts.where(subject) - {*users, *(v for label, v in self._choices.kept if label == "user")}
        if folding.is_id(subject) or subject in users:
            others = {label for label in others if self._accounts[label].spellings[key] == subject}
        verdicts = {label: self._accounts.verdict(label, {key}) for label in sorted(others)}
        fitting = [label for label, verdict in verdicts.items() if verdict == "theirs"]
        lone = [] if fitting or users else [label for label, verdict in verdicts.items() if verdict == "only_voice"]
        if strict and (fitting or lone) and len(every := sorted({*users, *fitting, *lone})) > 1:
            choices = tuple(f"user={label}" for label in every)
            raise AmbiguousSubjectError(
                f"{shown(subject)} fits {len(every)} users: {', '.join(map(shown, every[:10]))}. "
                f"Give the user's label as the subject, or choose with take, as in take=[{shown(choices[0])}].",
                choices,
            )
        return fitting

    def _read_contacts(self) -> None:
        identity = self.identity
        keys = {known.key for known in identity.names}
        own = [record for label in identity.users for record in self._accounts[label].records]
        for record in {r.id: r for r in (*self._naming_them(), *own)}.values():
            if record.id in self._without or scopes.conflicts(record.scope, self._home):
                continue
            if record.kind == "claim" and (contact := contacts.in_claim(record)) and self._is_their_claim(record, keys):
                plain = stands(record) and contacts.is_own(record) and self._is_plainly_theirs(record)
                if plain and self._is_theirs_alone(contact):
                    self._contact(contact)
                else:
                    self._doubt(contact)
            elif record.kind == "episode" and self._is_their_scope(record) and not turns.by_assistant(record):
                for contact in contacts.given_in(record.text or ""):
                    self._doubt(contact)
        identity.doubtful[:] = [name for name in identity.doubtful if name not in identity.contacts]

    def _naming_them(self) -> list[Record]:
        """At least the claims of an address or a number for one of their names, in recorded order."""
        keys: dict[str, set[str]] = defaultdict(set)
        for key, _, scope in self.identity.names:
            keys[scope if means_the_user(key, scope) else self._home].add(key)
        found = (record for near, some in keys.items() for record in self._search.tied_to("contact", some, near))
        return sorted(found, key=lambda record: record.seq)

    def _contact(self, contact: str) -> None:
        if contact not in self.identity.contacts:
            self.identity.contacts.append(contact)
            self.identity.know(contact, self._home, sure=True)
            if self._accounts[contact].records and ("user", contact) not in self._choices.kept:
                self._user(contact)

    def _is_their_claim(self, claim: Record, keys: Collection[str]) -> bool:
        user = user_of(claim)
        if user in self.identity.users:
            return claim.subject_key in keys or self._accounts[user or ""].is_self(claim.subject or "")
        is_a_namesakes = user is not None and folding.name_key(claim.subject or "") in self._accounts[user].spellings
        return claim.subject_key in keys and not is_a_namesakes

    def _is_plainly_theirs(self, claim: Record) -> bool:
        if self._is_their_scope(claim):
            return True
        form = self.identity.of_whole(claim.subject or "", claim.scope)
        return form is not None and form.sure and not folding.is_anothers(claim.scope, self._home)

    def _is_theirs_alone(self, contact: str) -> bool:
        """Whether nobody else has this address or number on record. Any other name passes."""
        if not folding.is_contact(contact):
            return True
        keys = set(folding.contact_keys(contact))
        search = words.phone_term(folding.digits(contact)) if folding.is_number(contact) else contact
        holders = {
            holder
            for record in self._search.containing(search, scopes.SHARED)
            if stands(record) and record.id not in self._without
            for holder in contacts.holders(record, keys, self._accounts, self.identity.users)
        }
        account = self._accounts[contact]
        holders |= {n for k, n in account.spellings.items() if self._accounts.verdict(contact, {k}) == "theirs"}
        others = {name for name in holders if not self._is_a_name_of_theirs(name)}
        # A subject that is given as an address has one holder who isn't known yet.
        return len(set(map(folding.name_key, others))) <= (contact == self._subject and len(self.identity.names) == 1)

    def _is_a_name_of_theirs(self, name: str) -> bool:
        key = names.entity_key(name)
        return name in self.identity.users or any(known.key == key for known in self.identity.names)

    def _judge_other_accounts(self) -> None:
        """Those where one of their names speaks."""
        for known in [known for known in self.identity.names if known.scope == self._home]:
            if self.identity.sure_only and self._has_a_namesake(known):
                self._partly_judged.append(known)
            else:
                self._judge(known, self._accounts.where(known.spelling))

    def _has_a_namesake(self, known: KnownAs) -> bool:
        """One is enough to put the name in doubt. It is a neighbour, or all of them would depend on the first."""
        users = self.identity.users
        if not users or known.spelling in users:
            return False
        first = next((record.seq for record in self._accounts[users[0]].records), 0)
        labels = self._accounts.some_where(known.spelling, first)
        return any(self._judge(known, {label}) for label, _ in groupby(labels))

    def judge_accounts_of(self, records: Collection[Record]) -> None:
        """Of the other namesakes, only those in whose scopes something was found can matter."""
        for known in self._partly_judged:
            key, labels = folding.name_key(known.spelling), set(filter(None, map(user_of, records)))
            self._judge(known, {label for label in labels if key in self._accounts[label].spellings})

    def _judge(self, known: KnownAs, labels: set[str]) -> bool:
        """Judges accounts where this name speaks. Returns whether any is a namesake's."""
        identity, key = self.identity, folding.name_key(known.spelling)
        elsewhere, namesakes = labels - set(identity.users), set[str]()
        unclear = {label for label in elsewhere if self._accounts[label].may_be_named(key)}
        if identity.users or len(unclear) > 1:
            identity.possible_namesakes |= unclear
        for label in elsewhere:
            if folding.is_id(known.spelling) and self._accounts[label].spellings[key] != known.spelling:
                continue
            verdict, kept = self._accounts.verdict(label, {key}), ("user", label) in self._choices.kept
            is_at_home = verdict == "only_voice" and identity.users and self._accounts[label].turns[key] > 1
            if verdict == "theirs" or is_at_home:
                namesakes.add(label)
                self.shared.add(key)
            is_open = verdict in ("only_voice", "unclear") and not kept
            (identity.undecided if is_open else identity.rejected).add(("user", label))
        identity.namesakes |= namesakes
        return bool(namesakes)
