"""Says what kind of thing a phrase names."""

import typing

from whilom.adapters.extractors import lexicon, phrases
from whilom.adapters.extractors.sentences import Words

Kind = typing.Literal["job", "pet", "vehicle", "possession", "place", "product", "other", "unknown"]


class Kinds:
    def of_name(self, words: Words) -> Kind:
        name = phrases.plain(words)
        if name in lexicon.REGIONS or name in lexicon.CITIES:
            return "place"
        if any(word.text in lexicon.PRODUCTS or word.text in lexicon.PLANS for word in words):
            return "product"
        return "other" if phrases.is_a(words, lexicon.FIELDS) else "unknown"

    def of_noun(self, words: Words) -> Kind:
        if phrases.is_a(words, lexicon.JOBS) or words[-1].text.endswith(lexicon.JOB_ENDINGS):
            return "job"
        if phrases.is_a(words, lexicon.PETS):
            return "pet"
        if phrases.is_a(words, lexicon.VEHICLES) or phrases.is_a(words, lexicon.MAKES):
            return "vehicle"
        return "possession" if phrases.is_a(words, lexicon.POSSESSIONS) else "unknown"
