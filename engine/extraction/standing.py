"""What holds in the slots that a batch of extracted claims is about, as each is decided in turn."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from whilom.engine.extraction.decisions import Ruling
from whilom.engine.model import scopes
from whilom.engine.model.records import Record
from whilom.engine.model.scopes import View
from whilom.engine.model.times import OPEN
from whilom.engine.model.trust import STANDARD, VERIFIED
from whilom.engine.ports.store import Reader
from whilom.engine.timeline import events
from whilom.engine.timeline.rules import Stretch, timeline
from whilom.engine.timeline.slots import Slot, Slots
from whilom.engine.timeline.visibility import Visibility

_MOST_RELATED = 32


class Standing:
    """The claims in some drafts' slots. It outlasts its transaction, and follows the drafts that are accepted."""

    def __init__(self, tx: Reader, claims: Collection[Record], view: View) -> None:
        """It has only what `view` is served, and for each slot the same in the wider scopes."""
        slots = Slots(tx, Visibility(view))
        slots.learn(claims)
        self._slots, self._slot = slots, {claim.id: slots.as_written(claim) for claim in claims}
        # A claim under a predicate's inverse is in a slot of the declared direction too.
        own = {*self._slot.values(), *map(slots.slot_of, claims)}
        loaded = slots.load({seen: [seen.match()] for slot in own for seen in _in_sight(slot)})
        self._canonical = {slot: slots.aliases(slot.scope).canonical for slot in loaded}
        self._claims = {
            slot: {seq: claim for seq, claim in found.items() if slots.visibility.counts(claim)}
            for slot, found in loaded.items()
        }
        self._seq = tx.head().seq
        self._lists = {slot: self._as_list(slot) for slot in self._claims}
        cited = {id for claim in claims for later in self.contradicting(claim) for id in later.sources}
        self.sources = {record.id: record for record in tx.records("id", cited)} if cited else {}
        """Those of the stored claims that are `contradicting` a draft."""

    def related(self, draft: Record) -> list[Record]:
        """The claims that hold when the draft starts or, for an `end`, until then.

        One more value for a long list can't replace the others, so it gets only the latest of them, and its own.
        """
        slot, at = self._slot[draft.id], draft.valid_from or 0
        claims, listed = self._claims[slot], self._lists[slot]
        if draft.op == "add" and listed and len(listed) > _MOST_RELATED:
            same = listed.get(self._canonical[slot](draft.object_key))
            begun = (claim for claim in reversed(listed.values()) if (claim.valid_from or 0) <= at and claim != same)
            latest = [*islice(begun, _MOST_RELATED)][::-1]
            return [same, *latest] if same and (same.valid_from or 0) <= at else latest
        holding = [fact for fact in self._facts(slot, claims) if fact.start <= at < fact.end + (draft.op == "end")]
        return [claims[seq] for fact in holding for seq in fact.claims]

    def _as_list(self, slot: Slot) -> dict[str, Record] | None:
        """A slot's claims by value, if it is a plain list: each adds another value, with no end."""
        listed: dict[str, Record] = {}
        is_list = all(self._joins(slot, listed, claim) for _, claim in sorted(self._claims[slot].items()))
        return listed if is_list else None

    def _joins(self, slot: Slot, listed: dict[str, Record], claim: Record) -> bool:
        """Adds a claim to a plain list, if it stays one."""
        reading, value = self._slots.reading(slot), self._canonical[slot](claim.object_key)
        is_plain = not reading or (reading.time == "state" and not reading.one and not reading.opposite)
        adds = is_plain and (claim.op, claim.valid_to, claim.predicate_key) == ("add", OPEN, slot.predicate)
        return adds and listed.setdefault(value, claim) is claim

    def place(self, drafts: Sequence[Record], like: Record) -> None:
        """Notes that drafts which were made from another are in its slot."""
        for draft in drafts:
            self._slot.setdefault(draft.id, self._slot[like.id])

    def share_a_slot(self, one: Record, other: Record) -> bool:
        return self._slot[one.id] == self._slot[other.id]

    def displaced(self, draft: Record, ids: Collection[str]) -> list[tuple[Record, int, int]]:
        """What would hold for longer in the draft's slot without these claims: a claim of it, its start and its end."""
        slot = self._slot[draft.id]
        claims = self._claims[slot]
        now = self._facts(slot, claims)
        without = self._facts(slot, {seq: claim for seq, claim in claims.items() if claim.id not in ids})
        read = {claim.seq: claim for claim in self._read(draft, list(claims.values()))}
        return [(read[fact.claims[0]], fact.start, fact.end) for fact in without if not _is_within(fact, now)]

    def _facts(self, slot: Slot, claims: Mapping[int, Record]) -> list[Stretch]:
        read = self._slots.as_claims(slot, self._slots.read(slot, claims.values()))
        reading = self._slots.reading(slot)
        return (events.timeline(read) if reading and reading.time == "event" else timeline(read)).facts

    def _read(self, draft: Record, claims: Sequence[Record]) -> list[Record]:
        """Some claims of the draft's slot, as its declaration has them."""
        return self._slots.read(self._slot[draft.id], claims)

    def is_rivalled(self, draft: Record, related: Sequence[Record]) -> bool:
        canonical = self._canonical[self._slot[draft.id]]
        return any(canonical(claim.object_key) != canonical(draft.object_key) for claim in self._read(draft, related))

    def ends_verified(self, drafts: Sequence[Record]) -> bool:
        """Whether a draft, with any corrections that go with it, would shorten or hide a verified fact."""
        return any(
            self._ends_verified(slot, read, [each for each in drafts if self.share_a_slot(draft, each)])
            for draft in drafts
            for slot in self._slots_of(draft)
            for read in self._slots.read(slot, [draft])
        )

    def _slots_of(self, draft: Record) -> set[Slot]:
        written = self._slot[draft.id]
        return {written, self._slots.slot_of(draft)._replace(scope=written.scope)} & self._claims.keys()

    def _ends_verified(self, slot: Slot, claim: Record, drafts: Sequence[Record]) -> bool:
        wider = _in_sight(slot)[:-1]
        value, claims = self._canonical[slot](claim.object_key), self._claims[slot]
        start, end = claim.valid_from or 0, OPEN if claim.valid_to is None else claim.valid_to
        overridden = (fact for other in wider for fact in self._verified(other, self._claims[other]))
        if claim.op in ("set", "correct") and any(
            f.value != value and f.start < end and start < f.end for f in overridden
        ):
            return True
        if self._lists[slot] and all(draft.op == "add" for draft in drafts):
            return False
        added = {seq: draft._replace(seq=seq) for seq, draft in enumerate(drafts, self._seq + 1)}
        after = self._verified(slot, claims | added)
        return not all(_is_within(old, after) for old in self._verified(slot, claims))

    def _verified(self, slot: Slot, claims: Mapping[int, Record]) -> list[Stretch]:
        if not (verified := {seq for seq, claim in claims.items() if claim.trust >= VERIFIED}):
            return []
        return [fact for fact in self._facts(slot, claims) if not verified.isdisjoint(fact.claims)]

    def contradicting(self, draft: Record) -> list[Record]:
        """The claims that begin after it, and would undo it or be hidden if it were a correction."""
        slot = self._slot[draft.id]
        reading, (read,) = self._slots.reading(slot), self._read(draft, [draft])
        if read.op == "add" or draft.valid_to != OPEN or (reading and reading.time != "state"):
            return []
        claims = sorted(self._claims[slot].items())
        own = (claim for _, claim in claims if self._slots.as_written(claim)[:2] == slot[:2])
        later = [claim for claim in own if (claim.valid_from or 0) > (draft.valid_from or 0)]
        if draft.op == "end":
            asserting = (claim for claim in later if claim.op != "end" and claim.object is not None)
            return [claim for claim in asserting if draft.object is None or not self.is_rivalled(draft, [claim])]
        return [c for c in later if c.op == "end" or c.valid_to != OPEN or self.is_rivalled(draft, [c])]

    def is_overtaken(self, draft: Record, at: int) -> bool:
        """Whether a claim that begins after it, and by `at`, holds then and says otherwise."""
        if draft.op == "add" or draft.valid_to != OPEN:
            return False
        holding = self.related(draft._replace(op="set", valid_from=at))
        later = [claim for claim in holding if (claim.valid_from or 0) > (draft.valid_from or 0)]
        if draft.op == "end":
            return any(draft.object is None or not self.is_rivalled(draft, [claim]) for claim in later)
        return self.is_rivalled(draft, [claim for claim in later if claim.op != "add"])

    def accept(self, ruling: Ruling) -> None:
        for draft in ruling.drafts:
            if draft.kind == "claim" and draft.trust >= STANDARD:
                self._seq += 1
                for slot in self._slots_of(draft):
                    claim = self._claims[slot][self._seq] = draft._replace(seq=self._seq)
                    if (listed := self._lists[slot]) is not None and not self._joins(slot, listed, claim):
                        self._lists[slot] = None
            elif draft.target:
                self._lists = dict.fromkeys(self._lists)
                for claims in self._claims.values():
                    for seq in [seq for seq, claim in claims.items() if claim.id == draft.target]:
                        del claims[seq]


def _is_within(fact: Stretch, facts: Sequence[Stretch]) -> bool:
    return any(other.value == fact.value and other.start <= fact.start and other.end >= fact.end for other in facts)


def _in_sight(slot: Slot) -> list[Slot]:
    """The slot in each scope that its readers see, with its own last."""
    return [slot._replace(scope=scope) for scope in scopes.visible_from(slot.scope)]
