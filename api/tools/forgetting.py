"""The tool that erases."""

import hashlib
import json
from typing import Annotated

from pydantic import Field

from whilom.engine.errors import InputError
from whilom.engine.phrases import counted
from whilom.engine.proofs import ErasurePlan, PlanChangedError
from whilom.memory import Memory
from whilom.tools import shown
from whilom.tools.definition import Answer, Json, Label, Name, Tool

_NOT_THE_PREVIEW = (
    "Nothing was erased: the code is not this request's, or the records have changed since the preview. "
    "Call forget without confirm, and show the user the new preview."
)
_ONLY_THIS_SCOPE = "This selects only what is in your scope. Other scopes, wider ones too, may still hold it."


class Forget(Tool):
    """Erase for good, with all that was derived from it. Use it only when the user asks you to forget something; for a
    fact that has changed, use state_fact or end_fact. Give one of subject, records and session. The first call erases
    nothing, and returns a preview with a code. Show the user the preview, and only if they agree, repeat the call with
    the code as `confirm`."""

    tool, needs, effect = "forget", "erase", "erases"

    subject: Name | None = Field(None, description="A person or thing: all in your scope that is by it or names it.")
    records: Annotated[list[Label], Field(min_length=1, max_length=100)] | None = Field(None, description="Their ids.")
    session: Name | None = Field(None, description="A conversation's label.")
    confirm: Label | None = Field(None, description="The preview's code.")

    def run(self, mem: Memory, budget: int) -> Answer:
        selector = self.given("subject", "records", "session")
        if len(selector) != 1:
            raise InputError("Say what to forget with just one of subject, records and session.")
        plan = mem.plan_erasure(**selector)
        answer = _preview(plan, selector) if self.confirm is None else self._erase(mem, plan, selector)
        return answer._replace(notes=[*answer.notes, *[_ONLY_THIS_SCOPE] * _is_partial(mem)])

    def _erase(self, mem: Memory, plan: ErasurePlan, selector: Json) -> Answer:
        if self.confirm != _code(plan) or not plan.records:
            raise InputError(_NOT_THE_PREVIEW)
        try:
            receipt = mem.erase(plan)
        except PlanChangedError:
            raise InputError(_NOT_THE_PREVIEW) from None
        done = {"erased": True, "records": len(plan.records), "receipt": receipt.id, "scrub": receipt.scrub}
        return Answer([], selector, done, [receipt.note])


def _is_partial(mem: Memory) -> bool:
    return bool(mem.scope) or not mem._caller.view.everything


def _preview(plan: ErasurePlan, selector: Json) -> Answer:
    counts = {
        "erased": False,
        "records": len(plan.records),
        "facts_lost": len(plan.own_facts) + len(plan.others_facts),
        "facts_restored": len(plan.restored_facts),
    }
    if not plan.records:
        return Answer([], selector, counts, ["Nothing matches, so there is nothing to erase. Check the spelling."])
    return Answer(
        [shown.record(reached.record) | {"reason": reached.reason} for reached in plan.records],
        selector,
        counts | {"confirm": _code(plan)},
        [f"Nothing is erased yet. Confirming erases {counted(len(plan.records), 'record')}, and can't be undone."],
    )


def _code(plan: ErasurePlan) -> str:
    """It ties a confirmation to what was previewed, with nothing kept on any server."""
    previewed = [plan.tenant, plan.by, plan.values, plan.scope, sorted(plan.ids)]
    return hashlib.sha256(json.dumps(previewed, sort_keys=True).encode()).hexdigest()[:16]
