"""Erasure, and the proof of it."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypedDict, Unpack
from uuid import UUID

from pydantic import ValidationError

from whilom import arguments
from whilom.arguments import Progress
from whilom.connection import Viewpoint
from whilom.engine import drafts, limits, names, receipts, scopes, suppression
from whilom.engine.errors import InputError, StoreError, shown
from whilom.engine.ledger import Ledger
from whilom.engine.ports import Reader, Scrub
from whilom.engine.proofs import ErasurePlan, PlanChangedError, Receipt, Verification
from whilom.engine.scopes import SHARED, View
from whilom.engine.selection import Reach, Selection
from whilom.queries import plans, verification

Narrowing = Mapping[str, str | int | UUID] | None

_SCRUB_WAIT = 5.0
_SUBJECTS_PER_SEARCH = 100


class Selectors(TypedDict, total=False):
    """One of the first five says what to erase. `scope` does alone, or narrows another."""

    subject: str | None
    records: Iterable[str] | None
    session: str | None
    origin: str | None
    tenant: str | None
    scope: Narrowing
    mentions: bool


class Erasure(Viewpoint):
    """These cover the whole tenant, whatever the view's labels."""

    def plan_erasure(self, **selectors: Unpack[Selectors]) -> ErasurePlan:
        """What `erase` would do. It changes nothing."""
        request = _selection(self._caller.tenant, selectors)

        def work(tx: Reader, now: int) -> ErasurePlan:
            return plans.plan(tx, self._caller.tenant, request, receipts.reach(tx, request), now)

        return self._read("plan_erasure", work)

    def erase(
        self,
        plan: ErasurePlan | None = None,
        *,
        suppress: bool = False,
        scrub: bool = True,
        **selectors: Unpack[Selectors],
    ) -> Receipt:
        """Removes the selected records and all derived from them, as if they had never been told."""
        request = _selection(self._caller.tenant, selectors) if plan is None else self._planned(plan, selectors)
        arguments.flags(suppress=suppress, scrub=scrub)
        if suppress and request.by != "subject":
            raise InputError("Only a subject's name can be suppressed. Erase by subject, or leave out suppress.")

        issued = self._write("erase", partial(self._carry_out, request, plan, suppress))
        return self._finish([request], [issued], scrub)[0]

    def _carry_out(self, request: Selection, plan: ErasurePlan | None, suppress: bool, ledger: Ledger) -> Receipt:
        reach = receipts.reach(ledger.tx, request)
        self._check_within(plan, request, reach, ledger)
        return receipts.carry_out(ledger, request, reach, suppress=suppress)

    def _check_within(self, plan: ErasurePlan | None, request: Selection, reach: Reach, ledger: Ledger) -> None:
        if plan is not None and (more := reach.ids.difference(plan.ids)):
            raise PlanChangedError(
                f"The erasure would now reach {len(more):,} more than its plan's {len(plan.ids):,} records, so it was "
                "not carried out. Review the new plan, and erase that.",
                plans.plan(ledger.tx, self._caller.tenant, request, reach, ledger.now),
            )

    def _planned(self, plan: object, selectors: Selectors) -> Selection:
        if not isinstance(plan, ErasurePlan):
            raise InputError(f"{shown(plan)} is not a plan. Say what it is, as in erase(subject=...).")
        if selectors:
            raise InputError("A plan already says what to erase. Give a plan or a selector, not both.")
        self._check_tenant(plan.tenant, "plan")
        return Selection(plan.by, plan.values, scopes.encode(plan.scope), plan.mentions)

    def erase_many(
        self,
        subjects: Iterable[str | ErasurePlan],
        *,
        scope: Narrowing = None,
        mentions: bool = True,
        suppress: bool = False,
        scrub: bool = True,
        progress: Progress | None = None,
    ) -> list[Receipt]:
        """Erases each subject, or its plan, in one transaction, and scrubs once. After a crash, call it again."""
        listed = drafts.several(subjects, "subjects", limits.BATCH_WRITES)
        if not listed:
            raise InputError("There are no subjects to erase. Name at least one.")
        narrowing: Selectors = {"scope": scope} if scope is not None or not mentions else {}
        jobs = [
            (self._planned(one, narrowing), one)
            if isinstance(one, ErasurePlan)
            else (by_subject(one, scope, mentions), None)
            for one in listed
        ]
        requests = [request for request, _ in jobs]
        if any(request.by != "subject" for request in requests):
            raise InputError("A job erases subjects. Pass any other plan to erase().")
        arguments.flags(suppress=suppress, scrub=scrub)
        tell = arguments.progress(progress)

        def search(first: int, ledger: Ledger) -> None:
            for request, plan in jobs[first : first + _SUBJECTS_PER_SEARCH]:
                reach = receipts.reach(ledger.tx, request)
                self._check_within(plan, request, reach, ledger)
                receipts.foresee(ledger.tx, request, reach)

        for done in range(0, len(jobs), _SUBJECTS_PER_SEARCH):
            tell("Finding", done, len(jobs))
            self._write("erasure_search", partial(search, done))
        tell("Finding", len(jobs), len(jobs))
        issued = []
        for request, plan in jobs:
            issued.append(self._write("erase", partial(self._carry_out, request, plan, suppress)))
            tell("Erasing", len(issued), len(jobs))
        tell("Scrubbing", 0, 1)
        issued = self._finish(requests, issued, scrub)
        tell("Scrubbing", 1, 1)
        return issued

    def _finish(self, requests: Sequence[Selection], issued: Sequence[Receipt], scrub: bool) -> list[Receipt]:
        store = self._connection.store
        try:
            state = store.scrub(_SCRUB_WAIT if scrub else None)
            if requests:
                # Only now, so that a rerun after a crash in the scrub still finds its receipts.
                store.write(self._caller.tenant, lambda tx: receipts.finish(tx, requests))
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
        """Reads the whole tenant for what the receipt says is gone and, given the subject, for any record of theirs."""
        checked = as_receipt(receipt)
        self._check_issuer(checked)
        if subject is not None and checked.narrowed and scope is None:
            raise InputError(
                "This erasure was narrowed to a scope, which its receipt doesn't hold. Give that scope too."
            )
        request = None if subject is None else by_subject(subject, scope, checked.mentions)
        state = self._connection.store.scrub(None)
        return self._read("verify", lambda tx, now: verification.verify(tx, checked, request, state))

    def receipts(self) -> list[Receipt]:
        """Every receipt of this tenant, oldest first."""
        state = self._connection.store.scrub(None)
        return [receipts.with_scrub(r, state) for r in self._read("receipts", lambda tx, now: receipts.every(tx))]

    def replay(self, issued: Receipt | Iterable[Receipt | Mapping[str, Any]]) -> list[Receipt]:
        """Repeats erasures on a restored backup."""
        given = [issued] if isinstance(issued, Receipt | Mapping) else drafts.several(issued, "The receipts", 10**9)
        originals = list(map(as_receipt, given))
        for original in originals:
            self._check_issuer(original)
        replayed = [self._write("erase", partial(receipts.replay, original=original)) for original in originals]
        return self._finish([], replayed, scrub=True)

    def unsuppress(self, name: str, *, scope: Narrowing = None) -> bool:
        """Lets imports take this one name again. Returns whether it was suppressed."""
        request = by_subject(name, scope)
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


def by_subject(subject: object, scope: Narrowing = None, mentions: bool = True) -> Selection:
    arguments.flags(mentions=mentions)
    name = names.name(subject, "The subject")
    if all(unicodedata.category(character) in ("Cc", "Cf", "Zs") for character in name):
        raise InputError(f"The subject {shown(name)} is blank: it has only invisible characters. Give a name.")
    return Selection("subject", (name,), _narrowing(scope), mentions)


def _narrowing(scope: Narrowing) -> str:
    if scope is None:
        return SHARED
    view = View().narrowed(scope)
    if view.wild or view.scope == SHARED:
        raise InputError("The scope has no labels, or has whilom.ANY. Give labels with values, or leave scope out.")
    return view.scope


def _selection(tenant: str, told: Selectors) -> Selection:
    if unknown := told.keys() - Selectors.__optional_keys__:
        raise InputError(
            f"An erasure has no argument {shown(min(unknown))}. Use {', '.join(Selectors.__annotations__)}."
        )
    # A selector given as None is refused, not ignored: with a scope beside it, it would erase that whole scope.
    given = [name for name in ("subject", "records", "session", "origin", "tenant") if name in told]
    scope = _narrowing(told.get("scope"))
    match given:
        case ["subject"]:
            return by_subject(told["subject"], told.get("scope"), told.get("mentions", True))
        case ["records"] if listed := drafts.several(told["records"], "records", limits.BATCH_WRITES):
            return Selection("records", tuple(dict.fromkeys(map(drafts.record_id, listed))), scope)
        case ["session"]:
            return Selection("session", (names.name(told["session"], "The session"),), scope)
        case ["origin"]:
            return Selection("origin", (names.name(told["origin"], "The origin"),), scope)
        case ["tenant"] if told["tenant"] == tenant and scope == SHARED:
            return Selection("tenant")
        case ["tenant"]:
            raise InputError(f"To erase this whole tenant, give its name, {shown(tenant)}, and no scope.")
        case [] if scope != SHARED:
            return Selection("scope", (), scope)
    raise InputError(
        "Say what to erase with just one of subject, records (not empty), session, origin, scope or tenant."
    )
