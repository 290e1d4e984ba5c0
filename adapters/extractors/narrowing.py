"""The words after a phrase that narrow it. Someone who hates dogs on trains may well love dogs."""

import re

from whilom.adapters.extractors import phrases
from whilom.adapters.extractors.sentences import Words, spelt

_LINK = re.compile(
    r"(?:such as|except(?: for)?|next to|close to|about|above|across|after|against|along|around|at|before|behind|below"
    r"|beside|between|by|during|for|from|in|inside|into|like|near|on|outside|over|through|to|under|with|without) "
    r"(?:my (?:own )?|no )?"
)
_EXAMPLES = ("such", "except", "like")
_MANNER = re.compile(r"(?:alone|badly|early|indoors|outdoors|outside|together) (?=$|, |and )")
_ASIDE = re.compile(
    r"(?:a ?lot|(?:(?:very|so|way|too) )*much|at all|at times|with a passion|in general|in particular|to death|to bits"
    r"|for sure|for real|like crazy|like nothing else|above all|(?:the )?(?:most|best)(?: of all)?|of course|either"
    r"|more than (?:anything|life)(?: \S+)*|from time to time|in the world|by the way"
    r"|though|myself|especially(?: \S+)*|yum) "
)
"""These say how strongly, and not of what."""
_LONGEST = 12


def extended(found: Words, rest: Words) -> tuple[Words, Words]:
    """The phrase with as much of what narrows it as can stand alone, and what is left."""
    while not _ASIDE.match(spelt(rest)):
        after = rest[1:] if _MANNER.match(spelt(rest)) else _past_link(rest)
        if not 0 < (taken := len(rest) - len(after)) <= _LONGEST - len(found):
            break
        found, rest = [*found, *rest[:taken]], after
    return found, rest


def is_whole(rest: Words) -> bool:
    """Whether the words that are left could not narrow the phrase before them."""
    while aside := _ASIDE.match(spelt(rest)):
        rest = rest[aside[0].count(" ") :]
    return not rest or not rest[0].text[0].isalnum() or rest[0].text == "and"


def narrows(text: str, wider: str) -> bool:
    """As "dogs on trains" narrows "dogs"."""
    tail = text.removeprefix(f"{wider} ") + " "
    return text.startswith(f"{wider} ") and bool(_LINK.match(tail) or _MANNER.match(tail) or tail.startswith("that "))


def is_narrowed(text: str) -> bool:
    return any(narrows(text, text[: gap.start()]) for gap in re.finditer(" ", text))


def with_purpose(found: Words, rest: Words) -> Words:
    """A workplace with what it does: "a company that makes shoes", "a school for the blind"."""
    link = re.match(r"(?:that|which) (?:makes|sells|builds|serves|repairs|designs|provides) |for (?=the )", spelt(rest))
    what, after = phrases.noun(rest[link[0].count(" ") :]) if link else ((), rest)
    timed = phrases.plain(what[-1:]) in ("summer", "winter", "moment", "money", "being", "season")
    return [*found, *rest[: len(rest) - len(after)]] if what and not timed and is_whole(after) else found


def _past_link(words: Words) -> Words:
    """The words after a preposition and its nouns, or all of them if it has none."""
    if not (link := _LINK.match(spelt(words))):
        return words
    found, rest = phrases.noun(words[link[0].count(" ") :])
    if not found or re.match(r": \d", spelt(rest)):
        return words
    return past_others(found, rest, listing=words[0].text in _EXAMPLES)


def past_others(found: Words, rest: Words, *, listing: bool = False) -> Words:
    """The words after the nouns that are joined to one, and so share its verb or preposition."""
    while rest and (rest[0].text == "and" or (rest[0].text == "," and listing)):
        following = phrases.after_joint(rest)
        other, after = phrases.noun(following)
        # In "tea in the morning and wine at night", the wine is an item of its own.
        if not other or not is_whole(after) or phrases.is_action(following):
            break
        if phrases.is_gerund(other[0].text) and not phrases.is_gerund(found[0].text):
            break
        rest = after
    return rest
