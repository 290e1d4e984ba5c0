"""What a question wants back, and for when, as its English wording says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from whilom.engine import periods
from whilom.engine.asking.query import Comparison
from whilom.engine.model import times
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.timeline.coverage import Span
from whilom.queries.asking.questions import moods

NAME = "\u01c2"
"""Stands for each character of a name, so that no word of one is taken for a cue."""

_N = f"(?:the )?{NAME}+"
_CUES = {
    "times": r"how many times",
    "duration": r"(?:for )?how (?:long|much time|many (?:years|months|weeks|days)"
    r"(?= (?:in total |altogether )?(?:was|were|did|has|have|had)\b))",
    "count": r"how many|(?:^|(?<=the )|(?<=total ))number of|^count",
    "amount": r"how much|how(?= (?:old|big|large|tall|heavy)\b)",
    "when": r"^(?:(?:since|until|till|from) )?when(?= (?:is|are|was|were|did|does|do|has|have|had|will)\b)|"
    r"(?:what|which) (?:date|day|year|month)|when(?=\W*$)",
    "longest": r"longest(?:.serving)?|most time",
    "shortest": r"shortest|briefest|least time",
    "last": r"(?:last|final)(?! name)|latest|newest|most recent(?:ly)?",
    "first": r"(?:very )?first(?! name)|original|originally(?!.*\b(?:from|hail|come))|initial(?:ly)?|earliest|"
    r"(?:start|begin|began)(?:ed)? (?:out|off|with|(?:in|on|at|as)(?=\W*$))",
    "previous": r"previous(?:ly)?|prior(?! to)|earlier|(?:(?<=s )|(?<=my )|(?<=the ))old|"
    r"before(?: that| this)?(?=\W*$)",
    "former": r"no longer|former(?:ly)?|used? to(?! be used)|in the past|past|ex",
    "sum": r"total(?:led)?|sum(?: up)?|combined|adds? up|altogether|together|in all",
    "greatest": r"(?<!at )most|highest|largest|biggest|greatest|maximum|peak|top",
    "least": r"(?<!at )least|fewest|lowest|smallest|minimum",
    "ever": r"ever|so far|over (?:time|the years)|history|career|at (?:any|some) (?:time|point)",
    "now": r"current(?:ly)?|now(?:adays)?|today|still|these days|at present|any ?more",
    "future": r"will|going to|upcoming",
    "next": r"next(?! of| door| to)",
    "directly": r"immediately|directly|just",
    "not": r"(?:can)?not|n['\u2019]t|(?:do|does|did|is|are|was|were|has|have|had|ca|wo|could|should|would)nt|"
    r"never|except|other than|besides|without|neither|nor|no|non|none|nobody|nothing|outside|excluding|"
    r"(?:apart|aside) from",
    "unanswerable": r"^why|^how(?! many| much| long| old| big| large| tall| heavy)|"
    r"terms(?= (?:did|has|have)\b)|both|same|average|mean|median|"
    r"if(?<!^if)(?! any)|unless|near(?:by|est)?|clos(?:e to|est)|next to|far from|unlike|instead|"
    r"percent(?:age)?|second|third|(?:more|less|fewer|longer|\w+er)\b.*\bthan",
}
_PATTERNS = {cue: re.compile(rf"(?:\b|(?=n['\u2019]t\b))(?:{pattern})\b") for cue, pattern in _CUES.items()}
_COURTESY = re.compile(
    r"^\W*(?:(?:hey|hi|so|ok|and|please|(?:can|could|would|will) (?:you|someone|anyone)(?: mind| be able to)?|"
    r"(?:do you )?(?:happen to )?(?:know|remember|recall)|tell(?:ing)? me|remind me|(?<=you )(?:check|confirm|look up)|"
    r"(?:can|could|may) (?:i|we) (?:please )?(?:ask|know|check|see|get|have)|"
    r"i(?: want| need| have| would like|.d like)(?: to (?:know|find out|check))?|i (?:wonder|was wondering|forg[eo]t)|"
    r"i (?:can.?t|cannot|don.?t) (?:remember|recall)|find out|let me know)\W+)*"
)
_CLOSING_COURTESY = re.compile(r",? if (?:you (?:can|could|know|remember|don.t mind)|i may|possible)(?: \w+ me)?\W*$")
_YES_OR_NO = re.compile(r"(?:is|are|was|were|am|do|does|did|has|have|had|will|can(?! (?:i|we|you)\b)|if|whether)\b")
_OF_ALL = re.compile(r"\b(?<!at )(?:all|every\w*|each|only|always|throughout|whole|entire)\b")
_PAST = re.compile(
    r"\b(?:was|were|did|had)\b|^(?:who|what|which \w+) (?:\w+[^e]ed|led|ran|held|took|left|lost|quit|won|made|wrote)\b"
)
_PERFECT = re.compile(
    r"(?<!who )(?<!that )\b(?:has|have)\b(?! (?:a|an|the)\b).*\b(?:\w+[^e]ed|been|had|held|run|led)\b|"
    r"^who has (?:\w+[^e]ed|been|had|held|run|led)\b"
)
_COMPARISONS: dict[Comparison, str] = {
    ">=": "at least|no (?:less|fewer) than",
    "<=": "at most|no more than|up to",
    ">": "(?:more|greater|higher|larger|bigger) than|over|above|exceed(?:s|ing)?",
    "<": "(?:less|fewer|lower|smaller) than|under|below",
    "is": "exactly|with|has|have|had",
}
_COMPARED = re.compile(
    rf"\b(?:{'|'.join(f'({words})' for words in _COMPARISONS.values())}) [$\u20ac\u00a3]?"
    r"(?P<number>\d[\d,]{0,20}(?:\.\d{1,9})?) ?(?P<scale>k|thousand|m|million)?\b"
)
_SCALES = {"k": 1_000, "thousand": 1_000, "m": 1_000_000, "million": 1_000_000}
_YEAR = re.compile(r"(?<![\w,.-])(?:1\d|20)\d\d(?![\w-]|[,.]\d)")

_JOINING = re.compile(r"\b(?:to|until|till|and|through|before)\b|\d ?[-\u2013] ?\d")

Relation = Literal["before", "after", "during"]

_CLAUSES: list[tuple[Relation, str]] = [
    ("before", rf"(?:(?<=who )|(?<=whom ))did (?P<clause>{_N}) (?:succeed|replace|follow|take over)\b(?: from)?"),
    ("before", rf"^whom? (?P<also>did (?P<clause>{_N}) (?:take|inherit|get)(?: over)?)\b.*(?P<from>\bfrom)\W*$"),
    ("after", rf"(?P<also>\b(?:upgrade|downgrade|switch|move|change|go)) to (?P<from>from (?P<clause>{_N}))"),
    ("after", rf"\bdid (?P<clause>{_N}) precede\b"),
    ("before", rf"(?P<clause>{_N})['\u2019]s? predecessor\b"),
    ("after", rf"(?P<clause>{_N})['\u2019]s? (?:successor|replacement)\b"),
    ("before", rf"\b(?:preceded|predecessor (?:of|to)|came before) (?P<clause>{_N})"),
    ("after", rf"\b(?:succeeded|replaced|followed|following|successor (?:of|to)|came after) (?P<clause>{_N})"),
    ("after", rf"(?P<also>\b(?:took|taken|inherited)(?: over)?)\b.*?(?P<from>\bfrom (?P<clause>{_N}))"),
    ("before", rf"\b(?:before|prior to|until) (?P<clause>{_N})(?= (?:as|was|is|did)\b(?:\W*$| wh)| as\b)"),
    ("before", r"\b(?:before|prior to) (?P<clause>[^,?]*[^,?\s])"),
    (
        "after",
        r"(?<!look )(?<!looks )(?<!looked )(?<!looking )(?<!named )\b(?:after|since) (?P<clause>[^,?]*[^,?\s])",
    ),
    ("during", r"^under (?P<also>)(?:which|what) \w+ (?:was|did) (?P<from>(?P<clause>[^,?]*[^,?\s]))"),
    ("during", rf"(?<!work )(?<!works )(?<!worked )\bunder (?P<clause>{_N})"),
    (
        "during",
        r"\b(?:back )?(?:while|whilst|when|during|at the time(?: of| that| when)?) (?P<clause>[^,?]*[^,?\s])",
    ),
]

Place = tuple[int, int]


class Clause(NamedTuple):
    """Words that give a time by another fact, as "before Dana" does."""

    relation: Relation
    place: Place


class Bound(NamedTuple):
    op: Comparison
    number: int | float


@dataclass
class Intent:
    text: str
    """The question in lower case, with what has been understood blanked out."""
    cues: set[str] = field(default_factory=set)
    places: dict[str, Place] = field(default_factory=dict)
    period: Span | None = None
    first_period: Span | None = None
    """Of the first step, as 1965 is in "What was the President of 1965 in 1962?"."""
    clause: Clause | None = None
    bound: Bound | None = None
    mood: moods.Mood | None = None

    def blank(self, start: int, end: int) -> None:
        self.text = self.text[:start] + " " * (end - start) + self.text[end:]


def time_phrases(question: str, present: int, utc_offset: int | None) -> list[periods.Period]:
    ahead = re.search(r"(?i)\bwill\b", question)
    found = periods.find(question, present, prefer="future" if ahead else "past", utc_offset=utc_offset)
    # "Today" is the present instant, and "a year" in "50,000 a year" no time at all.
    return [period for period in found if period.text.lower().removeprefix("as of ") not in ("today", "a year")]


def read(masked: str, phrases: Sequence[periods.Period], asking: Place) -> Intent:
    """`masked` is the question with `NAME` over its names. `asking` is the sentence that asks."""
    intent = Intent(masked)
    if found := _COMPARED.search(masked):
        intent.bound = _bound(found)
        intent.blank(*found.span())
        phrases = [phrase for phrase in phrases if phrase.span[1] <= found.start() or found.end() <= phrase.span[0]]
    if not _PAST.search(masked[slice(*asking)]):
        # In "They joined in 2018. What plan are they on?" the year is no part of the question.
        intent.blank(0, asking[0])
        intent.blank(asking[1], len(masked))
        phrases = [phrase for phrase in phrases if asking[0] <= phrase.span[0] < asking[1]]
    # A query tells whether any chain holds at any moment, and not whether all do, or one does always.
    of_all = _OF_ALL.search(intent.text, *asking)
    _read_period(intent, phrases)
    opening = _COURTESY.match(intent.text[slice(*asking)])
    start = asking[0] + (opening.end() if opening else 0)
    intent.blank(asking[0], start)
    if closing := _CLOSING_COURTESY.search(intent.text, start, asking[1]):
        intent.blank(*closing.span())
    _read_mood(intent, masked[: asking[0]], start, asking[1])
    sentence = intent.text[start : asking[1]]
    when = _PATTERNS["when"].search(sentence)
    _read_clause(intent, start + (when.end() if when and when.start() == 0 else 0), asking[1])
    _read_cues(intent, start, asking[1])
    if "exists" in intent.cues and (of_all or re.match(r"if\b.*,", sentence)):
        intent.cues.add("unanswerable")
    return intent


def _bound(found: re.Match[str]) -> Bound:
    op = next(op for op, words in zip(_COMPARISONS, found.groups(), strict=False) if words)
    number = float(found["number"].replace(",", "")) * _SCALES.get(found["scale"], 1)
    return Bound(op, int(number) if number.is_integer() and number < 2**62 else number)


def _read_period(intent: Intent, phrases: Sequence[periods.Period]) -> None:
    spans, text = [], intent.text
    starts = [phrase.span[0] for phrase in phrases]
    for phrase in phrases:
        intent.blank(*phrase.span)
        edge = re.match(r"(?i)(?:at|as of|by) the (?:(end)|start|beginning) of\b", phrase.text)
        spans.append(
            phrase[:2] if not edge else (phrase.end - 1, phrase.end) if edge[1] else (phrase[0], phrase[0] + 1)
        )
    for year in list(_YEAR.finditer(intent.text)):
        intent.blank(*year.span())
        starts.append(year.start())
        spans.append((times.instant(year[0], "A year"), times.end(year[0], "A year")))
    if len(spans) == 2 and not _JOINING.search(text, min(starts), max(starts) + len("until")):
        intent.first_period, *spans = (span for _, span in sorted(zip(starts, spans, strict=True)))
    if len(spans) > 1:
        edges = [edge for span in spans for edge in span if edge not in (UNKNOWN, OPEN)]
        spans = [(min(edges), max(edges))] if len(set(edges)) > 1 else spans
    intent.period = spans[0] if spans else None


def _read_mood(intent: Intent, before: str, start: int, end: int) -> None:
    intent.mood, places = moods.read(intent.text[start:end], before)
    for first, last in places:
        if not intent.text[start : start + first].strip():
            intent.cues.add("exists")
        intent.blank(start + first, start + last)


def _read_clause(intent: Intent, start: int, end: int) -> None:
    for relation, pattern in _CLAUSES:
        if found := re.compile(pattern).search(intent.text, start, end):
            first, last = found.span("clause")
            intent.clause = Clause(relation, (first, last))
            for place in (found.span("also"), found.span("from")) if "also" in found.re.groupindex else [found.span()]:
                intent.blank(*place)
            return


def _read_cues(intent: Intent, start: int, end: int) -> None:
    start += len(intent.text[start:end]) - len(intent.text[start:end].lstrip(" ,"))
    sentence = intent.text[start:end]
    for cue, pattern in (("past", _PAST), ("perfect", _PERFECT)):
        intent.cues |= {cue} if pattern.search(sentence) else set()
    if _YES_OR_NO.match(sentence) and not re.search(r"\b(?:what|which|whom?|where)\W*$", sentence):
        intent.cues.add("exists")
    if re.match(r"(?:until|till)\b", sentence):
        intent.cues.add("until")
    for cue, pattern in _PATTERNS.items():
        for found in list(pattern.finditer(intent.text[start:end])):
            intent.cues.add(cue)
            intent.places[cue] = place = start + found.start(), start + found.end()
            intent.blank(*place)


def needs_no_name(word: str) -> bool:
    """Whether a word may make a question one about everything, or date it."""
    return word.isdigit() or any(_PATTERNS[cue].fullmatch(word) for cue in ("greatest", "least", "sum"))
