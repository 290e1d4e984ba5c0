"""From a question to its answer, in the steps between which a model may run."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from whilom.engine.model.errors import LimitError
from whilom.engine.timeline.coverage import Span
from whilom.queries.asking.answers import Found, nothing
from whilom.queries.asking.graph import Graph
from whilom.queries.asking.questions import anchors, dated, english, intent, linking
from whilom.queries.asking.questions.affinity import Affinities, Vectors, spoken
from whilom.queries.asking.questions.composing import Composer
from whilom.queries.asking.questions.directory import Listing
from whilom.queries.asking.questions.paths import Search
from whilom.queries.asking.questions.plans import Plan, Weigher
from whilom.queries.asking.questions.reading import SELF, Reading, Unclear
from whilom.queries.asking.questions.surroundings import Surroundings

_MOST_WORDS, _MOST_PREDICATES, _MOST_ANSWERS = 80, 2_000, 3
_TIED, _TOLD_APART, _CLOSE = 0.03, 0.04, 0.25
NO_NAME = "The question names nothing that is stored."


class Context(NamedTuple):
    now: int
    present: int
    """What "last year" is counted from."""
    given: Span | None
    utc_offset: int | None
    selves: Sequence[str]


class Option(NamedTuple):
    """One reading of the question, with its answer."""

    loss: float
    found: Found
    asked_for: str | None
    """The noun in "Which city…?"."""


class Question:
    def __init__(self, text: str, listing: Listing, context: Context) -> None:
        self._text, self._listing, self._context = text, listing, context
        self._said = linking.tokens(text) if listing and len(text) < 20 * _MOST_WORDS else []
        self._said = self._said if len(self._said) <= _MOST_WORDS else []
        self._candidates = [found for found in linking.candidates(self._said, listing) if found.keys]

    @property
    def may_have_an_answer(self) -> bool:
        """It is quick, and needs no transaction."""
        return bool(self._candidates) or any(
            word.text in SELF or intent.needs_no_name(word.text) for word in self._said
        )

    def to_embed(self) -> list[str]:
        words = [token.text for token in self._said if not (token.is_stop or token.capital) and token.text.isalpha()]
        words = [word for word in words if english.stem(word) not in english.LIGHT]
        predicates = list(self._listing.predicates())[:_MOST_PREDICATES]
        return [*words, *(spoken(name) for key in predicates for name in key[2:].split("/"))] if words else []

    def reading(self, around: Surroundings) -> Reading:
        phrases = intent.time_phrases(self._text, self._context.present, self._context.utc_offset)
        return Reading(self._text, self._said, self._candidates, phrases, around, self._context.selves)

    def options(self, graph: Graph, vectors: Vectors) -> list[Option]:
        """The best reading, and those that are nearly as good."""
        around = Surroundings(graph, self._listing)
        reading = self.reading(around)
        affinities = Affinities(reading.words, graph.schema, vectors)
        composer = partial(Composer, reading=reading, around=around, now=self._context.now, given=self._context.given)
        # A plural may want both of two lists, as "siblings" does, so no likeness can choose between them.
        asked = (word for word in reading.words if word.part == "asked" and word.text != "where" and not word.is_plural)
        asked_for = next((word.text for word in asked), None)
        try:
            anchored = self._anchored(reading, around, vectors)
            plans = _plans(reading, around, affinities)
            options = [Option(plans[0].loss, composer(plans[0]).answer(anchored), asked_for)]
        except Unclear as cause:
            plan = None if reading.lacks_the_asker or reading.intent.mood else dated.plan(reading, around, affinities)
            return [Option(0, composer(plan).in_the_period() if plan else nothing(str(cause)), None)]
        for plan in plans[1:_MOST_ANSWERS]:
            if plan.loss - plans[0].loss < (_CLOSE if asked_for and _extends(plan, plans[0]) else _TIED):
                with suppress(Unclear, LimitError):
                    options.append(Option(plan.loss, composer(plan).answer(anchored), asked_for))
        return options

    def _anchored(self, reading: Reading, around: Surroundings, vectors: Vectors) -> anchors.Anchored | None:
        if reading.intent.clause is None:
            return None
        found = anchors.find(reading, around, Affinities(reading.clause_words, around.graph.schema, vectors))
        if found and reading.intent.clause.relation != "during":
            reading.anchor_ways = {found.way, found.way.back}
            if found.far and not found.far.places and not reading.mentions:
                reading.mentions = [found.far._replace(places=found.near.places)]
        # Beside a date, a clause that names nothing only says more about it.
        if found is None and (reading.intent.period is None or any(m.firm for m in reading.clause_mentions)):
            raise Unclear("No stored fact gives the time that the question means.")
        return found


def _plans(reading: Reading, around: Surroundings, affinities: Affinities) -> list[Plan]:
    """The plans that fit, best first, each reading once."""
    if reading.lacks_the_asker:
        raise Unclear("No fact is about whoever asks. Give asker, or ask from their scope.")
    if "unanswerable" in reading.cues or reading.has_alternatives:
        raise Unclear("That is not a kind of question that a query can answer.")
    search = Search(reading, around, affinities)
    weigher = Weigher(reading, around, affinities, search)
    of_everything = reading.intent.bound or reading.cues & {"greatest", "least", "sum"}
    starts = [*reading.mentions, *([None] if of_everything and not any(m.firm for m in reading.mentions) else [])]
    if not starts:
        raise Unclear(NO_NAME)
    weighed = (weigher.plan(path) for start in starts for path in search.paths(start))
    distinct: dict[object, Plan] = {}
    fitting = (plan for plan in weighed if plan and reading.suits_its_mood(plan.ways))
    for plan in sorted(fitting, key=lambda plan: plan.loss + _crowd(plan, around)):
        ways = plan.ways
        # With two names, the same facts can be walked from either.
        distinct.setdefault(
            tuple(sorted(way.predicate for way in ways)) if plan.ties else (plan.path.start, ways), plan
        )
    if not distinct and reading.intent.mood:
        raise Unclear("It asks what can, should or might be, and no stored fact says that.")
    if not distinct:
        raise Unclear("No stored facts lead from the question's names to what it asks for.")
    return list(distinct.values())


def _crowd(plan: Plan, around: Surroundings) -> float:
    """Of two names to start from, the one with fewer facts is the quicker."""
    start, way = plan.path.start, plan.path.moves[0].way
    claims = sum(around.ways(key)[way] for key in start.keys) if start and plan.ties else 0
    return _TIED * math.log10(1 + claims)


def _extends(one: Plan, other: Plan) -> bool:
    """Whether one path is the other with a further step, which the word that is asked for calls for."""
    further = max(one.path.moves, other.path.moves, key=len)[-1].word
    if further is None or further.part != "asked":
        return False
    pairs = zip(one.path.moves, other.path.moves, strict=False)
    return one.path.start == other.path.start and all(move.way == same.way for move, same in pairs)


def to_tell_apart(options: Sequence[Option]) -> list[str]:
    """The texts whose vectors `chosen` can use."""
    return [text for option in options for text in _sample(option)] if len(options) > 1 else []


def _sample(option: Option) -> list[str]:
    values = option.found.answer.values
    return [option.asked_for, str(values[0])[:200]] if option.asked_for and values else []


def _differ(one: Found, other: Found) -> bool:
    """One son and one daughter are not one child."""
    is_a_total = one.answer.query is not None and one.answer.query.returns in ("count", "sum")
    own, others = set(one.answer.facts), set(other.answer.facts)
    return one.answer.values != other.answer.values or bool(is_a_total and own - others and others - own)


def chosen(options: Sequence[Option], vectors: Vectors) -> Found:
    """Of close readings, the one whose answer is most like what was asked for: Lisbon is a city, and Portugal isn't."""
    tied = [option for option in options if option.loss - options[0].loss < _TIED]
    if not (answered := [option for option in options if option.found.answer.values]) or (
        not any(option.found.answer.values for option in tied)
    ):
        return options[0].found
    scored = [
        (option.loss - (vectors.likeness(*both) if (both := _sample(option)) else 0) / 2, option) for option in answered
    ]
    (least, best), *others = sorted(scored, key=lambda each: each[0])
    if any(loss - least < _TOLD_APART and _differ(other.found, best.found) for loss, other in others):
        return nothing("The question can be read in two ways, with different answers. Name the predicate.")
    return best.found
