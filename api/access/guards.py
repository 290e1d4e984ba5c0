"""The checks that run inside each transaction, so that no way of reading or writing can go round them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

from whilom.access.grants import AccessError, Grant, outside
from whilom.engine.ledger.ledger import Caller, Ledger, missing
from whilom.engine.model import scopes, trust, turns
from whilom.engine.model.records import Edge, Record
from whilom.engine.model.scopes import ANY
from whilom.engine.ports.store import Reader, T
from whilom.engine.timeline import declared
from whilom.engine.timeline.rebuild import Difference
from whilom.engine.timeline.visibility import Visibility
from whilom.runtime.connection import Connection


class GuardedConnection:
    """A `Connection` whose reads and writes are held to a grant."""

    def __init__(self, connection: Connection, grant: Grant, *, in_conversation: bool = False) -> None:
        self.unguarded, self.grant, self._in_conversation = connection, grant, in_conversation

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unguarded, name)

    def read(self, caller: Caller, action: str | None, work: Callable[[Reader, int], T]) -> T:
        self._check(caller)
        return self.unguarded.read(caller, action, work)

    def write(self, caller: Caller, action: str, work: Callable[[Ledger], T]) -> T:
        self._check(caller)
        return self.unguarded.write(caller, action, work, guard=lambda: GrantGuard(self.grant, self._in_conversation))

    def _check(self, caller: Caller) -> None:
        if not self.grant.reads(caller.view):
            raise outside()


class GrantGuard:
    """The ledger's `Guard` for one transaction: it allows what the grant allows."""

    def __init__(self, grant: Grant, in_conversation: bool) -> None:
        self._grant, self._in_conversation = grant, in_conversation
        self.may_read = "read" in grant.roles
        self._admitted: set[str] = set()
        # What an untrusted caller takes away waits in quarantine, so it may propose that of a standard record.
        self._reach = max(grant.ceiling, trust.STANDARD)

    def check(self, records: Sequence[Record], changed: Difference, offered: Collection[str]) -> None:
        """Refuses a record that its sources took out of the caller's scopes, and the loss of a more trusted fact."""
        if not all(self._grant.owns(record.scope) or record.id in offered for record in records):
            raise outside()
        self._check_nothing_stronger_went(changed)

    def admit(self, tx: Reader, drafts: Sequence[Record], offered: Collection[str]) -> list[Record]:
        """Checks each draft's scope, author and citations, and caps its trust at the caller's."""
        cited = {id for draft in drafts for id in (*draft.parents, *draft.supersedes)}
        stored = {record.id: record for record in tx.records("id", cited)} if cited else {}
        for draft in drafts:
            # An offer lands in a wider scope's quarantine, so it is the original that must be the caller's.
            owned = [stored[id] for id in draft.sources] if draft.id in offered else [draft]
            if draft.kind == "token" or not all(self._grant.owns(record.scope) for record in owned):
                raise outside()
            # In the order given, and with one error, so that a hidden record is the same as none.
            for id in (*draft.parents, *draft.supersedes):
                if id not in self._admitted and not (id in stored and self._may_cite(stored[id])):
                    raise missing(id)
            taken = [*draft.supersedes, *([draft.target] if draft.kind == "retraction" else ())]
            if any(stored[id].trust > self._reach for id in taken if id in stored):
                raise self._too_trusted()
            if draft.kind == "declaration" and self._replaces_a_stronger(tx, draft):
                raise self._too_trusted()
            self._check_author(draft, [stored[id] for id in draft.parents if id in stored], stored)
            self._admitted.add(draft.id)
        return [draft._replace(trust=min(draft.trust, self._grant.ceiling)) for draft in drafts]

    def _replaces_a_stronger(self, tx: Reader, declaration: Record) -> bool:
        """Whether it would take the place of a verified declaration in its scope, and its caller isn't verified."""
        held = declared.stored(tx, scopes.visible_from(declaration.scope))
        takes_effect = min(declaration.trust, self._grant.ceiling) >= trust.STANDARD
        if not (held and takes_effect) or self._reach >= trust.VERIFIED:
            return False
        own = {one for record in held.records.get(declaration.scope, ()) for one in held.declarations[record.id]}
        verified = held.in_force(Visibility(min_trust=trust.VERIFIED), declaration.scope).schema
        met = ((one, verified.meaning(name)) for one in declared.in_record(declaration) for name in one.all_names)
        return any(meaning and meaning.declaration in own and meaning.declaration != one for one, meaning in met)

    def _may_cite(self, record: Record) -> bool:
        # A conversation checks the ids that it is given. The rest are its own, and some may since have been restricted.
        if self._in_conversation:
            return self._grant.view.sees(record.scope) and Visibility(self._grant.view).serves(record)
        return Visibility(self._grant.view).shows(record)

    def _check_author(self, draft: Record, parents: Sequence[Record], cited: dict[str, Record]) -> None:
        """A copy or a rectification keeps the author of the record that it is made from."""
        if self._grant.author is not ANY and draft.author is not None and not self._is_the_users_turn(draft):
            like = cited.values() if draft.rectifies else parents
            if all(record.author != draft.author for record in like):
                self._grant.signed(draft.author)

    def _is_the_users_turn(self, draft: Record) -> bool:
        """A user's turn in their own scope is theirs, though a caller with no author passes it on."""
        is_theirs = draft.kind == "episode" and draft == turns.signed(draft._replace(author=None))
        return self._grant.author is None and self._grant.ceiling >= trust.STANDARD and is_theirs

    def _check_nothing_stronger_went(self, difference: Difference) -> None:
        now_in: dict[str, list[Edge]] = defaultdict(list)
        for edge in difference.added:
            for claim in edge.claims:
                now_in[claim].append(edge)
        for old in difference.removed:
            if old.implied and len(old.claims) == 1:
                continue  # Nobody vouched for it: it only follows from a declaration.
            # A refusal over a fact that the caller can't see would reveal it.
            if old.trust > self._reach and self._grant.view.sees(old.scope):
                successors = {edge for claim in old.claims for edge in now_in[claim]}
                if not any(_still_holds(old, new) for new in successors):
                    raise self._too_trusted()

    def _too_trusted(self) -> AccessError:
        return AccessError(
            f"This write would end or withdraw something verified, and this caller's trust is {self._grant.trust}. "
            "Leave it to a caller with verified trust."
        )


def _still_holds(old: Edge, new: Edge) -> bool:
    return new.trust >= old.trust and new.valid_from <= old.valid_from and new.valid_to >= old.valid_to
