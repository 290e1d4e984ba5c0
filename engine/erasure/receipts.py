"""Issues, seals and keeps a receipt for each erasure, and for whatever else a restored backup must be told of."""

import json
from collections.abc import Iterable
from typing import Any

from whilom.engine.bookkeeping import audit, shelves
from whilom.engine.erasure.results import Cut, Receipt
from whilom.engine.ledger.ledger import Ledger
from whilom.engine.model import times, words
from whilom.engine.model.records import new_id
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Scrub, Writer
from whilom.engine.privacy import cuts, suppression
from whilom.engine.privacy.consequences import Change
from whilom.engine.privacy.cuts import Spans

SCRUB_NOTES: dict[Scrub, str] = {
    "done": "The erased text is in none of the store's files.",
    "pending": "The records are gone from every answer, but their text may be in the store's files until a scrub "
    "succeeds. A long read or write, or a full disk, holds one up. Run `whilom scrub`.",
    "logical": "The erasure is logical: the records are gone from every answer, but the database's files and logs "
    "can keep their text. To remove it, `whilom copy --move` into a new server, and destroy this one.",
}

_FIRST_FIELDS = {"id", "tenant", "at", "actor", "by", "narrowed", "mentions", "records", "suppressed", "audit_head"}
_UNSEALED = {"seal", "scrub", "note"}
_CUT, _FOLLOWS, _OLDEST = "cut:", "follows:", "oldest:"


def issue(ledger: Ledger, **fields: Any) -> Receipt:
    tx = ledger.tx
    usual: dict[str, Any] = {"id": new_id(), "narrowed": False, "mentions": True, "records": (), "suppressed": ()}
    now, caller = times.to_datetime(ledger.now), ledger.caller
    receipt = Receipt(
        tenant=caller.tenant, at=now, actor=caller.actor, audit_head=audit.head(tx), seal="", **usual | fields
    )
    receipt = receipt.model_copy(update={"seal": _seal(tx, receipt)})
    keep(tx, receipt)
    ledger.detail |= {"receipt": receipt.id, "seal": receipt.seal, "erased": len(receipt.records)}
    if receipt.cuts:
        ledger.detail["cut"] = len(receipt.cuts)
    return receipt


def keep(tx: Writer, receipt: Receipt) -> None:
    tx.put_items(
        shelves.RECEIPTS, {receipt.id: receipt.model_dump_json(exclude={"scrub", "note"}, exclude_defaults=True)}
    )
    cut = [f"{_CUT}{cut.id}:{receipt.id}" for cut in receipt.cuts if cut.deleted and receipt.by != "replay"]
    following = [f"{_FOLLOWS}{receipt.follows}:{receipt.id}"] * bool(receipt.follows)
    tx.put_items(shelves.PROGRESS, dict.fromkeys([*cut, *following], ""))


def note_oldest(tx: Writer, receipt: Receipt, changes: Iterable[Change]) -> None:
    """Keeps when the first of its records was stored, which `recipients` would else search the whole audit log for."""
    stored_at = {change.record.id: change.record.recorded_at for change in changes}
    if stored_at and stored_at.keys() >= set(receipt.records):
        tx.put_items(shelves.PROGRESS, {_OLDEST + receipt.id: str(min(stored_at.values()))})


def oldest(tx: Reader, receipt: Receipt) -> int | None:
    noted = tx.items(shelves.PROGRESS, [_OLDEST + receipt.id]).values()
    return next((int(time) for time in noted if time.isdecimal()), None)


def _linked(tx: Reader, link: str, ids: Iterable[str]) -> list[Receipt]:
    """The receipts that cut these records, or that follow these receipts, oldest first."""
    linked = {end for id in ids for end, _ in scanning.starting(tx, shelves.PROGRESS, f"{link}{id}:")}
    return in_order(map(Receipt.model_validate_json, tx.items(shelves.RECEIPTS, linked).values())) if linked else []


def latest(tx: Reader, receipt: Receipt) -> Receipt:
    """The last that continues it, which has every decision made since."""
    seen = set[str]()
    while receipt.id not in seen and (following := _linked(tx, _FOLLOWS, [receipt.id])):
        seen.add(receipt.id)
        receipt = following[-1]
    return receipt


def cut_of(change: Change) -> Cut:
    whole = words.whole(change.record)
    deleted = _listed(cuts.deleted(whole, change.spans)) if change.how == "cut" else ()
    return Cut(id=whole.id, how=change.how, size=cuts.size(whole), pieces=_listed(change.spans), deleted=deleted)


def possible_cut(possible: Change, sure: Change | None) -> Cut:
    """Its pieces are given where they will be once any `sure` ones are gone."""
    whole, gone = words.whole(possible.record), sure.spans if sure else {}
    pieces = _listed(cuts.moved(possible.spans, cuts.deleted(whole, gone)))
    return Cut(id=whole.id, how=possible.how, size=cuts.size(cuts.applied(whole, gone) or whole), pieces=pieces)


def _listed(spans: Spans) -> tuple[tuple[str, int, int], ...]:
    return tuple((field, *span) for field, some in spans.items() for span in some)


def spans_of(listed: Iterable[tuple[str, int, int]]) -> Spans:
    return cuts.combined(*({field: [(start, end)]} for field, start, end in listed))


def still_possible(tx: Reader, receipt: Receipt) -> dict[str, Spans]:
    """A receipt's possible mentions where they are now, after whatever other erasures have cut from their records."""
    listed = {cut.id: cut for cut in receipt.possible}
    records = [words.whole(record) for record in tx.records("id", listed)] if listed else []
    spans = {record.id: spans_of(listed[record.id].pieces) for record in records}
    shorter = {record.id for record in records if cuts.size(record) != listed[record.id].size}
    for cut in (cut for later in _linked(tx, _CUT, shorter) for cut in later.cuts if cut.id in shorter):
        if cut.size <= listed[cut.id].size:
            spans[cut.id] = cuts.moved(spans[cut.id], spans_of(cut.deleted))
    for stub in (record for record in records if record.kind == "stub" and record.id in shorter):
        # Its text has expired, and only the names that it had are left to take.
        spans[stub.id] = cuts.combined({"about": [(at, at + 1) for at in range(len(stub.about))]})
    return {id: some for id, some in spans.items() if some}


def with_scrub(receipt: Receipt, scrub: Scrub) -> Receipt:
    notes = ["No record matched: check the spelling and the tenant."] * receipt.matched_nothing
    if unreviewed := len(receipt.possible) + len(receipt.undecided):
        notes.append(f"Possible mentions or scopes left untouched: {unreviewed:,}. Take or keep each to finish.")
    is_an_erasure = receipt.by not in ("restriction", "unrestriction")
    return receipt.model_copy(update={"scrub": scrub, "note": " ".join(notes + [SCRUB_NOTES[scrub]] * is_an_erasure)})


def stored(tx: Reader, id: str) -> Receipt | None:
    return next(map(Receipt.model_validate_json, tx.items(shelves.RECEIPTS, [id]).values()), None)


def every(tx: Reader) -> list[Receipt]:
    return in_order(Receipt.model_validate_json(text) for _, text in scanning.items(tx, shelves.RECEIPTS))


def in_order(receipts: Iterable[Receipt]) -> list[Receipt]:
    """Oldest first, which the audit log's head tells better than a clock."""
    return sorted(receipts, key=lambda receipt: receipt.audit_head.partition(":")[0].zfill(15))


def is_sealed(tx: Reader, receipt: Receipt) -> bool:
    return bool(tx.head().secret) and receipt.seal == _seal(tx, receipt)


def _seal(tx: Reader, receipt: Receipt) -> str:
    """A field that format 1 lacked counts only if it is set, so that the receipts of that format still hold."""
    at = times.instant(receipt.at, "A receipt's time")
    sealed: list[object] = [receipt.id, receipt.tenant, at, receipt.actor, receipt.by, receipt.narrowed]
    sealed += [receipt.mentions, receipt.records, receipt.suppressed, receipt.audit_head]
    if later := receipt.model_dump(mode="json", exclude=_FIRST_FIELDS | _UNSEALED, exclude_defaults=True):
        sealed.append(later)
    return suppression.keyed(tx, shelves.RECEIPTS, json.dumps(sealed, sort_keys=True))
