"""From a fact or a record to all that it rests on."""

from collections.abc import Collection, Sequence

from whilom.engine.ledger.ledger import missing
from whilom.engine.model import records
from whilom.engine.model.results import Explanation, Fact, Record
from whilom.engine.ports.store import Reader
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.graph import endings


def why(tx: Reader, visibility: Visibility, fact: Fact | None, ids: Sequence[str]) -> Explanation:
    shown = _shown_lineage(tx, visibility, ids)
    reached = {id: _citing_only(shown, record, visibility) for id, record in shown.items()}
    claims = tuple(reached[id] for id in ids)
    # One claim of a fact may be the source of another, and then it is listed as both.
    cited = {parent for record in reached.values() for parent in (*record.sources, record.target)}
    enders = endings.of_fact(tx, visibility, fact) if fact else endings.of_claim(tx, visibility, shown[ids[0]])
    return Explanation(
        fact=fact,
        claims=claims,
        sources=tuple(record for record in reached.values() if record.id in cited),
        releases=_releases(tx, visibility, [id for id, record in shown.items() if record.state.released]),
        ended_by=tuple(_citing_only(_shown_lineage(tx, visibility, [one.id]), one, visibility) for one in enders),
    )


def _citing_only(shown: Collection[str], record: records.Record, visibility: Visibility) -> Record:
    """A shared copy names its private source only to a reader who sees that."""
    return Record.of(record._replace(sources=tuple(id for id in record.sources if id in shown)), visibility.known_at)


def _shown_lineage(tx: Reader, visibility: Visibility, ids: Sequence[str]) -> dict[str, records.Record]:
    """Returns the visible records that these derive from, by id.

    It stops at a private record, since what that was made from says something about it.
    """
    shown = {record.id: record for record in tx.reach(ids, down=False) if visibility.shows(record)}
    for id in ids:
        if id not in shown:
            raise missing(id)
    linked = set(ids)
    for record in reversed(shown.values()):
        if record.id in linked:
            linked.update(record.parents)
    return {id: record for id, record in shown.items() if id in linked}


def _releases(tx: Reader, visibility: Visibility, released: Collection[str]) -> tuple[Record, ...]:
    later = tx.reach(released, down=True) if released else []
    found = (record for record in later if record.kind == "release" and record.target in released)
    return tuple(Record.of(record, visibility.known_at) for record in found if visibility.counts(record))
