"""Measures how close rows are to the question in meaning."""

from typing import NamedTuple

import numpy as np

from whilom.queries.recall.index.embedding import Meaning
from whilom.queries.recall.index.index import EPISODE, Floats, Rows
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.question.question import Question

_PREDICATES_A_RECALL = 500


class Similarity(NamedTuple):
    meaning: Meaning
    topic: Floats
    """The vector of the question without its names."""
    whole: Floats | None
    """That of the question as it was asked, if that is needed too."""
    of_a_speaker: bool
    by_predicate: Floats
    """A claim is mostly names, which would drown out that "boss" means `manager`."""

    def exact(self, visible: Visible) -> tuple[Floats, Floats]:
        """Returns each row's similarity to the whole question, and to its topic."""
        asked = [self.topic] if self.whole is None else [self.topic, self.whole]
        to_topic, *to_whole = map(self.meaning.scaled, visible.cosines(asked))
        if not to_whole:
            return to_topic, to_topic
        return np.where((visible["kind"] == EPISODE) & self.of_a_speaker, to_topic, to_whole[0]), to_topic

    def rough(self, visible: Visible) -> Floats:
        """Estimates each row's similarity to the question, to within about a fifth of the scale."""
        asked = self.topic if self.whole is None else (self.topic + self.whole) / 2 if self.of_a_speaker else self.whole
        return self.meaning.scaled_from_centre(visible.rough_cosines(asked, self.meaning.centre))

    def of_predicates(self, visible: Visible) -> Floats:
        return self.by_predicate.take(visible["predicate"])


def measured(meaning: Meaning, question: Question, visible: Visible) -> Similarity | None:
    """Embeds the question for comparing. Returns None if the embedder can't read it."""
    same = question.wording == question.text or (question.of_a_speaker and visible.of_kind(EPISODE).all())
    topic, *whole = meaning.questions([question.wording] if same else [question.wording, question.text])
    if not topic.any():
        return None
    by_predicate = _by_predicate(meaning, topic, visible)
    return Similarity(
        meaning, topic, whole[0] if whole and whole[0].any() else None, question.of_a_speaker, by_predicate
    )


def _by_predicate(meaning: Meaning, topic: Floats, visible: Visible) -> Floats:
    """Returns each predicate's similarity to the topic."""
    index, used = visible.index, visible.once(_most_used).tolist()
    # The extra cell takes the -1 of rows that have no predicate.
    scaled = np.zeros(len(index.predicates) + 1, np.float32)
    if used:
        vectors = index.predicate_vectors(used, meaning.texts)
        scaled[used] = meaning.scaled(vectors @ topic) * vectors.any(axis=1)
    return scaled


def _most_used(visible: Visible) -> Rows:
    uses = np.bincount(visible["predicate"] + 1)[1:]
    return np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), _PREDICATES_A_RECALL)]
