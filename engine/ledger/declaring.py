"""Stores what `declare` is given as one record, unless it is in force already."""

from collections.abc import Sequence

from whilom.engine.ledger import modes
from whilom.engine.ledger.ledger import Ledger, Written
from whilom.engine.model import drafts, limits, names, scopes, trust
from whilom.engine.model.errors import InputError
from whilom.engine.model.records import Record, new_id
from whilom.engine.model.scopes import View
from whilom.engine.naming.results import Merge
from whilom.engine.schema.declarations import IS_A
from whilom.engine.schema.schemas import Schema
from whilom.engine.timeline import declared
from whilom.engine.timeline.visibility import Aliases, Visibility


def declare(ledger: Ledger, blank: Record, schema: Schema) -> Written:
    """Each declaration takes the place of any that its predicate has. `blank` has the scope and the provenance."""
    if not schema:
        raise InputError("The schema declares nothing. Give it a predicate, as in {'plan': {'one': True}}.")
    text = names.checked(declared.as_text(schema), "The schema, as JSON,", limits.TEXT_CHARS)
    draft = blank._replace(kind="declaration", text=text, about=tuple(declared.entity_types(schema)), audience=None)
    if earlier := _already(ledger, ledger.filtered(draft)[0]):
        return Written(earlier, True)
    # This raises if a name would have two meanings.
    whole = declared.schema_in_force(ledger.tx, Visibility(View(draft.scope))).changed_by(schema)
    if declared.entity_types(whole) and not declared.leaves_is_a_alone(whole):
        raise InputError(
            f"{IS_A} holds the types that subject and object give, so it can't be an event, have types or an inverse, "
            "or be another predicate's name. Take that out of the schema."
        )
    return ledger.write([draft])[0]


def merge(ledger: Ledger, blank: Record, merges: Sequence[Merge]) -> list[Written]:
    """Stores an alias for each pair of names that aren't one yet."""
    like = blank._replace(kind="alias", key=None)
    asked = [drafts.alias(like._replace(id=new_id()), one.name, one.other, one.kind) for one in merges]
    aliases = Aliases(ledger.tx, Visibility(ledger.view), scopes.visible_from(blank.scope))
    aliases.learn(key for alias in asked for key in alias.names())
    apart = [alias for alias in asked if len(set(map(aliases.canonical, alias.names()))) == 2]
    return ledger.write(list({frozenset(alias.names()): alias for alias in apart}.values()), modes.IMPORT)


def _already(ledger: Ledger, draft: Record) -> Record | None:
    """The last record of those in the draft's scope that make it needless, if they do."""
    if not (held := declared.stored(ledger.tx, scopes.visible_from(draft.scope))) or draft.sources:
        return None
    wanted, own = declared.in_record(draft), held.records.get(draft.scope, [])
    last: Record | None = None
    # What waits in quarantine needn't be stored again, and what is verified must be in force for those who ask so.
    for level in range(min(draft.trust, trust.STANDARD), draft.trust + 1):
        judge = Visibility(min_trust=level)
        saying = {one: record for record in own if judge.counts(record) for one in held.declarations[record.id]}
        if not set(wanted) <= saying.keys() & held.in_force(judge, draft.scope).schema:
            return None
        last = max((saying[one] for one in wanted), key=lambda record: record.seq, default=None)
    return last
