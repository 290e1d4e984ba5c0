"""Writes a plan out as a query: its names, its filters, and what it returns."""

from whilom.engine.asking.query import Anchor, Filter, Hop, Query, Returns, Step
from whilom.engine.timeline.coverage import Span
from whilom.queries.asking import answers
from whilom.queries.asking.answers import Found
from whilom.queries.asking.graph import Way
from whilom.queries.asking.questions import english
from whilom.queries.asking.questions.anchors import Anchored
from whilom.queries.asking.questions.directory import name_words
from whilom.queries.asking.questions.linking import Mention
from whilom.queries.asking.questions.plans import Plan
from whilom.queries.asking.questions.reading import Reading, Unclear
from whilom.queries.asking.questions.surroundings import Surroundings
from whilom.queries.asking.questions.timing import Timing, among, as_when, filtered

AMBIGUOUS = "More than one name fits"
_PICKING = frozenset(("first", "last", "greatest", "least", "longest", "shortest"))
_RETURNS: dict[str, Returns] = {
    "times": "times",
    "longest": "greatest",
    "shortest": "least",
    "duration": "duration",
    "exists": "exists",
}


class Composer:
    def __init__(self, plan: Plan, reading: Reading, around: Surroundings, now: int, given: Span | None) -> None:
        self._plan, self._reading, self._around, self._cues = plan, reading, around, set(reading.cues)
        self._timing = Timing(plan, reading, self._cues, around.graph, now, given)

    def answer(self, anchored: Anchored | None) -> Found:
        start = self._start()
        steps, returns, by = self._shaped(self._settled(start, self._steps()))
        if "exists" in self._cues and self._cues & _PICKING:
            raise Unclear("A query can't tell whether something is the first, the last or the most. Ask which is.")
        if "next" in self._cues and not anchored:
            raise Unclear("The question doesn't say what the next one comes after.")
        query, anchor = Query(start=start, steps=steps, returns=returns, by=by), anchored and self._anchor(anchored)
        if self._plan.asks_where_it_began:
            if len(steps) > 1 or by is None:
                raise Unclear("The question picks one thing and then asks about it. Ask it in two parts.")
            return self._of_the_winner(query, anchor)
        period, first_period = self._reading.intent.period, self._reading.intent.first_period
        if period and "now" in self._cues and len(steps) > 1 and "exists" not in self._cues:
            # "What does whoever was X in 2014 do today?"
            return self._timing.run(query, self._timing.present(), steps=_first_in(period, steps))
        if first_period and len(steps) == 1:
            raise Unclear("The question names two times. Ask about one, or about a range.")
        if first_period:
            query = query.model_copy(update={"steps": _first_in(first_period, steps)})
        return self._timing.answer(query, anchor)

    def in_the_period(self) -> Found:
        """The values of the plan's one step, whatever else the question says."""
        way = self._plan.path.moves[0].way
        try:
            step = Step(predicate=self._predicate(way), inverse=way.inverse)
            return self._timing.answer(Query(start=self._start(), steps=(step,)), None)
        except Unclear as cause:
            return answers.nothing(str(cause))

    def _start(self) -> tuple[str, ...]:
        path = self._plan.path
        return self._names(path.start, path.moves[0].way) if path.start else ()

    def _predicate(self, way: Way) -> str:
        nodes = [self._plan.path.start and self._plan.path.start.keys, *(move.nodes for move in self._plan.path.moves)]
        links = (link for some in nodes for link in self._around.links(some, way))
        return next((link.edge.predicate for link in links), way.predicate[2:])

    def _names(self, mention: Mention, way: Way) -> tuple[str, ...]:
        """The names that a mention stands for, given the way that leads on from it."""
        around = self._around
        usable = [key for key in mention.keys if around.links((key,), way)] or list(mention.keys)
        if not mention.is_group and len(mention.keys) > 1:
            ways, size = set(around.ways_from(tuple(usable))), len(usable[0].split())
            rivals = [key for key in mention.keys if len(key.split()) == size or not ways.isdisjoint(around.ways(key))]
            if len(rivals) > 1:
                said = " ".join(self._reading.said[place].text for place in mention.places)
                raise Unclear(f"{AMBIGUOUS} {said!r}. Give the whole name.")
        return tuple(map(around.spelling, usable))

    def _steps(self) -> list[Step]:
        steps, denied = [], self._reading.intent.places.get("not")
        if "exists" not in self._cues and any(map(_is_a_denial, self._plan.ways)):
            denied = None
        for n, move in enumerate(self._plan.path.moves):
            where = []
            for _, way, mention in (tie for tie in self._plan.ties if tie.step == n):
                names = self._names(mention, (way or move.way).back)
                negated = denied is not None and 0 <= self._reading.said[mention.places[0]].start - denied[1] < 20
                denied = None if negated and "exists" not in self._cues else denied
                predicate, inverse = (self._predicate(way), way.inverse) if way else (None, False)
                where.append(Filter(predicate=predicate, inverse=inverse, op="not" if negated else "is", value=names))
            steps.append(Step(predicate=self._predicate(move.way), inverse=move.way.inverse, where=tuple(where)))
        if denied:
            raise Unclear("The question denies something that a query can't. Ask it without the negation.")
        return steps

    def _settled(self, start: tuple[str, ...], steps: list[Step]) -> list[Step]:
        """In "Who manages the first owner?", "first" picks the owner, whose step then has a time of its own."""
        for cue in sorted(self._cues & {"first", "last", "previous", "former"}):
            place, moves = self._reading.place_after(cue), self._plan.path.moves
            n = next((n for n, move in enumerate(moves) if move.word and move.word.phrase == place), None)
            if n is not None and self._reading.text(place - 1) in name_words(moves[n].way.predicate[2:]):
                self._cues.remove(cue)
            elif n is not None and n < len(steps) - 1:
                part = Query(start=start, steps=tuple(steps[: n + 1]))
                is_an_end = cue in ("first", "last")
                found = (
                    self._timing.run(part, self._timing.ever(), returns=cue)
                    if is_an_end
                    else self._timing.earlier(part)
                )
                if not found.answer.values:
                    raise Unclear(f"No stored fact says which was the {cue} one.")
                picked = among(steps[n], found.answer.values)
                steps[: n + 1] = (
                    step.model_copy(update={"when": self._timing.ever()}) for step in (*steps[:n], picked)
                )
                self._cues.remove(cue)
        return steps

    def _shaped(self, steps: list[Step]) -> tuple[list[Step], Returns, Hop | None]:
        """A path that ends in a number is often about the things that have it."""
        cues, bound, numeric = self._cues, self._reading.intent.bound, self._plan.ends_in in ("numbers", "times")
        last = steps[-1]
        if not last.where and not bound:
            steps = self._affirmed(steps)
        if bound:
            test = Filter(op=bound.op, value=(bound.number,))
            if "exists" in cues:
                return [*steps[:-1], filtered(last, test)], "exists", None
            steps = self._holders(steps)
            steps[-1] = filtered(steps[-1], test.model_copy(update={"predicate": last.predicate}))
            numeric = False
        if extreme := next((name for name in ("greatest", "least") if name in cues), None):
            returns: Returns = "greatest" if extreme == "greatest" else "least"
            if numeric and not self._asks_for_a_thing(extreme):
                return steps, returns, None
            if not (numeric or self._reading.counted) or last.where:
                raise Unclear("No stored number says which is the greatest or the least.")
            return self._holders(steps), returns, Hop(predicate=last.predicate, inverse=last.inverse)
        return steps, self._returns(numeric), None

    def _affirmed(self, steps: list[Step]) -> list[Step]:
        """A fact whose value is False, "no" or "none" is no reason to say yes, nor a thing to count."""
        last, reached, keys = steps[-1], set(self._plan.path.moves[-1].nodes), self._around.graph.keys
        picks = "count" in self._cues or not self._reading.opening.isdisjoint(("who", "which"))
        if picks and "exists" not in self._cues and len(steps) > 1 and reached <= set(keys(english.YES + english.NO)):
            return [*steps[:-2], filtered(steps[-2], Filter(predicate=last.predicate, value=english.YES))]
        denials = (*english.NO, 0) if "exists" in self._cues else english.NO
        if self._cues & {"exists", "count"} and not reached.isdisjoint(keys(denials)):
            return [*steps[:-1], filtered(last, Filter(op="not", value=denials))]
        return steps

    def _asks_for_a_thing(self, cue: str) -> bool:
        """As "the largest account" does, where "the largest revenue" asks for a number."""
        words, measure = self._reading.words, self._plan.path.moves[-1].word
        if any(word.part == "asked" and word != measure for word in words):
            return True
        said, after = {token.text for token in self._reading.said}, self._reading.place_after(cue)
        ranked = any(word.phrase == after and word.need and measure and measure.phrase != after for word in words)
        return ranked or bool(said & {"who", "which", "whose"}) or said.isdisjoint(("what", "how"))

    def _holders(self, steps: list[Step]) -> list[Step]:
        """The steps to the things that the last step leaves from."""
        if len(steps) > 1:
            return steps[:-1]
        if self._plan.path.start:
            raise Unclear("The question compares one thing with nothing.")
        return [Step(predicate=steps[0].predicate, inverse=not steps[0].inverse)]

    def _returns(self, numeric: bool) -> Returns:
        cues, last = self._cues, self._plan.path.moves[-1]
        if "times" in cues and any(word.stem in ("chang", "switch") for word in self._reading.words):
            raise Unclear("A query counts the times that something held, and not its changes.")
        for cue, returns in _RETURNS.items():
            if cue in cues and not (cue == "duration" and numeric):
                return returns
        if "when" in cues and not numeric:
            return "ended" if "until" in cues or self._reading.change == "end" else "when"
        if self._plan.ends_in == "numbers" and numeric and not cues & {"first", "last"}:
            several = not self._plan.path.start or any(move.way.inverse for move in self._plan.path.moves)
            return "sum" if "sum" in cues or (several and cues & {"count", "amount"}) else "values"
        if "count" in cues and not numeric:
            return "times" if self._around.graph.is_event(last.way) else "count"
        return "first" if "first" in cues else "last" if "last" in cues else "values"

    def _of_the_winner(self, query: Query, anchor: Anchor | None) -> Found:
        """In "Who owns the account with the most seats?", the first step is taken backwards from the winner."""
        if not (winner := self._timing.answer(query, anchor)).answer.values:
            return winner
        back = Step(predicate=query.steps[0].predicate, inverse=not query.steps[0].inverse)
        found = self._timing.answer(Query(start=winner.answer.values, steps=(back,)), anchor)
        return answers.continued(winner, found)

    def _anchor(self, anchored: Anchored) -> Anchor:
        near, way, far, part = anchored
        ends = self._names(near, way), self._names(far, way.back) if far else ()
        subject, value = ends[::-1] if way.inverse else ends
        predicate = next(link.edge.predicate for link in self._around.links(near.keys, way))
        return Anchor(subject=subject, predicate=predicate, object=value, part=part)


def _is_a_denial(way: Way) -> bool:
    """As `does_not_eat` is, which so accounts for a question's "not"."""
    return not english.NEGATIONS.isdisjoint(name_words(way.predicate[2:])[:-1])


def _first_in(period: Span, steps: list[Step]) -> tuple[Step, ...]:
    return steps[0].model_copy(update={"when": as_when(period)}), *steps[1:]
