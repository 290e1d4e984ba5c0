"""The merges and declarations that someone has refused.

A refusal is an alias or a declaration that was written as untrusted, and then rejected or retracted. So it never had
an effect, it has a scope, and an erasure reaches its names as it does any record's.
"""

from whilom.engine.model import names, scopes, trust
from whilom.engine.naming.results import Merge, SuggestedDeclaration
from whilom.engine.ports.store import Reader
from whilom.engine.timeline import declared
from whilom.engine.timeline.visibility import Visibility


class Refusals:
    def __init__(self, tx: Reader, visibility: Visibility) -> None:
        found = tx.records("kind", ["alias", "declaration"], scopes=scopes.visible_from(visibility.view.scope))
        untrusted = [r for r in found if r.trust < trust.STANDARD and not r.state.released and visibility.shows(r)]
        refused = [record for record in untrusted if record.state.withdrawn_at is not None]
        self.ids = [record.id for record in refused]
        self.pairs = {
            frozenset((alias.subject_key, alias.object_key)): Merge(
                name=alias.subject or "",
                other=(alias.object or "")[2:],
                kind="entity" if alias.op == "entity" else "predicate",
            )
            for alias in refused
            if alias.kind == "alias"
        }
        """By their names' keys."""
        declarations = (one for record in refused if record.kind == "declaration" for one in declared.in_record(record))
        self._declarations = [
            SuggestedDeclaration(predicate=one.predicate, keys=one.as_dict(), evidence=())
            for one in dict.fromkeys(declarations)
        ]

    def has(self, suggested: SuggestedDeclaration | Merge) -> bool:
        if isinstance(suggested, SuggestedDeclaration):
            return suggested.model_copy(update={"evidence": ()}) in self._declarations
        key = names.entity_key if suggested.kind == "entity" else names.predicate_key
        return frozenset(map(key, (suggested.name, suggested.other))) in self.pairs

    def listed(self) -> tuple[SuggestedDeclaration | Merge, ...]:
        return *self._declarations, *self.pairs.values()
