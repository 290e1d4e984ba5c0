"""What is held on a subject: the part that can be sent to them, and the part that a reviewer must see first."""

from whilom.engine.model import records, scopes, times, words
from whilom.engine.model.records import Edge
from whilom.engine.model.results import Fact, Record
from whilom.engine.ports.store import Reader
from whilom.engine.privacy import cuts, findings, forms, restriction, selection
from whilom.engine.privacy.consequences import Change
from whilom.engine.privacy.identity import Identity
from whilom.engine.privacy.results import Reached, SubjectReport
from whilom.engine.privacy.selection import Selection
from whilom.engine.timeline.slots import Slots
from whilom.engine.timeline.spelling import OwnSpelling
from whilom.engine.timeline.visibility import Visibility
from whilom.queries.erasure import plans
from whilom.queries.privacy.recipients import recipients


def report(tx: Reader, request: Selection, now: int, *, review: bool) -> SubjectReport:
    reach = selection.reach(tx, request)
    changes, who = reach.outcome.changes, reach.identity
    assert who is not None
    sent: dict[str, Reached] = {}
    whole: set[str] = set()
    held = [*plans.possible(reach), *plans.in_undecided_scopes(tx, reach, request.scope)]
    for (id, change), reached in zip(changes.items(), plans.reached(changes), strict=True):
        if _is_all_theirs(change, who, whole):
            whole.add(id)
            sent[id] = _as_sent(reached, _without_anothers_scope(change.record, who))
        elif part := _their_sentences(change, who, taken=id in reach.outcome.taken):
            sent[id] = _as_sent(reached, part)
        elif change.record.text or change.record.kind != "working":
            held.append(reached)
    stored = [changes[id].record for id in sent]
    # A restriction hides records from agents, not from the person whom they are about.
    unhidden = restriction.unhidden(stored)
    claims = [record for record in stored if record.kind == "claim" and record.id in whole]
    edges = _in_the_slots_of(Slots(tx, Visibility(instead=unhidden)), claims)
    sources = (
        [r for r in tx.reach(sent, down=False) if r.id not in changes and not r.state.restricted] if review else []
    )
    return SubjectReport(
        subject=request.values[0],
        names=plans.spellings(reach),
        at=times.to_datetime(now),
        restricted=bool(unhidden),
        facts=tuple(
            Fact.of(OwnSpelling(tx, scopes.View(edge.scope)).edges([edge])[0])
            for edge in edges
            if not whole.isdisjoint(edge.claims) and not _is_anothers_scope(edge.scope, who)
        ),
        records=tuple(sent.values()),
        sources=tuple(Record.of(source) for source in sources if scopes.covers(source.scope, request.scope)),
        for_review=tuple(held) if review else (),
        to_review=len(held),
        recipients=tuple(recipients(tx, set(sent))),
    )


def _in_the_slots_of(slots: Slots, claims: list[records.Record]) -> list[Edge]:
    """Only the claims' own scopes are read, though every user may have the same subject and predicate."""
    loaded = slots.load({slot: [slot.match()] for slot in slots.reached(claims)})
    edges = {edge for slot, held in loaded.items() for edge in slots.compute(slot, held.values()).edges}
    return sorted(edges)


def _is_anothers_scope(scope: str, who: Identity) -> bool:
    return forms.is_anothers(scope, who.home) and not findings.owns(scope, who)


def _is_all_theirs(change: Change, who: Identity, whole: set[str]) -> bool:
    """Whether a record holds only the subject's data.

    What derives from them and from others too, as a summary does, may hold the others' words.
    """
    record = change.record
    if not change.theirs:
        return False
    if _is_anothers_scope(record.scope, who):
        return change.reason == "author" and record.kind != "claim"
    return change.reason != "derived" or whole.issuperset(record.parents)


def _without_anothers_scope(stored: records.Record, who: Identity) -> records.Record:
    """Reduces a record in someone else's scope to its text: that is the subject's, but who kept it is not."""
    record = words.whole(stored)
    return _only(record, text=record.text) if _is_anothers_scope(record.scope, who) else record


def _their_sentences(change: Change, who: Identity, *, taken: bool) -> records.Record | None:
    record = words.whole(change.record)
    if not (taken or (change.reason in ("mention", "source") and not _is_anothers_scope(record.scope, who))):
        return None
    text = " ".join(cuts.taken(record, {"text": change.spans.get("text", ())}))
    if record.kind == "claim":
        value = " ".join(cuts.taken(record, {"object": change.spans.get("object", ())}))
        said = {field: getattr(record, field) for field in ("op", "subject", "predicate", "valid_from", "valid_to")}
        return _only(record, object=f"s:{value}" if value else record.object, text=text or None, **said)
    return _only(record, text=text) if text else None


def _only(record: records.Record, **fields: object) -> records.Record:
    usual = {field: getattr(record, field) for field in ("seq", "recorded_at", "trust", "author", "at", "state")}
    return records.Record(record.id, record.kind, **usual | fields)  # type: ignore[arg-type]


def _as_sent(reached: Reached, record: records.Record) -> Reached:
    return reached.model_copy(update={"record": Record.of(record), "cut": (), "stays": False})
