"""Keeps recall from abstaining where someone's statement is plainly on the matter that is asked of them.

"What is my job?" has little in common with "I'm a nurse", and with no answer there would be no news of it either.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whilom.queries.recall.news import matters
from whilom.queries.recall.rank.search import Hit, Search

_CONFIDENCE = 0.25
"""That of a statement that is wholly on the matter."""
_LEAST_SHARE = 0.45
_DOUBTFUL = 0.1


def lifted(hits: Sequence[Hit], search: Search) -> list[Hit]:
    question, similarity, visible = search.question, search.similarity, search.visible
    if not hits or hits[0].confidence >= _DOUBTFUL or similarity is None or not visible.index.has_vectors:
        return list(hits)
    of_the_present = not (search.window.looks_back or question.periods)
    if not (question.subjects and of_the_present and matters.named(question.topic).any()) or question.specifics:
        return list(hits)
    known = matters.directions(similarity.meaning)
    vectors = visible.vectors(np.array([hit.candidate.row for hit in hits]))
    shares = known.shares(vectors) @ known.likely(question.topic, similarity.topic)
    raised = [
        replace(hit, confidence=_CONFIDENCE * share) if share >= _LEAST_SHARE and hit.signals["subject"] else hit
        for hit, share in zip(hits, shares.tolist(), strict=True)
    ]
    return sorted(raised, key=lambda hit: -hit.confidence)
