"""Erasure, and the proof of it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, Unpack

from pydantic import ValidationError

from whilom.engine.erasure import left_behind, receipts, replay, requests
from whilom.engine.erasure.results import ErasurePlan, PlanChangedError, Receipt, Verification
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import drafts, limits, names, scopes
from whilom.engine.model.errors import InputError, ScopeError, StoreError, shown
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports.rechecking import Foreseen
from whilom.engine.ports.store import Reader, Scrub
from whilom.engine.privacy import selection, suppression
from whilom.engine.privacy.findings import Examiner
from whilom.engine.privacy.selection import Reach, Selection
from whilom.queries.erasure import plans, verification
from whilom.runtime import arguments, selecting
from whilom.runtime.arguments import Progress
from whilom.runtime.connection import Viewpoint
from whilom.runtime.selecting import Narrowing, Selectors, by_subject

_SCRUB_WAIT = 5.0
_SUBJECTS_PER_SEARCH = 100


class Order(NamedTuple):
    """A request to erase, with the plan (or the plan's code) that limits what it may remove."""

    request: Selection
    plan: ErasurePlan | None = None
    code: str | None = None


class Erasure(Viewpoint):
    """A view with labels starts only from what has those labels."""

    _reaches_unseen = True

    def plan_erasure(self, **selectors: Unpack[Selectors]) -> ErasurePlan:
        """What `erase` would do. It changes nothing."""
        request = self._selected(selectors)
        return self._read("plan_erasure", lambda tx, now: self._plan(tx, request, self._reach(tx, request), now))

    def erase(
        self,
        plan: ErasurePlan | None = None,
        *,
        confirm: str | None = None,
        suppress: bool = False,
        scrub: bool = True,
        **selectors: Unpack[Selectors],
    ) -> Receipt:
        """Removes the selected records and all derived from them, and cuts a subject's sure mentions out of others'.

        Give a plan, or selectors with its `code` as `confirm`, to refuse anything that the plan didn't show.
        """
        if plan is not None and confirm is not None:
            raise InputError("A plan needs no confirm. Give the plan, or the selectors and its code.")
        if plan is None:
            code = None if confirm is None else names.name(confirm, "confirm", limits.LABEL_CHARS)
            order = Order(self._selected(selectors), code=code)
        else:
            order = self._planned(plan, selectors)
        arguments.flags(suppress=suppress, scrub=scrub)
        if suppress and order.request.by != "subject":
            raise InputError("Only a subject's name can be suppressed. Erase by subject, or leave out suppress.")
        return self._finish([order.request], [self._erase_one(order, suppress)], scrub)[0]

    def _erase_one(self, order: Order, suppress: bool) -> Receipt:
        """Finds the records in a read, so that writers wait only for the recheck and the change."""
        find = partial(self._reach_or_receipt, order, suppress, Examiner())
        found = self._read(None, lambda tx, now: Foreseen(tx, partial(find, now)))
        return self._write("erase", lambda ledger: self._carry_out(order, suppress, found.now(ledger.tx), ledger))

    def _selected(self, selectors: Selectors) -> Selection:
        request = self._narrowed(selecting.selected(self._caller.tenant, selectors))
        if request.by != "records":
            return request
        ids = (self._id(id, or_unseen=self._reaches_unseen) for id in request.values)
        return request._replace(values=tuple(dict.fromkeys(ids)))

    def _narrowed(self, request: Selection) -> Selection:
        return selecting.within(self._view, request)

    def _reach(self, tx: Reader, request: Selection, examiner: Examiner | None = None) -> Reach:
        return requests.reach(tx, request, None, examiner)

    def _plan(self, tx: Reader, request: Selection, reach: Reach, now: int) -> ErasurePlan:
        view = scopes.View(everything=True) if self._view.scope == SHARED else self._view
        return plans.plan(tx, self._caller.tenant, request, reach, now, view)

    def _shown(self, reach: Reach) -> Reach:
        """The part that this caller's plans show."""
        return reach

    def _reach_or_receipt(
        self, order: Order, suppress: bool, examiner: Examiner, now: int, tx: Reader
    ) -> Receipt | Reach:
        """What an erasure reaches or, if it is the same call again, as after an answer that was lost, its receipt."""
        id = order.code and requests.receipt_id(tx, order.code, order.request, suppress)
        if id and (earlier := receipts.stored(tx, id)) and self._is_done(tx, order.request):
            return earlier
        return self._checked_reach(order, examiner, now, tx)

    def _carry_out(self, order: Order, suppress: bool, found: Receipt | Reach, ledger: Ledger) -> Receipt:
        if isinstance(found, Receipt):
            return found
        id = order.code and requests.receipt_id(ledger.tx, order.code, order.request, suppress)
        is_taken = id and receipts.stored(ledger.tx, id)
        return requests.carry_out(ledger, order.request, found, suppress=suppress, id=None if is_taken else id)

    def _is_done(self, tx: Reader, request: Selection) -> bool:
        try:
            return not self._reach(tx, _without_mentions_decided(request)).outcome.changes
        except InputError:
            # It chose a scope, which has gone with the rest.
            if selection.labels_in(request.take):
                return True
            raise

    def _checked_reach(self, order: Order, examiner: Examiner, now: int, tx: Reader) -> Reach:
        request, plan, code = order
        reach = self._reach(tx, request, examiner)
        if code is None or code == requests.code(request, self._shown(reach)):
            return reach
        # Taking or keeping the possible mentions that a plan lists goes no further than that plan.
        planned = request._replace(take=plan.take, keep=plan.keep) if plan else _without_mentions_decided(request)
        same_scopes = selection.labels_in(planned.take) == selection.labels_in(request.take)
        found = self._shown(self._reach(tx, planned, examiner) if planned != request and same_scopes else reach)
        more = plans.beyond(plan, found, with_possible=request.take == "all") if plan else None
        if more == 0 or code == requests.code(planned, found):
            return reach
        reaching = f"{more:,} more than its plan's {len(plan.ids):,} records" if plan else "other records than its plan"
        raise PlanChangedError(
            f"The erasure would now reach {reaching}, so it was not carried out. Review the new plan, and erase that.",
            self._plan(tx, request, reach, now),
        )

    def _planned(self, plan: object, selectors: Selectors) -> Order:
        if not isinstance(plan, ErasurePlan):
            raise InputError(f"{shown(plan)} is not a plan. Say what it is, as in erase(subject=...).")
        if selectors.keys() - {"take", "keep"}:
            raise InputError("A plan already says what to erase. Give a plan or a selector, not both.")
        self._check_tenant(plan.tenant, "plan")
        request = Selection(plan.by, plan.values, scopes.encode(plan.scope), plan.mentions, plan.take, plan.keep)
        request = selecting.deciding(request, selectors.get("take"), selectors.get("keep"))
        return Order(self._narrowed(request), plan, plan.code)

    def erase_many(
        self,
        subjects: Iterable[str | ErasurePlan],
        *,
        scope: Narrowing = None,
        mentions: bool = True,
        take: Literal["all"] | None = None,
        keep: Literal["all"] | None = None,
        suppress: bool = False,
        scrub: bool = True,
        progress: Progress | None = None,
    ) -> list[Receipt]:
        """Erases each subject, or its plan, in one transaction, and scrubs once. After a crash, call it again."""
        listed = drafts.several(subjects, "subjects", limits.BATCH_WRITES)
        if not listed:
            raise InputError("There are no subjects to erase. Name at least one.")
        if take not in ("all", None) or keep not in ("all", None):
            raise InputError('A job can only take or keep "all". To choose by id, give it plans that were made so.')
        selectors: Selectors = {"take": take, "keep": keep}
        if scope is not None or not mentions:
            selectors["scope"] = scope
        orders = [
            self._planned(one, selectors)
            if isinstance(one, ErasurePlan)
            else Order(self._narrowed(selecting.deciding(by_subject(one, scope, mentions), take, keep)))
            for one in listed
        ]
        if any(order.request.by != "subject" for order in orders):
            raise InputError("A job erases subjects. Pass any other plan to erase().")
        arguments.flags(suppress=suppress, scrub=scrub)
        return self._run_job(orders, suppress, scrub, arguments.progress(progress))

    def _run_job(
        self, orders: Sequence[Order], suppress: bool, scrub: bool, report_progress: Progress
    ) -> list[Receipt]:
        for done in range(0, len(orders), _SUBJECTS_PER_SEARCH):
            report_progress("Finding", done, len(orders))
            self._foresee_job(orders[done : done + _SUBJECTS_PER_SEARCH])
        report_progress("Finding", len(orders), len(orders))
        issued = []
        for order in orders:
            issued.append(self._erase_one(order, suppress))
            report_progress("Erasing", len(issued), len(orders))
        report_progress("Scrubbing", 0, 1)
        issued = self._finish([order.request for order in orders], issued, scrub)
        report_progress("Scrubbing", 1, 1)
        return issued

    def _foresee_job(self, orders: Sequence[Order]) -> None:
        def search(tx: Reader, now: int) -> list[Foreseen[Reach]]:
            return [Foreseen(tx, partial(self._checked_reach, order, Examiner(), now)) for order in orders]

        def note(ledger: Ledger) -> None:
            for order, reach in zip(orders, found, strict=True):
                requests.foresee(ledger.tx, order.request, reach.now(ledger.tx))

        found = self._read(None, search)
        self._write("erasure_search", note)

    def _finish(self, finished: Sequence[Selection], issued: Sequence[Receipt], scrub: bool) -> list[Receipt]:
        store = self._connection.store
        try:
            state = store.scrub(_SCRUB_WAIT if scrub else None)
            if finished:
                # Only now, so that a rerun after a crash in the scrub still finds its receipts.
                self._connection.write_unlogged(lambda tx: requests.finish(tx, finished, issued))
                if scrub and state == "done":
                    store.scrub(0.5)
        except StoreError as error:
            error.args = (f"{error} The records are erased already; make the same call again to finish.",)
            raise
        return [receipts.with_scrub(receipt, state) for receipt in issued]

    def scrub(self, *, wait: float = _SCRUB_WAIT) -> Scrub:
        """Finishes a pending scrub of the store's files, waiting that many seconds for readers."""
        if not isinstance(wait, int | float) or not wait >= 0:
            raise InputError(f"wait can't be {shown(wait)}. Give a number of seconds.")
        return self._connection.store.scrub(wait)

    def verify(
        self, receipt: Receipt | Mapping[str, Any], *, subject: str | None = None, scope: Narrowing = None
    ) -> Verification:
        """Reads the whole tenant for what the receipt says is gone and, given the subject, for any record of theirs.

        For an erasure that was made from a scope, a `scope` or a view with labels reads only what those labels see.
        """
        checked = as_receipt(receipt)
        if not checked.seal:
            # An extract, as a caller with part of the tenant gets.
            checked = self._read(None, lambda tx, now: receipts.stored(tx, checked.id)) or checked
        self._check_issuer(checked)
        if subject is not None and checked.narrowed and scope is None and self._view.scope == SHARED:
            raise InputError(
                "This erasure was narrowed to a scope, which its receipt doesn't hold. Give that scope too."
            )
        request = None if subject is None else self._narrowed(by_subject(subject, scope, checked.mentions))
        within = self._narrowed(Selection("scope", scope=selecting.narrowing(scope))).scope
        state = self._connection.store.scrub(None)
        return self._read("verify", lambda tx, now: verification.verify(tx, checked, within, request, state))

    def receipts(self) -> list[Receipt]:
        """Every receipt of this tenant, oldest first."""
        state = self._connection.store.scrub(None)

        def every(tx: Reader, now: int) -> list[Receipt]:
            issued = receipts.every(tx)
            states = left_behind.scrubs(tx, [receipt.id for receipt in issued], state)
            return [receipts.with_scrub(receipt, states[receipt.id]) for receipt in issued]

        return self._read("receipts", every)

    def replay(self, issued: Receipt | Iterable[Receipt | Mapping[str, Any]]) -> list[Receipt]:
        """Repeats erasures, revocations and restrictions on a restored backup, oldest first."""
        if self._view.scope != SHARED:
            raise ScopeError("Receipts are replayed on the whole tenant. Use a view with no labels.")
        given = [issued] if isinstance(issued, Receipt | Mapping) else drafts.several(issued, "The receipts", 10**9)
        originals = list(map(as_receipt, given))
        for original in originals:
            self._check_issuer(original)
        replayed = [self._write("erase", partial(replay.replay, original=one)) for one in receipts.in_order(originals)]
        return self._finish([], replayed, scrub=True)

    def unsuppress(self, name: str, *, scope: Narrowing = None) -> bool:
        """Lets writes have this one name again. Returns whether it was suppressed."""
        request = self._narrowed(by_subject(name, scope))
        return self._write("unsuppress", lambda ledger: suppression.lift(ledger.tx, request.values[0], request.scope))

    def _check_issuer(self, receipt: Receipt) -> None:
        """An archive may be imported under another name. Only a copy of the issuer has the secret for its seal."""
        if receipt.tenant != self._caller.tenant and not self._read(
            None, lambda tx, now: receipts.is_sealed(tx, receipt)
        ):
            self._check_tenant(receipt.tenant, "receipt")

    def _check_tenant(self, tenant: str, what: str) -> None:
        if tenant != self._caller.tenant:
            raise InputError(
                f"This {what} is for the tenant {shown(tenant)}, not {shown(self._caller.tenant)}. Open that one."
            )


def as_receipt(given: object) -> Receipt:
    try:
        return Receipt.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
        raise InputError(f"This is not a receipt ({cause}). Give one as an erasure returned it.") from None


def _without_mentions_decided(request: Selection) -> Selection:
    take, keep = (tuple(map("=".join, selection.labels_in(decided))) for decided in (request.take, request.keep))
    return request._replace(take=take, keep=keep)
