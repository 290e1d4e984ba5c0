"""How close some records are to a query, by recall's own index and vectors."""

from collections.abc import Sequence

from whilom.engine.records import Record
from whilom.indexing import Indexer
from whilom.memory import Memory
from whilom.queries.recall import terms, vectors


def scores(mem: Memory, query: str, records: Sequence[Record]) -> dict[str, float]:
    """By id: the cosine of the nearest passage or, with no embedder, the share of the query's words that it has."""
    connection = mem._connection
    if not connection.models.has_embedder:
        asked = set(terms.terms(query))
        return {r.id: len(asked.intersection(terms.terms(r.text or ""))) / max(len(asked), 1) for r in records}
    indexer, meaning = connection.cache(Indexer), connection.models.meaning()
    index = indexer.current(mem._caller)
    if index.head:
        vectors.check(index.head, meaning.identity)
    rows = {record.id: index.rows_of[record.id] for record in records if record.id in index.rows_of}
    lacking = [id for id, own in rows.items() if not index.columns["embedded"][own[0]]]
    if lacking and (error := indexer.embed(mem._caller, index, lacking, meaning)):
        raise error
    if (known := index.vectors) is None:
        return {}
    (asked_for,) = meaning.questions([query])
    return {id: float((known[own.start : own.stop] @ asked_for).max()) for id, own in rows.items()}
