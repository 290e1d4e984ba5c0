"""Deletes records and cuts others, and leaves the tenant as if it had never been told what went."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from whilom.engine.bookkeeping import jobs, recall_counts, shelves
from whilom.engine.model import quotes, words
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import cuts, pieces, restriction
from whilom.engine.privacy.consequences import Change
from whilom.engine.quarantine import corroboration
from whilom.engine.timeline import lineage, rebuild, rewriting
from whilom.engine.timeline.rebuild import Difference


def reinstated(tx: Reader, doomed: Collection[Record], renewals: Collection[Record] | None = None) -> list[Record]:
    """The survivors that a doomed retraction or release bore on, each in the state that it will have."""
    ids = {record.id for record in doomed}
    renewals = corroboration.renewals(tx, doomed) if renewals is None else renewals
    targets = {record.target for record in (*doomed, *renewals) if record.target and record.target not in ids}
    return lineage.restated(tx, targets, without=ids, also=renewals) if targets else []


def survivors(family: Iterable[Record], changes: Mapping[str, Change], now: int) -> list[tuple[Record, Record]]:
    """Each record that stays and is altered, as it is and as it will be. `family` is in recorded order."""
    gone = {id for id, change in changes.items() if change.how == "erase"}
    altered = []
    for stored in family:
        if stored.id not in gone:
            record = whole = words.whole(stored)
            if change := changes.get(stored.id):
                record = _changed(whole, change, changes, now)
            record = _with_quote(record, changes)._replace(sources=tuple(s for s in record.sources if s not in gone))
            if record != whole:
                altered.append((stored, record))
    return altered


def _changed(record: Record, change: Change, changes: Mapping[str, Change], now: int) -> Record:
    if change.how == "cut":
        return cuts.applied(record, change.spans) or record
    if change.how == "empty":
        return cuts.emptied(record, now)
    target = changes.get(record.target or "")
    has_lost_its_scope = target and target.how == "empty" and not cuts.is_document(target.record)
    return cuts.bare(record)._replace(scope=SHARED if has_lost_its_scope else record.scope)


def _with_quote(claim: Record, changes: Mapping[str, Change]) -> Record:
    """A quote moves with its source's text."""
    if not (quote := quotes.of(claim)) or not (change := changes.get(quote.source)):
        return claim
    if change.how != "cut":
        return claim._replace(quote=None)
    deletions = cuts.deletions(words.whole(change.record), "text", change.spans.get("text", ()))
    return claim._replace(quote=quotes.Quote(quote.source, *pieces.moved(quote[1:], deletions)).encoded())


def erase(tx: Writer, doomed: Sequence[Record], altered: Sequence[tuple[Record, Record]] = ()) -> Difference:
    """Whatever derives from a doomed record must be doomed too, or be altered so that it no longer does."""
    done = Difference()
    if not (doomed or altered):
        return done
    renewals = corroboration.renewals(tx, doomed)
    revived = reinstated(tx, doomed, renewals)
    before = [*doomed, *(old for old, _ in altered)]
    rewriting.adopt_names(tx, altered)
    with rebuild.changing(tx, [*before, *revived], done):
        tx.delete_records(doomed)
        rewriting.replace(tx, altered)
        jobs.drop(tx, doomed)
        recall_counts.drop(tx, [record.id for record in doomed])
        if renewals:
            tx.add_records(renewals)
        tx.put_states({record.id: record.state for record in revived})
    rewriting.respell(tx, before)
    rebuild.respell(tx, rebuild.names_at_stake(revived), Difference())
    unlinked = [new.id for old, new in altered if old.sources != new.sources]
    if restated := lineage.restated(tx, unlinked) if unlinked else []:
        rebuild.restate(tx, restated, Difference())
    # A restriction's receipt has a hash of its subject's name.
    tx.put_items(shelves.RECEIPTS, {record.id: None for record in doomed if record.kind == "restriction"})
    rewriting.revise(tx)
    restriction.follow(tx, [*before, *(new for _, new in altered), *renewals, *revived, *restated], Difference())
    return done
