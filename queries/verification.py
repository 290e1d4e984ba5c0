"""Looks in the store again for what a receipt says is gone. It reads every record and fact, and uses no index."""

from collections.abc import Iterator

from whilom.engine import audit, receipts, scanning, scopes, selection
from whilom.engine.ports import Reader, Scrub
from whilom.engine.proofs import Receipt, Verification
from whilom.engine.selection import Selection
from whilom.engine.subjects import Subject


def verify(tx: Reader, receipt: Receipt, request: Selection | None, scrub: Scrub) -> Verification:
    erased = set(receipt.records)
    subject = request and selection.subject_of(tx, request)
    present, derived, theirs = [], [], []
    named: set[str] = set()
    for page in scanning.record_pages(tx):
        for record in page:
            if record.id in erased:
                present.append(record.id)
            elif not erased.isdisjoint(record.parents):
                derived.append(record.id)
            elif subject and subject.reason(record):
                theirs.append(record.id)
            if subject:
                named |= record.names().keys() & {name.key for name in subject.names}

    counts = {
        "erased records are still stored": len(present),
        "records derive from an erased one": len(derived),
        "records are the subject's": len(theirs),
        "facts rest on an erased claim, or name the subject": _facts_left(tx, erased, subject),
        "of the subject's names are still entities": len(
            tx.names({name.key for name in subject.names} - named) if subject else ()
        ),
    }
    problems = [f"{count:,} {what}." for what, count in counts.items() if count]
    problems += _paperwork(tx, receipt)
    if scrub == "pending":
        problems.append("A scrub is pending, so erased text may be in the store's files. Run `whilom scrub`.")
    return Verification(ok=not problems, problems=tuple(problems), remaining=(*present, *derived, *theirs), scrub=scrub)


def _facts_left(tx: Reader, erased: set[str], subject: Subject | None) -> int:
    names = subject.names if subject else []
    return sum(
        not erased.isdisjoint(edge.claims)
        or any(
            name.key in (edge.subject_key, edge.object_key) and scopes.covers(edge.scope, name.scope) for name in names
        )
        for edges in scanning.edge_pages(tx)
        for edge in edges
    )


def _paperwork(tx: Reader, receipt: Receipt) -> Iterator[str]:
    if not receipts.is_sealed(tx, receipt):
        yield "The receipt has been altered, or was issued by another store."
    elif receipts.stored(tx, receipt.id) is None:
        yield "This store has no such receipt. If it is a restored backup, replay the receipt on it."
    if not (chain := audit.check(tx, None)).ok:
        yield f"The audit log is broken. {chain.problem}"
