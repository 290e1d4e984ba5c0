"""The corrections that move a fact's dates. One correction can't, since it changes nothing outside its own range."""

from whilom.engine.model import drafts, times
from whilom.engine.model.errors import InputError, shown
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.times import DAY, OPEN, UNKNOWN
from whilom.engine.timeline.coverage import Span
from whilom.engine.timeline.rules import without


def given_span(was: object) -> Span:
    if not isinstance(was, tuple | list) or len(was) != 2:
        raise InputError(f"was must be a pair (start, end), not {shown(was)}. Either may be None.")
    start = UNKNOWN if was[0] is None else times.instant(was[0], "The start of was")
    end = OPEN if was[1] is None else times.unless_endless(times.end(was[1], "The end of was"))
    times.check_order(start, end)
    return start, end


def corrections(draft: Record, was: Span, time: str) -> list[Record]:
    """`draft` has the new range, and `time` is as its predicate is declared.

    Where the value stays as it is, nothing is said again, so that the fact keeps its sources, trust and audience. The
    others cite the first, so that retracting it undoes them all.
    """
    if time == "always":
        raise InputError(
            f"{shown(draft.predicate)} is declared to hold at all times, so it has no dates. Leave out was."
        )
    wrong = draft.replacing or draft.object
    new = UNKNOWN if draft.valid_from is None else draft.valid_from, OPEN if draft.valid_to is None else draft.valid_to
    if time == "event":
        # An event's fact never ends, and a range that didn't would remove the later ones.
        was, new, draft = _first_day(was), new if new[1] != OPEN else _first_day(new), draft._replace(replacing=wrong)
    only_dates = wrong == draft.object and draft.object is not None and draft.text is None and time == "state"
    stated = [_within(draft, span) for span in (without([new], [was]) if only_dates else [new])]
    blank = drafts.claim(draft, "correct", draft.subject, draft.predicate, None, *was)
    blanks = [_within(blank._replace(replacing=wrong, text=None), span) for span in without([was], [new])]
    first, *others = [*stated, *blanks] or [_within(draft, new)]
    return [
        first,
        *(
            other._replace(id=new_id(), sources=(first.id,), key=first.key and f"{first.key}#{number}")
            for number, other in enumerate(others, 2)
        ),
    ]


def _first_day(span: Span) -> Span:
    return span[0], span[0] + 1 if span[0] == UNKNOWN else (span[0] // DAY + 1) * DAY


def _within(draft: Record, span: Span) -> Record:
    return draft._replace(valid_from=span[0], valid_to=span[1])
