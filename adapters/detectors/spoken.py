"""Finds a secret as people pass one on in a chat: beside a user's name, or some words away from what it is called."""

import re
from collections.abc import Iterator

from whilom.adapters.detectors import labelled, values
from whilom.engine.privacy.minimisation import Found

SIGN = r"log(?:ged)?\ in|sign\ in|\bp:|clave|combination|门禁"
"""What each pattern here needs one of, beyond the words that other detectors need."""

_VALUE = r"""["'`]?(?P<value>[^\s"'`/:,;=()]{7,100}?)["'`]?"""
_ENDS = r"(?=[.,;)]?[ \t]*(?:$|[\n\r])|[.,;]\ |\ (?:and|but|so|if|btw|lol|to\ (?:get|log|sign))\b)"
_WHICH = r"""(?:\ (?:that\ )?(?:i|you|we|he|she|they)(?:\ [\w'\u2019]{1,20}){1,4}?
    | \ for(?:\ [\w.-]{1,30}){1,4}? | \ again | \ is\ the\ same(?:\ as\ \w{1,20}(?:\ time)?)?)"""
"""As in "the password you need". A noun there, as in "the password manager", would make it something else."""
_IS = r"(?:\ (?:is|was|(?:should|must|would)\ be)|[,.?]\ it(?:['\u2019]?s|\ is|\ was)|\ ?:):?\s{1,3}"
_GIVING = r"\b(?:here['\u2019]?s|here\ is|use|try)\ (?:the|my|your|our|this)\ (?:\w{1,20}\ )?"
_USER = r"[\w.@+-]{2,80}"
_PASSWORD = rf"(?:{values.PASSWORD})"
_PASSWORDS = [
    rf"(?:\b(?:the|my|your|our|new)\ (?:\w{{1,20}}\ )?|^){_PASSWORD}{_WHICH}?{_IS}",
    rf"{_PASSWORD}\ is\ the\ same(?:\ as\ \w{{1,20}}(?:\ time)?)?,\ ",
    rf"(?:{_GIVING}|\bnew\ ){_PASSWORD}{_WHICH}?[,.]?\s{{1,3}}",
    rf"\b(?:log-?in|cred(?:ential)?s)(?:\ details)?{_WHICH}?(?:\ (?:is|are):?|:)\ {_USER}(?:\ ?/\ ?|:)",
    rf"\b(?:log(?:ged)?|sign)\ in\ (?:with\ \S{{1,80}}@{_USER}\ and|as\ {_USER}\ with)\ ",
    rf"\b(?:u:|user(?:name)?:?|usuario:?)\ {_USER},?\ (?:p:|pass|clave:?)\ ",
    r"\bwi-?fi(?:\ is\ \S{1,40})?\ (?:key|code|pass)(?:\ is|:)?\ ",
]
_KEY = r"(?:(?:api|access|secret|auth)[\ _-]?(?:key|token))"
_KEYS = [rf"{_KEY}{_WHICH}(?:{_IS}|,\ )", rf"{_GIVING}(?:{_KEY}|token){_WHICH}?[,.:]?\s{{1,3}}"]
_PATTERNS = [
    (kind, re.compile(rf"(?:{lead}){_VALUE}{_ENDS}", re.VERBOSE | re.IGNORECASE))
    for kind, leads in (("password", _PASSWORDS), ("key", _KEYS))
    for lead in leads
]
_PATTERNS.append(("key", re.compile(rf"(?ix)(?<!\S){_VALUE}\ is\ (?:the|my|your|our)\ (?:\w{{1,20}}\ )?{_KEY}{_ENDS}")))
_OF_A_LOCK = re.compile(
    rf"""(?ix) (?: \b(?:door|gate|(?:my|our|house)\ alarm|garage|lock\ ?box|padlock|keypad|unlock)\ (?:code|combination)
        | \bcombination\ (?:to|for)\ (?:the|my|our)\ (?:\w{{1,20}}\ )?(?:safe|lock|padlock) | türcode | 门禁密码 )
    (?:\ (?:is|ist)(?:\ now)?|['\u2019]s|:|是)?\ ? (\d{{4,8}}|\d\d(?:-\d\d){{2,3}}) (?:(?=[\#!\u3002\uff0c])|{_ENDS})"""
)
_RANDOM = re.compile(r"(?a)(?=.*[A-Za-z]\d+[A-Za-z])[\w+.-]{20,}")
_NAMES_A_THING = re.compile(r"\.\w|^[a-z]+(?:[-_][a-z\d]+)+$|(?i:^(?:office|microsoft|dynamics|windows)\d{1,3}$)")
"""A file, a host or a product."""


def found(text: str) -> Iterator[Found]:
    for kind, pattern in _PATTERNS:
        for match in pattern.finditer(text):
            value = match["value"]
            if values.is_given(value) and (_is_a_key(value, match[0]) if kind == "key" else _is_a_password(value)):
                yield Found(*match.span("value"), kind)
    yield from (Found(*match.span(1), "password") for match in _OF_A_LOCK.finditer(text))


def _is_a_key(value: str, said: str) -> bool:
    is_a_cursor = labelled.is_cursor(said.partition("token")[0] + "token")
    return bool(_RANDOM.fullmatch(value)) and values.is_key(value, or_slug=False) and not is_a_cursor


def _is_a_password(value: str) -> bool:
    """With the words so loose, it needs small letters and a digit, and no look of another thing."""
    mixed = re.search("[a-z]", value) and re.search(r"\d", value)
    return bool(mixed) and values.is_unlike_a_word(value) and not _NAMES_A_THING.search(value)
