import pytest

from support.extracting import Ruled, Watched


@pytest.fixture
def extractor():
    return Watched()


@pytest.fixture
def policy():
    return Ruled()


@pytest.fixture
def team(place, clock, extractor, policy):
    """Like `mem`, with an extractor and a policy that a test can watch and steer."""
    memory = place.open(clock=clock, embedder=None, extractor=extractor, policy=policy)
    yield memory
    report = memory.check()
    assert report.ok, report


@pytest.fixture
def priya(team):
    return team.scoped(user="priya")
