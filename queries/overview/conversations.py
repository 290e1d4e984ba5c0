"""A scope's conversations, and each turn with the claims that were drawn from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from whilom.engine.ledger.ledger import missing
from whilom.engine.model import records, scopes, times, turns
from whilom.engine.model.passages import PASSAGE
from whilom.engine.model.results import Disclosed, Fact, Labels, Record, Result
from whilom.engine.ports import scanning
from whilom.engine.ports.store import By, Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.overview import claimed, directory, newest

_TURNS, _RECORDS = 10_000, 20_000
_OPENING_CHARS = 120
_SPEAKERS = 5
_CLAIMS = 200


class ConversationSummary(Result):
    """The turns of one session in one scope or, of those with no session, the turns of one author."""

    id: str
    """That of its first turn, which `turns` takes."""
    scope: Labels
    session: str | None
    speakers: tuple[str, ...]
    opening: str
    """The first words that a person said."""
    turns: int
    claims: int
    """Those in effect that cite one of its turns."""
    began: datetime
    ended: datetime
    shown: Disclosed = ()

    def record_ids(self) -> tuple[str, ...]:
        return self.shown


class Conversations(Result):
    items: tuple[ConversationSummary, ...]
    """The latest first."""
    complete: bool
    """If not, they are those of the latest 10,000 turns."""
    facts: tuple[Fact, ...]
    """The facts that are kept there, of any time, whether or not a turn gave them."""
    facts_complete: bool
    """If not, they are those of the latest claims, up to 200."""


class Turn(Result):
    record: Record
    speaker: str | None
    claims: tuple[Record, ...]
    """Up to 200 that cite it, with any that are retracted or in quarantine."""
    facts: tuple[Fact, ...]
    """What those claims now support, with the ends that later ones have given them."""


class Turns(Result):
    items: tuple[Turn, ...]
    more: bool


def listed(tx: Reader, visibility: Visibility, scope: str) -> Conversations:
    """Those in exactly this scope or, if it is a user's, in any narrower one too."""

    def latest(by: By, *wanted: str) -> Iterator[records.Record]:
        if scopes.user(scope) is None:
            return filter(visibility.shows, newest.first(tx, by, wanted, [scope]))
        return filter(visibility.shows, newest.first(tx, "label", [scope], None))

    said = list(islice(filter(directory.is_turn, latest("kind", "episode")), _TURNS + 1))
    recent = list(islice(latest("all"), _RECORDS))
    claims = [record for record in recent if record.kind == "claim" and visibility.counts(record)]
    citing = defaultdict(list)
    for claim in claims:
        for source in claim.sources:
            citing[source].append(claim.id)
    grouped = defaultdict(list)
    for turn in said[:_TURNS]:
        grouped[_conversation(turn)].append(turn)
    summaries = (_summary(own[::-1], len({id for turn in own for id in citing[turn.id]})) for own in grouped.values())
    latest_first = sorted(summaries, key=lambda summary: summary.ended, reverse=True)
    return Conversations(
        items=tuple(latest_first),
        complete=len(said) <= _TURNS,
        facts=tuple(map(Fact.of, sorted(set(claimed.facts(tx, visibility, claims[:_CLAIMS]))))),
        facts_complete=len(claims) <= _CLAIMS and len(recent) < _RECORDS,
    )


def _conversation(turn: records.Record) -> tuple[str, str | None, str | None]:
    """In a user's scope, what has no session is one conversation, since all of it is with them."""
    return turn.scope, turn.session, None if turn.session or scopes.user(turn.scope) else turn.author


def _summary(said: Sequence[records.Record], claims: int) -> ConversationSummary:
    speakers = dict(islice({name: turn.id for turn in said if (name := turns.speaker(turn))}.items(), _SPEAKERS))
    opening = next((turn for turn in said if turns.speaker(turn)), said[0])
    dates = [turn.recorded_at if turn.at is None else turn.at for turn in said]
    return ConversationSummary(
        id=said[0].id,
        scope=scopes.decode(opening.scope),
        session=opening.session,
        speakers=tuple(speakers),
        opening=(opening.text or "")[:_OPENING_CHARS],
        turns=len(said),
        claims=claims,
        began=times.to_datetime(min(dates)),
        ended=times.to_datetime(max(dates)),
        shown=(opening.id, *speakers.values()),
    )


def page(tx: Reader, visibility: Visibility, id: str, skip: int, limit: int) -> Turns:
    """A conversation's turns or a document's passages, in recorded order, past the first `skip` of them."""
    start = next((r for r in tx.records("id", [id]) if r.kind in ("episode", "version") and visibility.shows(r)), None)
    if start is None:
        raise missing(id)
    found = list(islice(filter(visibility.shows, _along_with(tx, start)), skip, skip + limit + 1))
    return Turns(items=tuple(_with_claims(tx, visibility, found[:limit])), more=len(found) > limit)


def _along_with(tx: Reader, start: records.Record) -> Iterator[records.Record]:
    if start.kind == "version":
        return (r for r in tx.reach([start.id], down=True) if r.op == PASSAGE and start.id in r.sources)
    end = tx.head().seq + 1
    if start.session:
        found = scanning.between(tx, "session", start.session, start.scope, 0, end)
    else:
        found = scanning.between(tx, "kind", "episode", start.scope, 0, end)
    return (r for r in found if directory.is_turn(r) and _conversation(r) == _conversation(start))


def _with_claims(tx: Reader, visibility: Visibility, said: Sequence[records.Record]) -> Iterator[Turn]:
    drawn: dict[str, list[records.Record]] = {turn.id: [] for turn in said}
    for record in filter(visibility.shows, tx.reach(drawn, down=True) if said else ()):
        for source in record.sources if record.kind == "claim" else ():
            if source in drawn and len(drawn[source]) < _CLAIMS:
                drawn[source].append(record)
    edges = sorted(set(claimed.facts(tx, visibility, (claim for own in drawn.values() for claim in own))))
    for turn in said:
        ids = {claim.id for claim in drawn[turn.id]}
        yield Turn(
            record=Record.of(turn, visibility.known_at),
            speaker=turns.speaker(turn) or turn.author or turns.role(turn),
            claims=tuple(Record.of(claim, visibility.known_at) for claim in drawn[turn.id]),
            facts=tuple(Fact.of(edge) for edge in edges if not ids.isdisjoint(edge.claims)),
        )
