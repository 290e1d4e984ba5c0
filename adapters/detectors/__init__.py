"""Finds secrets and personal data in text.

A cut can't be undone, so a secret is found only where its format or the words around it leave no doubt. Libraries are
imported only when a text has something that they could match. Every pattern takes time in proportion to the text.

It may use the engine.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from whilom.adapters.detectors import cards, keys, labelled, long_secrets, personal, placed, spoken, values
from whilom.engine.privacy.minimisation import Found

_SECRET_SIGN = re.compile(
    rf"""(?x) pass|pw|secret|key|token|://|bearer|basic\ |cv[vc]|code|phrase|words|seed|wallet|mnemonic|otp|\ -[-a-z]
    | identified|securestring|geheimzahl|prüfnummer|cryptogramme|暗証|código|cred|log-?in|zugangs|identifiants
    |验证码|pas+wo?r|p/w|ps[wk]|auth|sqlplus|jdbc:|@tcp|net\ user|{spoken.SIGN}
    |{values.FOREIGN_PASSWORD}"""
)
_LONG_RUN = re.compile(r"[\w+/=.:-]{20}")
_FOUR_DIGITS = re.compile(r"\d{4}")


class Detectors:
    def in_text(
        self, text: str, kinds: Collection[str], regions: Collection[str], *, name: bool, field: str
    ) -> Iterable[Found]:
        found = list(_secrets(text, field, name=name)) if "key" in kinds and _may_hold_a_secret(text) else []
        for kind, find in personal.FINDERS.items():
            if kind in kinds:
                found += (Found(*span, kind) for span in find(text))
        if "phone" in kinds and not (name and text.isdigit()):
            found += (Found(*span, "phone") for span in personal.phones(text, regions))
        return found

    def of_field(self, field: str, value: str, kinds: Collection[str]) -> str | None:
        if "key" not in kinds:
            return None
        field = field[-60:]
        if long_secrets.is_called_one(field, value):
            return "password"
        if value.isdigit() and any(cards.spans(value, field)):
            return "card"
        return labelled.kind_of_field(field, value)


def is_region(code: str) -> bool:
    import phonenumbers

    return code in phonenumbers.SUPPORTED_REGIONS


def _may_hold_a_secret(text: str) -> bool:
    """Most texts don't, and cost only these searches."""
    lowered = text.lower()
    if _SECRET_SIGN.search(lowered) or (len(text) >= 20 and _LONG_RUN.search(text)):
        return True
    return bool(_FOUR_DIGITS.search(text) and ("pin" in lowered or cards.DIGITS.search(text)))


def _secrets(text: str, field: str, *, name: bool) -> Iterator[Found]:
    yield from (Found(*span, "card") for span in cards.spans(text, field, name=name))
    yield from (Found(*span, "password") for span in placed.spans(text))
    yield from () if name else (Found(*span, "password") for span in long_secrets.spans(text))
    yield from () if name else spoken.found(text)
    signed = {position for span in keys.signed_links(text) for position in range(*span)}
    for start, end in keys.spans(text):
        # A cursor is often a JWT.
        cursor = text.startswith("eyJ", start) and labelled.is_cursor(text[max(start - 60, 0) : start] or field)
        if start not in signed and not cursor:
            yield Found(start, end, "key")
    yield from (one for one in labelled.found(text, name=name) if one.kind != "key" or one.start not in signed)
