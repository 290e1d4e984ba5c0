"""Turns an extractor's candidates into the drafts to store."""

from collections.abc import Sequence

from whilom.engine.extraction import amendments, decisions, late_news
from whilom.engine.extraction.decisions import Ruling
from whilom.engine.extraction.grounding import Evidence, Grounded, UngroundedError
from whilom.engine.extraction.results import Verdict
from whilom.engine.extraction.standing import Standing
from whilom.engine.model import names, scopes, trust, values
from whilom.engine.model.records import Record
from whilom.engine.model.results import Fact
from whilom.engine.model.trust import STANDARD, UNTRUSTED, VERIFIED
from whilom.engine.ports.extractor import Candidate
from whilom.engine.ports.write_policy import Action, WritePolicy

Checked = Grounded | str
"""Or why it was refused."""


def checked(evidence: Evidence, candidates: Sequence[Candidate]) -> list[Checked]:
    results: list[Checked] = []
    seen: set[object] = set()
    for candidate in candidates:
        try:
            grounded = evidence.ground(candidate)
        except UngroundedError as refusal:
            results.append(str(refusal))
            continue
        draft = grounded.draft
        value = draft.object_key or draft.replacing
        said = draft.op, draft.subject_key, draft.predicate_key, value, draft.valid_from, draft.valid_to
        results.append("The extractor gave it twice." if (said, frozenset(draft.sources)) in seen else grounded)
        seen.add((said, frozenset(draft.sources)))
    return results


class Judge:
    """Decides on one batch's candidates in turn, each in the light of those before it."""

    def __init__(self, policy: WritePolicy, standing: Standing, shown: Sequence[Record], facts: Sequence[Fact]) -> None:
        self._policy, self._standing, self._facts = policy, standing, facts
        self._shown = {record.id: record for record in shown}
        self.consulted: list[Record] = []
        """The records that the policy was shown."""

    def rule(self, candidate: Candidate, checked: Checked) -> Ruling:
        if isinstance(checked, str):
            ruling = decisions.refused(checked)
        elif checked.wrong and checked.blank:
            ruling = self._amended(candidate, *self._trusted(checked), checked.wrong, checked.blank)
        else:
            ruling = self._decided(candidate, *self._trusted(checked))
        self._standing.accept(ruling)
        return ruling._replace(verdict=ruling.verdict.model_copy(update={"candidate": candidate}))

    def _trusted(self, grounded: Grounded) -> tuple[Record, str | None, int]:
        """The draft with its trust, why it must wait if it must, and the trust of the least trusted source."""
        level = min(trust.effective(self._shown[id]) for id in grounded.draft.sources)
        held = grounded.held or ("its turn is untrusted" if level < STANDARD else None)
        return grounded.draft._replace(trust=UNTRUSTED if held else STANDARD), held, level

    def _amended(
        self, candidate: Candidate, draft: Record, held: str | None, level: int, fact: Fact, blank: Record
    ) -> Ruling:
        wrong, claim = self._shown[fact.claims[0]], None if draft.id == blank.id else draft
        said_at = max(self._shown[id].at or 0 for id in candidate.turns)
        decision = decisions.ask(self._policy, draft, [], quote=candidate.quote, said_at=said_at, wrong=[wrong])
        if decision.action == "NOOP":
            return decisions.refused(decision.reason)
        drafts = (*self._undoing(fact, blank._replace(trust=draft.trust), claim), *filter(None, [claim]))
        self._standing.place(drafts, like=blank)
        if not held and level < VERIFIED and self._standing.ends_verified(drafts):
            held = "it would end a verified fact"
        action: Action = "UPDATE" if claim else "DELETE"
        ruling = Ruling(Verdict(action=action, reason=decision.reason, id=draft.id, targets=fact.claims), drafts)
        if wrong.scope != draft.scope:
            ruling = decisions.remarked(ruling, "The fact is a wider scope's, and stays for its other readers.")
        return decisions.quarantined(ruling, held)

    def _undoing(self, fact: Fact, blank: Record, claim: Record | None) -> list[Record]:
        """Drafts what takes a fact away and brings back what it had ended, as far as `claim` doesn't take its place."""
        displaced = self._standing.displaced(blank, fact.claims)
        if claim and self._standing.share_a_slot(blank, claim):
            start = blank.valid_from or 0
            displaced = [each for each in displaced if each[1] < start < (claim.valid_from or 0)]
            blank = blank if fact.time == "event" else amendments.widened(blank, claim)
        self.consulted += (record for record, _, _ in displaced)
        return [blank, *amendments.restorations(blank, displaced)]

    def _decided(self, candidate: Candidate, draft: Record, held: str | None, level: int) -> Ruling:
        related = self._standing.related(draft)
        turn = max((self._shown[id] for id in candidate.turns), key=lambda turn: turn.seq)
        earlier = [] if held else self._earlier_words(draft, turn)
        self.consulted += [*related, *earlier]
        decision = decisions.ask(
            self._policy, draft, related, quote=candidate.quote, said_at=turn.at, overtaken_by=earlier
        )
        ruling = decisions.rule(decision, draft, related, rivalled=self._standing.is_rivalled(draft, related))
        if ruling.verdict.id is None:
            return ruling
        (claim,) = ruling.drafts
        corrects = decision.corrects and bool(earlier) and claim.op == draft.op
        drafts = late_news.corrections(claim, earlier) if corrects else (claim,)
        self._standing.place(drafts, like=claim)
        if not held and level < VERIFIED and self._standing.ends_verified(drafts):
            held = "it would end a verified fact"
        if corrects and not held:
            return Ruling(ruling.verdict.model_copy(update={"targets": tuple(other.id for other in earlier)}), drafts)
        if claim.op == "end" and not related and self._holds_wider(claim):
            ruling = decisions.remarked(ruling, "The fact is a wider scope's, and stays until this claim is shared.")
        if self._standing.is_overtaken(claim, max(self._shown[id].at or 0 for id in candidate.turns)):
            ruling = decisions.remarked(ruling, "It changes only the past, since a claim that begins later holds now.")
        return decisions.quarantined(ruling, held)

    def _earlier_words(self, draft: Record, turn: Record) -> list[Record]:
        """All that overtakes the draft, or nothing if any of it is more than its speaker's undated word."""
        later, sources = self._standing.contradicting(draft), self._standing.sources | self._shown
        # What was added beside other values is not at odds with a `set` that began before it.
        at_odds = draft.op == "end" or all(claim.op == "set" for claim in later)
        return later if at_odds and all(late_news.is_earlier_word(claim, turn, sources) for claim in later) else []

    def _holds_wider(self, claim: Record) -> bool:
        return any(
            scopes.encode(fact.scope) != claim.scope
            and names.entity_key(fact.subject) == claim.subject_key
            and names.predicate_key(fact.predicate) == claim.predicate_key
            and claim.object_key in ("", values.key(values.encode(fact.object)))
            for fact in self._facts
        )
