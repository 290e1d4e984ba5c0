"""How well each procedure matches a request, by its words and by its meaning."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from whilom.engine.model import procedure_text
from whilom.engine.model.records import Record
from whilom.queries.recall.index import terms
from whilom.queries.recall.index.embedding import Meaning
from whilom.queries.recall.index.index import Floats
from whilom.queries.recall.index.joined import Joined

_WORDS = 0.3
"""The weight of words beside meaning."""
_WORDS_ALONE = 2
"""To have half of a request's words is to match it closely."""

_K1, _B = 1.2, 0.5
_CLOSER, _DESCRIPTION_CHARS = 16, 800


def by_words(request: str, procedures: Sequence[Record]) -> Floats:
    """BM25, as a share of what one use of each of the request's words would score. Steps and code count for half."""
    bags = list(map(_bag, procedures))
    sizes = np.array([math.fsum(bag.values()) for bag in bags], np.float32)
    damping = _K1 * (1 - _B + _B * sizes / max(float(sizes.mean()), 1))
    scores, most = np.zeros(len(bags), np.float32), 0.0
    for term in sorted(set(terms.asked(request, lambda term: any(term in bag for bag in bags)))):
        uses = np.array([bag.get(term, 0) for bag in bags], np.float32)
        holders = int(np.count_nonzero(uses))
        rarity = math.log(1 + (len(bags) - holders + 0.5) / (max(holders, 1) + 0.5))
        scores += rarity * uses * (_K1 + 1) / (uses + damping)
        most += rarity
    return scores / np.float32(most or 1)


def _bag(procedure: Record) -> dict[str, float]:
    purpose = Counter(terms.terms(f"{procedure.subject} {procedure_text.parts(procedure.text or '').description}"))
    whole = Counter(terms.terms(f"{procedure.subject} {procedure.text}"))
    return {term: (uses + purpose[term]) / 2 for term, uses in whole.items()}


def by_both(request: str, procedures: Sequence[Record], model: tuple[Joined, Meaning] | None) -> Floats:
    """Scores procedures by words and meaning together.

    Words stand alone where there is no embedder, or it can't read the request or the procedure.
    """
    words = by_words(request, procedures)
    if model is None or not (asked := model[1].questions([request])[0]).any():
        return words * np.float32(_WORDS_ALONE)
    near = _by_meaning(asked, procedures, *model)
    return np.where(np.isnan(near), words * np.float32(_WORDS_ALONE), near + np.float32(_WORDS) * words)


def _by_meaning(asked: Floats, procedures: Sequence[Record], index: Joined, meaning: Meaning) -> Floats:
    """Scores each procedure by its closest passage, or NaN if it has no vector.

    For the best ones, half of the score is the description's.

    Steps say how a thing is done, and in a passage's vector they drown out what it is for.
    """
    scores = meaning.scaled(np.array([index.nearest(procedure.id, asked) for procedure in procedures], np.float32))
    if best := [n for n in np.argsort(-scores, kind="stable")[:_CLOSER].tolist() if scores[n] > 0]:
        descriptions = meaning.texts(
            [procedure_text.parts(procedures[n].text or "").description[:_DESCRIPTION_CHARS] for n in best]
        )
        halved = (scores[best] + meaning.scaled(descriptions @ asked)) / 2
        scores[best] = np.where(descriptions.any(axis=1), halved, scores[best])
    return scores
