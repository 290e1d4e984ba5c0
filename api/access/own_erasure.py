"""Erasure by a caller that has only part of the tenant. It selects what is the caller's, and quotes what that sees."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from whilom.access.grants import AccessError, outside
from whilom.engine.bookkeeping import shelves
from whilom.engine.erasure import receipts, requests
from whilom.engine.erasure.results import ErasurePlan, Receipt, ScopeChoice, Verification
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import scopes
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.records import Record
from whilom.engine.model.results import Fact
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import selection
from whilom.engine.privacy.findings import Examiner
from whilom.engine.privacy.results import Reached
from whilom.engine.privacy.selection import Reach, Selection
from whilom.engine.timeline.visibility import Visibility
from whilom.memory.erasure import Erasure, Order, as_receipt
from whilom.queries.erasure import plans, verification
from whilom.runtime.selecting import Narrowing, Selectors

_IDS, _CUTS, _SCOPES = ("records", "unlinked", "kept"), ("cuts", "possible"), ("undecided", "rejected")
_AN_EXTRACT = "This extract has only what you can see. To replay it, get the whole receipt from the operator."


class OwnErasure(Erasure):
    """One is made for each call."""

    _reaches_unseen = False
    _unseen: tuple[list[str], int] | None = None

    def erase(
        self,
        plan: ErasurePlan | None = None,
        *,
        confirm: str | None = None,
        suppress: bool = False,
        scrub: bool = True,
        **selectors: Unpack[Selectors],
    ) -> Receipt:
        if suppress is True:
            raise AccessError("suppress holds for the whole tenant. Leave it out, or use a token for any scope.")
        whole = super().erase(plan, confirm=confirm, suppress=suppress, scrub=scrub, **selectors)
        return self._read(None, lambda tx, now: self._extract(tx, whole))

    def verify(
        self, receipt: Receipt | Mapping[str, Any], *, subject: str | None = None, scope: Narrowing = None
    ) -> Verification:
        if subject is not None or scope is not None:
            raise AccessError("Searching for a subject reads the whole tenant. Give only the receipt.")
        given, scrub = as_receipt(receipt), self._connection.store.scrub(None)

        def work(tx: Reader, now: int) -> Verification:
            whole = receipts.stored(tx, given.id)
            if whole is None or whole.actor != self._caller.actor:
                raise AccessError("This caller can verify only its own erasures. Use a token for any scope.")
            found = verification.verify(tx, whole, self._view.scope, None, scrub)
            remaining, possible = self._choices_seen(tx, found.remaining), self._choices_seen(tx, found.possible)
            note = "Only the operator can review what is left." if found.possible and not possible else found.note
            return found.model_copy(update={"remaining": remaining, "possible": possible, "note": note})

        return self._read("verify", work)

    def _checked_reach(self, order: Order, examiner: Examiner, now: int, tx: Reader) -> Reach:
        reach = super()._checked_reach(order, examiner, now, tx)
        unseen = [record.id for record in reach.doomed if not self._sees(record)]
        self._unseen = (unseen, len(self._plan(tx, order.request, reach, now).others_facts)) if unseen else None
        return reach

    def _carry_out(self, order: Order, suppress: bool, found: Receipt | Reach, ledger: Ledger) -> Receipt:
        receipt = super()._carry_out(order, suppress, found, ledger)
        if receipt.actor != self._caller.actor:
            # Two callers' plans can have one code, as empty ones do. Only the same caller's is a retry.
            reach = self._checked_reach(order, Examiner(), ledger.now, ledger.tx)
            receipt = requests.carry_out(ledger, order.request, reach, suppress=suppress)
        # Once they are gone, nothing else could tell a retry whose they were.
        if self._unseen:
            ledger.tx.put_items(shelves.UNSEEN, {receipt.id: json.dumps(self._unseen)})
        return receipt

    def _extract(self, tx: Reader, whole: Receipt) -> Receipt:
        """The receipt itself, unless it lists what this caller can't see."""
        noted = tx.items(shelves.UNSEEN, [whole.id])
        unseen, others_facts = json.loads(noted[whole.id]) if noted else ((), whole.others_facts)
        examples = [id for _, id in (*whole.undecided, *whole.rejected)]
        listed = [*(cut.id for cut in (*whole.cuts, *whole.possible)), *whole.unlinked, *whole.kept, *examples]
        hidden = {*unseen, *(record.id for record in tx.records("id", listed) if not self._sees(record))}
        if not hidden:
            return whole
        part: dict[str, Any] = {"seal": "", "others_facts": others_facts}
        part |= {name: tuple(id for id in getattr(whole, name) if id not in hidden) for name in _IDS}
        part |= {name: tuple(cut for cut in getattr(whole, name) if cut.id not in hidden) for name in _CUTS}
        part |= {name: tuple(pair for pair in getattr(whole, name) if pair[1] not in hidden) for name in _SCOPES}
        extract = receipts.with_scrub(whole.model_copy(update=part), whole.scrub)
        return extract.model_copy(update={"note": f"{extract.note} {_AN_EXTRACT}"})

    def _narrowed(self, request: Selection) -> Selection:
        if request.by == "tenant":
            raise AccessError("This caller has only part of the tenant. Erase by scope, or use a token for any scope.")
        if not self._view.sees(request.scope):
            raise outside()
        return super()._narrowed(request)

    def _reach(self, tx: Reader, request: Selection, examiner: Examiner | None = None) -> Reach:
        def is_allowed(record: Record) -> bool:
            # A person's tokens carry their name, so they go with them.
            return self._sees(record) and (record.kind != "token" or request.by in ("subject", "scope"))

        chosen = [choice for decided in (request.take, request.keep) if decided != "all" for choice in decided]
        if unknown := set(chosen).difference(self._choices_seen(tx, chosen)):
            raise InputError(
                f"{shown(min(unknown))} is no record or scope that this caller sees. Give those of the plan."
            )
        reach = requests.reach(tx, request, is_allowed, examiner)
        if "all" not in (request.take, request.keep):
            return reach
        # "all" is all that this caller's plan lists. Another user's text is not its to take, or to call reviewed.
        if request.take == "all":
            request = request._replace(take=self._choices_seen(tx, reach.outcome.taken))
        else:
            labels = map("=".join, sorted({*reach.rejected}.difference(selection.labels_in(request.take))))
            request = request._replace(keep=self._choices_seen(tx, [*reach.outcome.kept, *labels]))
        return requests.reach(tx, request, is_allowed, examiner)

    def _sees(self, record: Record) -> bool:
        if record.kind == "token":
            return self._view.sees(record.scope)
        return Visibility(self._view).shows(record) and record.withheld is None

    def _choices_seen(self, tx: Reader, choices: Iterable[str]) -> tuple[str, ...]:
        """Those of the ids, and of the labels such as user=u1, that belong to some record that this caller sees."""
        listed = tuple(choices)
        seen = {record.id for record in tx.records("id", [id for id in listed if "=" not in id]) if self._sees(record)}
        seen |= {"=".join(label) for label in selection.labels_in(listed) if self._count(tx, label)}
        return tuple(choice for choice in listed if choice in seen)

    def _count(self, tx: Reader, label: tuple[str, str]) -> int:
        return sum(map(self._sees, scanning.labelled(tx, label)))

    def _shown(self, reach: Reach) -> Reach:
        changes, possible = (
            {id: change for id, change in some.items() if self._sees(change.record)}
            for some in (reach.outcome.changes, reach.outcome.possible)
        )
        return reach._replace(outcome=reach.outcome._replace(changes=changes, possible=possible))

    def _plan(self, tx: Reader, request: Selection, reach: Reach, now: int) -> ErasurePlan:
        whole, shown = plans.plan(tx, self._caller.tenant, request, reach, now, self._view), self._shown(reach)
        seen = {*shown.outcome.changes, *shown.outcome.possible}
        facts = {name: self._seen(tx, listed) for name, listed in whole if name.endswith("_facts")}
        kept = self._ids_seen(tx, [record.id for record in whole.sources_kept])
        return whole.model_copy(
            update=facts
            | {
                "code": requests.code(request, shown),
                "records": _among(whole.records, seen),
                "possible": _among(whole.possible, seen),
                "absent": tuple(id for id in request.values if id not in seen) if request.by == "records" else (),
                "sources_kept": tuple(record for record in whole.sources_kept if record.id in kept),
                "scopes": tuple(
                    ScopeChoice(id="=".join(label), records=count, authors=())
                    for label in sorted(reach.undecided)
                    if (count := self._count(tx, label))
                ),
                "released": (),
            }
        )

    def _ids_seen(self, tx: Reader, ids: list[str]) -> set[str]:
        return {record.id for record in tx.records("id", ids) if Visibility(self._view).shows(record)}

    def _seen(self, tx: Reader, facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        claims = self._ids_seen(tx, [id for fact in facts for id in fact.claims])
        return tuple(f for f in facts if self._view.sees(scopes.encode(f.scope)) and claims.issuperset(f.claims))


def _among(listed: tuple[Reached, ...], seen: set[str]) -> tuple[Reached, ...]:
    return tuple(
        reached if reached.via is None or reached.via in seen else reached.model_copy(update={"via": None})
        for reached in listed
        if reached.record.id in seen
    )
