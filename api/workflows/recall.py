"""One recall, step by step. Models run between its transactions, so that they hold no lock."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np

from whilom.engine.ledger import required_labels
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import scopes, times, trust
from whilom.engine.model.errors import ModelError
from whilom.engine.model.records import Edge, Head
from whilom.engine.model.wording import counted
from whilom.engine.ports.store import Reader
from whilom.engine.recall.results import FIRST_FEW, Applied, Recall, TimePhrase
from whilom.engine.retention import decay
from whilom.engine.timeline.coverage import Span
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph.facts import Finder
from whilom.queries.recall.answer import answers, conflicts, events, graph_answer, items, reranking
from whilom.queries.recall.answer.answers import Found
from whilom.queries.recall.index import vectors
from whilom.queries.recall.index.embedding import Meaning
from whilom.queries.recall.index.index import EPISODE, KINDS
from whilom.queries.recall.index.visible import Visible
from whilom.queries.recall.news import own_matters
from whilom.queries.recall.news.later_statements import NewsSearch
from whilom.queries.recall.question import question
from whilom.queries.recall.question.question import Question
from whilom.queries.recall.question.request import Request, Window, window
from whilom.queries.recall.rank import choosing, fading, keywords, similarity
from whilom.queries.recall.rank.candidates import Candidates
from whilom.queries.recall.rank.ranking import Ranking
from whilom.queries.recall.rank.search import Hit, Search
from whilom.queries.recall.rank.similarity import Similarity
from whilom.runtime.connection import Connection
from whilom.runtime.indexing import Indexer
from whilom.runtime.reinforcement import Reinforcement
from whilom.runtime.retrying import retry_after_erasures
from whilom.runtime.scrubbing import scrubbed
from whilom.workflows import ask

# A recall embeds what it lacks, up to this many passages. Past that it embeds only its likeliest few.
_CATCH_UP, _LIKELIEST = 2_000, 64
_UNREAD = "The embedder can't read this question, so recall ran on keywords and the graph alone."


def recall(connection: Connection, caller: Caller, request: Request, *, skip: bool, is_use: bool = True) -> Recall:
    """Answers a request. With `skip` it searches nothing. Unless `is_use`, it adds no usage and no reinforcement."""

    def attempt() -> Recall:
        steps = _Recalling(connection, caller, request)
        answer = steps.answer(skip)
        connection.disclosed(caller, "recall", answer)
        if is_use:
            steps.count(answer)
        return answer

    return retry_after_erasures(attempt, "the tenant during this recall")


class _Recalling:
    def __init__(self, connection: Connection, caller: Caller, request: Request) -> None:
        self._connection, self._caller, self._request = connection, caller, request
        self._indexer = connection.cache(Indexer)
        self._notes: list[str] = []
        self._meaning: Meaning | None = None
        self._reranker: str | None = None
        self._phrases: list[TimePhrase] = []
        self._unindexed = 0

    def answer(self, skip: bool) -> Recall:
        request = self._request
        if skip:
            head, self._now = self._connection.read(self._caller, None, lambda tx, now: (tx.head(), now))
        else:
            self._index = self._indexer.caught_up(self._caller, request.visibility.view)
            head, self._now = self._index.head, self._index.now
        required_labels.check_read(head, request.visibility.view, "recall")
        self._policy = decay.policy(head)
        request = self._request = replace(request, text=scrubbed(head, request.text))
        if skip:
            instant = request.present(self._now)
            return self._answer(None, Window([(instant, instant + 1)], instant), Found([], {}, {}, {}))
        self._visible = self._indexer.visible(self._index, request.visibility, request.texts_during)
        asked = self._read(request.text)
        self._phrases = list(map(items.phrase, asked.periods))
        self._load_meaning(asked, head)
        asked, event = self._with_event(asked)
        wanted = window(request, asked, self._now, event)
        search = Search(asked, self._visible, wanted, self._similarity(asked))
        found = self._reranked(self._search(search, request), asked)
        if not wanted.looks_back:
            found = found._replace(hits=conflicts.newer_first(found.hits))
        with suppress(ModelError):
            found = found._replace(hits=own_matters.lifted(found.hits, search))
        found = found._replace(served=choosing.worth_giving(found.hits, found.bearing, request))
        found = self._with_news(self._with_the_graph(found, search), search)
        self._index.check_in_memory()
        return self._answer(asked, wanted, found)

    def count(self, answer: Recall) -> None:
        if not answer.skipped:
            self._connection.meter.retrieval(answer.tokens, self._visible.once(_history_chars))
        if self._policy.reinforce:
            used = (item for n, item in enumerate(answer.items) if n < FIRST_FEW or not item.weak)
            self._connection.cache(Reinforcement).add((item.id for item in used), self._now)

    def _read(self, text: str) -> Question:
        request = self._request
        return question.read(text, self._visible, request.present(self._now), request.asker, request.utc_offset)

    def _load_meaning(self, asked: Question, head: Head) -> None:
        try:
            self._meaning = self._connection.models.meaning()
        except ModelError as error:
            self._without_meaning(error)
            return
        vectors.check(head, self._meaning.identity)
        if not self._visible.embedded().all():
            self._catch_up(asked, self._meaning)
        self._indexer.check(self._caller, self._index, self._visible.rows, self._meaning)

    def _catch_up(self, asked: Question, meaning: Meaning) -> None:
        visible = self._visible
        lacking = ~visible.embedded()
        lacking[lacking] = ~np.isin(visible["seq"][lacking], list(self._indexer.refused))
        chosen, room = np.flatnonzero(lacking), _CATCH_UP
        if len(chosen) > _CATCH_UP:
            _, rough = Search(asked, visible, window(self._request, asked, self._now), None).first_pass(lacking)
            chosen, room = Ranking(rough.scores).best(lacking, _LIKELIEST), _LIKELIEST
        ids = []
        for id in dict.fromkeys(map(visible.id, chosen.tolist())):
            if (size := len(visible.index.rows_of(id))) <= room:
                ids.append(id)
                room -= size
        error = self._indexer.embed(self._caller, self._index, ids, meaning) if ids else None
        self._unindexed = len(np.unique(visible["seq"][~visible.embedded()]))
        if self._unindexed:
            self._notes.append(
                f"{counted(self._unindexed, 'record')} had no vector, and could be found by keywords and the graph "
                f"alone. Run `whilom index`. {error or ''}".rstrip()
            )

    def _without_meaning(self, cause: ModelError) -> None:
        self._meaning = None
        self._notes.append(f"Recall ran on keywords and the graph alone. {cause}")

    def _similarity(self, asked: Question) -> Similarity | None:
        if self._meaning is None or not self._visible.size:
            return None
        try:
            measured = similarity.measured(self._meaning, asked, self._visible)
        except ModelError as error:
            self._without_meaning(error)
            return None
        if measured is None and _UNREAD not in self._notes:
            self._notes.append(_UNREAD)
        return measured

    def _with_event(self, asked: Question) -> tuple[Question, Span | None]:
        if not (event := events.named_in(asked)):
            return asked, None
        clause = events.about_the_same_people(self._read(event.clause), asked)
        looking = replace(self._request, kinds=KINDS[:3], k=1, history=True)
        search = Search(clause, self._visible, window(looking, clause, self._now), self._similarity(clause))
        hits = self._search(search, looking).hits
        if not (found := events.dated(event, hits, self._request.present(self._now))):
            return asked, None
        self._phrases.append(found.phrase)
        # A text that tells of the event often holds the answer too. A fact never does.
        if found.by_fact and "fact" in self._request.kinds:
            rest = self._read(event.rest)
            asked = replace(events.about_the_same_people(rest, asked), names=asked.names, text=asked.text)
        if event.relation == "after":
            asked = replace(asked, cues=asked.cues | {"earliest"})
        return asked, found.span

    def _search(self, search: Search, request: Request) -> Found:
        asked, wanted = search.question, search.window
        depth = max(request.most, reranking.DEPTH if self._connection.models.has_reranker else conflicts.DEPTH)

        def work(tx: Reader) -> Found:
            finder = Finder(tx, request.visibility)
            half_lives = self._policy.half_life_days
            fades = (half_lives or request.explain) and fading.applies(asked) and request.during is None
            ages = fading.Fading(tx, self._visible, wanted.present, half_lives) if fades else None
            hits = search.run(finder, request.kinds, request.most, depth, ages)
            displaced = self._displaced(finder, wanted, hits)
            return Found(hits, search.weights, items.supporting(tx, hits), displaced, search.bearing)

        found = self._unless_erased(work)
        if search.similarity is None and keywords.lead_nowhere(asked, self._visible):
            # Among a few records, one would otherwise be trusted just for being the best of them.
            return found._replace(hits=[replace(hit, confidence=0) for hit in found.hits], bearing=0)
        return found

    def _with_the_graph(self, found: Found, search: Search) -> Found:
        request, wanted = self._request, search.window
        if not graph_answer.is_worth_asking(found.hits, request, search):
            return found
        asking = ask.Asking(
            text=search.question.text,
            visibility=request.visibility,
            as_of=request.as_of,
            reference=request.reference,
            asker=request.asker,
            utc_offset=request.utc_offset,
            during=request.during,
        )
        chains = graph_answer.Chains(*ask.from_the_graph(self._connection, self._caller, asking, self._meaning))
        if not graph_answer.is_served(chains, found.hits, request, search):
            return found

        def work(tx: Reader) -> Found:
            finder = Finder(tx, request.visibility)
            leading = graph_answer.hits_of(chains, found.hits, Candidates(finder, self._visible, wanted), request)
            return self._with_support(finder, wanted, found, leading)._replace(
                hits=[*leading, *found.hits],
                served=graph_answer.beside(chains, leading, found.served, request),
                chains=chains if leading else None,
            )

        return self._unless_erased(work)

    def _with_support(self, finder: Finder, wanted: Window, found: Found, hits: Sequence[Hit]) -> Found:
        """Reads what items need, for those of the hits that ranking didn't find."""
        ranked = {hit.key for hit in found.hits}
        new = [hit for hit in hits if hit.key not in ranked]
        displaced = found.displaced | self._displaced(finder, wanted, new)
        return found._replace(claims=found.claims | items.supporting(finder.tx, new), displaced=displaced)

    def _with_news(self, found: Found, search: Search) -> Found:
        # What a context leaves out, because its prompt has it already, can still be news.
        visibility = replace(self._request.visibility, instead={})
        if not found.served:
            return found
        news = NewsSearch(found.served, self._request, search.question, search.window, self._seen_through(visibility))
        try:
            news.follow(search.similarity, search.fit)
        except ModelError as error:
            self._notes.append(f"Later statements were looked for by keywords alone. {error}")
            news.follow(None, search.fit)

        def work(tx: Reader) -> Found:
            served = news.served(finder := Finder(tx, visibility))
            return self._with_support(finder, search.window, found, served)._replace(
                served=served, doubted=news.doubted
            )

        return self._unless_erased(work) if news.needs_the_store else found

    def _seen_through(self, visibility: Visibility) -> Visible:
        if not (left_out := self._request.visibility.instead):
            return self._visible
        visible = self._indexer.visible(self._index, visibility, self._request.texts_during)
        embedded, rows = visible.embedded(), (row for row in map(visible.row, left_out) if row >= 0)
        lacking = [
            visible.id(row) for row in rows if not (embedded[row] or visible["seq"][row] in self._indexer.refused)
        ]
        if lacking and self._meaning:
            self._indexer.embed(self._caller, self._index, lacking[-_LIKELIEST:], self._meaning)
        return visible

    def _displaced(self, finder: Finder, wanted: Window, hits: Sequence[Hit]) -> dict[Edge, tuple[str, ...]]:
        edges = [hit.candidate.edge for hit in hits if hit.candidate.edge]
        any_verified = edges and (self._visible["trust"] == trust.VERIFIED).any()
        return conflicts.displaced(finder, wanted, edges) if any_verified else {}

    def _unless_erased(self, work: Callable[[Reader], Found]) -> Found:
        def checked(tx: Reader, now: int) -> Found:
            self._index.check(tx)
            return work(tx)

        return self._connection.read(self._caller, None, checked)

    def _reranked(self, found: Found, asked: Question) -> Found:
        try:
            if found.hits and (reranker := self._connection.models.reranker()):
                hits, self._reranker = reranking.reranked(reranker, asked.text, found.hits), reranker.name
                # It is slow enough for an erasure to have come meanwhile.
                self._connection.read(self._caller, None, self._index.check)
                return found._replace(hits=hits, weights={**found.weights, "reranker": reranking.WEIGHT})
        except ModelError as error:
            self._notes.append(f"The results were not reranked. {error}")
        return found

    def _answer(self, asked: Question | None, wanted: Window, found: Found) -> Recall:
        tokenizer, count = ("none", len) if asked is None else self._connection.models.tokenizer()
        if tokenizer == "bytes":
            self._notes.append("No tokenizer is at hand, so the budget was counted in bytes, which are never fewer.")
        applied = self._applied(asked, wanted, tokenizer)
        return answers.made(self._request, asked, found, applied, count, self._notes)

    def _applied(self, asked: Question | None, wanted: Window, tokenizer: str) -> Applied:
        request, visibility = self._request, self._request.visibility
        return Applied(
            tenant=self._caller.tenant,
            scope=scopes.decode(visibility.view.scope),
            any_scope=visibility.view.wild,
            kinds=request.kinds,
            k=request.k,
            budget=request.budget,
            shape=request.shape,
            floor=request.floor,
            min_trust=trust.NAMES[visibility.min_trust],
            as_of=times.bound(wanted.instant),
            facts_during=_bounds(wanted.hull) if wanted.instant is None else None,
            during=request.during and _bounds(request.during),
            known_at=times.bound(visibility.known_at),
            history=wanted.looks_back,
            reference_time=times.to_datetime(request.present(self._now)),
            times=tuple(self._phrases),
            names=tuple(asked.names if asked else ()),
            embedder=self._meaning.identity.name if self._meaning else None,
            reranker=self._reranker,
            tokenizer=tokenizer,
            unindexed=self._unindexed,
        )


def _history_chars(visible: Visible) -> int:
    return int(visible["chars"][visible.of_kind(EPISODE)].sum())


def _bounds(span: Span) -> tuple[datetime | None, datetime | None]:
    return times.bound(span[0]), times.bound(span[1])
