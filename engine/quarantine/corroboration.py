"""Releases a quarantined claim or note once enough independent authors have made the same statement.

Of a quorum, the one released is the one that claims least: that with the latest start. The others are the release's
sources. So nobody can stretch what others said, and the statement holds from when the last of them made it.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, islice

from whilom.engine.bookkeeping import settings
from whilom.engine.model import names, trust, words
from whilom.engine.model.records import Head, Match, Record, new_id
from whilom.engine.model.trust import STANDARD
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader
from whilom.engine.quarantine import same_statement
from whilom.engine.quarantine.independence import Speaker, Speakers
from whilom.engine.timeline.lineage import CORROBORATION, REJECTION
from whilom.engine.timeline.slots import spelled_out
from whilom.engine.timeline.supersession import dated
from whilom.engine.timeline.visibility import Aliases, Vantages, Visibility

SETTING = "corroborators"
DEFAULT, FEWEST, MOST = 3, 2, 20

_MOST_SPEAKERS, _TRIES = 40, 1_000
"""A search for a quorum stops at these, and the statement then waits for review."""


def needed(head: Head) -> int | None:
    """How many authors a release takes, the first included. None if it is turned off, or the setting is invalid."""
    count = settings.get(head, SETTING)
    return DEFAULT if count is None else count if type(count) is int and count >= FEWEST else None


def is_eligible(record: Record) -> bool:
    """Whether corroboration may release it. Corrections, aliases and procedures always need a reviewer."""
    states = record.op in ("set", "add", "end") if record.kind == "claim" else record.kind == "note"
    attributed = record.author or record.sources
    stands = record.state.withdrawn_at is None and not record.state.restricted
    return bool(record.trust < STANDARD and states and attributed and stands)


def release_for(
    tx: Reader, arrival: Record, count: int, actor: str | None, *, without: Collection[str] = (), before: int = 0
) -> Record | None:
    """Drafts the release that `arrival` and others earn together, if any. Records past the seq `before` are ignored."""
    aliases = Vantages(tx, Visibility(instead=dict.fromkeys(without, False)))[arrival.scope]
    earlier = [record for record in _related(tx, arrival, aliases) if record.seq <= (before or record.seq)]
    # An echo stays one while what it repeated is being erased.
    ever_written = [record for record in earlier if _content(record, aliases) == _content(arrival, aliases)]
    related, twins = ([record for record in some if record.id not in without] for some in (earlier, ever_written))
    standing = sorted(filter(is_eligible, twins), key=lambda twin: (twin.id == arrival.id, twin.seq), reverse=True)
    if len(standing) < count or standing[0].id != arrival.id or _was_rejected(tx, twins, without):
        return None
    heard = list(islice(_heard(Speakers(tx, ever_written, actor, without), standing), _MOST_SPEAKERS))
    if not heard or heard[0][0].id != arrival.id:
        return None
    for quorum in islice(_quorums(heard[:1], heard[1:], count), _TRIES):
        if len(quorum) == count:
            *others, target = sorted((record for record, _ in quorum), key=lambda record: (dated(record), record.seq))
            # A start in the future would outlast whatever is learnt meanwhile, so all must give the same one.
            postdated = dated(target) > max(target.recorded_at, dated(others[0]))
            if not postdated and not any(_is_overtaken(other, target, related, aliases) for other in others):
                sources = tuple(other.id for other in others)
                return Record(
                    new_id(), "release", scope=target.scope, op=CORROBORATION, target=target.id, sources=sources
                )
    return None


def arrivals_of(tx: Reader, releases: Sequence[Record]) -> dict[str, Record]:
    """Finds, for each release's id, the record whose arrival earned it."""
    parents = {record.id: record for record in tx.records("id", {id for r in releases for id in r.parents})}
    return {r.id: max(map(parents.__getitem__, r.parents), key=lambda record: record.seq) for r in releases}


def broken(records: Collection[Record], gone: Collection[str]) -> list[Record]:
    """The standing corroborations among `records` that lose a member with `gone`."""
    return [
        record
        for record in records
        if (record.kind, record.op) == ("release", CORROBORATION)
        and record.state.withdrawn_at is None
        and any(parent in gone for parent in record.parents)
    ]


def unmasked(tx: Reader, alias: Record) -> list[Record]:
    """The standing corroborations in which an alias that now counts shows two authors to be one."""
    if alias.op != "entity" or not Visibility().counts(alias) or not tx.records("kind", ["release"], limit=1):
        return []
    within = scanning.around(tx, alias.scope)
    aliases = Aliases(tx, Visibility(), within, near=alias.scope)
    aliases.learn(alias.names())
    keys = aliases.members(alias.subject_key)
    theirs = {record.id for key in keys for record in scanning.containing(tx, key.removeprefix(names.ENTITY), within)}
    later = tx.reach(theirs, down=True)
    found = []
    for release in broken(later, {record.id for record in later}):
        members = tx.records("id", release.parents)
        speakers = filter(None, map(Speakers(tx, members, None, ()).of, members))
        if any(not one.isdisjoint(other) for one, other in combinations(speakers, 2)):
            found.append(release)
    return found


def renewals(tx: Reader, doomed: Collection[Record]) -> list[Record]:
    """The releases that the survivors would have given, each in the place of one that an erasure takes."""
    ids = {record.id for record in doomed}
    lost = broken(doomed, ids)
    arrivals = arrivals_of(tx, lost) if lost else {}
    renewed = []
    for old in lost:
        arrival = arrivals[old.id]
        if arrival.id not in ids and (
            new := release_for(tx, arrival, len(old.parents), None, without=ids, before=old.seq)
        ):
            renewed.append(new._replace(seq=old.seq, recorded_at=old.recorded_at))
    return renewed


def _related(tx: Reader, record: Record, aliases: Aliases) -> list[Record]:
    """A claim's whole slot, or the notes that have a note's words."""
    if record.kind == "note":
        wanted = sorted(words.words(record.text or ""), key=lambda word: (-len(word), word))[:16]
        found = tx.records("words", wanted, scopes=[record.scope]) if wanted else []
        return [note for note in found if note.kind == "note"]
    aliases.learn(record.names())
    slot = spelled_out(Match(record.subject_key, record.predicate_key, None, record.scope), aliases)
    claims = [claim for found in tx.claims(slot) for claim in found]
    aliases.learn(claim.object_key for claim in claims)
    return claims


def _content(record: Record, aliases: Aliases) -> tuple[object, ...]:
    """All that a release would let through, so that one author can't attach anything to what others said."""
    about = frozenset(map(names.entity_key, record.about))
    attached = frozenset(record.supersedes), record.uri, record.version, same_statement.wording(record.text or "")
    return same_statement.gist(record, aliases), about, *attached


def _was_rejected(tx: Reader, twins: Sequence[Record], without: Collection[str]) -> bool:
    withdrawn = {twin.id for twin in twins if twin.state.withdrawn_at is not None}
    later = tx.reach(withdrawn, down=True) if withdrawn else []
    return any(r.op == REJECTION and r.target in withdrawn and r.id not in without for r in later)


def _heard(speakers: Speakers, standing: Sequence[Record]) -> Iterator[tuple[Record, Speaker]]:
    """Each author's newest record in their own words, so that a flood of repeats counts once."""
    authors = set[frozenset[object]]()
    for record in standing:
        if (speaker := speakers.of(record)) is not None:
            author = frozenset(mark for mark in speaker if isinstance(mark, str))
            if author not in authors and not speakers.is_echo(record, speaker):
                authors.add(author)
                yield record, speaker
        if not authors:
            return


def _quorums(
    chosen: list[tuple[Record, Speaker]], rest: list[tuple[Record, Speaker]], count: int
) -> Iterator[list[tuple[Record, Speaker]]]:
    """Yields sets of independent speakers, short ones too, so that the caller can bound the search."""
    yield chosen
    if len(chosen) < count:
        apart = [other for other in rest if other[1].isdisjoint(chosen[-1][1])]
        for place, other in enumerate(apart[: max(len(apart) + len(chosen) + 1 - count, 0)]):
            yield from _quorums([*chosen, other], apart[place + 1 :], count)


def _is_overtaken(old: Record, target: Record, slot: Sequence[Record], aliases: Aliases) -> bool:
    """Whether a trusted claim, or its own author, has said otherwise since. What was once true supports no replay."""
    if old.kind != "claim":
        return False
    value = aliases.canonical(old.object_key)
    for other in slot:
        heeded = trust.effective(other) >= STANDARD or (other.author is not None and other.author == old.author)
        since = (dated(old), old.seq) < (dated(other), other.seq) < (dated(target), target.seq)
        if heeded and since and other.state.withdrawn_at is None:
            same = aliases.canonical(other.object_key) == value or not (value and other.object_key)
            if (same and (other.op == "end") != (old.op == "end")) or (not same and other.sweeping and old.op != "end"):
                return True
    return False
