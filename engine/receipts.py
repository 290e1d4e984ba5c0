"""Carries out erasures, and keeps a receipt of each."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from whilom.engine import audit, erasing, names, scanning, selection, suppression, times
from whilom.engine.ledger import Ledger
from whilom.engine.ports import Reader, Scrub, Writer
from whilom.engine.proofs import Receipt
from whilom.engine.records import new_id
from whilom.engine.scopes import SHARED
from whilom.engine.selection import Reach, Selection, Selector

SHELF = "receipts"
UNFINISHED = "unfinished"

SCRUB_NOTES: dict[Scrub, str] = {
    "done": "The erased text is in none of the store's files.",
    "pending": "The records are gone from every answer, but their text may be in the store's files until a scrub "
    "succeeds. A long read or write, or a full disk, holds one up. Run `whilom scrub`.",
    "logical": "The erasure is logical: the records are gone from every answer, but the database's files and logs "
    "can keep their text. To remove it, `whilom copy` into a fresh database and destroy this one.",
}


class _Progress(NamedTuple):
    """What a job remembers of one request until it has finished, so that a rerun can resume."""

    records: Sequence[str] = ()
    hashes: Sequence[str] = ()
    receipt: str | None = None


def foresee(tx: Writer, request: Selection, found: Reach) -> None:
    """Notes what a request reaches now. Erasing one subject can remove an alias that leads to the next."""
    before = _progress(tx, request)
    ids, hashes = {*before.records, *found.ids}, {*before.hashes, *suppression.hashes(tx, found.names)}
    tx.put_items(
        UNFINISHED, {_job_key(tx, request): json.dumps(_Progress(sorted(ids), sorted(hashes), before.receipt))}
    )


def reach(tx: Reader, request: Selection) -> Reach:
    """With whatever an interrupted job had found for the same request."""
    return selection.reach(tx, request, _progress(tx, request).records)


def carry_out(ledger: Ledger, request: Selection, found: Reach, *, suppress: bool) -> Receipt:
    tx = ledger.tx
    before = _progress(tx, request)
    hashes = {*before.hashes, *suppression.hashes(tx, found.names)}
    earlier = stored(tx, before.receipt) if before.receipt else None
    if earlier and not found.records and (earlier.suppressed or not suppress):
        ledger.detail["receipt"] = earlier.id
        return earlier
    erasing.erase(tx, found.records)
    ids = dict.fromkeys([*(earlier.records if earlier else ()), *(r.id for r in found.records), *before.records])
    receipt = _issue(ledger, request.by, ids, hashes if suppress else (), request)
    tx.put_items(UNFINISHED, {_job_key(tx, request): json.dumps(_Progress((), sorted(hashes), receipt.id))})
    return receipt


def finish(tx: Writer, requests: Iterable[Selection]) -> None:
    tx.put_items(UNFINISHED, dict.fromkeys(_job_key(tx, request) for request in requests))


def replay(ledger: Ledger, original: Receipt) -> Receipt:
    """Erases, from a restored copy, whatever it has of a receipt's records."""
    tx = ledger.tx
    doomed = tx.reach(original.records, down=True)
    erasing.erase(tx, doomed)
    tx.put_items(SHELF, {original.id: _as_stored(original)})
    ledger.detail["replayed"] = original.id
    hashes = original.suppressed if original.secret_id == secret_id(tx) else ()
    return _issue(ledger, "replay", [record.id for record in doomed], hashes, Selection("records"))


def _issue(
    ledger: Ledger, by: Selector | Literal["replay"], ids: Collection[str], hashes: Collection[str], request: Selection
) -> Receipt:
    tx = ledger.tx
    suppression.suppress(tx, hashes)
    receipt = Receipt(
        id=new_id(),
        tenant=ledger.caller.tenant,
        at=times.to_datetime(ledger.now),
        actor=ledger.caller.actor,
        by=by,
        narrowed=request.scope != SHARED and by != "scope",
        mentions=request.mentions,
        records=tuple(ids),
        suppressed=tuple(sorted(hashes)),
        secret_id=secret_id(tx),
        audit_head=audit.head(tx),
    )
    tx.put_items(SHELF, {receipt.id: _as_stored(receipt)})
    ledger.detail |= {"receipt": receipt.id, "digest": digest(receipt), "erased": len(ids)}
    return receipt


def with_scrub(receipt: Receipt, scrub: Scrub) -> Receipt:
    unmatched = not receipt.records and receipt.by != "replay"
    note = "No record matched: check the spelling and the tenant. " * unmatched + SCRUB_NOTES[scrub]
    return receipt.model_copy(update={"scrub": scrub, "note": note})


def stored(tx: Reader, id: str) -> Receipt | None:
    return next(map(Receipt.model_validate_json, tx.items(SHELF, [id]).values()), None)


def every(tx: Reader) -> list[Receipt]:
    found = [Receipt.model_validate_json(text) for _, text in scanning.items(tx, SHELF)]
    return sorted(found, key=lambda receipt: (receipt.at, int(receipt.audit_head.partition(":")[0])))


def digest(receipt: Receipt) -> str:
    """Of all but the scrub, which moves on after a receipt is issued."""
    fields = receipt.model_dump(exclude={"scrub", "note"}) | {"at": times.instant(receipt.at, "A receipt's time")}
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def secret_id(tx: Reader) -> str:
    return suppression.keyed(tx, "secret id")[:16]


def _as_stored(receipt: Receipt) -> str:
    return receipt.model_dump_json(exclude={"scrub", "note"})


def _job_key(tx: Reader, request: Selection) -> str:
    values = map(names.entity_key, request.values) if request.by == "subject" else sorted(request.values)
    return suppression.keyed(tx, UNFINISHED, request.by, request.scope, str(request.mentions), *values)


def _progress(tx: Reader, request: Selection) -> _Progress:
    noted = tx.items(UNFINISHED, [_job_key(tx, request)])
    return next((_Progress(*json.loads(text)) for text in noted.values()), _Progress())
