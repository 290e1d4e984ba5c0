"""Prints what extraction and the write policy decided."""

from whilom.cli import output
from whilom.engine import phrases
from whilom.engine.verdicts import ExtractionReport, Verdict


def line(verdict: Verdict) -> str:
    told = ""
    if candidate := verdict.candidate:
        value = "" if candidate.object is None else f" {phrases.value(candidate.object)}"
        told = f" {candidate.op} {candidate.subject} {candidate.predicate}{value}"
    return f"{verdict.action}{' (quarantined)' * verdict.quarantined}{told}: {verdict.reason}"


def describe(report: ExtractionReport) -> None:
    """On standard error, as the facts that a write changed are."""
    lines = [*map(line, report.verdicts), *(f"Left out: {why}" for why in report.dropped)]
    if report.extracted and not lines:
        lines.append("The extractor found no claim.")
    reasons = [skipped.reason for skipped in report.skipped]
    lines += (f"Skipped {phrases.counted(reasons.count(why), 'episode')}: {why}" for why in dict.fromkeys(reasons))
    for sign, facts in (("-", report.removed), ("+", report.added)):
        lines += (f"{sign} {phrases.sentence(fact)}" for fact in facts)
    if report.suggestions:
        lines.append(f"`whilom review` has {phrases.counted(len(report.suggestions), 'likely duplicate')} to decide.")
    lines += dict.fromkeys(report.errors)
    if report.queued:
        lines.append(f"Stored and queued for `whilom work`: {phrases.counted(len(report.queued), 'episode')}.")
    for text in lines:
        output.remark(text)
