"""What an erasure is asked to remove, and all that this reaches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, cast

from whilom.engine.model import scopes
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import consequences, cuts, findings, forms, resolution, surroundings
from whilom.engine.privacy.consequences import Decisions, Outcome
from whilom.engine.privacy.cuts import Spans
from whilom.engine.privacy.findings import Examiner, Finding
from whilom.engine.privacy.forms import Forms
from whilom.engine.privacy.identity import Choices, Identity, Label
from whilom.engine.privacy.searching import Search

Selector = Literal["subject", "records", "scope", "session", "origin", "tenant"]
Decided = tuple[str, ...] | Literal["all"]
"""The ids of possible mentions, and labels written as `user=u1`."""


class Selection(NamedTuple):
    by: Selector
    values: tuple[str, ...] = ()
    """The subject, session or origin, or the record ids."""
    scope: str = SHARED
    """It starts only from records with these labels."""
    mentions: bool = True
    take: Decided = ()
    keep: Decided = ()


class Earlier(NamedTuple):
    """What an interrupted or unreviewed erasure of the same request found, which may no longer be found afresh."""

    theirs: Collection[str] = ()
    mentions: Collection[str] = ()
    forms: Forms | None = None
    """Finds the subject in `mentions`."""
    possible: Mapping[str, Spans] = {}
    kept: Collection[str] = ()
    undecided: Collection[Label] = ()
    rejected: Collection[Label] = ()


class Reach(NamedTuple):
    outcome: Outcome
    identity: Identity | None = None
    undecided: Collection[Label] = ()
    rejected: Collection[Label] = ()

    @property
    def ids(self) -> set[str]:
        """Of the records that go or are changed."""
        return set(self.outcome.changes)

    @property
    def doomed(self) -> list[Record]:
        return [change.record for change in self.outcome.changes.values() if change.how == "erase"]


_AFRESH = Earlier()


class _Only:
    """Stands in for a reader, and finds only some records."""

    def __init__(self, tx: Reader, allowed: Callable[[Record], bool]) -> None:
        self._tx, self._allowed, self.head = tx, allowed, tx.head

    def records(self, *args: Any, limit: int | None = None, **options: Any) -> list[Record]:
        return list(filter(self._allowed, self._tx.records(*args, **options)))[:limit]


def labels_in(decided: Decided) -> list[Label]:
    return [] if decided == "all" else [(name, value) for name, is_one, value in _split(decided) if is_one]


def _split(choices: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    return (choice.partition("=") for choice in choices)


def reach(
    tx: Reader,
    request: Selection,
    earlier: Earlier = _AFRESH,
    allowed: Callable[[Record], bool] | None = None,
    examiner: Examiner | None = None,
) -> Reach:
    """It looks only at the records that are `allowed`, and follows whatever derives from those."""
    taken = labels_in(request.take)
    choices = Choices(taken, {*labels_in(request.keep), *earlier.rejected}.difference(taken))
    who, seen = None, tx if allowed is None else cast(Reader, _Only(tx, allowed))
    if request.by == "subject":
        search = Search(tx, request.scope, lambda records: list(filter(allowed, records)))
        who, candidates = resolution.resolve(search, request.values[0], choices)
        found = of_subject(seen, who, candidates, mentions=request.mentions, earlier=earlier, examiner=examiner)
    else:
        found = {record.id: (record, finding) for record, finding in _selected(seen, request)}
    _add(found, ((record, Finding("earlier")) for record in seen.records("id", earlier.theirs)))
    # A possible mention that this caller can't see must still wait for someone who can.
    _add(
        found,
        ((r, Finding(doubt="context", possible=earlier.possible[r.id])) for r in tx.records("id", earlier.possible)),
    )
    take, keep = (None if decided == "all" else set(decided) for decided in (request.take, request.keep))
    decisions = Decisions(take, keep if keep is None else keep | set(earlier.kept).difference(take or ()))
    personal = request.by == "subject" or (request.by == "scope" and bool(forms.private_labels(request.scope)))
    outcome = follow(tx, found, request.scope, decisions, personal=personal)
    undecided = {*(who.undecided if who else ()), *earlier.undecided}.difference(taken, choices.kept)
    rejected = {*(who.rejected if who else ()), *choices.kept}
    return Reach(outcome, who, *(((), rejected | undecided) if keep is None else (undecided, rejected)))


Found = dict[str, tuple[Record, Finding]]


def follow(tx: Reader, found: Found, home: str, decisions: Decisions, *, personal: bool) -> Outcome:
    # Her mail in Bob's scope doesn't make that scope hers.
    own = {record.scope for record, finding in found.values() if finding.owned}
    labels = {label for scope in (home, *own) for label in forms.private_labels(scope)}
    return consequences.follow(tx, {id: pair[1] for id, pair in found.items()}, decisions, labels, personal=personal)


def of_subject(
    tx: Reader,
    who: Identity,
    candidates: Sequence[Record],
    *,
    mentions: bool,
    possible: bool = True,
    earlier: Earlier = _AFRESH,
    examiner: Examiner | None = None,
) -> Found:
    found: Found = {}
    _add(found, (examiner or Examiner()).each(candidates, who, with_mentions=mentions))
    if earlier.forms and earlier.mentions:
        _add(found, ((r, findings.examine(r, earlier.forms)) for r in tx.records("id", earlier.mentions)))
    if claims := [record for record, finding in found.values() if finding.reason == "claim" and record.sources]:
        _add(found, surroundings.sources_of(tx, claims, who.home))
    if mentions and possible:
        _add(found, surroundings.later_turns(tx, list(found.values())))
        _add(found, surroundings.next_passages(tx, list(found.values())))
    return found


def _add(found: Found, more: Iterable[tuple[Record, Finding]]) -> None:
    for record, finding in more:
        if finding:
            found[record.id] = record, found[record.id][1].and_also(finding) if record.id in found else finding


def _selected(tx: Reader, request: Selection) -> Iterator[tuple[Record, Finding]]:
    selected = Finding("selected", owned=True)
    yield from ((record, selected) for record in _named(tx, request) if scopes.covers(record.scope, request.scope))
    if request.by == "scope" and "user" in scopes.decode(request.scope):
        yield from _in_namespaces(tx, request.scope)


def _named(tx: Reader, request: Selection) -> Iterable[Record]:
    if request.by == "records":
        return tx.records("id", request.values)
    if request.by == "tenant":
        return (record for page in scanning.record_pages(tx) for record in page)
    if request.by == "scope":
        return tx.records("label", [request.scope])
    (value,), search = request.values, Search(tx, request.scope)
    if request.by == "session":
        return search.in_session(value)
    return (record for record in search.containing(value, request.scope) if record.origin == value)


def _in_namespaces(tx: Reader, scope: str) -> Iterator[tuple[Record, Finding]]:
    """LangGraph's values whose namespace has the user as a part, which no pattern has made their label."""
    labels = scopes.decode(scope)
    user = labels.pop("user")
    has_an_account = cache(lambda part: any(scanning.labelled(tx, ("user", part))))
    for record in scanning.containing(tx, user):
        held = scopes.decode(record.scope)
        parts = {value for label, value in held.items() if forms.is_namespace(label)}
        if user in parts and "user" not in held and labels.items() <= held.items():
            is_plain = not user.isdigit() and not any(map(has_an_account, parts - {user}))
            yield record, Finding("scope", owned=True) if is_plain else Finding(doubt="shared", possible=cuts.WHOLE)
