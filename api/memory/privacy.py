"""A subject's other rights: access, rectification, restriction, and knowing who was served."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from whilom.engine.erasure import receipts, rectification, restricting
from whilom.engine.erasure.results import Receipt
from whilom.engine.model import limits, names, times, values
from whilom.engine.model.errors import InputError
from whilom.engine.model.times import Time
from whilom.engine.model.values import Value
from whilom.engine.ports.rechecking import Foreseen
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import selection
from whilom.engine.privacy.findings import Examiner
from whilom.engine.privacy.results import Recipient, Rectification, Restriction, SubjectReport
from whilom.engine.privacy.selection import Selection
from whilom.queries.privacy import access
from whilom.queries.privacy.recipients import recipients
from whilom.runtime import arguments
from whilom.runtime.connection import Viewpoint
from whilom.runtime.selecting import Choosing, Narrowing, by_subject, deciding, within


class Privacy(Viewpoint):
    """A subject's records are those that erasing them would reach. A view with labels stays inside them."""

    def access(
        self,
        subject: str,
        *,
        scope: Narrowing = None,
        mentions: bool = True,
        take: Choosing = None,
        keep: Choosing = None,
        review: bool = False,
    ) -> SubjectReport:
        """What is held on a subject, fit to be sent to them. With `review`, also what only a reviewer may see."""
        request = deciding(self._subject(subject, scope, mentions), take, keep)
        arguments.flags(review=review)
        self._connection.reads.flush()
        return self._read("access", lambda tx, now: access.report(tx, request, now, review=review))

    def access_page(
        self,
        subject: str,
        *,
        scope: Narrowing = None,
        mentions: bool = True,
        take: Choosing = None,
        keep: Choosing = None,
    ) -> str:
        """`access`, as an HTML page."""
        from whilom.adapters.transfer.subject_page import subject_page

        return subject_page(self.access(subject, scope=scope, mentions=mentions, take=take, keep=keep))

    def recipients(self, of: str | Receipt, *, scope: Narrowing = None, mentions: bool = True) -> list[Recipient]:
        """The actors that were served a subject's records or, after an erasure, its receipt's."""
        request = of if isinstance(of, Receipt) else self._subject(of, scope, mentions)

        def work(tx: Reader, now: int) -> list[Recipient]:
            if isinstance(request, Receipt):
                ids = [*request.records, *(cut.id for cut in request.cuts)]
                return recipients(tx, ids, receipts.oldest(tx, request))
            return recipients(tx, selection.reach(tx, request).ids)

        self._connection.reads.flush()
        return self._read("recipients", work)

    def _subject(self, subject: str, scope: Narrowing, mentions: bool = True) -> Selection:
        return within(self._view, by_subject(subject, scope, mentions))

    def rectify(
        self,
        id: str,
        *,
        text: str | None = None,
        object: Value | None = None,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
    ) -> Rectification:
        """Retracts a wrong record, which makes all derived from it stale, and stores it again with these changes."""
        id = self._id(id)
        changes: dict[str, Any] = {}
        if text is not None:
            changes["text"] = names.checked(text, "The text", limits.TEXT_CHARS)
        if object is not None:
            term = values.encode(object)
            changes |= {"object": term, "object_key": values.key(term)}
        if valid_from is not None:
            changes["valid_from"] = times.instant(valid_from, "valid_from")
        if valid_to is not None:
            changes["valid_to"] = times.end(valid_to, "valid_to")
        return self._write("rectify", lambda ledger: rectification.rectify(ledger, id, changes))

    def restrict(
        self, subject: str, *, scope: Narrowing = None, mentions: bool = True, take: Iterable[str] | None = None
    ) -> Restriction:
        """Hides what erasing a subject would take, and any that comes later, until `unrestrict`.

        `take` has the users that they are, such as "user=u1", where their name doesn't make that plain.
        """
        request = deciding(self._subject(subject, scope, mentions), take, None)
        chosen = selection.labels_in(request.take)
        if request.take == "all" or len(request.take) != sum(label == "user" for label, _ in chosen):
            raise InputError('A restriction hides only what is sure, so take can only have users, such as "user=u1".')
        found = self._read(None, lambda tx, now: Foreseen(tx, partial(restricting.survey, request, Examiner())))
        return self._write("restrict", lambda ledger: restricting.restrict(ledger, request, found.now(ledger.tx)))

    def unrestrict(self, subject: str, *, scope: Narrowing = None) -> list[Restriction]:
        """Lifts the restrictions that were made with this name and scope, and returns them."""
        request = self._subject(subject, scope)
        return self._write("unrestrict", lambda ledger: restricting.lift(ledger, request, subject))

    def restrictions(self) -> list[Restriction]:
        """Those in force."""
        return self._read("restrictions", lambda tx, now: restricting.in_force(tx, self._view))
