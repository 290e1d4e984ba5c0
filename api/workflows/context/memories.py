"""Recall for a conversation, which notes what it was shown so that the agent's writings can derive from it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import get_args

from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model import limits
from whilom.engine.model.kinds import SHOWN
from whilom.engine.recall.results import GraphAnswer, Recall, RecallItem, RecallKind
from whilom.engine.timeline.visibility import Visibility
from whilom.runtime.connection import Connection
from whilom.runtime.retrying import ErasedMeanwhile, check_not_erased, is_erased, retry_after_erasures
from whilom.workflows.context.session import Session


def search(
    connection: Connection,
    caller: Caller,
    question: str,
    k: int | None,
    budget: int,
    asker: str | None,
    without: Iterable[str],
    utc_offset: int | None,
) -> Recall:
    from whilom.queries.recall.question.request import Request
    from whilom.workflows import recall

    request = Request(
        text=question,
        visibility=Visibility(caller.view, instead=dict.fromkeys(without, False)),
        kinds=get_args(RecallKind),
        k=k,
        budget=budget,
        shape="full",
        floor=None,
        as_of=None,
        during=None,
        history=False,
        reference=None,
        asker=asker,
        explain=False,
        utc_offset=utc_offset,
    )
    return recall.recall(connection, caller, request, skip=False)


def noted(connection: Connection, caller: Caller, session: str, recall: Callable[[], Recall]) -> Recall:
    """Calls `recall`, and notes in the session which items it gave."""

    def attempt() -> Recall:
        mark, loaded = connection.read(
            caller, None, lambda tx, now: (Mark.of(tx.head()), Session(tx, session, caller.view))
        )
        answer = recall()
        note(connection, caller, loaded, answer.items, mark, answer.answer)
        return answer

    return retry_after_erasures(attempt, "the tenant during this recall")


def _ids(items: Sequence[RecallItem], answer: GraphAnswer | None) -> list[str]:
    """The ids of the items, and a claim for each other fact that the graph's answer rests on."""
    listed = {item.fact for item in items}
    others = [fact.claims[-1] for fact in (answer.facts if answer else ()) if fact not in listed]
    return [*(item.id for item in items), *others[: limits.RECALL_ITEMS]]


def note(
    connection: Connection,
    caller: Caller,
    session: Session,
    items: Sequence[RecallItem],
    mark: Mark,
    answer: GraphAnswer | None = None,
) -> None:
    """Notes that the session was shown these items. Raises `ErasedMeanwhile` after an erasure in view since `mark`."""
    known = {record.id for record in session.records}
    known.update(id for marker in session.working(SHOWN) for id in marker.sources)
    markers = [session.draft(SHOWN, [id]) for id in dict.fromkeys(_ids(items, answer)) if id not in known]

    def work(ledger: Ledger) -> bool:
        if unchanged := not is_erased(mark, caller.view.scopes, ledger.tx):
            ledger.write(markers)
        return unchanged

    if not markers:
        connection.read(caller, None, partial(check_not_erased, mark, caller.view.scopes))
    elif not connection.write(caller, "context", work):
        raise ErasedMeanwhile
