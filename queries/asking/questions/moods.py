"""Questions about what is possible, required, wished for, planned or supposed, which a plain fact doesn't answer.

`works_at` says nothing of where Anna can work. Only a predicate in the same mood does, such as `can_work_at`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from whilom.queries.recall.index.terms import listed

_TO_DO = r"to(?= (?!(?:the|an?|my|our|his|her|their|its)\b)[a-z])"
_SKILLS = ("speak", "play")
"""One who can do these does."""
_NO_POSSIBILITY = re.compile(
    r"\b(?:can|could|may|would|will) (?:you|someone|anyone|somebody|anybody)\b"
    r"|\b(?:can|could|may) (?=(?:i|we|one) (?:find|reach|contact)\b|.*\bbe (?:found|located|reached|seen|watched)\b)"
    r"|\b(?:does|did|is|was|has|of|to|with|for|by|in) may\b|\bmay(?=['\u2019]|\W*$)"
    rf"|\bcan (?=.*\b(?:{'|'.join(_SKILLS)})\b(?! (?:to|with|for|at|in|on)\b))"
)
"""Requests, ways of asking where something is, the name May, and skills."""
_SUPPOSITION = re.compile(
    r"(?:^|[.!?] )\W*(?:(?:now|and|but|so|just)\W+)?"
    r"(?:suppos(?:e|ing)|imagine|assum(?:e|ing)|pretend|let.s (?:say|suppose|assume)|hypothetically|what if"
    r"|if(?! you| possible| i may))\b"
)


class Mood(NamedTuple):
    wording: re.Pattern[str]
    """In a question. Its group `verb` is a word that may itself be the predicate, as in "What does Tom want?"."""
    markers: frozenset[str] = frozenset()
    """Words that put a predicate's name in this mood, if they come before its last."""
    hints: frozenset[str] = frozenset()
    """Other words of a predicate that can answer it."""

    def is_answered_by(self, name: Sequence[str]) -> bool:
        return not (self.markers | self.hints).isdisjoint(name)


def _mood(wording: str, markers: str = "", hints: str = "") -> Mood:
    return Mood(re.compile(rf"\b(?:{wording})\b"), listed(markers), listed(hints))


_WISH = _mood(
    rf"(?:want|wish|hop|dream|aim)(?:e?[sd]?|ing) {_TO_DO}|(?<=['\u2019])d(?=\b.*\b(?:like|love|prefer) to\b)"
    r"|would(?=\b.*\b(?:like|love|prefer|rather)\b)|(?P<verb>want(?:s|ed)?)",
    "wants wishes hopes",
    "want wanted wish wishlist desired desires target goal dream would preferred prefers",
)
_PLAN = _mood(
    rf"(?:plan(?:s|ned|ning)?|intend(?:s|ed|ing)?) {_TO_DO}|planning on|thinking (?:of|about)|(?P<verb>considering)",
    "plans intends planning considering",
    "planned next future",
)
_DUTY = _mood(
    rf"must|should|shall|ought|(?:ha(?:ve|s|d)|got|need(?:s|ed)?|supposed|required|obliged|meant) {_TO_DO}",
    "must should",
    "need needs required requires due deadline",
)
_POSSIBILITY = _mood(
    rf"can(?!['\u2019]t)|could|may|(?:able|allowed|permitted|eligible|authori[sz]ed) {_TO_DO}",
    "can may could able",
    "allowed allows permitted permission permissions eligible authorized authorised access max maximum limit",
)
_SUPPOSED = _mood(rf"would|might|(?:un)?likely {_TO_DO}")
_MOODS = (_WISH, _PLAN, _DUTY, _POSSIBILITY, _SUPPOSED)
_LIKE_TO = re.compile(r"\b(?:like|love|prefer) to\b")


def read(sentence: str, before: str) -> tuple[Mood | None, list[tuple[int, int]]]:
    """The mood of a question in lower case, and the places of the words that only show it.

    `before` is the text that leads up to it.
    """
    if _SUPPOSITION.search(before):
        return _SUPPOSED, []
    plain = _NO_POSSIBILITY.sub(lambda found: " " * len(found[0]), sentence)
    for mood in _MOODS:
        if found := mood.wording.search(plain):
            liking = _LIKE_TO.finditer(plain) if mood is _WISH else ()
            return mood, [] if found.lastgroup else [each.span() for each in (found, *liking)]
    return None, []


def of_predicate(name: Sequence[str]) -> Mood | None:
    """As `wants_to_visit` is in the mood of a wish."""
    return next((mood for mood in _MOODS if not mood.markers.isdisjoint(name[:-1]) and name[-1] not in _SKILLS), None)
