"""What is known of English without a model: words that carry no meaning, and other words for a relation."""

from collections import defaultdict
from collections.abc import Set
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from whilom.queries.recall.index import terms
from whilom.queries.recall.index.terms import listed

PREPOSITIONS = listed("of to in on at by for with about from as into under within across among through per up out over")
DETERMINERS = listed("a an the this these those my our your his her its their all any some each every either both")
AUXILIARIES = listed("is are was were am do does did has have had will")
STOP = terms.STOP | PREPOSITIONS | DETERMINERS | listed("s t d ve re ll m one ones whether")
TITLES = listed("""mr mrs ms miss dr prof professor sir dame lord lady general colonel major captain admiral father
    senator president governor saint st jr sr inc ltd llc corp co gmbh plc""")
NICKNAMES = dict(
    pair.split(":")
    for pair in listed("""bill:william billy:william bob:robert bobby:robert dick:richard rick:richard jim:james
    jimmy:james joe:joseph mike:michael tom:thomas tony:anthony chuck:charles charlie:charles jack:john dave:david
    steve:steven ted:edward teddy:theodore andy:andrew nick:nicholas liz:elizabeth beth:elizabeth kate:katherine
    peggy:margaret maggie:margaret sue:susan jenny:jennifer becky:rebecca bernie:bernard hank:henry larry:lawrence""")
)


def stem(word: str) -> str:
    return next(iter(terms.terms(word)), word)


def root(word: str) -> str:
    """A stem that "owner" shares with "owns", and "editor" with "edited"."""
    found = stem(word)
    return found[:-2] if len(found) > 4 and found.endswith(("er", "or")) else found


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


BEGINNING = stems("""join become start begin move switch upgrade downgrade promote appoint elect hire take took enter
    sign transfer change pick inherit sworn assume""")
ENDING = stems("leave stop end quit resign retire lose cease finish step cancel hand")
EMPTY = stems("""tell give show list name find know remind please currently current now today still ever
    right back really actually exactly specific exact different distinct separate altogether overall time year date day
    period duration point moment career history number count amount kind type sort thing serve hold get go come belong
    locate situate consider recognize associate base refer receive happen use make see likely main primary
    everyone everybody everything anyone anybody someone somebody person people individual entity new
    annual yearly official part term tenure stint spell whoever sit spend occupy week month total""")
LIGHT = EMPTY | BEGINNING | ENDING
"""A question means the same without these, though one of them may still name a predicate."""
VERBS = BEGINNING | ENDING | stems("serve hold get go come belong locate receive happen give tell show find")
CLASSES = stems("""company firm organization organisation business institution account customer client team group band
    city town country nation state place product project plan office man woman member employee staff
    colleague guy folk user item""")
"""Nouns that often say only what kind of thing a name or an answer is."""
ROLES = stems("is_a type kind office position title role job occupation profession rank party")
"""A predicate with one of these has values that stand for their subjects, as "the President" does."""

STATES = listed(
    "located based situated headquartered stationed employed enrolled assigned subscribed affiliated hosted"
)
"""Participles that say where something is, and not what it once did."""
YES, NO = (True, "yes", "true"), (False, "no", "false", "none", "never")
NEGATIONS = listed("not no non never doesn don isn cannot")
_QUALIFIERS = (
    NEGATIONS,
    *map(listed, ("former formerly previous previously prior past ex", "next future planned", "desired target")),
    *map(
        listed,
        ("deputy", "vice", "assistant", "acting interim", "backup", "step", "dream", "max maximum", "min minimum"),
    ),
)
"""Words that make a predicate another one, as a deputy director is no director. Those of a set mean the same."""
_OF_A_PLACE = listed("where city town country place address")
_RATES = tuple(map(stems, ("year yearly annual", "quarter quarterly", "month", "week", "day daily", "hour")))


class Sense(NamedTuple):
    """A word's place in one line of `relations.txt`."""

    relation: int
    kind: str
    of_object: bool
    """It names the object, or says what the object does."""
    is_verb: bool
    only_asks: bool


@cache
def _senses() -> dict[str, list[Sense]]:
    found = defaultdict(list)
    lines = Path(__file__).with_name("relations.txt").read_text(encoding="utf-8").splitlines()
    for relation, line in enumerate(line for line in lines if line and not line.startswith("#")):
        kind, *columns = line.split("|")
        for column, entries in enumerate(columns):
            for entry in entries.split():
                key = " ".join(map(stem, entry.rstrip("*").split("_")))
                found[key].append(Sense(relation, kind.strip(), column % 2 == 0, column > 1, entry.endswith("*")))
    return dict(found)


def senses(*stemmed: str) -> list[Sense]:
    """Those of one word, or of a phrase, given as stems."""
    return _senses().get(" ".join(stemmed), [])


def change(stemmed: set[str]) -> Literal["start", "end"] | None:
    return "end" if stemmed & ENDING else "start" if stemmed & BEGINNING else None


def is_another_thing(name: tuple[str, ...], said: Set[str], unread: Set[str]) -> bool:
    """Whether a predicate's words rule it out for a question that has the words `said`.

    `unread` has the stems of those that aren't part of a name, a date or a cue.
    """
    if any(not same.isdisjoint(name[:-1]) and same.isdisjoint(said) for same in _QUALIFIERS):
        return True
    if (name[-1:] == ("law",) and "law" not in said) or (name[-1:] == ("with",) and said & _OF_A_PLACE):
        return True
    own, asked = ({rate for rate in _RATES if rate & stemmed} for stemmed in (set(map(stem, name[:-1])), unread))
    return bool(own and asked and own.isdisjoint(asked))


def is_known(word: str) -> bool:
    found = stem(word)
    return word in STOP or found in LIGHT or found in CLASSES or bool(senses(found))
