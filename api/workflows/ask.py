"""One `ask`, step by step. Models run between its transactions, so that they hold no lock."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from whilom.engine.asking.query import Query, When
from whilom.engine.asking.results import Answer
from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.ledger import required_labels
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import names, scopes, times
from whilom.engine.model.errors import InputError, ModelError
from whilom.engine.model.results import Fact
from whilom.engine.ports.models import FailedCall, LanguageModel
from whilom.engine.ports.store import Reader, T
from whilom.engine.timeline.coverage import Span
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.asking import answers, unknown_names
from whilom.queries.asking.answers import Found, nothing
from whilom.queries.asking.graph import Graph
from whilom.queries.asking.questions import for_a_model, question
from whilom.queries.asking.questions.affinity import Vectors
from whilom.queries.asking.questions.composing import AMBIGUOUS
from whilom.queries.asking.questions.question import Context, Question
from whilom.queries.asking.questions.surroundings import Surroundings
from whilom.queries.graph.facts import Finder
from whilom.runtime.asking import Vocabulary
from whilom.runtime.connection import Connection
from whilom.runtime.retrying import check_not_erased, retry_after_erasures
from whilom.runtime.scrubbing import scrubbed
from whilom.runtime.text_vectors import TextVectors

if TYPE_CHECKING:
    from whilom.queries.recall.index.embedding import Meaning

_BY_A_MODEL = 0.5
"""The confidence in a model's query, whose fit to the question nothing has measured."""


class Asking(NamedTuple):
    text: str
    visibility: Visibility
    as_of: int | None = None
    reference: int | None = None
    asker: str | None = None
    utc_offset: int | None = None
    during: Span | None = None


def run(connection: Connection, caller: Caller, query: Query, visibility: Visibility, as_of: int | None) -> Answer:
    """Runs a query that the caller wrote. `as_of` takes the place of now."""

    def work(tx: Reader, now: int) -> Answer:
        required_labels.check_read(tx.head(), visibility.view, "ask")
        finder = Finder(tx, visibility)
        found = answers.run(Graph(finder), query, now if as_of is None else as_of)
        return unknown_names.noted(found.answer, query, finder)

    return connection.read(caller, "ask", work)


def ask(connection: Connection, caller: Caller, asking: Asking) -> Answer:
    def meaning() -> "Meaning | None":
        with suppress(ModelError):
            return connection.models.meaning()
        return None

    def attempt() -> Answer:
        steps = _Steps(connection, caller, asking, meaning)
        required_labels.check_read(steps.head, asking.visibility.view, "ask")
        answer = steps.by_paths().answer
        if answer.query is None and steps.worth_a_model(answer) and (llm := connection.language.llm()):
            answer = steps.by_a_model(llm).answer
        connection.disclosed(caller, "ask", answer)
        return answer

    return retry_after_erasures(attempt, "the tenant during this question")


def from_the_graph(connection: Connection, caller: Caller, asking: Asking, meaning: "Meaning | None") -> Found:
    """For recall, which scrubs the text and logs the read. No language model is asked. May raise `ErasedMeanwhile`."""
    try:
        return _Steps(connection, caller, asking, lambda: meaning, is_scrubbed=True).by_paths()
    except InputError as error:
        return nothing(str(error))


class _Steps:
    def __init__(
        self,
        connection: Connection,
        caller: Caller,
        asking: Asking,
        meaning: Callable[[], "Meaning | None"],
        *,
        is_scrubbed: bool = False,
    ) -> None:
        self._connection, self._caller, self._asking, self._meaning = connection, caller, asking, meaning
        self._listing, self.head, now = connection.cache(Vocabulary).caught_up(caller, asking.visibility.view)
        present = next(time for time in (asking.reference, asking.as_of, now) if time is not None)
        given = asking.during if asking.as_of is None else (asking.as_of, asking.as_of + 1)
        if given is None and asking.reference is not None:
            now = asking.reference
        self._context = Context(now, present, given, asking.utc_offset, _selves(asking))
        self._text = asking.text if is_scrubbed else scrubbed(self.head, asking.text)
        self._question = Question(self._text, self._listing, self._context)

    def by_paths(self) -> Found:
        if not self._question.may_have_an_answer:
            return nothing(question.NO_NAME)
        vectors = self._vectors(self._question.to_embed())
        options = self._read(lambda graph: self._question.options(graph, vectors))
        return question.chosen(options, self._vectors(question.to_tell_apart(options)))

    def worth_a_model(self, answer: Answer) -> bool:
        """It would only guess at an ambiguous name."""
        return bool(self._listing) and not (answer.reason or "").startswith(AMBIGUOUS)

    def by_a_model(self, llm: LanguageModel) -> Found:
        def brief(graph: Graph) -> for_a_model.Briefing:
            around = Surroundings(graph, self._listing)
            return for_a_model.briefing(self._text, self._question.reading(around), around, self._context.present)

        if not (briefing := self._read(brief)).shown:
            return nothing(question.NO_NAME)
        self._connection.disclosed(self._caller, "ask", list(map(Fact.of, briefing.shown)))
        try:
            reply = llm.complete(for_a_model.INSTRUCTIONS, briefing.message)
        except FailedCall as failure:
            self._connection.spent(failure.tokens)
            raise
        self._connection.spent(reply.tokens)
        try:
            if (query := for_a_model.written(reply.text)) is None:
                return nothing("The language model found no query that answers the question.")
            return self._read(lambda graph: self._run_written(graph, query, briefing))
        except InputError as error:
            return nothing(f"The language model's query was refused. {error}")

    def _run_written(self, graph: Graph, query: Query, briefing: for_a_model.Briefing) -> Found:
        for_a_model.check_grounded(query, graph, briefing)
        as_of = self._asking.as_of
        if as_of is not None and query.when is None and query.returns not in answers.OVER_ALL_TIME:
            query = query.model_copy(update={"when": When(at=times.text(as_of))})
        return answers.run(graph, query, self._context.now if as_of is None else as_of, _BY_A_MODEL)

    def _vectors(self, texts: Sequence[str]) -> Vectors:
        with suppress(ModelError):
            if texts and (meaning := self._meaning()):
                vectors = self._connection.cache(TextVectors).of(texts, self._asking.visibility.view.scopes, meaning)
                return Vectors(vectors, meaning.scaled)
        return Vectors({})

    def _read(self, work: Callable[[Graph], T]) -> T:
        def checked(tx: Reader, now: int) -> T:
            check_not_erased(Mark.of(self.head), self._asking.visibility.view.scopes, tx)
            return work(Graph(Finder(tx, self._asking.visibility)))

        return self._connection.read(self._caller, None, checked)


def _selves(asking: Asking) -> list[str]:
    """The names that "I" may be stored under. "user" is the one whose scope it is, or the only one there is."""
    view = asking.visibility.view
    label = scopes.user(view.scope)
    own = [name for name in (view.author, label) if name]
    if asking.asker and names.fold(asking.asker) not in map(names.fold, own):
        return [asking.asker]
    return [*own, "user"] if label or not (own or view.wild) else own
