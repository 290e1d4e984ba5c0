"""Stores the new messages of a chat loop's list, and extracts from them."""

import json
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from whilom.adapters.other_systems.loop_messages import Message
from whilom.engine.bookkeeping import jobs, observed
from whilom.engine.bookkeeping.observed import Entry, Log
from whilom.engine.extraction import replies
from whilom.engine.extraction.results import ExtractionReport
from whilom.engine.ledger.ledger import Caller, Ledger
from whilom.engine.model import names, scopes, times, trust, turns, wording
from whilom.engine.model.errors import InputError, WhilomError, WithheldError, shown
from whilom.engine.model.kinds import CORE_BLOCKS
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.times import Time
from whilom.engine.ports.store import Reader
from whilom.engine.privacy.suppression import keyed
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.retention import summaries
from whilom.runtime.connection import Connection
from whilom.runtime.shared_commits import SHORT_TEXT, Short
from whilom.workflows.context.echoes import Echoes, Recalled
from whilom.workflows.context.lineage import telling
from whilom.workflows.context.results import Observed
from whilom.workflows.extract import Run

_MARK_DIGITS, _CHECK_DIGITS = 20, 8
_FEW_MESSAGES = 50
_LONGEST_TURN = 200
_RETRIED_WITHIN = 10 * 60 * times.SECOND
_ECHO, _EDIT, _SUPPRESSED = "reply to erased words", "edit of an erased message", "message of a suppressed person"
_ERASED = "message erased from another session"


class Exchange(NamedTuple):
    like: Record
    """A draft with the scope, session, trust and time of each new turn, and the author of the user's."""
    messages: Sequence[Message]
    recalled: Mapping[str, str] = {}
    """What the last reply cites: each record's id, with the text that the model was shown if that is known."""
    left_out: Mapping[str, int] = {}
    """The parts of the list that were no messages."""
    is_live: bool = False
    """The user has just sent their last message, as a wrapped client or a hook knows."""


def template(blank: Record, at: Time | None = None) -> Record:
    """Checks and completes an exchange's `like`."""
    if blank.session in (None, CORE_BLOCKS):
        raise InputError(f"The session can't be {shown(blank.session)}. Name the conversation, or leave it out.")
    instant = None if at is None else times.instant(at, "at")
    return turns.signed(blank)._replace(at=instant, utc_offset=times.utc_offset(at))


def observe(connection: Connection, caller: Caller, exchange: Exchange, extract: bool | Literal["later"]) -> Observed:
    storing = partial(_store, exchange, queues=extract is not False)
    is_short = len(exchange.messages) <= _FEW_MESSAGES and sum(len(m.text) for m in exchange.messages) <= SHORT_TEXT
    stored, repeated, left_out, waiting = connection.write(caller, "observe", Short(storing) if is_short else storing)
    extraction = extracted(connection, caller, waiting, later=extract == "later")
    notes = [f"Stored {wording.counted(len(stored), 'new message')}, and had seen {repeated:,} before."]
    notes += [f"Left out: {', '.join(f'{kind} ({n:,})' for kind, n in left_out.items())}."] * bool(left_out)
    return Observed(
        stored=stored, repeated=repeated, left_out=left_out, extraction=extraction, notes=(*notes, *extraction.notes)
    )


def extracted(connection: Connection, caller: Caller, ids: Sequence[str], *, later: bool) -> ExtractionReport:
    """Works on queued episodes. A failure is only reported, since an exception would say that they aren't stored."""
    if not ids:
        return ExtractionReport()
    run = Run(connection, caller, force=True)
    try:
        run.work_on(connection.read(caller, None, lambda tx, now: tx.records("id", ids)), later=later)
        report = run.take_report()
    except WhilomError as error:
        report = ExtractionReport(queued=tuple(ids), errors=(str(error),))
    return report.model_copy(update={"notes": replies.of_extraction(report)})


def so_far(exchange: Exchange, tx: Reader, now: int) -> tuple[list[str], Message | None]:
    """The ids of the records that were made of these messages, and the user's last message, in the list or before."""
    log = _log(tx, exchange)
    if log.asked >= 0:
        return log.ids(), exchange.messages[log.asked]
    turn = _open_turn(tx, log) or []
    asked = (Message("user", one.text or "", one.author) for one in turn if summaries.role(one) == "user")
    return [*log.ids(), *(record.id for record in turn)], next(asked, None)


def _open_turn(tx: Reader, log: Log) -> list[Record] | None:
    """For a list with no message of the user's: their last one, and all since. None if any of that is gone."""
    ids = [entry.id for entry in log.entries[-_LONGEST_TURN:]]
    held = {record.id: record for record in tx.records("id", ids)} if ids else {}
    turn: list[Record] = []
    for record in map(held.get, reversed(ids)):
        if record is None or record.kind != "episode" or record.state.restricted:
            return None
        turn.insert(0, record)
        if summaries.role(record) == "user":
            break
    return turn


def _key(tx: Reader, like: Record, session: str) -> str:
    # Where a scope is not one user's, two people may say the same in sessions of the same name.
    person = "" if scopes.user(like.scope) else names.fold(like.author or "")
    return keyed(tx, "observed", like.scope, session, person)


def _mark(tx: Reader, key: str, message: Message) -> str:
    # A loop holds a reply in fewer fields than the SDK gave it in, and may have trimmed away a result's call.
    who = (message.name or "", str(message.stamp.at)) if message.role == "user" else ()
    return keyed(tx, key, message.role, *who, message.occasion, " ".join(message.text.split()))[:_MARK_DIGITS]


def _log(tx: Reader, exchange: Exchange) -> Log:
    key, messages = _key(tx, exchange.like, exchange.like.session or ""), exchange.messages
    marks = [_mark(tx, key, message) for message in messages]
    return Log(tx, key, marks, {n for n, one in enumerate(messages) if one.role == "user"})


def _carried(exchange: Exchange, known: Collection[int], lost: Collection[int]) -> set[int]:
    """Which messages a loop brought along from another session, as when a chat is forked or its id changes.

    `known` are the places of those whose words another session has had, and `lost` of those that were since erased.
    The last exchange has just been said, unless it continues what was brought along, has the old one's own time, or
    was erased and has the very same reply.
    """
    messages = exchange.messages
    telltale = {n for n in lost if len(telling(messages[n].text)) > 1}
    users = [n for n, message in enumerate(messages) if message.role == "user"]
    asked = max(users, default=-1)
    carried = {n for n in known if n < asked and (n - 1 in known or n + 1 in known or n in telltale)}
    carried |= {n for n in users if n in known and messages[n].stamp.at is not None}
    continues = len(users) > 1 and users[-2] in carried and messages[asked] not in messages[:asked]
    if (continues and asked in known) or (asked in lost and asked + 1 in telltale and not exchange.is_live):
        carried.add(asked)
    return carried | {n for n in known if n > asked and asked in carried}


class _Stored(NamedTuple):
    new: tuple[str, ...]
    repeated: int
    left_out: dict[str, int]
    waiting: list[str]
    """The ids of the turns to extract from."""


def _store(exchange: Exchange, ledger: Ledger, *, queues: bool) -> _Stored:
    sorting = _Sorting(exchange, ledger)
    new = [written.record for written in ledger.write(sorting.drafts)]
    if sorting.entered:
        sorting.log.add(ledger.tx, sorting.entered)
        observed.note_said(ledger.tx, sorting.said)
    waiting: list[str] = []
    if queues:
        jobs.enqueue(ledger.tx, [turn for turn in new if turns.is_live(turn) and turns.speaker(turn)])
        # With those that an earlier call queued and never tried, as when a stream was abandoned.
        held = jobs.held(ledger.tx, [turn for turn in (*sorting.standing.values(), *new) if turns.speaker(turn)])
        waiting = [id for id, job in held.items() if not job.attempts]
    repeated = len(exchange.messages) - len(sorting.entered)
    return _Stored(tuple(turn.id for turn in new), repeated, dict(sorting.left_out), waiting)


class _Sorting:
    """Goes through the list once, and drafts an episode for each message that is new and may be stored."""

    def __init__(self, exchange: Exchange, ledger: Ledger) -> None:
        self._exchange, self._ledger, self._echoes = exchange, ledger, Echoes()
        self._visibility = Visibility(ledger.view)
        self.log = _log(ledger.tx, exchange)
        self.standing = self._load(self.log.ids())
        """What is left of the list's earlier messages."""
        self.drafts: list[Record] = []
        self.entered: dict[int, tuple[str, str]] = {}
        self.said: list[Entry] = []
        """For the new messages that weren't brought along from another session."""
        self.left_out = Counter(exchange.left_out)
        self._recalled = Recalled(ledger.tx, self._visibility, exchange.recalled)
        if self._is_said_again():
            self.log.take_as_new()
        earlier = [self.log.earlier(n, partial(self._is_whole, self.standing)) for n in range(len(exchange.messages))]
        self._asking = [n for n, entry in enumerate(earlier) if entry is None and exchange.messages[n].role == "user"]
        self._marks, self._originals = self._from_other_sessions([n for n, one in enumerate(earlier) if one is None])
        self._before = _open_turn(ledger.tx, self.log) if self.log.asked < 0 else []
        for turn in self._before or ():
            self._echoes.hear(summaries.role(turn), turn.text or "", turn)
            self.standing[turn.id] = turn
        if None in earlier:
            for n, (message, entry) in enumerate(zip(exchange.messages, earlier, strict=True)):
                record = self._new(n, message) if entry is None else self.standing.get(entry.id)
                self._echoes.hear(message.role, message.text, record)

    def _is_said_again(self) -> bool:
        """Erased words are not, since a loop that sends its old messages again looks just the same."""
        if not (entry := self.log.lone()) or not self._is_whole(self.standing, entry):
            return False
        at, then = self._exchange.like.at, self.standing[entry.id].at
        is_dated = self._exchange.messages[self.log.asked].stamp.at is not None
        if is_dated or then is None:
            return False
        if self.log.comes_one_by_one():
            # Only the last call can be retried, and only soon.
            waited = (self._ledger.now if at is None else at) - then
            if waited > _RETRIED_WITHIN or (at is None and not self.log.ends_with_lone()):
                return True
        return self.log.is_said_again(is_later=at is not None and at > then, is_live=self._exchange.is_live)

    def _from_other_sessions(self, new: Sequence[int]) -> tuple[dict[int, str], dict[int, Record | None]]:
        """Each new message's mark in any session, and the first record of each that was `_carried`, if it is whole."""
        tx, messages = self._ledger.tx, self._exchange.messages
        key = _key(tx, self._exchange.like, "")
        marks = {n: _mark(tx, key, messages[n]._replace(occasion="")) for n in new}
        said = observed.last_said(tx, set(marks.values())) if marks else {}
        known = {n: said[mark] for n, mark in marks.items() if mark in said and not self.log.has(n)}
        held = self._load([entry.id for entry in known.values()])
        whole = {n: held[entry.id] for n, entry in known.items() if self._is_whole(held, entry)}
        return marks, {n: whole.get(n) for n in _carried(self._exchange, known, known.keys() - whole.keys())}

    def _load(self, ids: Sequence[str]) -> dict[str, Record]:
        found = self._ledger.tx.records("id", ids) if ids else []
        return {record.id: record for record in found if record.kind == "episode" and self._visibility.shows(record)}

    def _check(self, record: Record) -> str:
        return keyed(self._ledger.tx, record.id, record.text or "")[:_CHECK_DIGITS]

    def _is_whole(self, standing: Mapping[str, Record], entry: Entry) -> bool:
        return entry.id in standing and self._check(standing[entry.id]) == entry.check

    def _new(self, n: int, message: Message) -> Record | None:
        """Returns the draft as it will be stored, or None if it is left out."""
        self.entered[n] = "", ""
        draft = self._draft(n, message)
        if n in self._originals:
            if (original := self._originals[n]) is None:
                return self._leave_out(_ERASED)
            if self._exchange.like.at is None:
                # A copy must not outdate what was said since.
                draft = draft._replace(at=original.at, utc_offset=original.utc_offset)
        elif around := self.log.around(n):
            replaced, following = [entry for entry in around[0] if entry.id], self.standing.get(around[1].id)
            if not all(map(partial(self._is_whole, self._load([entry.id for entry in replaced])), replaced)):
                return self._leave_out(_EDIT)
            if message.stamp.at is None and following and following.at is not None:
                # It belongs to the past, and must not outdate what was said after it.
                draft = draft._replace(at=max(following.at - 1, times.FIRST), utc_offset=following.utc_offset)
        if message.role != "user":
            is_last_reply = message.role == "assistant" and n > self.log.asked
            sources = self._echoes.sources(message.text, self._recalled if is_last_reply else None)
            if sources is None or self._before is None:
                return self._leave_out(_ECHO)
            draft = draft._replace(sources=tuple(sources))
        try:
            filtered, _ = self._ledger.filtered(draft)
        except WithheldError:
            return self._leave_out(_SUPPRESSED)
        self.entered[n] = draft.id, self._check(filtered)
        if n not in self._originals:
            self.said.append(Entry(self._marks[n], *self.entered[n]))
        self.drafts.append(draft)
        return filtered

    def _leave_out(self, kind: str) -> Record | None:
        self.left_out[kind] += 1
        return None

    def _time(self, n: int) -> int:
        """The user's messages are a microsecond apart, since two values from one instant would be a dispute."""
        place, given = max(bisect(self._asking, n), 1), self._exchange.like.at
        if given is None:
            return self._ledger.now - max(len(self._asking) - place, 0)
        return min(given + place - 1, times.LAST)

    def _draft(self, n: int, message: Message) -> Record:
        draft = self._exchange.like._replace(id=new_id(), text=message.text, at=self._time(n))
        if message.stamp.at is not None:
            draft = draft._replace(at=message.stamp.at, utc_offset=message.stamp.utc_offset)
        details = {"role": message.role}
        if message.role == "user":
            draft = draft._replace(author=message.name or draft.author)
            details |= {} if draft.author or scopes.user(draft.scope) else {"role": turns.UNNAMED_ROLE}
        else:
            draft = draft._replace(author=None)
        if message.role == "tool":
            draft = draft._replace(trust=trust.UNTRUSTED)
            details |= {"tool": message.name} if message.name else {}
        return draft._replace(metadata=json.dumps(details, ensure_ascii=False))
