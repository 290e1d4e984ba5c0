"""A subject's other rights: access, rectification, restriction, and knowing who was served."""

from typing import Any

from whilom.connection import Viewpoint
from whilom.engine import drafts, jobs, limits, names, records, restriction, scopes, selection, times, turns, values
from whilom.engine.errors import InputError, NotFoundError, shown
from whilom.engine.ledger import Ledger, missing
from whilom.engine.ports import Reader
from whilom.engine.proofs import Receipt, Recipient, Rectification, Restriction, SubjectReport
from whilom.engine.selection import Selection
from whilom.engine.times import OPEN, Time
from whilom.engine.values import Value
from whilom.erasure import Narrowing, by_subject
from whilom.queries import access


class Rights(Viewpoint):
    """A subject's records are those that erasing them would reach, in the whole tenant."""

    def access(self, subject: str, *, scope: Narrowing = None, mentions: bool = True) -> SubjectReport:
        """Everything held on a subject, with its sources and history."""
        request = by_subject(subject, scope, mentions)
        self._connection.reads.flush()
        return self._read("access", lambda tx, now: access.report(tx, request, now))

    def access_page(self, subject: str, *, scope: Narrowing = None, mentions: bool = True) -> str:
        """`access`, as an HTML page."""
        from whilom.adapters.pages import subject_page

        return subject_page(self.access(subject, scope=scope, mentions=mentions))

    def recipients(self, of: str | Receipt, *, scope: Narrowing = None, mentions: bool = True) -> list[Recipient]:
        """The actors that were served a subject's records or, after an erasure, its receipt's."""
        request = None if isinstance(of, Receipt) else by_subject(of, scope, mentions)

        def work(tx: Reader, now: int) -> list[Recipient]:
            return access.recipients(tx, selection.reach(tx, request).ids if request else getattr(of, "records", ()))

        self._connection.reads.flush()
        return self._read("recipients", work)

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
        id = drafts.record_id(id)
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

        def work(ledger: Ledger) -> Rectification:
            reached = ledger.tx.reach([id], down=True)
            if not reached or reached[0].kind == "token" or not self._view.sees(reached[0].scope):
                raise missing(id)
            wrong, *derived = reached
            retraction = records.Record(records.new_id(), "retraction", scope=self._view.scope, target=id)
            extracted = jobs.held(ledger.tx, [wrong]) or jobs.done(ledger.tx, [wrong])
            right = ledger.tell([retraction, _replacement(wrong, changes)])[1].record
            if extracted and turns.is_live(right):
                jobs.enqueue(ledger.tx, [right])
            stale = (r.id for r in derived if r.kind != "retraction" and r.state.withdrawn_at is None)
            return Rectification(id=right.id, retraction=retraction.id, stale=tuple(stale))

        return self._write("rectify", work)

    def restrict(self, subject: str, *, scope: Narrowing = None, mentions: bool = True) -> Restriction:
        """Takes a subject's records, and any that come later, out of every answer until `unrestrict`."""
        request = by_subject(subject, scope, mentions)
        op = restriction.WITH_MENTIONS if mentions else None
        draft = records.Record(records.new_id(), "restriction", scope=request.scope, about=request.values, op=op)
        return self._write("restrict", lambda ledger: _shown(ledger.tell([draft])[0].record))

    def unrestrict(self, subject: str, *, scope: Narrowing = None) -> list[Restriction]:
        """Lifts the restrictions that were made with this name and scope, and returns them."""
        request = by_subject(subject, scope)

        def work(ledger: Ledger) -> list[Restriction]:
            lifted = [record for record in restriction.in_force(ledger.tx) if _is_for(record, request)]
            if not lifted:
                raise NotFoundError(
                    f"{shown(subject)} is not restricted under that name and scope. See restrictions()."
                )
            ledger.view = scopes.View(everything=True)
            ledger.tell([records.Record(records.new_id(), "retraction", target=r.id) for r in lifted], guarded=False)
            return list(map(_shown, lifted))

        return self._write("unrestrict", work)

    def restrictions(self) -> list[Restriction]:
        """Those in force."""
        return self._read("restrictions", lambda tx, now: list(map(_shown, restriction.in_force(tx))))


def _replacement(wrong: records.Record, changes: dict[str, Any]) -> records.Record:
    """It keeps the author and the sources, so that an erasure still reaches it."""
    allowed = {kind: {"text"} for kind in ("episode", "note", "procedure")}
    allowed["claim"] = {"object", "object_key", "valid_from", "valid_to"}
    if not changes or not changes.keys() <= allowed.get(wrong.kind, set()) - (
        {"valid_to"} if wrong.op == "end" else set()
    ):
        raise InputError(
            f"Record {wrong.id} is of the kind {wrong.kind}. Give the right text for an episode or a note, or the "
            "right object or times for a claim. Anything else can be retracted and told again."
        )
    if wrong.state.withdrawn_at is not None:
        raise InputError(f"Record {wrong.id} is already retracted or stale. Rectify its replacement, or tell it again.")
    right = wrong._replace(id=records.new_id(), rectifies=wrong.rectifies or wrong.id, key=None, state=records.State())
    right = right._replace(**changes)
    if right.kind == "claim":
        times.check_order(right.valid_from or 0, OPEN if right.valid_to is None else right.valid_to)
    return right


def _is_for(record: records.Record, request: Selection) -> bool:
    return record.scope == request.scope and names.entity_key(request.values[0]) in record.names()


def _shown(record: records.Record) -> Restriction:
    return Restriction(
        id=record.id,
        subject=record.about[0],
        scope=scopes.decode(record.scope),
        mentions=record.op == restriction.WITH_MENTIONS,
        since=times.to_datetime(record.recorded_at),
    )
