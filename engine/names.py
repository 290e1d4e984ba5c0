"""Checks on users' strings, and the keys under which names match."""

import hashlib
import re
import unicodedata

from whilom.engine import limits
from whilom.engine.errors import InputError, shown

ENTITY = "e:"
PREDICATE = "p:"

# Longer keys are digested, so that several fit in one index entry on every store.
_KEY_CHARS = 200
# Without these, keys sort the same by code point as in UTF-16. Stores use both orders, and paging needs one.
_UNSORTABLE = re.compile("[\ud7ff\ue000-\uffff]")


def checked(value: object, what: str, limit: int, *, blank: bool = False) -> str:
    """`value`, once it is known to be storable text."""
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string, not {shown(value)}.")
    limits.within(len(value), limit, what, "characters")
    if not blank and not value.strip():
        raise InputError(f"{what} is empty. Give it some text.")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"{what} is not valid Unicode: it has a lone surrogate at position {error.start}. "
                "Decode the text with its real encoding."
            ) from None
    return str.__str__(value)


def name(value: object, what: str, limit: int = limits.NAME_CHARS) -> str:
    """A name or label as it is kept: as told, but trimmed."""
    usual = type(value) is str and len(value) <= limit and value.isascii() and value.strip()
    text = usual or checked(value, what, limit).strip()
    if "\0" in text:
        raise InputError(f"{what} {shown(text)} has a NUL character. Remove it.")
    return text


def fold(text: str) -> str:
    """The form in which spellings of one name are equal."""
    if text.isascii():
        return " ".join(text.lower().split())
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    # Word processors and phones curl an apostrophe as it is typed.
    return " ".join(folded.replace("\u2019", "'").split())


def bounded(key: str) -> str:
    if not key.isascii():
        key = _UNSORTABLE.sub(lambda found: f"\ud7ff{ord(found[0]):x}", key)
    if len(key) <= _KEY_CHARS:
        return key
    return key[: _KEY_CHARS - 31] + hashlib.blake2b(key.encode(), digest_size=16).hexdigest()


def entity_key(text: str) -> str:
    return bounded(ENTITY + fold(text))


def predicate_key(text: str) -> str:
    return bounded(PREDICATE + fold(text))
