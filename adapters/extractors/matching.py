"""Applies the topics' rules to a turn's clauses. They prefer saying nothing to guessing."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from whilom.adapters.extractors import dating, lexicon, senses, sentences, statements, vocabulary
from whilom.adapters.extractors.kinds import Kinds
from whilom.adapters.extractors.known import Held, Known
from whilom.adapters.extractors.rules import Finding, Op, Rule, first_match
from whilom.adapters.extractors.statements import Assertion
from whilom.adapters.extractors.topics import (
    careers,
    favourites,
    homes,
    households,
    marriages,
    pastimes,
    schools,
    subscriptions,
    tastes,
)
from whilom.engine.model import limits, names
from whilom.engine.model.values import Literal
from whilom.engine.periods.vocabulary import MONTHS, WEEKDAYS
from whilom.engine.ports.extractor import SPEAKER, Candidate, Turn

_FAMILIES = (
    homes.RULES,
    careers.RULES + schools.RULES,
    marriages.RULES + subscriptions.RULES + households.RULES,
    tastes.RULES + favourites.RULES + pastimes.RULES,
)
_BESIDE = frozenset(("also", "additionally", "part", "part-time", "sometimes"))
_PARTED = re.compile(r"\b(?:died|passed|divorced|separated|split|broke|left me|dumped|was) ")
_LOOK_BACK = 300
_INNER_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_ONLY_ONE = ("mother", "father", "parents", "spouse", "partner")
_RULED_OUT = {"hobby": ("livelihood",), "drives": ("livelihood",), "job": ("leisure",), "school_status": ("leisure",)}
"""What is done for a living is no hobby, and what is done for fun is no job or schooling."""
_STRESSING = lexicon.listed("actually really truly definitely absolutely just also lol haha btw lifelong")
_COUNTED = ("children", "siblings", "has_pet")

Interval = tuple[datetime | None, datetime | None]


def held_by(claim: Candidate, turn: Turn) -> Held:
    return Held(claim.object or "", claim.predicate, turn=turn.id, since=claim.valid_from or turn.at)


def taken_back(turn: Turn, last: list[tuple[str, Held]]) -> list[Candidate]:
    """Ends the claims that a turn takes back. What ends where it began never held."""
    length = sentences.retraction(turn.text)
    return [candidate("end", who, held, (held.since, None), turn, (0, length)) for who, held in last if length]


def candidate(op: Op, subject: str, held: Held, interval: Interval, turn: Turn, span: tuple[int, int]) -> Candidate:
    return Candidate(
        op=op,
        subject=subject,
        predicate=held.predicate,
        object=held.object,
        valid_from=interval[0],
        valid_to=None if op == "end" else interval[1],
        quote=turn.text[slice(*span)],
        turns=tuple(dict.fromkeys((turn.id, held.turn or turn.id))),
        facts=() if held.fact is None else (held.fact,),
    )


class Matching:
    """One turn, read in order, since a sentence may lean on those before it."""

    def __init__(self, turn: Turn, before: str, known: Known, kinds: Kinds) -> None:
        self._turn, self._before, self._known, self._kinds = turn, before[-_LOOK_BACK:], known, kinds

    def candidates(self, sentence: sentences.Sentence) -> Iterator[Candidate]:
        if sentence.sure:
            for statement in statements.read(sentence.sure, self._turn.text, self._turn.at):
                yield from self._statement(statement, sentence)

    def _there(self, statement: Assertion) -> str:
        """The last word of the last name before a "there", which is more likely meant than any known fact."""
        at = next((word.start for word in statement.words if word.text in ("there", "here")), None)
        if at is None:
            return ""
        text = f"{self._before}. {self._turn.text[max(at - _LOOK_BACK, 0) : at]}"
        found = (names.fold(word) for word in reversed(_INNER_NAME.findall(text)))
        return next((word for word in found if word not in MONTHS and word not in WEEKDAYS), "")

    def _statement(self, statement: Assertion, sentence: sentences.Sentence) -> Iterator[Candidate]:
        if statement.relative and statement.subject and not _PARTED.search(sentences.spelt(statement.words)):
            kin = households.relative(statement.relative, statement.subject)
            yield from self._claims(kin, statement._replace(subject=SPEAKER), (None, None))
        lasting = statement.when.shape in ("since", "for") or "lifelong" in statement.adverbs
        if statement.words and statement.words[0].text == "ever" and lasting:
            statement = statement._replace(words=statement.words[1:])
        if statement.words and dating.has_since_left(self._turn.text, statement.words[-1].end):
            return
        for family in _FAMILIES:
            rules = (rule for rule in family if rule.of_others or statement.subject == SPEAKER)
            rule, findings = first_match(rules, statement, self._kinds) or (None, [])
            for finding in findings:
                if not statement.adverbs.isdisjoint(_RULED_OUT.get(finding.predicate, ())):
                    continue
                if not senses.is_meant(finding.predicate, finding.object, sentence, self._kinds):
                    continue
                if rule and (placed := _in_time(finding, rule, statement, self._turn.at)):
                    yield from self._claims(placed[0], statement, placed[1])

    def _claims(self, finding: Finding, statement: Assertion, interval: Interval) -> Iterator[Candidate]:
        if not statement.subject:
            yield from self._of_kin(finding, statement, interval)
            return
        who = (self._turn.author or SPEAKER) if statement.subject == SPEAKER else statement.subject
        for op, held in list(self._resolved(finding, statement, who)):
            if len(str(held.object)) > limits.LABEL_CHARS or len(held.predicate) > limits.LABEL_CHARS:
                continue
            if interval[1] is None or finding.predicate == "age":
                learnt = held._replace(fact=None, turn=self._turn.id, since=interval[0] or self._turn.at)
                self._known.learn(who, finding.predicate, op, learnt)
            # What never held also ends where it began, which leaves no history.
            undone = statement.mood == "never" and held.since is not None and held.since < self._turn.at
            for span in [(held.since, None)] * undone + [interval]:
                claim = candidate(op, statement.subject, held, span, self._turn, statement.span)
                yield claim.model_copy(update={"importance": vocabulary.importance(finding.predicate)})

    def _of_kin(self, finding: Finding, statement: Assertion, interval: Interval) -> Iterator[Candidate]:
        if finding.predicate in vocabulary.OF_KIN and finding.object is not None:
            # Another day's "my sister" may be another sister.
            op = "add" if finding.op == "set" and statement.relative not in _ONLY_ONE else finding.op
            finding = finding._replace(op=op, predicate=f"{statement.relative}_{finding.predicate}")
            yield from self._claims(finding, statement._replace(subject=SPEAKER), interval)

    def _resolved(self, finding: Finding, statement: Assertion, who: str) -> Iterator[tuple[Op, Held]]:
        """Each value keeps the fact or turn that it was taken from, unless this turn says it too."""
        op, predicate, value, if_known, implied = finding
        known = self._known
        if value is None:
            values = known.values(who, predicate)
            there = self._there(statement)
            values = [held for held in values if not there or there in re.findall(r"\w+", names.fold(str(held.object)))]
            yield from ((op, held) for held in values if len(values) == 1)
        elif op == "end":
            same = known.same(who, predicate, value)
            same = same if statement.mood == "never" else [Held(held.object, held.predicate) for held in same]
            none = known.of_kind(who, predicate, value) if statement.mood in ("denied", "never") else []
            found = [*(same or known.described(who, predicate, value)), *known.narrower(who, predicate, value)]
            found += (held for held in none if all(held.object != other.object for other in found))
            yield from ((op, held) for held in found or [Held(value, known.spelling(who, predicate))] * (not if_known))
        elif value == Literal("engaged") and statement.when and known.same(who, predicate, Literal("married")):
            # It is how the marriage began, and must not be taken for news that corrects it.
            return
        elif not (implied and known.mentions(who, predicate, value)):
            if predicate in _COUNTED:
                yield from (("end", held) for held in known.recounted(who, predicate, value))
            same = known.same(who, predicate, value)
            # "I live in London during the week" leaves room for another home.
            partly = statement.adverbs & _BESIDE or statement.when.vague
            beside = partly or _may_contain(finding, statement, known.values(who, predicate))
            single = predicate in ("age", "marital_status", "spouse")
            op = "add" if beside and not single else op
            yield op, Held(same[0].object if same else value, known.spelling(who, predicate))


def _may_contain(finding: Finding, statement: Assertion, values: list[Held]) -> bool:
    """Living in France leaves Lyon standing, and the reverse. Only news of a change replaces one with the other."""
    if finding.predicate != "lives_in" or statement.words[0].text.endswith("ed") or "now" in statement.adverbs:
        return False
    wide = names.fold(str(finding.object)) in lexicon.REGIONS
    return any((names.fold(str(held.object)) in lexicon.REGIONS) != wide for held in values)


def _in_time(finding: Finding, rule: Rule, statement: Assertion, now: datetime) -> tuple[Finding, Interval] | None:
    """The finding as the statement's mood and time leave it. For an end, the interval starts when it ended."""
    when, mood = statement.when, statement.mood
    ended = when.end and (now if dating.is_ahead(when.end, now) else min(when.end, now))
    if mood == "denied" and finding.predicate in ("likes", "dislikes") and _denies_liking(statement):
        mood = "holds"
    if mood != "holds":
        return _not_holding(finding, rule, statement, ended)
    if dating.is_ahead(when.start, now):
        return None
    if rule.tense == "state" and when.shape == "in":
        # "I work at Acme today" is about that day.
        return None
    if rule.tense == "event" and (when.vague or when.shape in ("for", "range", "until")):
        return None
    if finding.op == "end":
        return finding, (ended if when.shape == "in" and not _starts_too(statement) else when.start, None)
    if finding.predicate == "age":
        return finding, (when.start or now, _year_after(when.start or now))
    if when.shape in ("until", "range"):
        return (finding, (when.start or now, when.end)) if dating.is_ahead(when.end, now) else None
    perfect = when.shape != "for" or statement.perfect
    return finding, (when.start if perfect else None, None)


def _starts_too(statement: Assertion) -> bool:
    return " to join " in sentences.spelt(statement.words)


def _denies_liking(statement: Assertion) -> bool:
    return statement.words[0].text in ("like", "enjoy", "care", "am")


def _not_holding(
    finding: Finding, rule: Rule, statement: Assertion, ended: datetime | None
) -> tuple[Finding, Interval] | None:
    when = statement.when
    if statement.mood == "never":
        whole = finding.op != "end" and not when and _is_unqualified(statement, finding)
        return (finding._replace(op="end", if_known=True), (None, None)) if whole else None
    if finding.op == "end" or rule.tense != "state" or (finding.predicate == "age" and statement.mood != "denied"):
        return None
    if when.shape == "range" and when.start and ended and when.start < ended and statement.mood != "denied":
        return finding._replace(op="add"), (when.start, ended)
    if statement.mood == "past" and when.shape != "until":
        return None
    if when.shape == "in" or (statement.mood == "denied" and (when or _is_narrowed(statement))):
        return None
    end = finding._replace(op="end", if_known=finding.if_known or statement.mood == "denied")
    return end, (when.start if when.shape == "since" else ended, None)


def _is_unqualified(statement: Assertion, finding: Finding) -> bool:
    """Whether it stops at its object, as "I've never had a dog like this one" doesn't."""
    line = re.sub(r"(?:, sorry |in my life |at all )+$", "", sentences.spelt(statement.words))
    ends = ("there", finding.predicate, *re.findall(r"[^\s()]+", str(finding.object).lower()))
    return statement.adverbs <= _STRESSING and line.split()[-1] in ends


def _is_narrowed(statement: Assertion) -> bool:
    """As "I don't work at Acme on Fridays" is, which denies less than the job."""
    return any(word.text in ("on", "with", "every", "all", "during", "yet") for word in statement.words[2:])


def _year_after(moment: datetime) -> datetime | None:
    """The time a year later. An age can't hold for longer."""
    return moment + timedelta(days=365) if moment.year < 9999 else None


def settled(candidates: list[Candidate]) -> list[Candidate]:
    """Of two `set`s of one slot from one time, the later is a correction. Repeats are dropped."""
    last = {
        (each.subject, each.predicate, each.valid_from, None if each.op == "set" else str(each.object)): each
        for each in candidates
    }
    return list(last.values())
