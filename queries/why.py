"""From a fact or a record to all that it rests on."""

from collections.abc import Sequence

from whilom.engine.ledger import missing
from whilom.engine.lens import Lens
from whilom.engine.model import Explanation, Fact, Record
from whilom.engine.ports import Reader


def why(tx: Reader, lens: Lens, fact: Fact | None, ids: Sequence[str]) -> Explanation:
    reached = {r.id: Record.of(r, lens.known_at) for r in tx.reach(ids, down=False) if lens.shows(r)}
    for id in ids:
        if id not in reached:
            raise missing(id)
    claims = tuple(reached[id] for id in ids)
    # One claim of a fact may be the source of another, and then it is listed as both.
    cited = {parent for record in reached.values() for parent in (*record.sources, record.target)}
    return Explanation(fact=fact, claims=claims, sources=tuple(r for r in reached.values() if r.id in cited))
