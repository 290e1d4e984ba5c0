"""A question, read: its names, its words, and what it wants."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Literal

from whilom.engine.periods import Period
from whilom.queries.asking.graph import Way
from whilom.queries.asking.questions import english, intent, linking, moods
from whilom.queries.asking.questions.directory import name_words
from whilom.queries.asking.questions.intent import NAME
from whilom.queries.asking.questions.linking import Linker, Mention, Token
from whilom.queries.asking.questions.surroundings import Surroundings
from whilom.queries.asking.questions.wording import Sentence, Word

SELF = frozenset(("i", "my", "me", "mine", "myself"))
_WHO_IS_IN = re.compile(r"who (?:s|is|are|was|were) (?:in|on|at) ")
_PRONOUNS = frozenset(("he", "him", "his", "she", "her", "it", "its", "they", "them", "their"))


class Unclear(Exception):
    """The question can't be answered safely. The message says why."""


class Reading:
    def __init__(
        self,
        question: str,
        said: Sequence[Token],
        found: Sequence[linking.Candidate],
        phrases: Sequence[Period],
        around: Surroundings,
        selves: Sequence[str],
    ) -> None:
        """`selves` are the names that "I" may be stored under."""
        self.said, self._question = said, question
        self._ruled_out: dict[str, bool] = {}
        linked, phrases = _names_and_times(Linker(question, said, around), said, found, phrases)
        asking = _asking(question, _masked(question, said, linked, NAME))
        self.intent = intent.read(_masked(question, said, linked, NAME), phrases, asking)
        self.cues = self.intent.cues
        in_clause = self._within(self.intent.clause.place) if self.intent.clause else []
        main = [place for place in self._within(asking) if place not in in_clause]
        own = [place for place in (*main, *in_clause) if self._is_self(place, linked)]
        keys = tuple(dict.fromkeys(filter(None, map(around.exactly, selves)))) if own else ()
        self.lacks_the_asker = bool(own) and not keys
        linked += [Mention((place,), keys, is_group=True) for place in own if keys]
        self.clause_mentions = [mention for mention in linked if mention.places[0] in in_clause]
        self.clause_stems = [said[place].stem for place in in_clause]
        self.mentions = [m for m in linked if m.places[0] in main and self.intent.text[said[m.places[0]].start] != " "]
        self.mentions += self._referred_to(main, [m for m in linked if m.firm and m.places[0] not in main])
        owned = {place for place in main if self.text(place - 1) in ("s", "my")}
        self.mentions = _each_once(sorted(m for m in self.mentions if m.firm or m.places[0] not in owned))
        self.words = Sentence(question, said, self.mentions, self.intent).words(main) if main else []
        self.clause_words: list[Word] = []
        if in_clause:
            plain = intent.Intent(_masked(question, said, linked, NAME))
            self.clause_words = Sentence(question, said, self.clause_mentions, plain).words(in_clause)
        self.opening = {said[place].text for place in main[:3]}
        self.may_end_at_a_name = not self.cues.isdisjoint(("exists", "when", "duration", "times"))
        self.asks_who_is_in = bool(_WHO_IS_IN.match(" ".join(said[place].text for place in main)))
        self.anchor_ways: set[Way] = set()
        """The ways between the clause's names and the others."""

    def _within(self, place: intent.Place) -> list[int]:
        return [n for n, token in enumerate(self.said) if place[0] <= token.start < place[1]]

    def _is_self(self, place: int, linked: Sequence[Mention]) -> bool:
        token = self.said[place]
        if token.text not in SELF or not token.is_stop or any(place in mention.places for mention in linked):
            return False
        if token.text == "i" and place > 1 and self.said[place - 1].capital and not self.text(place + 1):
            return False
        addressed = token.text == "me" and self.said[place - 1].text in ("tell", "give", "show", "remind", "let", "get")
        in_clause = self.intent.clause and self.intent.clause.place[0] <= token.start < self.intent.clause.place[1]
        return not addressed and (self.intent.text[token.start] != " " or bool(in_clause))

    def _referred_to(self, main: Sequence[int], outside: Sequence[Mention]) -> list[Mention]:
        """A pronoun that no name comes before stands for the first name of an earlier clause or sentence."""
        for place in main:
            if any(mention.firm and mention.places[0] < place for mention in self.mentions):
                break
            earlier = [mention for mention in sorted(outside) if mention.places[0] < place]
            if self.said[place].text in _PRONOUNS and earlier:
                return [earlier[0]._replace(places=(place,))]
        return []

    def text(self, place: int) -> str:
        return self.said[place].text if 0 <= place < len(self.said) else ""

    def describes(self, mention: Mention, *, is_a_value: bool) -> bool:
        """Whether a name says which things are meant, as in "Pro accounts" and "Who is in Berlin?"."""
        first, last = mention.places[0], mention.places[-1]
        before = self.text(first - 1 - (self.text(first - 1) == "the"))
        noun = next((word for word in self.words if word.place == last + 1 and not word.is_verb), None)
        totals = before in ("in", "on", "at") and not self.cues.isdisjoint(("sum", "greatest", "least"))
        if totals or (noun and (noun.is_plural or (is_a_value and noun.stem in english.CLASSES))):
            return True
        lone = all(word.part in ("asked", "class") or not word.need for word in self.words)
        follows_a_change = any(word.place < first and english.change({word.stem}) for word in self.words)
        placed = before in ("in", "on", "at", "with") or (self.change is not None and follows_a_change)
        return lone and placed and ("exists" not in self.cues or len(self.mentions) == 1)

    def rules_out(self, predicate: str) -> bool:
        """Whether a predicate's name has a word that the question would need too, as `former_employer` has."""
        if predicate not in self._ruled_out:
            self._ruled_out[predicate] = all(map(self._is_another_thing, _spellings(predicate)))
        return self._ruled_out[predicate]

    def _is_another_thing(self, name: tuple[str, ...]) -> bool:
        said, mood = {token.text for token in self.said}, self.intent.mood
        if moods.of_predicate(name) not in (None, mood) and said.isdisjoint(name[:1]):
            return True
        return english.is_another_thing(name, said | mood.hints if mood else said, {word.stem for word in self.words})

    def suits_its_mood(self, ways: Iterable[Way]) -> bool:
        """Whether a path has a step that tells what can or must be, if that is what is asked."""
        mood = self.intent.mood
        return mood is None or any(mood.is_answered_by(name) for way in ways for name in _spellings(way.predicate))

    def trails(self, word: Word, here: int) -> bool:
        """Whether a noun follows the name at `here` directly, and so may say what that is: "the Pro tier"."""
        return not word.is_verb and any(
            here in each.places and not {word.phrase - 1, word.place - 1}.isdisjoint(each.places)
            for each in self.mentions
        )

    def continues(self, way: Way) -> bool:
        """Whether the clause shows the way, as in "Who had Acme before Dana?"."""
        return way in self.anchor_ways

    def is_said_of(self, word: Word, here: int) -> bool:
        """Whether a noun says what the thing at `here` is, as in "Is Lee Dana's manager?" for Lee."""
        if self.text(word.phrase - 1) == "whose" and word.phrase < here:
            return self.text(word.place + 1) in ("is", "was") and not any(each.place > here for each in self.words)
        if self.text(word.phrase - 1) in ("a", "an") and here < word.place:
            return self.text(word.place + 1) in ("of", "in", "at", "for", "")
        owner = next((m for m in self.mentions if word.owner in m.places), None)
        leaves = next((m for m in self.mentions if here in m.places), None)
        if leaves and self.text(word.phrase - 1) == "the" and self.text(word.place + 1) == "of" and not owner:
            return here < word.place and not any(other.place > word.place for other in self.words)
        return bool(owner and leaves and owner.firm and owner is not leaves and here < word.place)

    def is_nearer(self, word: Word, other: Word, start: Mention) -> bool:
        """Whether `word` must be followed before `other`: "the A of the B of X's C" goes C, B, A."""

        def distance(each: Word) -> tuple[bool, int]:
            return each.place < start.places[0], abs(each.phrase - start.places[0])

        if word.part == "class" and other.part == "main verb":
            return other.place < word.place < start.places[0]
        if other.part == "asked" and word.part == "relation":
            return word.place > other.place + 2
        return word.part == other.part == "relation" and distance(word) < distance(other)

    @property
    def wants_several(self) -> bool:
        nouns = [word for word in self.words if word.part in ("asked", "relation", "noun", "class")]
        return bool(nouns and nouns[0].is_plural) or not {"all", "were", "list"}.isdisjoint(self.opening)

    @property
    def has_alternatives(self) -> bool:
        """Whether it asks about two names, or for two things."""
        names = (self.text(mention.places[0] - 1) for mention in self.mentions[1:] if mention.firm)
        nouns = (self.text(word.phrase - 1) for word in self.words if word.need and not word.is_verb)
        return not {"or", "and"}.isdisjoint(names) or "and" in nouns

    @property
    def change(self) -> Literal["start", "end"] | None:
        """Whether it is about a beginning, as "join" is, or an ending."""
        return self.change_apart_from(())

    def change_apart_from(self, places: Container[int]) -> Literal["start", "end"] | None:
        telling = (word for word in self.words if word.part not in ("asked", "relation") and word.place not in places)
        return english.change({word.stem for word in telling})

    @property
    def counted(self) -> Word | None:
        """The plural after "the most" or "the fewest"."""
        after = (word for word in self.words if self.text(word.phrase - 1) in ("most", "fewest", "least"))
        return next((word for word in after if word.is_plural), None)

    def place_after(self, cue: str) -> int:
        return sum(token.start < self.intent.places[cue][1] for token in self.said)


def _spellings(predicate: str) -> list[tuple[str, ...]]:
    return [name_words(name) for name in predicate[2:].split("/")]


def _names_and_times(
    linker: Linker, said: Sequence[Token], found: Sequence[linking.Candidate], phrases: Sequence[Period]
) -> tuple[list[Mention], list[Period]]:
    """ "Euro 2024" is no time if it is a name, and "May" is no name if it is in a time."""
    spans = [{n for n, token in enumerate(said) if p.span[0] <= token.start < p.span[1]} for p in phrases]
    in_a_time = set().union(*spans)

    def is_a_name(candidate: linking.Candidate) -> bool:
        places = set(range(candidate.first, candidate.last + 1))
        is_a_title = places in spans and candidate.first > 0 and said[candidate.first].capital and len(places) == 1
        return places.isdisjoint(in_a_time) or (not candidate.matched and (is_a_title or not places <= in_a_time))

    linked = linker.mentions(list(filter(is_a_name, found)))
    named = {place for mention in linked for place in mention.places}
    return linked, [phrase for phrase, places in zip(phrases, spans, strict=True) if named.isdisjoint(places)]


def _asking(question: str, masked: str) -> intent.Place:
    """The last sentence with a question mark, or else all of them. A full stop after a short word ends nothing."""
    breaks = re.finditer(r"(?:[?!]|(?<=\w{4})\.) +", masked)
    starts = [0, *(found.end() for found in breaks if question[found.end() : found.end() + 1].isupper())]
    sentences = zip(starts, [*starts[1:], len(masked)], strict=True)
    return max((place for place in sentences if "?" in masked[slice(*place)]), default=(0, len(masked)))


def _masked(question: str, said: Sequence[Token], mentions: Iterable[Mention], mark: str) -> str:
    """The question in lower case, with each sure name covered."""
    text = list(re.sub(r"[A-Z]", lambda found: found[0].lower(), re.sub(r"\s", " ", question.replace(NAME, " "))))
    for mention in mentions:
        for place in mention.places if mention.firm else ():
            start, end = said[place - 1].end if place - 1 in mention.places else said[place].start, said[place].end
            text[start:end] = mark * (end - start)
    return "".join(text)


def _each_once(mentions: Sequence[Mention]) -> list[Mention]:
    """A name that is said twice is one mention."""
    kept: dict[tuple[str, ...], Mention] = {}
    for mention in mentions:
        first = kept.setdefault(mention.keys, mention)
        kept[mention.keys] = first._replace(places=tuple(sorted({*first.places, *mention.places})))
    return list(kept.values())
