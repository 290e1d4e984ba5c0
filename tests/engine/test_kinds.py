"""The table of record kinds is whole, and agrees with the lists that a type or a pinned format keeps elsewhere."""

from typing import get_args

from whilom.engine.model.kinds import EXPIRING, LISTED_IN_QUARANTINE, RELEASABLE, SEARCHABLE, TABLE, Kind
from whilom.engine.model.records import Record
from whilom.engine.recall.results import RecallKind
from whilom.queries.recall.index import segments


def test_every_kind_has_a_row():
    assert sorted(TABLE) == sorted(get_args(Kind))


def test_rows_name_only_fields_that_a_record_has():
    for traits in TABLE.values():
        assert {field.removesuffix("_type") for field in (*traits.needs, *traits.may_have)} <= set(Record._fields)
        assert set(traits.rectifiable) <= set(Record._fields)


def test_whatever_expires_has_a_half_life_that_a_policy_can_set():
    assert {TABLE[kind].decays_as for kind in EXPIRING} == set(get_args(RecallKind))


def test_whatever_is_searchable_has_a_code_in_the_index():
    assert set(SEARCHABLE) == set(segments._CODES)


def test_whatever_is_listed_in_quarantine_can_be_released():
    assert set(LISTED_IN_QUARANTINE) <= set(RELEASABLE)
