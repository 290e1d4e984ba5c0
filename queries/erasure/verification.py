"""Looks in the store again for what a receipt says is gone. It reads every record and fact in sight, and
searches for no word."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from whilom.engine.bookkeeping import audit
from whilom.engine.erasure import left_behind, receipts, requests
from whilom.engine.erasure.results import Receipt, Verification
from whilom.engine.model import scopes, times, words
from whilom.engine.model.records import Edge, Match, Record
from whilom.engine.model.scopes import SHARED
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Scrub
from whilom.engine.privacy import cuts, findings, resolution
from whilom.engine.privacy.identity import Choices, Identity
from whilom.engine.privacy.searching import Search
from whilom.engine.privacy.selection import Earlier, Selection

_NOTES = {
    "clean": "Nothing that the erasure covers is left, in the records or in the store's files.",
    "unreviewed": "What was surely theirs is gone, but some possible mentions or scopes wait for a decision. "
    "Plan the same erasure again to see them, and take or keep each.",
    "nothing_matched": "The erasure matched nothing, so nobody was erased. Check the spelling and the tenant.",
    "failed": "Something that should be gone is still there, or the proof doesn't hold. See the problems.",
}


class _Left(NamedTuple):
    present: list[str]
    uncut: list[str]
    derived: list[str]
    theirs: list[str]
    possible: list[str]
    names: set[str]
    """The keys of the subject's names that some record still has."""


def verify(tx: Reader, receipt: Receipt, within: str, request: Selection | None, scrub: Scrub) -> Verification:
    """An erasure that was made from a scope is looked for only in what readers with the labels of `within` see."""
    latest = receipts.latest(tx, receipt)
    scrub = left_behind.scrubs(tx, [latest.id], scrub, and_since=request is not None)[latest.id]
    earlier, who = requests.left_open(tx, latest), None
    if request:
        choices = Choices(kept={*earlier.rejected, *earlier.undecided})
        who, _ = resolution.resolve(Search(tx, request.scope), request.values[0], choices, strict=False)
    is_narrow = within != SHARED and (receipt.narrowed or receipt.by == "scope")
    in_sight = Search(tx, within).in_sight(within) if is_narrow else None
    left = _search(_records(tx, receipt, earlier, in_sight), receipt, earlier, who)
    unnamed = {name.key for name in who.names} - left.names if who else set()
    counts = {
        "erased records are still stored": len(left.present),
        "records still have what was cut from them": len(left.uncut),
        "records derive from an erased one": len(left.derived),
        "records are the subject's, or surely mention them": len(left.theirs),
        "facts rest on an erased claim, or name the subject": _facts_left(tx, receipt, who, earlier, in_sight),
        "of the subject's names are still entities": _unused(tx, unnamed) if is_narrow else len(tx.names(unnamed)),
    }
    problems = [f"{count:,} {what}." for what, count in counts.items() if count]
    problems += _paperwork(tx, receipt, whole_log=not is_narrow)
    undecided = sorted({*earlier.undecided, *(who.undecided if who else ())})
    possible = (*left.possible, *map("=".join, undecided))
    state = "failed" if problems else _state(receipt, bool(possible), scrub)
    note = _NOTES.get(state) or receipts.SCRUB_NOTES[scrub]
    if scrub == "pending":
        problems.append("A scrub is pending, so erased text may be in the store's files. Run `whilom scrub`.")
    return Verification.model_validate(
        {
            "ok": state == "clean" or (state == "bytes_remain" and scrub == "logical"),
            "state": state,
            "note": note,
            "problems": problems,
            "remaining": (*left.present, *left.uncut, *left.derived, *left.theirs),
            "possible": possible,
            "scrub": scrub,
        }
    )


def _state(receipt: Receipt, unreviewed: bool, scrub: Scrub) -> str:
    if unreviewed:
        return "unreviewed"
    if receipt.matched_nothing:
        return "nothing_matched"
    return "clean" if scrub == "done" else "bytes_remain"


def _records(tx: Reader, receipt: Receipt, earlier: Earlier, in_sight: Collection[str] | None) -> Iterator[Record]:
    """Those in sight, and those that the receipt lists, wherever they are."""
    yield from (record for page in scanning.record_pages(tx, in_sight) for record in page)
    if in_sight is not None:
        listed = {*receipt.records, *(cut.id for cut in receipt.cuts), *receipt.unlinked, *earlier.possible}
        yield from (record for record in tx.records("id", listed) if record.scope not in in_sight)


def _edges(tx: Reader, in_sight: Collection[str] | None) -> Iterator[Edge]:
    pages = scanning.edge_pages(tx) if in_sight is None else tx.edges([Match(scope=scope) for scope in in_sight])
    return (edge for page in pages for edge in page)


def _unused(tx: Reader, keys: Collection[str]) -> int:
    """How many of these names are stored, though the record that is said to spell them is gone."""
    stored = tx.names(keys)
    firsts = {record.seq: record for record in tx.records("seq", {name.seq for name in stored.values()})}
    return sum(name.seq not in firsts or key not in firsts[name.seq].names() for key, name in stored.items())


def _search(records: Iterable[Record], receipt: Receipt, earlier: Earlier, who: Identity | None) -> _Left:
    erased, kept = set(receipt.records), set(earlier.kept)
    sizes = {cut.id: cut.size for cut in receipt.cuts if cut.how == "cut"}
    keys = {name.key for name in who.names} if who else set()
    left = _Left([], [], [], [], [], set())
    for record in records:
        left.names.update(keys.intersection(record.names()) if keys else ())
        if record.id in erased:
            left.present.append(record.id)
        elif record.kind != "stub" and record.id in sizes and cuts.size(words.whole(record)) >= sizes[record.id]:
            left.uncut.append(record.id)
        elif not erased.isdisjoint(record.parents):
            left.derived.append(record.id)
        elif record.id in earlier.possible:
            left.possible.append(record.id)
        elif who and record.id not in kept and (finding := _examined(record, who, receipt)):
            (left.theirs if finding.reason else left.possible).append(record.id)
    return left


def _examined(record: Record, who: Identity, receipt: Receipt) -> findings.Finding | None:
    if not scopes.covers(record.scope, who.home):
        return None
    finding = findings.examine(record, who, with_mentions=receipt.mentions)
    # The erasure could tell "Ann" in Ann Leeds from the subject by records that it has since removed.
    was_judged = receipt.by == "subject" and record.recorded_at < times.instant(receipt.at, "A receipt's time")
    return None if was_judged and finding.reason is None and finding.doubt == "name_part" else finding


def _facts_left(
    tx: Reader, receipt: Receipt, who: Identity | None, earlier: Earlier, in_sight: Collection[str] | None
) -> int:
    erased, keys = set(receipt.records), {name.key for name in who.names} if who else set()
    count = 0
    for edge in _edges(tx, in_sight):
        if not erased.isdisjoint(edge.claims):
            count += 1
        elif who and not keys.isdisjoint((edge.subject_key, edge.object_key)):
            count += _is_theirs(tx, edge.claims, who, {*earlier.possible, *earlier.kept})
    return count


def _is_theirs(tx: Reader, ids: Collection[str], who: Identity, listed: Collection[str]) -> bool:
    claims = tx.records("id", ids)
    unlisted = (claim for claim in claims if claim.id not in listed and scopes.covers(claim.scope, who.home))
    return not claims or any(findings.examine(claim, who).theirs for claim in unlisted)


def _paperwork(tx: Reader, receipt: Receipt, *, whole_log: bool) -> Iterator[str]:
    if not receipts.is_sealed(tx, receipt):
        yield "The receipt has been altered, or was issued by another store."
    elif receipts.stored(tx, receipt.id) is None:
        yield "This store has no such receipt. If it is a restored backup, replay the receipt on it."
    before = receipt.audit_head.partition(":")[0]
    is_narrow = not whole_log and before.isdecimal() and len(before) < 16
    if problem := audit.problem_at(tx, int(before) + 1) if is_narrow else audit.check(tx, None).problem:
        yield f"The audit log is broken. {problem}"
