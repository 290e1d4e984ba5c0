"""Lists what waits in quarantine, and writes the records that approve, reject or offer to share it."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

from whilom.engine.ledger.ledger import Ledger, Written, missing
from whilom.engine.model import audiences, results, scopes, trust
from whilom.engine.model.errors import InputError, ScopeError
from whilom.engine.model.kinds import LISTED_IN_QUARANTINE, PROSE_KINDS, RELEASABLE, SHAREABLE
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.results import Result
from whilom.engine.model.times import OPEN
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports.store import Reader
from whilom.engine.quarantine import same_statement
from whilom.engine.timeline.lineage import CORROBORATION, REJECTION, REVIEW
from whilom.engine.timeline.supersession import dated
from whilom.engine.timeline.visibility import Vantages, Visibility


class Statement(Result):
    """Something that waits in quarantine, however often it was written."""

    id: str
    """That of `record`, for `approve` or `reject`."""
    record: results.Record
    """The first record that made it."""
    repeats: tuple[str, ...]
    """The ids of the other records that make it, and of quarantined texts derived from a quarantined text."""
    authors: tuple[str, ...]
    """Those that its records name. They need not be independent."""


def waiting(tx: Reader, visibility: Visibility, kinds: Collection[str]) -> list[Statement]:
    """Lists the statements in quarantine, oldest first."""
    return [
        Statement(
            id=first.id,
            record=results.Record.of(first),
            repeats=tuple(repeat.id for repeat in repeats),
            authors=tuple(dict.fromkeys(record.author for record in (first, *repeats) if record.author)),
        )
        for first, *repeats in _by_statement(tx, visibility, visibility.view.scopes)
        if first.kind in kinds
    ]


def _by_statement(tx: Reader, visibility: Visibility, within: Collection[str] | None) -> list[list[Record]]:
    listed = [record for record in tx.records("untrusted", scopes=within) if record.kind in LISTED_IN_QUARANTINE]
    releases = tx.records("kind", ["release"], scopes=within) if listed else []
    standing = [r for r in (*listed, *releases) if r.state.withdrawn_at is None and visibility.shows(r)]
    corroborated = {record.target: record.seq for record in standing if record.op == CORROBORATION}
    untrusted = [record for record in standing if record.kind != "release"]
    vantages, gists = Vantages(tx, Visibility()), dict[str, Hashable]()
    released: dict[Hashable, list[Record]] = defaultdict(list)
    for record in untrusted:
        vantages[record.scope].learn(record.names() if record.kind == "claim" else ())
        gists[record.id] = record.scope, same_statement.gist(record, vantages[record.scope])
        if trust.effective(record) >= STANDARD:
            released[gists[record.id]].append(record)

    groups: dict[Hashable, list[Record]] = defaultdict(list)
    texts: dict[str, Hashable] = {}
    for record in untrusted:
        gist = gists[record.id]
        if not any(_covers(twin, record) or record.seq < corroborated.get(twin.id, 0) for twin in released[gist]):
            if record.kind in PROSE_KINDS:
                echoed = (texts[id] for id in record.sources if id in texts)
                gist = texts[record.id] = next((g for g in echoed if groups[g][0].scope == record.scope), gist)
            groups[gist].append(record)
    return list(groups.values())


def _covers(released: Record, twin: Record) -> bool:
    """Whether releasing the repeat too would add nothing."""
    if released.kind != "claim" or released.id == twin.id:
        return True
    if twin.op not in ("set", "add"):
        return dated(released) == dated(twin)
    return dated(released) <= dated(twin) < (OPEN if released.state.until is None else released.state.until)


def approve(ledger: Ledger, id: str) -> Written:
    record, *derived = _reached(ledger, id)
    _check_authority(ledger, record)
    if record.trust >= STANDARD or record.kind not in RELEASABLE:
        raise InputError(f"Record {id} is no memory in quarantine. See quarantined() for those that are.")
    for release in derived:
        if (release.op, release.target, release.state.withdrawn_at) == (REVIEW, id, None):
            return Written(release, True)
    return ledger.write([Record(new_id(), "release", scope=record.scope, op=REVIEW, target=id)])[0]


def reject(ledger: Ledger, id: str) -> Written:
    """Retracts it with its repeats. The first retraction is that of `id`."""
    record = _reached(ledger, id)[0]
    _check_authority(ledger, record)
    if trust.effective(record) >= STANDARD:
        raise InputError(f"Record {id} is not in quarantine. Take it back with retract().")
    group: Sequence[Record] = next(
        (same for same in _by_statement(ledger.tx, Visibility(ledger.view), [record.scope]) if record in same), ()
    )
    targets = dict.fromkeys([id, *(repeat.id for repeat in group)])
    drafts = [Record(new_id(), "retraction", scope=record.scope, op=REJECTION, target=each) for each in targets]
    return ledger.write(drafts)[0]


def share(ledger: Ledger, id: str, scope: str) -> Written:
    private, *derived = _reached(ledger, id)
    if private.kind not in SHAREABLE:
        raise InputError(f"Record {id} is of the kind {private.kind}. Share a claim, note, episode or procedure.")
    if (scope == private.scope and not audiences.is_private(private)) or not scopes.covers(private.scope, scope):
        raise ScopeError(
            f"Sharing drops labels, and record {id} has only {sorted(scopes.decode(private.scope)) or 'none'}. "
            "In `to`, give fewer of its labels, with the same values."
        )
    copy = _copy(private, scope)
    for earlier in derived:
        same = (earlier.sources, earlier.scope, earlier.valid_to) == (copy.sources, scope, copy.valid_to)
        if same and earlier.kind == copy.kind and earlier.state.withdrawn_at is None:
            return Written(earlier, True)
    return ledger.offer(copy)


def _copy(private: Record, scope: str) -> Record:
    """Copies what it says and who said it. Where and in which conversation it was said stays private."""
    said = ("author", "importance", "text", "at", "utc_offset", "about", "subject", "predicate", "object", "replacing")
    keys = ("valid_from", "valid_to", "subject_key", "predicate_key", "object_key")
    copy = Record(new_id(), private.kind, scope=scope, sources=(private.id,))
    copy = copy._replace(**{field: getattr(private, field) for field in (*said, *keys)})
    if private.kind != "claim":
        return copy
    if private.op in ("set", "add") and (until := private.state.until) is not None:
        # The claims that ended it stay private, and without them it would hold for ever.
        if until <= dated(private):
            raise InputError(f"Claim {private.id} was replaced from its start. Share the claim that holds.")
        copy = copy._replace(valid_to=min(until, OPEN if private.valid_to is None else private.valid_to))
    return copy._replace(op=private.op, by_model=private.by_model)


def _reached(ledger: Ledger, id: str) -> list[Record]:
    """A record that the view sees and that still stands, and then all that derives from it."""
    reached = ledger.tx.reach([id], down=True)
    if not reached or not Visibility(ledger.view).shows(reached[0]):
        raise missing(id)
    if reached[0].state.withdrawn_at is not None:
        raise InputError(f"Record {id} was rejected or retracted, or one of its sources was. Tell it again.")
    return reached


def _check_authority(ledger: Ledger, record: Record) -> None:
    """Refuses a reviewer whose scope is too narrow, or a user could approve what they offered to everyone."""
    if not scopes.covers(record.scope, ledger.view.scope):
        raise ScopeError(
            f"Record {record.id} belongs to a wider scope than this view. Review it from a view with just its labels."
        )
