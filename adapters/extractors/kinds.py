"""Says what kind of thing a phrase names: from the lists, and with a model where they are silent."""

import logging
from collections.abc import Callable

from whilom.adapters.extractors import lexicon, phrases
from whilom.adapters.extractors.sentences import Words
from whilom.engine.model.errors import ModelError

Nearest = Callable[[str, str], tuple[str, float]]
"""From a group of kinds and a phrase, to the nearest kind and its lead over the next."""

_CLEAR_LEAD = 0.12
"""For all-MiniLM-L6-v2. benchmarks/kinds.py measures it."""
_MOST_GUESSES, _LONGEST_NAME = 200, 3
_TITLES = lexicon.listed("mr mr. mrs mrs. ms ms. miss dr dr. prof professor")


class Kinds:
    """For one request, since it remembers the phrases that it was asked about."""

    def __init__(self, nearest: Nearest | None = None) -> None:
        self._nearest = nearest
        self._guesses: dict[tuple[str, str], str] = {}

    def of_name(self, words: Words) -> str:
        name = phrases.plain(words)
        if name in lexicon.REGIONS or name in lexicon.CITIES:
            return "place"
        listed = any(word.text in lexicon.PRODUCTS or word.text in lexicon.PLANS for word in words)
        if listed or phrases.is_a(words, lexicon.FIELDS | lexicon.STREETS):
            return "other"
        if not phrases.is_name(words) and phrases.is_a(
            words, lexicon.DWELLINGS | lexicon.SETTINGS | lexicon.WORKPLACES
        ):
            return "other"
        return self._guess("name", name)

    def is_person(self, words: Words) -> bool:
        """Only of a lone name, since firms bear their founders' full ones."""
        name = phrases.plain(words)
        return len(words) == 1 and (name in lexicon.GIVEN_NAMES or self._guess("party", name) == "person")

    def is_a_persons_name(self, words: Words) -> bool:
        """A full name too, unless the model knows it for a firm's, as it does Ralph Lauren."""
        if not phrases.is_name(words) or words[-1].text.endswith("'s") or len(words) > _LONGEST_NAME:
            return False
        if len(words) == 1 or words[0].text in _TITLES:
            return len(words) > 1 or self.is_person(words)
        guess = self._guess("party", phrases.plain(words))
        return guess == "person" if self._nearest else words[0].text in lexicon.GIVEN_NAMES

    def is_job(self, words: Words) -> bool:
        if phrases.is_a(words, lexicon.JOBS) or words[-1].text.endswith(lexicon.JOB_ENDINGS):
            return True
        return words[-1].text not in lexicon.NOT_JOBS and self._guess("person", words[-1].text) == "job"

    def of_belonging(self, words: Words) -> str:
        if phrases.is_a(words, lexicon.PETS):
            return "pet"
        if phrases.is_a(words, lexicon.VEHICLES | lexicon.MAKES):
            return "vehicle"
        if phrases.is_a(words, lexicon.POSSESSIONS):
            return "possession"
        if phrases.is_a(words, lexicon.NOT_BELONGINGS):
            return "other"
        # The last word alone must agree, or "a car problem" would be a vehicle.
        kind = self._guess("belonging", words[-1].text)
        return kind if self._guess("belonging", phrases.plain(words[-2:])) == kind else "unknown"

    def _guess(self, group: str, phrase: str) -> str:
        if self._nearest is None:
            return "unknown"
        if (group, phrase) not in self._guesses and len(self._guesses) < _MOST_GUESSES:
            try:
                kind, lead = self._nearest(group, phrase)
            except ModelError as error:
                logging.getLogger("whilom").warning("The local extractor has only its word lists. %s", error)
                self._nearest = None
                return "unknown"
            self._guesses[group, phrase] = kind if lead >= _CLEAR_LEAD else "unknown"
        return self._guesses.get((group, phrase), "unknown")
