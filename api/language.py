"""The extractor and the language model that a memory was opened with."""

from whilom.engine.errors import ModelError
from whilom.engine.extraction import Extractor
from whilom.engine.inference import LanguageModel


class Language:
    def __init__(self, extractor: Extractor | str = "default", llm: LanguageModel | str | None = None) -> None:
        self._extractor, self._llm = extractor, llm

    def extractor(self) -> Extractor:
        if self._extractor in ("default", "local"):
            from whilom.adapters.extractors.local import LocalExtractor

            return LocalExtractor()
        if isinstance(self._extractor, str):
            raise ModelError("Give an extractor object.")
        return self._extractor

    def llm(self) -> LanguageModel | None:
        if isinstance(self._llm, str):
            raise ModelError("Give a language model object.")
        return self._llm
