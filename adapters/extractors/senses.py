"""Tells a job or a membership from an outing, a call or a boss, which are told with the same verbs.

One "starts at" a shop, "joins" a meeting and "works for" a manager. In doubt there is no claim.
"""

import re

from whilom.adapters.extractors import lexicon, phrases
from whilom.adapters.extractors.kinds import Kinds
from whilom.adapters.extractors.lexicon import listed
from whilom.adapters.extractors.sentences import Sentence, Words, spelt, words_of
from whilom.engine.periods.vocabulary import MONTHS, WEEKDAYS

_BEGAN = re.compile(r"\b(?:started|began|first (?:day|week))(?: \w+ly)?(?P<work> work(?:ing)?)? (?:at|with) (?:the )?$")
_OF_WORK = re.compile(
    r"\b(?:jobs?|roles?|position|career|colleagues?|co-?workers?|team|boss|manager|shifts?|commute|salary|onboarding"
    r"|induction|hired|employ\w+|intern\w*|contract|probation|promot\w+|quit\w*|resign\w+|part-time|full-time|as an?) "
)
_A_JOURNEY = re.compile(
    r"\b(?:then|next(?! (?:week|month|year))|afterwards|finish\w+|end(?:ed|ing)|went|walk\w+|ran|drove|rode|cycl\w+"
    r"|hik\w+|head(?:ed|ing)|flew|looking for|shopping) "
)
_A_DATE = re.compile(rf"\b(?:{'|'.join([*MONTHS, *WEEKDAYS])}|today|yesterday|ago|week|month|year|(?:19|20)\d\d) ")
_OF_A_SITTING = re.compile(
    r"\b(?:late|early|halfway|minutes?|hours?|noon|o'clock|\d{1,4} ?[ap]m"
    r"|for (?:lunch|dinner|breakfast|coffee|drinks?)"
    r"|(?:at|around|about) (?:\d\d?|five|six|seven|eight|nine|ten|eleven))(?: $| (?!(?:last|this|in|of) |\d{4} ))"
)
"""Times that only a visit or a call has."""
_NOTHING_MORE = re.compile(r"(?:(?:now|again|already|too|recently|this morning|last \w+|[^\w\s]) )*")
_GROUPS = listed("""
    academy alliance army association band board cast chapter choir church circle class club co-op cohort collective
    committee community company congregation council crew ensemble federation forum fraternity guild gym league military
    mosque navy network orchestra organisation organization parish party pool program programme society sorority squad
    studio synagogue team temple troupe union group meetup library family firm force
""")
_SITTINGS = listed("call meeting huddle standup stand-up webinar chat session stream queue line game lobby meet")


def is_meant(predicate: str, value: object, sentence: Sentence, kinds: Kinds) -> bool:
    """Whether a claim that was read from the sentence has the sense that it was said in."""
    if predicate not in ("works_at", "member_of") or not (parts := _around(sentence.words, str(value))):
        return True
    before, name, after = spelt(parts[0]), parts[1], spelt(parts[2])
    if predicate == "member_of":
        return not re.search(r"\bjoined (?:\S+ ){0,3}$", before) or _is_a_body(name, after, kinds)
    if re.search(r"\bwork(?:s|ing)? (?:\S+ ){0,4}for $", before):
        return not kinds.is_a_persons_name(name)
    if not (began := _BEGAN.search(before)):
        return True
    if _is_a_sitting(after):
        return False
    return bool(began["work"] or _OF_WORK.search(before + after)) or _is_a_new_job(before, name, after, kinds)


def _around(words: Words, value: str) -> tuple[Words, Words, Words] | None:
    """The words before a value, its own, and those after it."""
    own = [word.text.removesuffix("'s") for word in words_of(value)]
    texts = [word.text.removesuffix("'s") for word in words]
    at = next((at for at in range(len(words)) if own and texts[at : at + len(own)] == own), None)
    return None if at is None else (words[:at], words[at : at + len(own)], words[at + len(own) :])


def _is_a_sitting(after: str) -> bool:
    """Only the same clause counts: not "and the hours are long"."""
    return bool(_OF_A_SITTING.search(re.split(r"(?<!\S)(?:,|and|but|because) ", after)[0]))


def _is_a_new_job(before: str, name: Words, after: str, kinds: Kinds) -> bool:
    """With no word of work, the start must be the whole news, or have a date, and lead nowhere else."""
    if _A_JOURNEY.search(after) or kinds.of_name(name) == "place" or re.search(r"\b(?:we|our) (?:\S+ ){2,3}$", before):
        return False
    return bool(_A_DATE.search(before + after) or _NOTHING_MORE.fullmatch(after))


def _is_a_body(name: Words, after: str, kinds: Kinds) -> bool:
    """Whether what was joined has members, as a club has and a call, a service or a friend hasn't."""
    head = phrases.noun(name)[0] or name
    if _is_a_sitting(spelt(name) + after) or phrases.is_a(head, _SITTINGS):
        return False
    if any(phrases.is_a([word], _GROUPS) for word in head):
        return True
    named = phrases.capitals(head)
    return bool(named) and named[0].text not in lexicon.PRODUCTS and not kinds.is_a_persons_name(named)
