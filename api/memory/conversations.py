"""Working memory and context, for one conversation. See docs/conversations.md."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Literal, Unpack, get_args

from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model import drafts, limits, names, times
from whilom.engine.model.drafts import Provenance
from whilom.engine.model.errors import InputError, ScopeError, shown
from whilom.engine.model.kinds import CHANGE, CORE_BLOCKS, RESULT
from whilom.engine.model.records import Record
from whilom.engine.model.results import WriteReport
from whilom.engine.model.times import Time
from whilom.engine.model.trust import Trust
from whilom.engine.ports.store import Reader
from whilom.engine.recall.results import Recall
from whilom.memory.recall import BUDGET, Recalling
from whilom.memory.writes import Submitting
from whilom.runtime import arguments as checks
from whilom.runtime import writing
from whilom.runtime.connection import Connection, Viewpoint
from whilom.runtime.shared_commits import Short
from whilom.workflows.context import assembly, lineage, memories, scratchpad, tools, turns
from whilom.workflows.context.blocks import Blocks, Edit
from whilom.workflows.context.results import (
    Context,
    CoreBlock,
    RecallMode,
    Scratchpad,
    ScratchpadEntry,
    ScratchpadKey,
    ToolResult,
)
from whilom.workflows.context.session import Session

CONTEXT_BUDGET = 2_000
Role = Literal["user", "assistant"]


class Conversations(Submitting[WriteReport]):
    def conversation(self, session: str) -> "Conversation":
        """One session of this scope. The result holds nothing, so any process can ask for it again."""
        self._check_one_scope()
        if (name := names.name(session, "The session")) == CORE_BLOCKS:
            raise InputError(f"The session {shown(name)} holds the core blocks. Use another name.")
        return Conversation(self._connection, self._caller, name, partial(self._blank, "episode"))

    def blocks(self) -> list[CoreBlock]:
        """The core blocks that every context in this scope begins with, by name."""
        self._check_one_scope()
        return self._read("blocks", lambda tx, now: Blocks(tx, self._view).all())

    def set_block(
        self,
        name: str,
        text: str,
        *,
        replacing: str | None = None,
        append: bool = False,
        sources: Iterable[str] | None = None,
    ) -> CoreBlock:
        """For an application's own text. An agent edits through its conversation, which knows what it has seen."""
        self._check_one_scope()
        edit = Edit.checked(name, text, replacing, append, self._ids(sources))
        return self._write("set_block", lambda ledger: Blocks(ledger.tx, self._view).edit(ledger, edit, None))

    def _check_one_scope(self) -> None:
        if self._view.wild:
            raise ScopeError("Conversations and core blocks belong to one scope. Use a view with its labels.")


class Conversation(Viewpoint):
    def __init__(
        self, connection: Connection, caller: Caller, session: str, blank: Callable[[Provenance], Record]
    ) -> None:
        """`blank` drafts a user's turn, which a served memory signs with its caller's name."""
        super().__init__(connection, caller)
        self.session, self._blank = session, blank

    def add(
        self, text: str, *, role: Role = "user", at: Time | None = None, **provenance: Unpack[Provenance]
    ) -> WriteReport:
        """Stores a turn, as an episode. An assistant's derives from what it answers and what it repeats."""
        checks.choice(role, "role", get_args(Role))
        if provenance.get("session") not in (None, self.session):
            raise InputError("A turn belongs to its conversation's session. Leave session out.")
        if isinstance(metadata := {} if provenance.get("metadata") is None else provenance["metadata"], Mapping):
            provenance["metadata"] = {**metadata, "role": role}
        provenance["session"] = self.session
        blank = self._blank(provenance) if role == "user" else drafts.blank("episode", self._view.scope, provenance)
        draft = drafts.prose(blank._replace(sources=self._ids(blank.sources)), text, at, None)
        store = partial(turns.store, self.session, draft, text, by_assistant=role == "assistant")
        return self._write("remember", Short(lambda ledger: writing.report(store(ledger))))

    def tool_result(
        self,
        tool: str,
        arguments: Mapping[str, Any] | None,
        text: str,
        *,
        changes_state: bool = False,
        trust: Trust = "untrusted",
        sources: Iterable[str] | None = None,
    ) -> ToolResult:
        """Stores what a tool returned, as a turn and for `cached`. One that `changes_state` empties the cache."""
        checks.flags(changes_state=changes_state)
        try:
            cited = lineage.ids(self._ids(sources))
            provenance: Provenance = {"session": self.session, "trust": trust, "sources": cited}
            draft = drafts.blank("working", self._view.scope, provenance)._replace(
                op=CHANGE if changes_state else RESULT,
                text=names.checked(text, "The result", limits.TEXT_CHARS, blank=True) or None,
                metadata=tools.call(tool, arguments),
            )
            return self._write("tool_result", lambda ledger: tools.store(ledger, *self._seen(ledger.tx), draft))
        except (InputError, LookupError):
            # The state has changed, whether or not the result can be stored.
            if changes_state:
                self._write("tool_result", lambda ledger: tools.empty_cache(ledger, self._load(ledger.tx)))
            raise

    def cached(
        self, tool: str, arguments: Mapping[str, Any] | None = None, *, max_age: float | None = None
    ) -> ToolResult | None:
        """The result of the same call, if no state has changed since and it is at most `max_age` seconds old."""
        wanted = tools.call(tool, arguments)
        if max_age is not None and (type(max_age) not in (int, float) or not 0 <= max_age < 1e12):
            raise InputError(f"max_age can't be {shown(max_age)}. Give a number of seconds, or leave it out.")
        age = math.inf if max_age is None else max_age * times.DAY / 86_400
        return self._read("cached", lambda tx, now: tools.cached(self._load(tx), wanted, now - age))

    def jot(self, key: ScratchpadKey, text: str, *, sources: Iterable[str] | None = None) -> ScratchpadEntry:
        """Writes on the scratchpad. `goal` is set once, `next_action` is replaced, and the others are lists."""
        cited = lineage.ids(self._ids(sources))
        entry = checks.choice(key, "The key", scratchpad.KEYS), scratchpad.checked(text), cited

        def work(ledger: Ledger) -> ScratchpadEntry:
            session, seen = self._seen(ledger.tx)
            return scratchpad.jot(ledger, session, seen, *entry)

        return self._write("jot", work)

    def finish(self, key: ScratchpadKey, text: str | None = None) -> ScratchpadEntry:
        """Marks the entry with that text as done with, which makes it the first to collapse."""
        entry = checks.choice(key, "The key", scratchpad.KEYS), None if text is None else scratchpad.checked(text)
        return self._write("finish", lambda ledger: scratchpad.finish(ledger, self._load(ledger.tx), *entry))

    def scratchpad(self, *, budget: int = scratchpad.CAP) -> Scratchpad:
        """As much of it as `budget` tokens hold."""
        cap, (_, count) = checks.count(budget, "budget", 2**40), self._connection.models.tokenizer()
        pad = scratchpad.read(self._read(None, lambda tx, now: self._load(tx)), cap, count)
        self._connection.disclosed(self._caller, "scratchpad", pad)
        return pad

    def set_block(
        self,
        name: str,
        text: str,
        *,
        replacing: str | None = None,
        append: bool = False,
        sources: Iterable[str] | None = None,
    ) -> CoreBlock:
        """Writes a core block afresh, or in place of the passage `replacing`, or at its end. No text removes it."""
        edit = Edit.checked(name, text, replacing, append, self._ids(sources))

        def work(ledger: Ledger) -> CoreBlock:
            return Blocks(ledger.tx, self._view).edit(ledger, edit, self._seen(ledger.tx)[1])

        return self._write("set_block", work)

    def recall(self, question: str, *, k: int | None = None, budget: int = BUDGET, **options: Any) -> Recall:
        """`Memory.recall`, for an agent that decides when to search. What it then writes derives from the items."""
        if "scope" in options:
            raise ScopeError("A conversation recalls in its own scope. Leave scope out.")
        recall = partial(Recalling(self._connection, self._caller).recall, question, k=k, budget=budget, **options)
        return memories.noted(self._connection, self._caller, self.session, recall)

    def context(
        self,
        *,
        budget: int = CONTEXT_BUDGET,
        question: str | None = None,
        recall: RecallMode = "gated",
        k: int | None = None,
    ) -> Context:
        """What to send to the model next, in at most `budget` tokens. It recalls for `question`, or the last turn."""
        wanted = assembly.Wanted(
            self.session,
            checks.count(budget, "budget", 2**40),
            None if question is None else names.checked(question, "The question", limits.QUESTION_CHARS),
            checks.choice(recall, "recall", get_args(RecallMode)),
            None if k is None else checks.count(k, "k", limits.RECALL_ITEMS),
        )
        return assembly.assemble(self._connection, self._caller, wanted)

    def _load(self, tx: Reader) -> Session:
        return Session(tx, self.session, self._view)

    def _seen(self, tx: Reader) -> tuple[Session, lineage.Seen]:
        return turns.seen(tx, self.session, self._view)

    def __repr__(self) -> str:
        return f"<whilom.Conversation session={self.session!r}>"
