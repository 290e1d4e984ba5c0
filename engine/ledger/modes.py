"""The kinds of write, and how the ledger treats each. All that isn't listed here applies to every write."""

from types import MappingProxyType
from typing import NamedTuple

from whilom.engine.privacy.restriction import Surveyed


class Mode(NamedTuple):
    compares_repeats: bool = False
    """A draft with a known idempotency key is refused if it differs from the record that has the key."""
    refuses_wider_ends: bool = False
    """Ending a fact that holds only in a wider scope is refused, since it would change nothing."""
    corroborates: bool = False
    """An untrusted record counts towards releasing what other authors have also said."""
    lifts_restrictions: bool = False
    """A retraction may have a restriction as its target."""
    checks_declarations: bool = False
    """A draft that a declaration rules out is refused. Other writers leave those out first, with `Ledger.filtered`."""
    groups_aliases: bool = False
    """Aliases that are written together rebuild the facts once. One at a time, each costs a dozen queries."""
    surveyed: Surveyed = MappingProxyType({})
    """For a restriction: what it will hide, which was worked out before the lock was taken."""


DIRECT = Mode(compares_repeats=True, refuses_wider_ends=True, corroborates=True, checks_declarations=True)
"""A caller's own write, such as `set` or `remember`."""

DECIDED = Mode(corroborates=True)
"""What a write policy decided to store. An end of a wider scope's fact is kept, so that it can be shared later."""

IMPORT = Mode(groups_aliases=True)
"""Records from a file. Their keys are digests of their content, and a file can name any author it likes."""

LIFT = Mode(lifts_restrictions=True)
"""The retractions with which `unrestrict` lifts restrictions."""
