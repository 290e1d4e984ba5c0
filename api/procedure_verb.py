"""The verb that writes a procedure, on a memory and on a batch."""

from collections.abc import Iterable
from typing import Unpack

from whilom.engine import drafts, skills
from whilom.engine.drafts import Provenance
from whilom.engine.times import Time
from whilom.submitting import Report, Submitting


class ProcedureVerb(Submitting[Report]):
    def procedure(
        self,
        name: str,
        text: str,
        *,
        steps: Iterable[str] | None = None,
        code: str | None = None,
        uses: Iterable[str] | None = None,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Stores how to do something, as the next version of that name in its scope. `uses` names other procedures."""
        whole = skills.text(skills.checked(text, steps, uses, code))
        return self._submit(drafts.titled(drafts.prose(self._blank("procedure", told), whole, at, about), name))
