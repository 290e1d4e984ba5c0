"""An outing, a call or a boss is no employer and no club. The sentences are model-written."""

from contextlib import suppress

import pytest

import whilom
from support.parts import unavailable
from support.turns import request
from whilom.runtime.llm import Language
from whilom.runtime.models import Models

NO_JOB = [
    "I started at Zara and then went to H&M looking for a coat.",
    "I started at Tesco but they were out of eggs.",
    "We started at Nando's and finished at the pub.",
    "I started working at Costa around nine because the office was shut.",
    "I work for Sarah now.",
    "I work for Daniel Okafor now, he took over the team.",
    "I work for Dr Lindqvist now.",
    "I joined Zoom late.",
    "I joined Maria for lunch.",
    "I joined the queue at Greggs.",
]
JOBS = {
    "I started at Zara last week.": "Zara",
    "I started at Bosch in May and the hours are long.": "Bosch",
    "I finally started at Airbus!": "Airbus",
    "I started at Google two weeks ago and then went to Zurich for onboarding.": "Google",
    "I work for Goldman Sachs now.": "Goldman Sachs",
    "I work for Ernst & Young now.": "Ernst & Young",
    "I joined Zoom as a product manager.": "Zoom",
}
CLUBS = {"I joined a book club.": "book club", "I joined Greenpeace.": "Greenpeace"}


def bodies(extractor, text):
    claims = extractor.extract(request(text)).candidates
    return " ".join(str(claim.object) for claim in claims if claim.predicate in ("works_at", "member_of"))


@pytest.fixture
def extractor(monkeypatch):
    monkeypatch.delenv("WHILOM_READER")
    with suppress(whilom.ModelError):
        (models := Models("default")).reader(to_the_end=True)
        return Language(models=models).extractor()
    return unavailable("the extractor's models can't be downloaded.")


def test_the_models_tell_a_job_from_an_outing(extractor):
    expected = JOBS | CLUBS | dict.fromkeys(NO_JOB, "")
    assert {text: bodies(extractor, text) for text in expected} == expected


def test_so_do_the_rules_alone():
    extractor, expected = Language(models=Models(None)).extractor(), JOBS | dict.fromkeys(NO_JOB, "")
    assert {text: bodies(extractor, text) for text in expected} == expected
