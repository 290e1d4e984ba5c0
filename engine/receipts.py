"""Carries out erasures, and keeps a receipt of each."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from whilom.engine import audit, erasing, names, scanning, selection, suppression, times
from whilom.engine.errors import InputError, shown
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
    aliases: Sequence[str] = ()
    receipt: str | None = None

    def and_also(self, tx: Reader, found: Reach) -> "_Progress":
        return _Progress(
            list(dict.fromkeys([*self.records, *(record.id for record in found.records)])),
            sorted({*self.hashes, *suppression.hashes(tx, found.names)}),
            sorted({*self.aliases, *found.aliases}),
            self.receipt,
        )


def foresee(tx: Writer, request: Selection, found: Reach) -> None:
    """Notes what a request reaches now. Erasing one subject can remove an alias that leads to the next."""
    progress = _progress(tx, request).and_also(tx, found)
    tx.put_items(UNFINISHED, {_job_key(tx, request): json.dumps(progress)})


def reach(tx: Reader, request: Selection) -> Reach:
    """With whatever an interrupted job had found for the same request."""
    return selection.reach(tx, request, _progress(tx, request).records)


def carry_out(ledger: Ledger, request: Selection, found: Reach, *, suppress: bool) -> Receipt:
    tx = ledger.tx
    progress = _progress(tx, request).and_also(tx, found)
    earlier = stored(tx, progress.receipt) if progress.receipt else None
    if earlier and not found.records and (earlier.suppressed or not suppress):
        ledger.detail["receipt"] = earlier.id
        return earlier
    erasing.erase(tx, found.records)
    ids = dict.fromkeys([*(earlier.records if earlier else ()), *progress.records])
    receipt = _issue(ledger, request.by, ids, progress.hashes if suppress else (), request)
    tx.put_items(UNFINISHED, {_job_key(tx, request): json.dumps(_Progress((), progress.hashes, (), receipt.id))})
    return receipt


def finish(tx: Writer, requests: Iterable[Selection]) -> None:
    tx.put_items(UNFINISHED, dict.fromkeys(_job_key(tx, request) for request in requests))


def replay(ledger: Ledger, original: Receipt) -> Receipt:
    """Erases, from a restored copy, whatever it has of a receipt's records."""
    tx = ledger.tx
    if not is_sealed(tx, original):
        raise InputError(
            f"Receipt {shown(original.id)} has been altered, or this store is no copy of the tenant that issued it. "
            "Replay receipts unchanged, on a backup taken after that tenant's first write."
        )
    doomed = tx.reach(original.records, down=True)
    erasing.erase(tx, doomed)
    tx.put_items(SHELF, {original.id: _as_stored(original)})
    ledger.detail["replayed"] = original.id
    return _issue(ledger, "replay", [record.id for record in doomed], original.suppressed, Selection("records"))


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
        audit_head=audit.head(tx),
        seal="",
    )
    receipt = receipt.model_copy(update={"seal": _seal(tx, receipt)})
    tx.put_items(SHELF, {receipt.id: _as_stored(receipt)})
    ledger.detail |= {"receipt": receipt.id, "seal": receipt.seal, "erased": len(ids)}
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


def is_sealed(tx: Reader, receipt: Receipt) -> bool:
    return bool(tx.head().secret) and receipt.seal == _seal(tx, receipt)


def _seal(tx: Reader, receipt: Receipt) -> str:
    """Over named fields, so that a release which adds one still accepts older receipts."""
    at = times.instant(receipt.at, "A receipt's time")
    sealed = [receipt.id, receipt.tenant, at, receipt.actor, receipt.by, receipt.narrowed, receipt.mentions]
    return suppression.keyed(tx, SHELF, json.dumps([*sealed, receipt.records, receipt.suppressed, receipt.audit_head]))


def _as_stored(receipt: Receipt) -> str:
    return receipt.model_dump_json(exclude={"scrub", "note"})


def _job_key(tx: Reader, request: Selection) -> str:
    values = map(names.entity_key, request.values) if request.by == "subject" else sorted(request.values)
    return suppression.keyed(tx, UNFINISHED, request.by, request.scope, str(request.mentions), *values)


def _progress(tx: Reader, request: Selection) -> _Progress:
    noted = tx.items(UNFINISHED, [_job_key(tx, request)])
    progress = next((_Progress(*json.loads(text)) for text in noted.values()), _Progress())
    # What was found through an alias that has since been retracted may be someone else's.
    if progress.aliases and any(a.state.withdrawn_at is not None for a in tx.records("id", progress.aliases)):
        return _Progress(receipt=progress.receipt)
    return progress
