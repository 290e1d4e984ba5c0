"""A program written against a release keeps working in every later one."""

import pytest

from support import surface


@pytest.fixture(scope="module")
def now():
    return surface.current()


def test_every_pinned_name_argument_flag_route_and_tool_still_works_as_it_did(now):
    assert list(surface.breaks(surface.pinned(), now)) == []


def test_whatever_is_public_is_pinned(now):
    assert now == surface.pinned(), "Pin what is new: .venv/bin/python tests/support/surface.py"


@pytest.mark.parametrize(
    ("changed", "broken"),
    [
        ({}, ["f is gone"]),
        ({"f": {"a": ["place 0", "required"]}}, ["f has lost b"]),
        ({"f": {"a": ["place 1", "required"], "b": ["default 1"]}}, ["f: a no longer has place 0"]),
        ({"f": {"a": ["place 0"], "b": ["default 1"], "c": ["required"]}}, ["f now requires c"]),
        ({"f": {"a": ["place 0"], "b": ["default 1"], "c": []}, "g": {"a": ["required"]}}, []),
    ],
)
def test_a_loss_or_a_new_demand_is_a_break_and_an_addition_is_not(changed, broken):
    assert list(surface.breaks({"f": {"a": ["place 0", "required"], "b": ["default 1"]}}, changed)) == broken
