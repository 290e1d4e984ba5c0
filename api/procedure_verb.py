"""The verb that writes a procedure, on a memory and on a batch."""

from collections.abc import Iterable
from typing import Unpack

from whilom.engine import drafts
from whilom.engine.drafts import Provenance
from whilom.engine.times import Time
from whilom.submitting import Report, Submitting


class ProcedureVerb(Submitting[Report]):
    def procedure(
        self,
        name: str,
        text: str,
        *,
        at: Time | None = None,
        about: Iterable[str] | None = None,
        **told: Unpack[Provenance],
    ) -> Report:
        """Stores how to do something. In recall, it replaces earlier procedures of that name in its scope."""
        return self._submit(drafts.titled(drafts.prose(self._blank("procedure", told), text, at, about), name))
