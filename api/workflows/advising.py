"""Asks the learned model about each proposal, and passes its advice on to the write policy."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from whilom.engine.bookkeeping import settings
from whilom.engine.model import scopes, words
from whilom.engine.model.errors import ModelError
from whilom.engine.model.records import Head
from whilom.engine.model.results import Record
from whilom.engine.ports.write_policy import Decision, Proposal
from whilom.engine.schema.schemas import Schema
from whilom.runtime.connection import Connection
from whilom.runtime.text_vectors import TextVectors
from whilom.workflows.default_policy import DefaultPolicy, disagree, value_key

if TYPE_CHECKING:
    from whilom.queries.extraction.learned_policy import Kind
    from whilom.queries.extraction.policy_signals import Sense, Signals

SETTING = "write_policy"
RELATED = 20
"""How many notes a policy is shown."""
JUDGED = 5
"""How many, the nearest, the model scores."""

_ALIKE = 0.45


class NoteComparer:
    """Works out the signals of a note with stored ones: by meaning too, if the default embedder is there."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._scopes: set[str] | None = None
        """Those of the notes that are being compared."""
        self._sense = self._loaded()
        self.kind: Kind = "meaning" if self._sense else "keywords"

    def _loaded(self) -> "Sense | None":
        from whilom.queries.extraction.policy_signals import Sense
        from whilom.queries.recall.news import matters

        if not self._connection.models.has_default_embedder:
            return None
        try:
            return Sense(self._embed, matters.directions(self._connection.models.meaning()))
        except ModelError:
            return None

    def _embed(self, texts: Sequence[str]) -> Any:
        import numpy as np

        found = self._connection.cache(TextVectors).of(texts, self._scopes, self._connection.models.meaning())
        return np.array([found[text] for text in texts])

    def signals(self, note: Record, stored: Sequence[Record]) -> "dict[Record, Signals]":
        """For the nearest of those that the model can judge, nearest first."""
        from whilom.queries.extraction import policy_signals

        def read(record: Record) -> policy_signals.Note:
            subjects = (*record.about, *filter(None, [record.author]))
            return policy_signals.Note(record.text or "", subjects, _date(record) > _date(note))

        past = {id for other in stored if _date(other) <= _date(note) for id in other.supersedes}
        judged = [other for other in stored if other.id not in past and policy_signals.can_compare(note, other)]
        self._scopes = {scopes.encode(one.scope) for one in (note, *judged)}
        found = policy_signals.of_notes(read(note), list(map(read, judged)), self._sense, JUDGED) if judged else {}
        return {judged[position]: signals for position, signals in found.items()}


class Advised:
    """The memory's write policy, given each proposal with the model's `advice`."""

    def __init__(self, connection: Connection, head: Head | None = None, schema: Schema | None = None) -> None:
        """`head` has the tenant's tuning, for notes. `schema` has the predicates that need no advice."""
        self._connection, self._schema = connection, schema or Schema()
        self._tuned = (head and settings.get(head, SETTING)) or {}

    def decide(self, proposal: Proposal) -> Decision:
        if proposal.record.kind == "claim":
            proposal = proposal.model_copy(update={"advice": self._on_claim(proposal)})
        elif proposal.related:
            proposal = self._on_note(proposal)
        return (self._connection.policy or DefaultPolicy()).decide(proposal)

    def _on_claim(self, proposal: Proposal) -> Decision | None:
        claim = proposal.record
        rivalled = any(value_key(other) != value_key(claim) for other in proposal.related)
        if (
            not rivalled
            or claim.op not in ("set", "add")
            or claim.valid_to
            or self._schema.meaning(claim.predicate or "")
        ):
            return None
        from whilom.queries.extraction import learned_policy, plain_changes, policy_signals

        network = learned_policy.shipped("claims")
        signals = policy_signals.of_claim(claim, proposal.quote or "", proposal.related)
        may_replace = claim.op == "set" or plain_changes.switches_to(proposal.quote or "", str(claim.object))
        if not may_replace or network.actions(network.inputs([signals])) == [learned_policy.ADD]:
            return Decision(action="ADD", reason="It holds beside the other values.")
        return Decision(action="UPDATE", reason="It replaces another value.")

    def _on_note(self, proposal: Proposal) -> Proposal:
        from whilom.queries.extraction import learned_policy, plain_changes
        from whilom.queries.recall.index.terms import STOP

        note, stored = proposal.record, proposal.related
        comparer = NoteComparer(self._connection)
        signals = comparer.signals(note, stored)
        network = learned_policy.shipped(comparer.kind).adjusted(self._tuned.get(comparer.kind, {}))
        picked = network.actions(network.inputs(list(signals.values())))
        actions = {other: learned_policy.ACTIONS[action] for other, action in zip(signals, picked, strict=True)}
        repeated = [
            other
            for other, action in actions.items()
            if action == "NOOP"
            and plain_changes.repeats(other.text or "", note.text or "")
            and not _is_evidence(note, other)
        ]
        near = [other for other in signals if actions[other] != "ADD" or signals[other].get("meaning", 0) > _ALIKE]
        said = words.words(note.text or "") - STOP
        sharing = (other for other in stored if not said.isdisjoint(words.words(other.text or "")))
        related = tuple(dict.fromkeys([*near, *sharing]))[:RELATED]
        ending = {other: action for other, action in actions.items() if action in ("UPDATE", "DELETE")}
        advice = _advice(note, related, ending, repeated)
        return proposal.model_copy(update={"related": related, "advice": advice})


def _advice(note: Record, related: Sequence[Record], ending: dict[Record, Any], repeated: Sequence[Record]) -> Decision:
    text = note.text or ""
    opposed = {other for other in related if disagree(other.text or "", text)}
    # What the model can't read is still compared word for word.
    likely = [other for other in related if other in ending or (other in opposed and not _are_readable(note, other))]
    likely = [other for other in likely if other.text != text]
    rivals = {other.id for other in likely if _is_plain_change(note, other)}
    ending = {other: action for other, action in ending.items() if other.id in rivals}
    # What a rival had made past must stay so if the rival is erased.
    rivals.update(id for other in related if other.id in rivals for id in other.supersedes)
    if targets := tuple(other.id for other in related if other.id in rivals and other.text != text):
        if set(ending.values()) == {"DELETE"} and not opposed and all(_date(other) <= _date(note) for other in ending):
            return Decision(action="DELETE", reason="It ends an earlier note.", targets=targets, keeps_history=True)
        return Decision(action="UPDATE", reason="It contradicts another note.", targets=targets)
    if repeated:
        return Decision(action="NOOP", reason=f"It only repeats record {repeated[0].id}, in other words.")
    if likely:
        return Decision(action="ADD", reason=f"It may replace record {likely[0].id}, or hold beside it. Both stay.")
    return Decision(action="ADD", reason="It is new.")


def _is_plain_change(note: Record, stored: Record) -> bool:
    from whilom.queries.extraction.plain_changes import replaces

    older, newer = sorted((stored, note), key=_date)
    return replaces(older.text or "", newer.text or "")


def _are_readable(*notes: Record) -> bool:
    from whilom.queries.extraction.policy_signals import is_readable

    return all(is_readable(note.text or "") for note in notes)


def _is_evidence(note: Record, original: Record) -> bool:
    """Whether a repeat is a second source, which must outlive the first one's erasure."""
    dated = note.at != note.recorded_at
    return bool(note.sources or note.uri or note.key or dated or note.author not in (None, original.author))


def _date(note: Record) -> datetime:
    return note.at or note.recorded_at
