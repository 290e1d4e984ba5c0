"""Repeats, on a restored backup, what the receipts say was done since it was taken."""

import json

from whilom.engine.erasure import erase, receipts
from whilom.engine.erasure.results import Receipt
from whilom.engine.ledger import modes
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import scopes, words
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.records import Record, new_id
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Writer
from whilom.engine.privacy import consequences, coverage, cuts, restriction, suppression
from whilom.engine.privacy.consequences import Change
from whilom.engine.retention import expiry


def replay(ledger: Ledger, original: Receipt) -> Receipt:
    tx = ledger.tx
    if not receipts.is_sealed(tx, original):
        raise InputError(
            f"Receipt {shown(original.id)} has been altered, or this store is no copy of the tenant that issued it. "
            "Replay receipts unchanged, on a backup taken after that tenant's first write."
        )
    is_new = receipts.stored(tx, original.id) is None
    receipts.keep(tx, original)
    if original.restricts:
        _restrict(ledger, original)
    _lift(ledger, original)
    expiry.repeat(tx, original.expired, ledger.now, nameless={cut.id for cut in original.cuts})
    family = tx.reach([*original.records, *(cut.id for cut in original.cuts)], down=True)
    changes = _changes(family, original, is_new)
    doomed = [change.record for change in changes.values() if change.how == "erase"]
    erase.erase(tx, doomed, erase.survivors(family, changes, ledger.now))
    suppression.suppress(tx, original.suppressed)
    ledger.detail["replayed"] = original.id
    return receipts.issue(
        ledger,
        by="replay",
        records=tuple(record.id for record in doomed),
        suppressed=original.suppressed,
        cuts=tuple(receipts.cut_of(change) for change in changes.values() if change.how != "erase"),
    )


def _changes(family: list[Record], original: Receipt, is_new: bool) -> dict[str, Change]:
    """What the receipt doesn't know goes if a source does, or if it was made here from the text that is now cut."""
    erased, listed = set(original.records), {cut.id: cut for cut in original.cuts}
    staying = {*original.unlinked, *listed, *original.kept, *(cut.id for cut in original.possible)}
    changes: dict[str, Change] = {}
    for record in family:
        sources = [changes[id] for id in record.parents if id in changes]
        falls = any(source.how == "erase" or record.op in consequences.SUMMARIES for source in sources)
        if record.id in erased or (falls and record.id not in staying):
            changes[record.id] = Change(record, "selected", None, True, "erase")
        elif is_new and (cut := listed.get(record.id)) and (cut.how != "cut" or _fits(record, cut.size, original)):
            changes[record.id] = Change(record, "selected", None, False, cut.how, receipts.spans_of(cut.pieces))
    return changes


def _fits(record: Record, size: int, original: Receipt) -> bool:
    if record.kind != "stub" and cuts.size(words.whole(record)) != size:
        raise InputError(
            f"Receipt {original.id} cuts record {record.id}, which another erasure had cut first, or has cut here. "
            "Replay all the receipts together, on the backup as it was restored."
        )
    return cuts.size(words.whole(record)) == size


def _restrict(ledger: Ledger, original: Receipt) -> None:
    """The restriction has its receipt's id, so that later receipts lift or erase it here too."""
    tx: Writer = ledger.tx
    if not tx.records("id", [original.id]):
        op = coverage.WITH_MENTIONS if original.mentions else None
        hashes = json.dumps({"hashes": original.restricts})
        ledger.write([Record(original.id, "restriction", op=op, about=(restriction.UNNAMED,), metadata=hashes)])
        hashed = suppression.Suppressed(tx, original.restricts)
        naming = [record for page in scanning.record_pages(tx) for record in page if hashed.name_in(record)]
        restriction.rework(tx, list(restriction.name_unnamed(tx, [original.id], naming)), ledger.difference)


def _lift(ledger: Ledger, original: Receipt) -> None:
    if lifted := [record.id for record in ledger.tx.records("id", original.lifts) if coverage.is_in_force(record)]:
        ledger.view = scopes.View(everything=True)
        ledger.write([Record(new_id(), "retraction", target=id) for id in lifted], modes.LIFT)
