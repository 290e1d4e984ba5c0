"""The scopes that a reader sees, a page at a time, each with a count of what it holds."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice

from whilom.engine.model import names, scopes, times, turns, words
from whilom.engine.model.kinds import SEARCHABLE
from whilom.engine.model.passages import PASSAGE
from whilom.engine.model.records import Record
from whilom.engine.model.results import Disclosed, Labels, Result
from whilom.engine.model.scopes import View
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.overview import newest

_COUNTED_RECORDS = 500
_SEARCHED_RECORDS = 2_000
_SPEAKERS = 3
_FEW_SCOPES = 100


class ScopeSummary(Result):
    scope: Labels
    speakers: tuple[str, ...]
    """Up to three of the people whose turns it has."""
    turns: int
    claims: int
    """Those that are in effect: not retracted, and not in quarantine."""
    last_written: datetime
    complete: bool
    """If not, the counts are of its latest 500 records."""
    shown: Disclosed = ()

    def record_ids(self) -> tuple[str, ...]:
        """The records that its labels and speakers were taken from."""
        return self.shown


def seen(tx: Reader, view: View, after: str = "") -> Iterator[str]:
    """The shared one, and then the others in order. Some may hold nothing that the reader is shown."""
    if not after:
        yield scopes.SHARED
    after = "" if after == scopes.SHARED else after
    if view.scopes is not None:
        yield from sorted(scope for scope in view.scopes[1:] if scope > after)
        return
    while page := tx.scopes(after=after, limit=scanning.PAGE):
        yield from (scope for scope in page if scope != scopes.SHARED and view.sees(scope))
        after = page[-1]


def in_use(tx: Reader, visibility: Visibility, listed: Sequence[str]) -> set[str]:
    """Those with something to show. One whose user is restricted has nothing, and its label is their name."""
    if len(listed) > _FEW_SCOPES and visibility.known_at == times.OPEN and not tx.head().has_restrictions:
        # Nothing hides a labelled scope's records, so it isn't worth reading them all.
        return set(listed) - {scopes.SHARED} | in_use(tx, visibility, [scopes.SHARED])
    found: set[str] = set()
    after = 0
    while (rest := set(listed) - found) and (page := tx.records("all", scopes=rest, after=after, limit=scanning.PAGE)):
        found.update(record.scope for record in page if is_content(record, visibility))
        after = page[-1].seq
    return found


def is_content(record: Record, visibility: Visibility) -> bool:
    return record.kind in SEARCHABLE and visibility.shows(record)


def is_turn(record: Record) -> bool:
    return record.kind == "episode" and record.op != PASSAGE


def summaries(tx: Reader, visibility: Visibility, search: str | None, after: str) -> Iterator[ScopeSummary]:
    """With `search`, those that have it in a label's value, or as words of a speaker's name."""
    listed = seen(tx, visibility.view, after)
    for scope in _matching(tx, visibility, listed, search) if search else listed:
        if summary := _summary(tx, visibility, scope):
            yield summary


def _matching(tx: Reader, visibility: Visibility, listed: Iterable[str], search: str) -> Iterator[str]:
    folded, wanted = names.fold(search), sorted(words.words(search))[:16]
    found = tx.records("words", wanted, scopes=visibility.view.scopes, limit=_SEARCHED_RECORDS) if wanted else []
    spoken = {r.scope for r in found if is_content(r, visibility) and folded in names.fold(turns.speaker(r) or "")}
    for scope in listed:
        labels = scopes.decode(scope).items()
        if scope in spoken or any(folded in names.fold(f"{k}={v}" if "=" in folded else v) for k, v in labels):
            yield scope


def _summary(tx: Reader, visibility: Visibility, scope: str) -> ScopeSummary | None:
    content = (record for record in newest.first(tx, "all", (), [scope]) if is_content(record, visibility))
    if not (found := list(islice(content, _COUNTED_RECORDS + 1))):
        return None
    counted = found[:_COUNTED_RECORDS]
    said = list(filter(is_turn, counted))
    speakers = dict(islice({name: turn.id for turn in said if (name := turns.speaker(turn))}.items(), _SPEAKERS))
    return ScopeSummary(
        scope=scopes.decode(scope),
        speakers=tuple(speakers),
        turns=len(said),
        claims=sum(record.kind == "claim" and visibility.counts(record) for record in counted),
        last_written=times.to_datetime(found[0].recorded_at),
        complete=len(found) == len(counted),
        shown=(found[0].id, *speakers.values()),
    )
