"""For tests of recall's index."""

import pytest

from whilom.queries.recall.index import loading, segments


@pytest.fixture
def built(monkeypatch):
    """The ids of the records that have been read into an index, and not taken from a stored segment."""
    ids, build = [], segments.of

    def noting(records):
        records = list(records)
        ids.extend(record.id for record in records)
        return build(records)

    monkeypatch.setattr(segments, "of", noting)
    return ids


@pytest.fixture
def small_pages(monkeypatch):
    """A scope of a few records counts as large. Its segments are saved only when a test says so."""
    monkeypatch.setattr("whilom.queries.recall.index.index._ROOM_FOR_WIDE", 16)
    monkeypatch.setattr(loading, "PAGE", 8)
    monkeypatch.setattr("whilom.runtime.deferred._DELAY", 3600)
    return loading.PAGE


def ranking(mem, question):
    answer = mem.recall(question, k=50, floor=0, budget=10**6, explain=True)
    return [(item.id, item.text, round(sum(s.value * s.weight for s in item.signals), 3)) for item in answer.items]
