"""Looks for "news": later statements on the same topic as an item that is about to be returned.

`leads` finds a few in the index, `change_odds` judges their wording, `staleness` adds what the graph knows for sure,
and `latest_first` puts them in order.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from whilom.engine.model.kinds import CONSOLIDATED_SUMMARY
from whilom.engine.model.records import Edge, Record
from whilom.engine.model.times import DAY
from whilom.engine.model.trust import STANDARD
from whilom.engine.recall.results import FIRST_FEW
from whilom.queries.graph.facts import Finder
from whilom.queries.recall.index import passages
from whilom.queries.recall.index.index import Floats
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.news import additions, change_odds, latest_first, staleness, topics
from whilom.queries.recall.news.latest_first import News
from whilom.queries.recall.news.leads import Lead, Leads
from whilom.queries.recall.news.look_alikes import LookAlikes
from whilom.queries.recall.news.topics import Topic
from whilom.queries.recall.question.question import Question
from whilom.queries.recall.question.request import Request, Window
from whilom.queries.recall.rank import choosing
from whilom.queries.recall.rank.candidates import Candidate, Candidates
from whilom.queries.recall.rank.search import Hit
from whilom.queries.recall.rank.similarity import Similarity

_FOLLOWED = 10
"""How many of the items get a search for news. With no `k`, past the first few only facts that aren't weak do."""
_LEADS, _LEADS_OF_THE_REST = 8, 3
_MOST = 3
_HOW_LONG = re.compile(r"\b(?:how long|since when)\b", re.IGNORECASE)
_OF_THE_PAST = -2.0
"""Added to a text's log-odds for a question in the past tense, since what happened stays true."""


@dataclass
class NewsSearch:
    hits: Sequence[Hit]
    """Those that would be served."""
    request: Request
    question: Question
    window: Window
    visible: Visible
    """It also has the records that the request leaves out because the caller's prompt has them."""

    def __post_init__(self) -> None:
        self._leads: dict[int, tuple[Topic, list[Lead]]] = {}
        self.doubted: list[Edge] = []
        """After step two, the facts that may be outdated."""
        # A later text from far down the ranking doesn't come first for its date alone.
        self._past_the_few = {hit.key for hit in self.hits[self.request.k or FIRST_FEW :]}
        cues, present = self.question.cues, self.window.present
        of_another_time = "latest" not in cues and not cues.isdisjoint(("earlier", "earliest"))
        of_another_time |= {"when", "past"} <= cues and not _HOW_LONG.search(self.question.text)
        self._wanted = self.window.overlaps(present, present + 1) and not of_another_time
        facts = (hit.candidate.edge for hit in self.hits)
        self._current = [edge for edge in facts if edge and edge.valid_from <= present < edge.valid_to]

    def follow(self, similarity: Similarity | None, fit: Floats) -> None:
        """Step one: finds candidates in the index. It reads no store, and may run the embedder.

        `fit` has a value for each row of the index.
        """
        # A turn that is dated by its day, or by another clock, may lie a little ahead.
        leads = Leads(self.visible, self.request.visibility.view, self.window.present + DAY, similarity, fit)
        for place, hit in enumerate(self.hits[: _FOLLOWED * self._wanted]):
            old, row = hit.candidate, self.visible.row(hit.candidate.record.id)
            if row < 0 or (old.edge and (old.superseded or old.edge.time != "state")) or old.record.kind == "procedure":
                continue
            if place >= FIRST_FEW and self.request.k is None and (choosing.is_weak(hit) or not old.edge):
                continue
            topic = topics.of(hit, self.question, self.visible)
            count = _LEADS if old.edge or not place else _LEADS_OF_THE_REST
            if old.record.op != CONSOLIDATED_SUMMARY and (found := leads.of(topic, row + hit.part, count)):
                self._leads[place] = topic, found

    @property
    def needs_the_store(self) -> bool:
        return bool(self._leads) or self._may_be_ending or any(hit.candidate.lapsed for hit in self.hits)

    @property
    def _may_be_ending(self) -> bool:
        """Whether to look in quarantine for claims that would end a current fact.

        A reader who asks for verified records alone is not to be swayed by untrusted ones.
        """
        heeded = self._current and self.request.visibility.min_trust == STANDARD
        return bool(heeded and self.visible.once(staleness.untrusted_claims))

    def served(self, finder: Finder) -> list[Hit]:
        """Step two: reads the candidates, and returns the hits with their news, marking those that may be outdated."""
        pool, present = Candidates(finder, self.visible, self.window), self.window.present
        read = pool.of_rows([lead.row for _, leads in self._leads.values() for lead in leads])
        ending: set[Edge] = set()
        if self._may_be_ending:
            ending = staleness.ended_in_quarantine(finder, self.visible, self._current, present)
        hits = [replace(hit, change_in_quarantine=hit.candidate.edge in ending) for hit in self.hits]
        news = {place: self._judged(topic, leads, read) for place, (topic, leads) in self._leads.items()}
        for place, hit in enumerate(hits):
            if hit.candidate.lapsed and self._wanted:
                news[place] = [*self._replacing(hit.candidate, finder, pool), *news.get(place, ())]
        marked = (hits[place] for place, some in news.items() if any(one.chance >= latest_first.MARKS for one in some))
        self.doubted = [*ending, *filter(None, (hit.candidate.edge for hit in marked))]
        return latest_first.merged(hits, news, self.request.most, self.request.k or FIRST_FEW)

    def _replacing(self, text: Candidate, finder: Finder, pool: Candidates) -> Iterator[News]:
        """The facts that replaced its claims. One that the question isn't about is only worth a spare place."""
        for claim in text.lapsed[:_MOST]:
            odds = 10 if claim.id == text.claim_asked else -3
            for fact in pool.of_edges(staleness.successors(finder, [claim], self.window.present)[-_MOST:]):
                yield self._news(fact, 0, odds)

    def _judged(self, topic: Topic, leads: Sequence[Lead], read: dict[int, Candidate]) -> list[News]:
        """Scores the candidates as news of one item, and returns the likeliest first."""
        old, cues, found = topic.hit.candidate, self.question.cues, list[News]()
        tense = _OF_THE_PAST * ("past" in cues and "latest" not in cues and not old.edge)
        wording, alike = change_odds.Wording(topic, self.visible), LookAlikes(topic, self.question)
        for row, rough, answers_too in leads:
            if (new := read.get(row)) is None or new.superseded or _repeats(new.record, old.record):
                continue
            part = self.visible["part"].item(row)
            worded = wording.signals(new.record, passage := passages.passages(new.record)[part])
            if (
                worded
                and change_odds.is_grounded(rough | worded)
                and not alike.is_of_another_thing(passage)
                and not staleness.is_explained(new.record, topic, self.visible)
            ):
                odds = change_odds.odds(rough | worded) + tense
                if odds > 0 and additions.only_adds(new, passage, topic, rough["old_words"], self.visible):
                    # It is still served, but marks nothing.
                    odds = 0
                news = self._news(new, part, odds)
                answers = answers_too and not (old.edge or new.edge) and news.hit.key not in self._past_the_few
                found.append(news._replace(answers_too=answers and not alike.answers_less(passage)))
        # Each record once, by its best passage.
        best = {news.hit.key: news for news in sorted(found, key=lambda news: news.chance)}.values()
        ranked, served = sorted(best, key=lambda news: -news.chance), {hit.key for hit in self.hits}
        return [news for n, news in enumerate(ranked) if n < _MOST or news.hit.key in served]

    def _news(self, new: Candidate, part: int, odds: float) -> News:
        record, request = new.record, self.request
        hit = Hit(new, passages.passages(record)[part], part, {"news": odds}, odds, 0)
        servable = ("fact" if new.edge else record.kind) in request.kinds and request.visibility.counts(record)
        return News(hit, change_odds.chance(odds), servable)


def _repeats(new: Record, old: Record) -> bool:
    return old.id in new.sources or new.id in old.sources or (new.text is not None and new.text == old.text)
