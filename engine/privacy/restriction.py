"""Restriction of processing: what an erasure would take is hidden, and stays stored until the restriction is lifted.

A record that an erasure would delete is marked as restricted. One that it would cut is stored cut, with what it
has lost in `withheld`, so that no way of reading can show the rest by mistake. After a change, only the restrictions
that `restriction_index` names are worked out again.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from types import MappingProxyType

from whilom.engine.bookkeeping import jobs
from whilom.engine.model import names, scopes, words
from whilom.engine.model.records import Record
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import accounts, coverage, cuts, restriction_index, suppression
from whilom.engine.privacy.coverage import Coverage, Effect, Terms
from whilom.engine.privacy.restriction_index import Index
from whilom.engine.privacy.searching import Search
from whilom.engine.timeline import lineage, rebuild, rewriting
from whilom.engine.timeline.visibility import Visibility

UNNAMED = "(a subject known only by a receipt)"
"""What a replayed restriction is about, until a record shows whose name its hashes are."""

_MOST_ROUNDS = 3
_EVERY = "*"
"""Stands for the ids of all restrictions, when there is no index to say which."""

Effects = Mapping[str, Mapping[str, Effect]]
"""By record, and then by restriction."""
Surveyed = Mapping[Terms, Coverage]
"""Coverage that was worked out ahead, and still holds."""
_NONE: Surveyed = MappingProxyType({})


def in_force(tx: Reader, within: str = scopes.SHARED) -> list[Record]:
    """Those that have all the labels of a scope."""
    if not tx.head().has_restrictions:
        return []
    held = tx.records("kind", ["restriction"], scopes=scanning.narrower(tx, within))
    return [record for record in held if coverage.is_in_force(record) and scopes.covers(record.scope, within)]


def with_users(restriction: Record, users: Collection[str]) -> Record:
    """It keeps to these users, whoever else comes to have the subject's name."""
    return restriction._replace(metadata=json.dumps({"users": list(users)}, ensure_ascii=False) if users else None)


def hashes_of(restriction: Record) -> list[str]:
    """Those of a replayed restriction that has no name yet."""
    held = json.loads(restriction.metadata or "{}").get("hashes") if restriction.about == (UNNAMED,) else None
    return list(map(str, held)) if isinstance(held, list) else []


def made_for(tx: Reader, subject: str, scope: str) -> list[Record]:
    """Those in force that were made with this name and scope."""
    keys = {names.entity_key(subject), names.entity_key(UNNAMED)}
    near = tx.records("name", keys, scopes={scope, scopes.SHARED})
    return [record for record in near if coverage.is_in_force(record) and _is_for(tx, record, subject, scope)]


def _is_for(tx: Reader, restriction: Record, subject: str, scope: str) -> bool:
    if hashes := hashes_of(restriction):
        return any(hashed.startswith(suppression.whole_hashes(tx, subject, scope)) for hashed in hashes)
    if restriction.scope != scope or names.entity_key(subject) not in restriction.names():
        return False
    # Names are folded, but a label that differs only in its case is another user's.
    is_theirs = subject in (*restriction.about, *accounts.listed_users(restriction))
    return is_theirs or not Search(tx, scope).of_user(subject)


def name_unnamed(tx: Writer, unnamed: Collection[str], records: Collection[Record]) -> Iterator[str]:
    """Gives each of these replayed restrictions its subject, if one of the records has the name, and yields its id."""
    for restriction in filter(hashes_of, filter(coverage.is_in_force, tx.records("id", unnamed) if unnamed else ())):
        hashed = suppression.Suppressed(tx, hashes_of(restriction))
        if named := next(filter(None, map(hashed.name_in, records)), None):
            users = {user for record in records if (user := hashed.user_of(record))}
            new = with_users(restriction._replace(about=(named[0],), scope=named[1]), sorted(users))
            rewriting.adopt_names(tx, [(restriction, new)])
            rewriting.replace(tx, [(restriction, new)], scrub=False)
            rewriting.respell(tx, [restriction])
            yield restriction.id


def stirred(tx: Writer, changed: Collection[Record]) -> set[str]:
    """The ids of the restrictions that these records may bear on. Give a record as it was, and as it is."""
    if not (changed and tx.head().has_restrictions):
        return set()
    if (found := Index(tx).stirred(changed)) is None:
        found = restriction_index.Stirred({_EVERY}, [restriction.id for restriction in in_force(tx)])
    stored = tx.records("id", {record.id for record in changed}) if found.unnamed else []
    return found.named.union(name_unnamed(tx, found.unnamed, stored))


def _coverage(tx: Reader, restriction: Record, without: Collection[str] = (), surveyed: Surveyed = _NONE) -> Coverage:
    if hashes_of(restriction):
        return Coverage({restriction.id: "hidden"})
    terms = Terms.of(restriction)
    found = surveyed.get(terms) or coverage.work_out(tx, terms, without)
    return found._replace(effects=found.effects | {restriction.id: "hidden"})


def _afresh(tx: Reader, without: Collection[str] = (), surveyed: Surveyed = _NONE) -> dict[str, Coverage]:
    return {record.id: _coverage(tx, record, without, surveyed) for record in in_force(tx) if record.id not in without}


def _wrong(records: Iterable[Record], effects: Effects) -> list[tuple[Record, Record]]:
    pairs = ((record, _right(words.whole(record), effects.get(record.id, {}).values())) for record in records)
    return [(record, right) for record, right in pairs if right != record]


def _right(whole: Record, effects: Collection[Effect]) -> Record:
    pieces = [effect for effect in effects if not isinstance(effect, str)]
    # JSON has made lists of them.
    spans = ({field: [(start, end) for start, end in some] for field, some in one.items()} for one in pieces)
    cut = cuts.applied(whole, cuts.combined(*spans)) if pieces else whole
    if "blank" in effects:
        cut = (cut or whole)._replace(text=cuts.REMOVED)
    hidden = cut is None or "hidden" in effects
    right = whole if hidden or cut is None else _withholding(whole, cut)
    return right._replace(state=whole.state._replace(restricted=hidden))


def _withholding(whole: Record, cut: Record) -> Record:
    # The key stays, since no other record may take it meanwhile.
    cut = cut._replace(key=whole.key)
    lost = {field: was for field, was, now in zip(Record._fields, whole, cut, strict=True) if was != now}
    return cut._replace(withheld=json.dumps(lost, ensure_ascii=False)) if lost else whole


def _all_wrong(tx: Reader, every: Mapping[str, Coverage]) -> list[tuple[Record, Record]]:
    effects: dict[str, dict[str, Effect]] = defaultdict(dict)
    for restriction, one in every.items():
        for id, effect in one.effects.items():
            effects[id][restriction] = effect
    stored = [*tx.records("id", effects), *tx.records("restricted"), *tx.records("words", [words.WITHHELD])]
    return _wrong(sorted(set(stored), key=lambda record: record.seq), effects)


def misjudged(tx: Reader) -> list[Record]:
    """Works out every restriction from the records alone. Returns the records that differ, as they should be, and
    the restrictions that the index has wrong."""
    if not tx.head().has_restrictions:
        return []
    every = _afresh(tx)
    misfiled = restriction_index.differing(tx, every)
    return [*tx.records("id", misfiled), *(right for _, right in _all_wrong(tx, every))]


def mend(tx: Writer) -> None:
    """Builds the index anew, and stores each record as it should be. It leaves their facts to the caller."""
    _store(tx, _indexed_afresh(tx))


def _indexed_afresh(tx: Writer, surveyed: Surveyed = _NONE) -> list[tuple[Record, Record]]:
    if not tx.head().has_restrictions:
        return []
    restriction_index.clear(tx)
    every = _afresh(tx, (), surveyed)
    Index(tx).put(tx, every, [record.id for record in in_force(tx) if hashes_of(record)])
    return _all_wrong(tx, every)


def _indexed(tx: Writer, ids: Collection[str], surveyed: Surveyed) -> list[tuple[Record, Record]]:
    standing = list(filter(coverage.is_in_force, tx.records("id", ids)))
    fresh = dict.fromkeys(ids, Coverage({})) | {one.id: _coverage(tx, one, (), surveyed) for one in standing}
    effects = (index := Index(tx)).effects_with(fresh)
    index.put(tx, fresh, [one.id for one in standing if hashes_of(one)])
    return _wrong(tx.records("id", effects), effects)


def after_erasing(tx: Reader, doomed: Collection[Record]) -> list[tuple[Record, Record]]:
    """The other records that restrictions would treat differently without these, each as it is and would be."""
    if not (doomed and tx.head().has_restrictions):
        return []
    gone, index = {record.id for record in doomed}, Index(tx)
    if (found := index.stirred(doomed)) is None:
        return [pair for pair in _all_wrong(tx, _afresh(tx, gone)) if pair[0].id not in gone]
    staying = filter(coverage.is_in_force, tx.records("id", found.named - gone))
    fresh = dict.fromkeys(found.named, Coverage({})) | {one.id: _coverage(tx, one, gone) for one in staying}
    effects = index.effects_with(fresh)
    return _wrong(tx.records("id", effects.keys() - gone), effects)


def unhidden(records: Iterable[Record]) -> dict[str, bool]:
    """For a Visibility: whether each would count if no restriction hid it."""
    counts = Visibility().counts
    return {r.id: counts(r._replace(state=r.state._replace(restricted=False))) for r in records if r.state.restricted}


def _store(tx: Writer, wrong: rewriting.Pairs) -> None:
    recut = [(old, new) for old, new in wrong if old._replace(state=new.state) != new]
    rewriting.adopt_names(tx, recut)
    rewriting.replace(tx, recut, scrub=False)
    tx.put_states({new.id: new.state for _, new in wrong})
    if recut:
        rewriting.revise(tx)


def follow(
    tx: Writer, changed: Collection[Record], done: rebuild.Difference, surveyed: Surveyed = _NONE
) -> list[Record]:
    """Keeps the restrictions up after these records came, went or changed. Returns the records that this changed."""
    return rework(tx, stirred(tx, changed), done, surveyed)


def rework(tx: Writer, ids: Collection[str], done: rebuild.Difference, surveyed: Surveyed = _NONE) -> list[Record]:
    """Works these restrictions out again, makes records as they would have them, and returns those that changed."""
    changed: list[Record] = []
    # Hiding a corroborator puts a claim back in quarantine, and that claim may have given someone an address.
    for _ in range(_MOST_ROUNDS):
        if not ids:
            break
        wrong = _indexed_afresh(tx, surveyed) if _EVERY in ids else _indexed(tx, ids, surveyed)
        suspended = _carry_out(tx, wrong, done)
        changed += [*(new for _, new in wrong), *suspended]
        ids, surveyed = stirred(tx, suspended), _NONE
    return changed


def refresh(tx: Writer, done: rebuild.Difference) -> list[Record]:
    """As `rework`, for every restriction, and trusting nothing that the index held."""
    return rework(tx, [_EVERY], done)


def _carry_out(tx: Writer, wrong: rewriting.Pairs, done: rebuild.Difference) -> list[Record]:
    """Stores the records with all that follows. Returns those that this takes into quarantine, or out of it."""
    changed, suspended = [new for _, new in wrong], list[Record]()
    if not wrong:
        return suspended
    with rebuild.changing(tx, changed, done):
        _store(tx, wrong)
    rewriting.respell(tx, [old for old, new in wrong if old.withheld != new.withheld])
    if targets := {record.target for record in changed if record.kind == "release" and record.target}:
        rebuild.restate(tx, suspended := lineage.restated(tx, targets), done)
    jobs.follow_restrictions(tx, [*changed, *suspended])
    return suspended
