"""Weighs a path against the whole question: ties its other names to the path, and counts what is left unexplained."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from whilom.engine.model import values
from whilom.queries.asking.graph import Way, size_of
from whilom.queries.asking.questions import english
from whilom.queries.asking.questions.affinity import Affinities, Fit
from whilom.queries.asking.questions.directory import name_words
from whilom.queries.asking.questions.linking import Mention
from whilom.queries.asking.questions.paths import TOO_MUCH, Move, Path, Search
from whilom.queries.asking.questions.reading import Reading
from whilom.queries.asking.questions.surroundings import Surroundings
from whilom.queries.asking.questions.wording import Word

_TOLERATED, _FOR_EACH_STEP = 0.62, 0.4
_UNTIED, _UNLIKELY, _TIE = 0.9, 0.3, 0.05
_SHORT, _DROPPED, _QUALIFYING = 2, 0.9, ("modifier", "noun", "verb")
"""In a short question, a word that nothing accounts for is a condition: "Which elderly patients…?"."""

End = Literal["names", "numbers", "times", "text"]


class Tie(NamedTuple):
    """A name that is a condition: what a step reaches is that name or, with a `way`, leads to it."""

    step: int
    way: Way | None
    mention: Mention


class Plan(NamedTuple):
    loss: float
    path: Path
    ties: tuple[Tie, ...]
    ends_in: End
    asks_where_it_began: bool = False
    """It has no start, and what is asked for is the near end of its first step."""

    @property
    def ways(self) -> tuple[Way, ...]:
        return *(move.way for move in self.path.moves), *(tie.way for tie in self.ties if tie.way)

    @property
    def confidence(self) -> float:
        return round(min(max(1 - self.loss / 1.5, 0.2), 1), 2)


class Weigher:
    def __init__(self, reading: Reading, around: Surroundings, affinities: Affinities, search: Search) -> None:
        self._reading, self._around, self._affinities, self._search = reading, around, affinities, search

    def plan(self, path: Path) -> Plan | None:
        """None if the path doesn't fit the question."""
        explained = {move.word.place: move.fit.strength for move in path.moves if move.word}
        others = (mention for mention in self._reading.mentions if mention is not path.start)
        tied = [self._tied(path, mention, explained) for mention in others]
        ties, ends_in = [tie for _, tie in tied if tie], self._ends_in(path)
        if not (self._is_whole(path, ties) and self._can_answer(path, ties, ends_in)):
            return None
        named = [*([path.start] if path.start else []), *(tie.mention for tie in ties)]
        explained |= self._in_names(named, path)
        left = {word: self._left(word, path, explained) for word in self._reading.words}
        if path.said <= _SHORT and any(w.part in _QUALIFYING and cost > _DROPPED * w.need for w, cost in left.items()):
            return None
        costs = [
            *(move.cost for move in path.moves),
            *(cost for cost, _ in tied),
            *(mention.doubt for mention in named),
            *left.values(),
            self._cost_of_the_end(path.moves[-1]),
        ]
        if max(costs) >= TOO_MUCH or sum(costs) > _TOLERATED + _FOR_EACH_STEP * max(path.said - 1, 0):
            return None
        return Plan(sum(costs), path, tuple(ties), ends_in, self._asks_where_it_began(path))

    def _cost_of_the_end(self, last: Move) -> float:
        """A place is no answer to "who". What a clause compares with is a likely one: "Which office after Oslo?"."""
        onward = self._around.ways_from(last.nodes) if "who" in self._reading.opening else ()
        return _UNLIKELY * any(map(self._search.leads_into_a_place, onward)) - 2 * _TIE * self._reading.continues(
            last.way
        )

    def _asks_where_it_began(self, path: Path) -> bool:
        if path.start or len(path.moves) < 2:
            return False
        way = path.moves[0].way
        fits = self._affinities.of(way.predicate)
        asking = (word for word in self._reading.words if word.part in ("asked", "relation", "main verb"))
        return any(
            (fit := fits.get(word.place)) and fit.strength >= 0.8 and fit.of_object == way.inverse for word in asking
        )

    def _ends_in(self, path: Path) -> End:
        nodes = path.moves[-1].nodes
        sizes = list(map(size_of, nodes))
        if all(sizes):
            return "times" if any(size and size.is_time for size in sizes) else "numbers"
        return "names" if any(map(values.is_entity, nodes)) else "text"

    def _is_whole(self, path: Path, ties: list[Tie]) -> bool:
        """Whether each step that no word calls for has another reason to be there."""
        named = [tie.step for tie in ties if tie.way is None]
        if len(set(named)) < len(named) or not self._search.may_go_on(path, None):
            return False
        start, first, last = path.start, path.moves[0], path.moves[-1]
        if self._reading.asks_who_is_in and path.moves[:-1]:
            return last.way.inverse
        if last.word is None and len(path.moves) - 1 not in named:
            alone = self._search.stands_for_others(start, last.way) or not self._reading.may_end_at_a_name
            return alone and len(path.moves) == 1
        for move, following in pairwise(path.moves):
            # Only a long chain, or loose wording such as "Where is the maker's boss from?", may skip a step.
            is_loose = move is not first and following.word and following.word.part != "relation"
            if move.is_a_bridge and path.said < (2 if is_loose else 3):
                return False
        return bool(first.word or first is last or not start or start.firm or self._around.is_a_role(start.keys))

    def _can_answer(self, path: Path, ties: list[Tie], ends_in: End) -> bool:
        """Whether the path ends in the kind of thing that the question asks for."""
        reading, cues = self._reading, self._reading.cues
        of_time = cues & {"duration", "count", "longest", "shortest"}
        if reading.intent.bound or (cues & {"sum", "amount"} and not of_time) or ("sum" in cues and not path.start):
            return ends_in == "numbers"
        if (counted := reading.counted) and any(
            move.word and move.word.phrase == counted.phrase for move in path.moves[:-1]
        ):
            return False
        if ends_in == "names" and not reading.counted and self._goes_past_the_asked(path, ties):
            return False
        if reading.asks_who_is_in and not path.moves[-1].way.inverse:
            return False
        if "when" in cues:
            at_a_name = any(tie.step == len(path.moves) - 1 for tie in ties)
            dated = ends_in == "times" or self._around.graph.is_event(path.moves[-1].way)
            return at_a_name or dated or bool(reading.change)
        if ends_in in ("times", "numbers") and not cues & {"greatest", "least"}:
            return reading.opening.isdisjoint(("who", "where"))
        return True

    def _goes_past_the_asked(self, path: Path, ties: list[Tie]) -> bool:
        """In "Which accounts are in the retail sector?", the path must stop at the accounts."""
        reading, last = self._reading, len(path.moves) - 1
        places = [(n, move.word.place) for n, move in enumerate(path.moves) if move.word and move.word.part == "asked"]
        named = [(0, path.start), *((tie.step, tie.mention) for tie in ties)]
        places += [(n, m.places[-1]) for n, m in named if m and reading.text(m.places[0] - 1) in ("which", "many")]
        asked = [n for n, place in places if reading.text(place + 1) != "s"]
        return bool(asked) and max(asked) < last and not reading.may_end_at_a_name

    def _tied(self, path: Path, mention: Mention, explained: dict[int, float]) -> tuple[float, Tie | None]:
        if not mention.firm:
            if any(move.word and move.word.place in mention.places and move.fit.by_meaning for move in path.moves):
                # If Dog is a stored kind, "dogs" are not just any pets.
                return _UNTIED, None
            literal = (self._affinities.of(move.way.predicate).get(mention.places[0], Fit()) for move in path.moves)
            if not path.claimed.isdisjoint(mention.places) or any(fit.literal for fit in literal):
                return 0, None
        options = sorted(self._ties(path, mention), key=lambda option: option[0])
        if not options:
            return _UNTIED * mention.firm, None
        _, cost, tie, more = options[0]
        explained |= {place: max(strength, explained.get(place, 0)) for place, strength in more.items()}
        return cost, tie

    def _ties(self, path: Path, mention: Mention) -> Iterator[tuple[float, float, Tie, dict[int, float]]]:
        """Each way to tie a name on: how good it is, its cost, and the words that it explains."""
        own = self._around.ways_from(mention.keys)
        for step, move in enumerate(path.moves):
            is_last = step == len(path.moves) - 1
            if move.way.back in own and (self._reading.may_end_at_a_name or not is_last):
                yield -is_last * 0.1, 0 if is_last else 4 * _TIE, Tie(step, None, mention), {}
            for way in self._around.ways_from(move.nodes):
                if way.back not in own or way == move.way.back or self._reading.rules_out(way.predicate):
                    continue
                if self._around.links(mention.keys, way.back):
                    typed = mention.firm or all(way in self._around.ways(key) for key in move.nodes)
                    more = self._explained_by(way, mention, move, path)
                    cost = _TIE if more or not way.inverse else _UNLIKELY
                    if typed and self._around.links(move.nodes, way):
                        yield cost - sum(more.values()) - 0.01 * step, cost, Tie(step, way, mention), more

    def _explained_by(self, way: Way, mention: Mention, move: Move, path: Path) -> dict[int, float]:
        fits, claimed, here = self._affinities.of(way.predicate), path.claimed, mention.places[0]
        return {
            word.place: fit.strength
            for word in self._reading.words
            if word.place not in claimed
            and (fit := fits.get(word.place))
            and (word.part != "relation" or word.owner in mention.places)
            and (
                word.part == "class"
                or self._search.against_the_grammar(way.back, word, fit, here, mention.keys, move.nodes) <= _TIE
            )
        }

    def _in_names(self, mentions: list[Mention], path: Path) -> dict[int, float]:
        """The words of the names that are used, and those that repeat one: "Who represented VT-0?"."""
        roots = {english.root(word) for mention in mentions for word in name_words(mention.keys[0][2:])}
        ends = [set(name_words(key[2:])) for key in path.moves[-1].nodes[:4]]
        if any(word.need and word.place not in path.claimed for word in self._reading.words):
            roots.update(map(english.root, set.intersection(*ends)))
        places = [place for mention in mentions for place in mention.places]
        repeated = [word.place for word in self._reading.words if word.root in roots and word.part != "relation"]
        return dict.fromkeys([*places, *repeated], 1.0)

    def _left(self, word: Word, path: Path, explained: dict[int, float]) -> float:
        """How much of a word nothing accounts for."""
        if word.place in explained:
            return max(word.need, 0.3 * (word.place in path.claimed)) * (1 - explained[word.place])
        if word.part == "asked":
            return self._left_of_the_asked(word, path)
        strength = max(self._as_a_second_word(word, move) for move in path.moves)
        need = word.need
        if word.part == "main verb" and any(m.word and m.word.part == "asked" for m in path.moves[-1:]):
            need *= 0.6
        return need * (1 - strength)

    def _left_of_the_asked(self, word: Word, path: Path) -> float:
        """What is asked for must be what the path ends in, or the thing whose number it ends in."""
        compares = self._reading.intent.bound or self._reading.cues & {"greatest", "least"}
        last = path.moves[-1]
        if compares and self._ends_in(path) != "names" and word.place not in self._affinities.of(last.way.predicate):
            if len(path.moves) == 1:
                return word.need * (2.5 if self._around.has_predicate(word.text) else 0.25)
            last = path.moves[-2]
        fit = self._affinities.of(last.way.predicate).get(word.place, Fit())
        strength = 0 if fit.of_object == last.way.inverse else fit.strength
        if strength >= 0.4 or self._affinities.far_type(last.way) == word.root:
            return word.need * (1 - strength) if strength else 0
        wanted = {sense.kind for sense in word.senses if sense.of_object and not sense.is_verb}
        # Any place answers "where", but a country is no answer to "which city".
        loose = {"org", "place"} if word.text in ("where", "place", "location") else wanted & {"org", "person"}
        is_a_class = word.stem in english.CLASSES and "place" not in wanted
        fits = loose & self._affinities.kinds(last.way) or is_a_class
        return word.need / 2 if fits and not self._around.has_predicate(word.text) else TOO_MUCH * bool(word.need)

    def _as_a_second_word(self, word: Word, move: Move) -> float:
        """A step is called for by one word. Others may be of its phrase, or say what kind of thing it reaches."""
        fit = self._affinities.of(move.way.predicate).get(word.place, Fit())
        first = move.word
        if word.part == "class" and self._affinities.far_type(move.way) == word.root:
            return 1
        narrows = word.part == "modifier" and (word.text.endswith("est") or (first and first.part == "relation"))
        if fit.by_meaning and (narrows or word.text.endswith("ly")):
            # The finance director is not the director, however alike the words are.
            return 0
        if word.part in ("class", "modifier") or (first and first.phrase == word.phrase):
            return fit.strength
        if first is None:
            return 0 if word.part in ("relation", "main verb") else fit.strength
        beside_it = {other.root for other in self._reading.words if other.phrase == first.phrase and other != first}
        if word.root in beside_it and word.part in ("relation", "main verb"):
            # "The manager of the account manager" says it twice, for two steps.
            return 0
        if first.part == word.part == "relation":
            # "The manager of the manager" is two steps, and "the country of birth" one.
            is_one = fit.literal != move.fit.literal or first.root != word.root
            beside = word.owner == first.phrase or first.owner == word.phrase
            return fit.strength if is_one and beside and (fit.literal or word.stem in english.CLASSES) else 0
        if first.part in ("asked", "class") or word.stem in english.CLASSES:
            return fit.strength
        if fit.literal and first.root != word.root and not (first.part == word.part == "main verb"):
            return fit.strength
        return fit.strength * (0.5 if word.part in ("verb", "noun") else 0)
