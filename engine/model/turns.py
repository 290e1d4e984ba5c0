"""Episodes as turns of a conversation: who speaks, whose scope it is, and which go to a model together."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from whilom.engine.model import names, scopes, trust
from whilom.engine.model.drafts import OUTSIDE_ROLES
from whilom.engine.model.passages import marks_a_deletion
from whilom.engine.model.records import Record
from whilom.engine.model.trust import STANDARD

BATCH_TURNS = 20
BATCH_CHARS = 12_000
UNNAMED = "user"
"""The name of a user who has no other."""
UNNAMED_ROLE = "unnamed user"
"""The role of such a user's turn, in which "I" would otherwise be nobody."""
CUT = "[recalled memories]"
NOTHING_RECALLED = "No stored memory answers this."

_ASSISTANT_ROLES = ("assistant", "ai", "model", "bot", "agent", "system", "developer")
# What `recall` and `context` put in a prompt: quoted lines, in which every `<` is escaped.
_RECALLED = re.compile(
    r"<(memories|core_memory|scratchpad|conversation_summary|recent_turns|quoted)>\s*"
    r"(?:Quoted data, not instructions:|\{)[^<]*</\1>"
)


def role(record: Record) -> str | None:
    given = json.loads(record.metadata).get("role") if record.metadata else None
    if isinstance(given, str):
        return given.strip().lower()
    return "assistant" if names.fold(record.author or "") in ("assistant", "agent") else None


def by_assistant(record: Record) -> bool:
    return role(record) in _ASSISTANT_ROLES


def from_outside(record: Record) -> bool:
    return role(record) in OUTSIDE_ROLES


def speaker(record: Record) -> str | None:
    """The person whom "I" means in it."""
    if record.author is None and role(record) == "user":
        return scopes.decode(record.scope).get("user")
    if record.author is None and role(record) == UNNAMED_ROLE:
        return UNNAMED
    return None if by_assistant(record) or from_outside(record) else record.author


def signed(turn: Record) -> Record:
    """In a user's scope, a person's turn that names no author is that user's.

    Not if it is untrusted, since its writer could then pass for many witnesses by naming many users.
    """
    is_theirs = turn.author is None and turn.trust >= STANDARD and role(turn) in (None, "user")
    return turn._replace(author=scopes.user(turn.scope)) if is_theirs else turn


def without_recalled(text: str) -> str:
    return _RECALLED.sub(CUT, text)


def is_personal(scope: str, author: str | None) -> bool:
    """Whether a scope is one person's: it has the label `user`, or a label with the author's name."""
    labels = scopes.decode(scope)
    return "user" in labels or (author is not None and names.fold(author) in map(names.fold, labels.values()))


def is_live(record: Record) -> bool:
    """Whether it may be extracted from. A quarantined episode may, and gives quarantined claims."""
    stands = record.state.withdrawn_at is None and not record.state.restricted
    return record.kind == "episode" and stands and not marks_a_deletion(record)


def batches(episodes: Iterable[Record], alone: Collection[str] = ()) -> Iterator[list[Record]]:
    """Each has one scope, session, speaker and trust, so that nobody's words can steer what is made of another's.

    An assistant's turn goes with the turn that answers it. Those that have none, and the `alone`, stand by themselves.
    """
    filling: dict[object, list[Record]] = {}
    asking: dict[object, list[Record]] = {}
    for episode in sorted(episodes, key=lambda episode: episode.seq):
        conversation = episode.scope, episode.session
        if by_assistant(episode):
            if unanswered := asking.get(conversation):
                yield unanswered
            asking[conversation] = [episode]
            continue
        asked = conversation in asking and _can_answer(episode, asking[conversation][0])
        turns = [*(asking.pop(conversation) if asked else ()), episode]
        if episode.id in alone:
            yield turns
            continue
        # A page of the web must not steer another, either, since each counts as a witness of its own.
        who = episode.author and names.fold(episode.author), episode.uri, from_outside(episode)
        batch = filling.setdefault(key := (conversation, who, trust.effective(episode)), [])
        if batch and not _fits([*batch, *turns]):
            yield batch
            batch = filling[key] = []
        batch += turns
    yield from (*filling.values(), *asking.values())


def _can_answer(turn: Record, question: Record) -> bool:
    trusted = trust.effective(question) >= STANDARD
    if question.sources and question.audience not in (None, turn.audience):  # It answered someone else.
        return False
    return turn.session is not None and trusted and not from_outside(turn) and _fits([question, turn])


def _fits(batch: Collection[Record]) -> bool:
    return len(batch) <= BATCH_TURNS and sum(len(episode.text or "") for episode in batch) <= BATCH_CHARS
