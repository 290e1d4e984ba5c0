"""An embedder as recall uses it: checked, and with its similarities on a scale that all models share."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from whilom.engine.errors import ModelError, WhilomError, shown
from whilom.engine.inference import Embedder
from whilom.engine.records import Record
from whilom.queries.recall.index import Floats
from whilom.queries.recall.passages import passages
from whilom.queries.recall.vectors import Identity

# One model gives unrelated texts a cosine of 0, and another 0.75. These show where a model puts them.
_PROBES = {
    "When does the pharmacy close?": "The chemist's on the square is open until eight.",
    "What instrument do I play?": "I have been practising the cello since school.",
    "Why was the shipment late?": "A port strike held up the containers for a week.",
    "Which database do we use?": "Everything is stored in Postgres.",
    "What food should I avoid?": "I am allergic to peanuts and shellfish.",
    "How do I get a new password?": "Reset your login from the account page.",
}
_FAILURES_IN_A_ROW = 5


class Embedded(NamedTuple):
    vectors: dict[int, Floats]
    failed: list[Record]
    error: ModelError | None


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._ask: Callable[[Sequence[str]], Any] = getattr(embedder, "embed_questions", embedder.embed)
        self._width: int | None = None
        answers = self._run(embedder.embed, list(_PROBES.values()))
        self._width = answers.shape[1]
        asked = self._run(self._ask, list(_PROBES))
        cosines = asked @ answers.T
        self._unrelated = float(cosines[~np.eye(len(_PROBES), dtype=bool)].mean())
        self._range = max(float(cosines.diagonal().mean()) - self._unrelated, 0.05)
        self._range = max(self._range, (1 - self._unrelated) / 3)
        mean = np.concatenate([asked, answers]).mean(axis=0)
        self.centre: Floats = mean * min(max(self._unrelated, 0) / max(float(mean @ mean), 1e-12), 1)
        """What all of the model's vectors have in common. It is shrunk, since so few texts are mostly noise."""
        self.identity = Identity(embedder.name, self._width, [round(float(part), 4) for part in answers[0][:16]])

    def questions(self, texts: Sequence[str]) -> Floats:
        return self._run(self._ask, texts)

    def texts(self, texts: Sequence[str]) -> Floats:
        return self._run(self._embedder.embed, texts)

    def scaled(self, cosines: Floats) -> Floats:
        """0 for a text that is unrelated to the question, and about 1 for a reworded answer."""
        return (cosines - np.float32(self._unrelated)) / np.float32(self._range)

    def scaled_from_centre(self, cosines: Floats) -> Floats:
        return cosines * np.float32((1 - self._unrelated) / self._range)

    def records(self, records: Sequence[Record]) -> Embedded:
        """One text that the model can't take doesn't hold up the others."""
        try:
            return Embedded(self._together(records), [], None)
        except ModelError as first:
            vectors: dict[int, Floats] = {}
            error, failures = None, 0
            for record in records:
                try:
                    vectors |= self._together([record])
                    failures = 0
                except ModelError:
                    error, failures = first, failures + 1
                    if failures == _FAILURES_IN_A_ROW:
                        break
            return Embedded(vectors, [record for record in records if record.seq not in vectors], error)

    def _together(self, records: Sequence[Record]) -> dict[int, Floats]:
        texts = {record.seq: passages(record) for record in records}
        position = {text: n for n, text in enumerate(dict.fromkeys(text for some in texts.values() for text in some))}
        if not position:
            return {}
        # Rounded as they will be stored, so that a reopened memory ranks alike.
        matrix = self._run(self._embedder.embed, list(position)).astype(np.float16).astype(np.float32)
        rows = matrix[[position[text] for some in texts.values() for text in some]]
        bounds = pairwise(accumulate(map(len, texts.values()), initial=0))
        return {seq: rows[start:end] for seq, (start, end) in zip(texts, bounds, strict=True)}

    def _run(self, embed: Callable[[Sequence[str]], Any], texts: Sequence[str]) -> Floats:
        what = f"The embedder {shown(self._embedder.name)}"
        try:
            matrix = np.asarray(embed(texts), np.float32)
        except WhilomError as error:
            raise ModelError(str(error)) from error
        except Exception as error:
            # Its message is left to the traceback, since it may quote stored text.
            raise ModelError(f"{what} failed with {type(error).__name__}. Check it, and try again.") from error
        shaped = matrix.ndim == 2 and len(matrix) == len(texts) and 0 < matrix.shape[1] < 2**16
        if not shaped or self._width not in (None, matrix.shape[1]) or not np.isfinite(matrix).all():
            raise ModelError(f"{what} must give each text one vector of finite numbers, all of one length.")
        unit: Floats = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-12))
        return unit
