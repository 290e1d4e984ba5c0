"""Trust levels. The engine compares them as numbers, and callers see their names."""

from typing import Literal

from whilom.engine.errors import InputError, shown

Trust = Literal["untrusted", "standard", "verified"]

NAMES: tuple[Trust, ...] = ("untrusted", "standard", "verified")
UNTRUSTED, STANDARD, VERIFIED = range(3)


def level(name: object, what: str = "trust") -> int:
    if not isinstance(name, str) or name not in NAMES:
        raise InputError(f"{what} can't be {shown(name)}. Use 'untrusted', 'standard' or 'verified'.")
    return NAMES.index(name)
