"""Rules for likes, dislikes, fears and favourites."""

import re
from collections.abc import Iterator

from whilom.adapters.extractors import lexicon, phrases
from whilom.adapters.extractors.lexicon import listed
from whilom.adapters.extractors.rules import Finding, Match, Op, rule
from whilom.adapters.extractors.sentences import Words, spelt
from whilom.adapters.extractors.vocabulary import FAVOURITE
from whilom.engine.values import Literal

_IDLE_VERBS = listed("""
    add admit ask asking be being believe bother bothering break bring check complain disagree disturb do feel get
    getting have having hear interrupt keep know knowing let point say saying see seeing start suggest tell thank think
    thinking try use losing paying repeating waiting wasting
""")
"""Of "I hate to ask" and "I like to think"."""
_OF_THE_TALK = listed("""
    answer approach change draft idea look option part plan point proposal reply response result solution sound
    suggestion version way
""")
_UNIQUE = listed("""
    beach ocean sea outdoors mountain countryside rain snow cold heat sun theater theatre opera gym dark winter summer
    spring autumn fall zoo ballet dentist
""")
_PAIRS = listed("rock_and_roll rhythm_and_blues drum_and_bass fish_and_chips mac_and_cheese macaroni_and_cheese")
_DEGREES = lexicon.OPINIONS | listed("huge massive lifelong long longtime long-time true loyal new")
_LINKS = listed("to with in on at for about out")


def objects(words: Words) -> Iterator[str | Literal]:
    infinitive = spelt(words).startswith("to ")
    while words:
        if words[0].text == "to":
            words = words[1:]
        found, rest = _activity(words) if words and (infinitive or words[0].text.endswith("ing")) else _thing(words)
        # What is liked only "when" or "without" something is not simply liked.
        if not found or re.match(r"(?:or|is|are|was|were|has|have|who|that|which|without|not) ", spelt(rest)):
            return
        if re.match(r"(?:when (?:it|they|you|she|he)|for (?:the|this|that)) ", spelt(rest)):
            return
        if infinitive and not found[0].text.endswith("ing"):
            found = [found[0]._replace(told=phrases.gerund(found[0].text)), *found[1:]]
        yield phrases.thing(found)
        words = phrases.after_joint(rest)
        if infinitive and len(found) > 1 and not spelt(words).startswith("to "):
            # In "to eat fish and chips", what follows is no verb.
            return


def _thing(words: Words) -> tuple[Words, Words]:
    lead = re.match(r"(?:all (?:(?:kinds|types|sorts) of )?(?!the |of )|the (?:taste|flavou?r) of )?", spelt(words))
    words = words[lead[0].count(" ") :] if lead else words
    found, rest = phrases.noun(words)
    if len(found) == 1 and lead and lead[0] and phrases.number(found[0].text):
        return (), rest
    if phrases.plain(words[:3]) in _PAIRS:
        return words[:3], words[3:]
    if not found or phrases.is_a(found, _OF_THE_TALK) or found[0].text in ("one", "option", "version", "plan"):
        return (), rest
    if words[0].text == "the" and found[0].text in ("color", "band", "movie", "film", "show", "book", "game"):
        return found[1:], rest
    definite = words[0].text == "the" and not phrases.is_name(found) and not phrases.is_a(found[-1:], _UNIQUE)
    return () if definite else found, rest


def _activity(words: Words) -> tuple[Words, Words]:
    """A verb with its object: "listening to jazz"."""
    if re.match(r"be(?:ing)? (?:outdoors|outside|alone|late|active) ", spelt(words)):
        return words[:2], words[2:]
    if words[0].text in _IDLE_VERBS or not phrases.noun(words[:1])[0]:
        return (), words
    start = 1 + (len(words) > 1 and words[1].text in _LINKS)
    own = re.match(r"(?:my (?:own )?)?", spelt(words[start:]))
    found, rest = phrases.noun(words[start + (own[0].count(" ") if own else 0) :])
    if found and spelt(rest).startswith("about ") and (topic := phrases.noun(rest[1:]))[0]:
        rest = topic[1]
    if found:
        return words[: len(words) - len(rest)], rest
    if start == 2 and words[1].text == "out":
        return words[:2], words[2:]
    needs_more = words[0].text in ("go", "going", "make", "making", "take", "taking", "spend", "spending", "listen")
    pointed = len(rest) < len(words) - start or re.match(r"\S+ (?:into|about|to|myself) ", spelt(words))
    return () if needs_more or pointed else words[:1], words[1:]


@rule(
    r"(?:ever )?(?:like|love|enjoy|adore)|am (?:into|fond of|passionate about|obsessed with|crazy about|keen on)"
    r"|have a passion for|am a sucker for"
    r"|am an? (?:\S+ )?(?:fan|lover) of"
)
def _likes(match: Match) -> Iterator[Finding]:
    for liked in objects(match.rest):
        if match.statement.mood == "denied":
            yield from _taste("dislikes", "likes", liked)
        else:
            yield from _taste("likes", "dislikes", liked)


@rule(
    r"(?:ever )?(?:hate|dislike|detest|despise|loathe)|can not (?:stand|bear)|have never (?:liked|enjoyed)"
    r"|my least favorite \w+ is"
)
def _dislikes(match: Match) -> Iterator[Finding]:
    for disliked in objects(match.rest):
        yield from _taste("dislikes", "likes", disliked)


@rule(r"care for")
def _cares(match: Match) -> Iterator[Finding]:
    """Only its denial is about taste."""
    if match.statement.mood == "denied":
        yield from _likes.read(match)


@rule(r"am (?:\w+ly |very )?(?:afraid|scared|terrified|frightened) of|have an? (?:\w+ )?(?:fear|phobia) of")
def _fears(match: Match) -> Iterator[Finding]:
    # "I'm afraid of breaking the build" is a worry of the moment.
    yield from (Finding("add", "fears", value) for value in objects(match.rest) if not re.match(r"\w+ing ", str(value)))


@rule(r"prefer")
def _prefers(match: Match) -> Iterator[Finding]:
    yield from (Finding("add", "prefers", value) for value in objects(match.rest))


def _taste(predicate: str, opposite: str, value: str | Literal) -> Iterator[Finding]:
    yield Finding("add", predicate, value)
    yield Finding("end", opposite, value, if_known=True)


@rule(r"am an?(?: big| huge| massive| avid| lifelong| die-?hard)?(?=(?: \S+){1,3} (?:fan|lover) )")
def _fan(match: Match) -> Iterator[Finding]:
    found = phrases.noun(match.rest)[0]
    if len(found) > 1 and found[-1].text in ("fan", "lover") and found[0].text not in _DEGREES:
        yield Finding("add", "likes", phrases.thing(found[:-1]))


@rule(
    r"my (?:all-time |all time |two |three )?favorite (?:(?:kind|type|sort|genre) of )?"
    r"((?:\w+ )?\w+?)(?: to \w+| of all time)? (is|are)"
)
def _favourite(match: Match) -> Iterator[Finding]:
    words = match.rest[1:] if phrases.told(match.rest[:1]) == "the" else match.rest
    yield from _favourites(match.groups[0], list(objects(words)), several=match.groups[1] == "are")


@rule(r"(?=(?:\S+ ){1,5}(?:is|are) my (?:favorite|preferred) (?:\w+ ){0,2}(?:of all time )?$)\S+")
def _favourite_last(match: Match) -> Iterator[Finding]:
    words = match.statement.words
    verb = next(at for at, word in enumerate(words) if word.text in ("is", "are"))
    found, rest = phrases.noun([words[0]._replace(told=words[0].text), *words[1:verb]])
    if found and not rest:
        named = verb > 1 and phrases.is_name(words[:verb])
        value = phrases.told(words[:verb]) if named else phrases.literal(found)
        kind = phrases.plain(words[verb + 3 :]).removesuffix("of all time").strip() or "thing"
        yield from _favourites(kind, [value], several=words[verb].text == "are")


def _favourites(kind: str, values: list[str | Literal], *, several: bool) -> Iterator[Finding]:
    kind = phrases.singular(kind).replace("movy", "movie") if several else kind
    if kind in ("thing", "one", "part", "way") or kind in _OF_THE_TALK:
        yield from (Finding("add", "likes", value) for value in values if kind == "thing")
        return
    if kind in ("hobby", "pastime"):
        yield from (Finding("add", "hobby", value) for value in values)
        return
    op: Op = "add" if several or len(values) > 1 else "set"
    yield from (Finding(op, FAVOURITE + kind.replace(" ", "_"), value) for value in values)


RULES = (_prefers, _likes, _dislikes, _cares, _fears, _fan, _favourite, _favourite_last)
