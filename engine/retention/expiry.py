"""Carries out a retention plan, and notes what expired, so that the next receipt can repeat it on a restored backup."""

import json
from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence

from whilom.engine.bookkeeping import jobs, recall_counts, shelves
from whilom.engine.model.records import Record
from whilom.engine.model.results import Result
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Writer
from whilom.engine.privacy import restriction, stubs
from whilom.engine.retention.expiry_plan import Plan
from whilom.engine.timeline import rebuild, rewriting
from whilom.engine.timeline.rebuild import Difference

_UNREPORTED = "expired"

Ranges = Sequence[tuple[int, int]]


class Expiries(Result):
    """Records that expired, as ranges of their places in recorded order."""

    stubbed: tuple[tuple[int, int], ...]
    dropped: tuple[tuple[int, int], ...]
    recorded_by: int


def carry_out(tx: Writer, plan: Plan) -> None:
    if plan.old or plan.dropped:
        _remove(tx, list(zip(plan.old, plan.stubs, strict=True)), plan.dropped)
        _note(tx, plan)


def _remove(tx: Writer, stubbed: rewriting.Pairs, dropped: Sequence[Record]) -> None:
    gone = [*(old for old, _ in stubbed), *dropped]
    rewriting.adopt_names(tx, stubbed)
    with rebuild.changing(tx, gone, Difference()):
        tx.delete_records(dropped)
        rewriting.replace(tx, stubbed)
    rewriting.respell(tx, gone)
    jobs.drop(tx, gone)
    recall_counts.drop(tx, [record.id for record in gone])
    rewriting.revise(tx)
    restriction.follow(tx, [*gone, *(stub for _, stub in stubbed)], Difference())


def _noted(tx: Writer) -> Expiries | None:
    return next(map(Expiries.model_validate_json, tx.items(shelves.PROGRESS, [_UNREPORTED]).values()), None)


def _note(tx: Writer, plan: Plan) -> None:
    noted = _noted(tx) or Expiries(stubbed=(), dropped=(), recorded_by=0)
    dropped = _joined(noted.dropped, plan.dropped)
    expiries = Expiries(
        # Those since dropped are counted in, which keeps the ranges few.
        stubbed=_joined([*noted.stubbed, *dropped], plan.old),
        dropped=dropped,
        recorded_by=max(noted.recorded_by, *(record.recorded_at for record in (*plan.old, *plan.dropped))),
    )
    tx.put_items(shelves.PROGRESS, {_UNREPORTED: json.dumps(expiries.model_dump())})


def _joined(ranges: Ranges, records: Iterable[Record]) -> tuple[tuple[int, int], ...]:
    joined: list[tuple[int, int]] = []
    for first, last in sorted([*ranges, *((record.seq, record.seq) for record in records)]):
        if joined and first <= joined[-1][1] + 1:
            first, last = joined[-1][0], max(last, joined.pop()[1])
        joined.append((first, last))
    return tuple(joined)


def unreported(tx: Writer) -> Expiries | None:
    """Returns what has expired since the last call, and clears the note of it.

    An erasure can't find those records, and a backup may still have them.
    """
    if noted := _noted(tx):
        tx.put_items(shelves.PROGRESS, {_UNREPORTED: None})
    return noted


def repeat(tx: Writer, expired: Expiries | None, now: int, *, nameless: Collection[str]) -> None:
    """Expires the same records on a restored backup.

    The stubs of the `nameless` keep none of the names that their texts mention.
    """
    if expired is None:
        return
    records = [record for page in scanning.record_pages(tx) for record in page]
    due = [r for r in records if r.recorded_at <= expired.recorded_by and _has(expired.stubbed, r.seq)]
    going = {record.id for record in due if _has(expired.dropped, record.seq)}
    for record in reversed(records):
        if record.id not in going:
            going.difference_update(record.parents)
    known, none = stubs.KnownNames(records), stubs.KnownNames(())
    stubbed = [
        (record, stub)
        for record in due
        if record.id not in going and record.kind != "stub" and not record.target
        if (stub := stubs.stub(record, none if record.id in nameless else known, now))
    ]
    _remove(tx, stubbed, [record for record in due if record.id in going])


def _has(ranges: Ranges, seq: int) -> bool:
    at = bisect_right(ranges, seq, key=lambda span: span[0])
    return at > 0 and seq <= ranges[at - 1][1]
