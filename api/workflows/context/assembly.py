"""Assembles one context. Models run between its transactions, and it starts again if an erasure came meanwhile."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from whilom.engine.bookkeeping.revisions import Mark
from whilom.engine.ledger.ledger import Caller
from whilom.engine.model import limits
from whilom.engine.model.errors import ModelError
from whilom.engine.model.records import Record
from whilom.engine.ports.store import Reader
from whilom.engine.recall.results import Recall
from whilom.runtime.connection import Connection
from whilom.runtime.retrying import ErasedMeanwhile, retry_after_erasures
from whilom.workflows import summarising
from whilom.workflows.context import memories, older, rendering, scratchpad, window
from whilom.workflows.context.blocks import Blocks
from whilom.workflows.context.results import Context, ContextTokens, RecallMode, Scratchpad
from whilom.workflows.context.session import Session
from whilom.workflows.context.window import Shown, Window
from whilom.workflows.questions import needs_recall

# The shares of the budget that each part can count on. Turns have the rest, and what the first two leave.
_BLOCKS, _SCRATCHPAD, _MEMORIES, _SUMMARY = 0.2, 0.15, 0.3, 0.15
_TALK = 1 - _BLOCKS - _SCRATCHPAD - _MEMORIES
# A summary is carried forward, so one call with a tiny budget must not leave it tiny.
_SMALLEST_SUMMARY, _LARGEST_SUMMARY = 150, 2_000


class Wanted(NamedTuple):
    session: str
    budget: int
    question: str | None
    recall: RecallMode
    k: int | None


class _Talk(NamedTuple):
    turns: list[Shown]
    recall: Recall | None
    summaries: Sequence[Record] = ()
    summary: str = ""


def assemble(connection: Connection, caller: Caller, wanted: Wanted) -> Context:
    context = retry_after_erasures(
        lambda: _Assembly(connection, caller, wanted).context(), "the conversation while its context was assembled"
    )
    connection.disclosed(caller, "context", context)
    return context


class _Assembly:
    def __init__(self, connection: Connection, caller: Caller, wanted: Wanted) -> None:
        self._connection, self._caller, self._wanted = connection, caller, wanted
        self._tokenizer, self._count = connection.models.tokenizer()
        self._notes: list[str] = []
        self._summarised = False
        self._mark, self._session, self._blocks = connection.read(
            caller, None, lambda tx, now: (Mark.of(tx.head()), self._load(tx), Blocks(tx, caller.view).all())
        )
        self._window = Window(self._session, self._count)
        self._question, self._asker = self._asked()

    def _load(self, tx: Reader, now: int = 0) -> Session:
        return Session(tx, self._wanted.session, self._caller.view)

    def _asked(self) -> tuple[str | None, str | None]:
        question, asker = self._wanted.question, None
        if question is None and (last := self._window.last_of_a_user()):
            question, asker = (last.text or "")[-limits.QUESTION_CHARS :], last.author
        mode = self._wanted.recall
        searching = question and question.strip() and (mode == "always" or (mode == "gated" and needs_recall(question)))
        return question if searching else None, asker

    def context(self) -> Context:
        """A tokenizer need not count a text as the sum of its parts, so the whole is counted, and refitted if over."""
        budget = room = self._wanted.budget
        while True:
            context = self._within(room)
            size = max(context.tokens, sum(self._count(message["content"]) for message in context.messages))
            if size <= budget:
                break
            if room <= 0:
                raise ModelError("The tokenizer counts more tokens in an empty context than the budget. Check it.")
            room -= max(size - budget, budget - room)
        memories.note(self._connection, self._caller, self._session, context.memories, self._mark, context.answer)
        return context

    def _within(self, room: int) -> Context:
        for_memories = int(room * _MEMORIES) if self._question else 0
        turns = self._window.last(int(room * _TALK), clearing=False)
        spare = room - for_memories - (self._size(turns) if self._is_whole(turns) else int(room * _TALK))
        pad = scratchpad.read(self._session, int(room * _SCRATCHPAD), self._count)
        blocks = rendering.blocks(self._blocks, spare - pad.tokens, self._count)
        spare -= self._tokens(blocks)
        if (cap := min(scratchpad.CAP, spare)) > room * _SCRATCHPAD:
            pad = scratchpad.read(self._session, cap, self._count)
        left = room - self._tokens(blocks) - pad.tokens
        talk = self._in_full(left, for_memories) or self._trimmed(left, for_memories, int(room * _SUMMARY))
        return self._made(blocks, pad, talk)

    def _in_full(self, room: int, for_memories: int) -> _Talk | None:
        """The whole conversation, if clearing old tool results is enough to make it fit."""
        options = [self._window.last(room, clearing=clearing) for clearing in (False, True)]
        if not (options := list(filter(self._is_whole, options))) or older.holds_expired(self._session):
            return None
        recall = self._recall(self._window.turns, for_memories)
        room -= self._tokens(_memories(recall))
        return next((_Talk(turns, recall) for turns in options if self._size(turns) <= room or not turns), None)

    def _trimmed(self, room: int, for_memories: int, for_summary: int) -> _Talk:
        """It summarises down to half of the turns' room, so that most calls find the summary made."""
        every, room = self._window.turns, room - for_memories - for_summary
        turns = self._window.last(room, clearing=True, cutting=True)
        half = len(turns) - 1
        while half > 0 and self._size(turns[half - 1 :]) <= room // 2:
            half -= 1
        if any(lane.uncovered(every[: len(every) - len(turns)]) for lane in older.lanes(self._session)):
            turns = turns[half:]
            self._summarise(every[: len(every) - len(turns)], for_summary)
        lanes = older.lanes(self._session)
        covered = [n for n, turn in enumerate(turns[:half]) if any(turn.record.id in lane.covered for lane in lanes)]
        if covered and not any(lane.uncovered([turn.record for turn in turns[: covered[-1]]]) for lane in lanes):
            turns = turns[covered[-1] + 1 :]
        is_needed = len(turns) < len(every) or older.holds_expired(self._session)
        summaries = [lane.latest for lane in lanes if lane.latest and is_needed]
        recall = self._recall([turn.record for turn in turns], for_memories)
        return _Talk(turns, recall, summaries, rendering.summaries(summaries, for_summary, self._count))

    def _summarise(self, turns: Sequence[Record], room: int) -> None:
        # Quoting and tags take the rest of the room.
        tokens = min(max(room * 4 // 5, _SMALLEST_SUMMARY), _LARGEST_SUMMARY)
        for n, lane in enumerate(older.lanes(self._session)):
            new = lane.uncovered(turns)
            for first in range(0, len(new), older.TURNS_A_SUMMARY):
                lane = older.lanes(self._session)[n]
                inputs = [*filter(None, [lane.latest]), *new[first : first + older.TURNS_A_SUMMARY]]
                text = self._summary(inputs, tokens)
                draft = lane.draft(self._session, inputs, text) if text else None
                if not self._connection.write(self._caller, "summarise", partial(older.commit, draft, inputs)):
                    raise ErasedMeanwhile
                self._summarised |= draft is not None
                self._session = self._connection.read(self._caller, None, self._load)

    def _summary(self, inputs: Sequence[Record], tokens: int) -> str:
        summarise = partial(summarising.summarise, self._connection, self._caller, inputs, tokens=tokens, headed=True)
        try:
            return summarise()
        except ModelError as error:
            self._notes.append(f"The summary was made without the language model. {error}")
            return summarise(extractive=True)

    def _recall(self, shown: Collection[Record], room: int) -> Recall | None:
        if self._question is None or room < 2:
            return None
        without = [record.id for record in shown]
        last = self._window.last_of_a_user()
        offset = last.utc_offset if last else None
        return memories.search(
            self._connection, self._caller, self._question, self._wanted.k, room - 1, self._asker, without, offset
        )

    def _is_whole(self, turns: Sequence[Shown]) -> bool:
        return len(turns) == len(self._window.turns)

    def _size(self, turns: Sequence[Shown]) -> int:
        return sum(turn.tokens for turn in turns) + rendering.frame(rendering.TURNS, self._count) if turns else 0

    def _tokens(self, text: str) -> int:
        return self._count(text) if text else 0

    def _made(self, blocks: str, pad: Scratchpad, talk: _Talk) -> Context:
        parts = {
            "blocks": blocks,
            "scratchpad": pad.prompt,
            "summary": talk.summary,
            "memories": _memories(talk.recall),
        }
        system, turns = "".join(parts.values()), window.text(talk.turns)
        notes = [*self._notes, *(talk.recall.notes if talk.recall else ())]
        if blocks != rendering.blocks(self._blocks, 2**40, self._count):
            notes.append("The core blocks were cut to meet the budget.")
        if self._window.turns and (not talk.turns or talk.turns[-1].cut):
            notes.append(f"The newest turn was {'cut' if talk.turns else 'left out'} to meet the budget.")
        behind = [*(id for block in self._blocks for id in block.records), *(entry.id for entry in pad.entries)]
        return Context(
            prompt=system + turns,
            messages=(*[{"role": "system", "content": system}] * bool(system), *_alternating(talk.turns)),
            tokens=self._tokens(system + turns),
            budget=self._wanted.budget,
            tokenizer=self._tokenizer,
            parts=ContextTokens(**{name: self._tokens(text) for name, text in (parts | {"turns": turns}).items()}),
            answer=talk.recall.answer if talk.recall else None,
            memories=talk.recall.items if talk.recall else (),
            turns=tuple(turn.record.id for turn in talk.turns),
            trimmed=len(self._window.turns) - len(talk.turns),
            cleared=sum(turn.cleared for turn in talk.turns),
            summarised=self._summarised,
            records=(*behind, *(summary.id for summary in talk.summaries)),
            notes=tuple(dict.fromkeys(notes)),
        )


def _alternating(turns: Sequence[Shown]) -> list[dict[str, str]]:
    """Some models' templates need the roles to take turns, and the user to begin."""
    runs = groupby((turn.message for turn in turns), key=lambda message: message["role"])
    joined = [{"role": role, "content": "\n\n".join(message["content"] for message in run)} for role, run in runs]
    return [{"role": "user", "content": "\u2026"}, *joined] if joined and joined[0]["role"] != "user" else joined


def _memories(recall: Recall | None) -> str:
    return recall.prompt + "\n" if recall and recall.items else ""
