"""When each procedure is in force: from its date until the next of its name."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from whilom.engine.model import scopes
from whilom.engine.model.times import OPEN
from whilom.engine.model.trust import VERIFIED
from whilom.queries.recall.index.index import PROCEDURE, Slot
from whilom.queries.recall.index.visible import Visible


class Version(NamedTuple):
    start: int
    end: int
    displaced: str | None
    """A verified version that this weaker one took the place of."""


def versions(visible: Visible, across_scopes: bool) -> dict[int, Version]:
    """Returns each procedure's version, by the row of its first passage. A narrower scope's hides a wider one's."""
    named: dict[Slot, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    start, trust = visible["start"], visible["trust"]
    rows = np.flatnonzero((visible["kind"] == PROCEDURE) & (visible["part"] == 0))
    for row in rows[np.argsort(start[rows], kind="stable")].tolist():
        named[visible.index.slot(visible["slot"][row])][visible.index.scopes[visible["scope"][row]]].append(row)

    found = {}
    for by_scope in named.values():
        for scope, own in by_scope.items():
            others = {} if across_scopes else {other: some for other, some in by_scope.items() if other != scope}
            hidden = min(
                (start[some[0]] for other, some in others.items() if scopes.covers(other, scope)), default=OPEN
            )
            wider = (row for other, some in others.items() if scopes.covers(scope, other) for row in some)
            verified = max((row for row in wider if trust[row] == VERIFIED), default=None)
            for row, end in zip(own, [*start[own[1:]], OPEN], strict=True):
                displaced = None if verified is None or trust[row] == VERIFIED else visible.id(verified)
                found[row] = Version(int(start[row]), int(min(end, hidden)), displaced)
                verified = row if trust[row] == VERIFIED else verified
    return found
