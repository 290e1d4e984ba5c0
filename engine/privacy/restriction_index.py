"""Keeps each restriction's `Coverage` on a shelf, so that one query finds the restrictions that a change bears on.

It holds ids, places in texts and keyed hashes of marks, and can be made again from the records.

| key | value |
| `-` | the ids of the restrictions that have no name yet. Without this item, the index has not been built. |
| `of:RESTRICTION` | its effect on each record, and its watches |
| `by:RECORD` | each restriction's effect on it |
| `on:MARK` | the watches that are filed under this mark, each as its restriction and its marks |
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from whilom.engine.bookkeeping import shelves
from whilom.engine.model.records import Record
from whilom.engine.ports import scanning
from whilom.engine.ports.store import Reader, Writer
from whilom.engine.privacy import coverage
from whilom.engine.privacy.coverage import RUN, Coverage, Effect
from whilom.engine.privacy.searching import VOICE, Watch
from whilom.engine.privacy.vocabulary import GENERIC, SLIGHT

_BUILT = "-"
_EVERY_RECORD = ""
"""The mark of a search for a name that has no words."""
_COMMON = GENERIC | SLIGHT | {VOICE, _EVERY_RECORD}


class Stirred(NamedTuple):
    """The ids of restrictions."""

    named: set[str]
    """Those whose coverage may have changed."""
    unnamed: list[str]


class _Kept(NamedTuple):
    effects: dict[str, Effect]
    watches: dict[str, str]
    """Each watch's hashes, with the one under which it is filed."""


class Index:
    """Lasts for one look, or one change."""

    def __init__(self, tx: Reader) -> None:
        self._tx, self._secret = tx, tx.head().secret.encode()[:64]
        self._items: dict[str, Any] = {}
        self._changed: set[str] = set()

    def _load(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._items.keys():
            self._items |= dict.fromkeys(new)
            self._items |= {key: json.loads(text) for key, text in self._tx.items(shelves.RESTRICTED, new).items()}

    def _hashed(self, mark: str) -> str:
        digest = hashlib.blake2b(mark.encode(), key=self._secret, person=b"restricted", digest_size=6).hexdigest()
        return f"{digest}/{len(mark)}" if mark.startswith(RUN) else digest

    def stirred(self, changed: Collection[Record]) -> Stirred | None:
        """What some records bear on, as they come, go or change. None if there is no index to tell."""
        others = [record for record in changed if not coverage.is_in_force(record)]
        held = [set(map(self._hashed, (*coverage.marks(record), _EVERY_RECORD))) for record in others]
        ids = {id for record in others for id in (record.id, *record.parents)}
        self._load([_BUILT, *(f"by:{id}" for id in ids), *(f"on:{mark}" for marks in held for mark in marks)])
        if self._items[_BUILT] is None:
            return None
        found = {record.id for record in changed if record.kind == "restriction"}
        for record, marks in zip(others, held, strict=True):
            found.update(self._on(record.id))
            found.update(one for id in record.parents for one, effect in self._on(id).items() if effect != "read")
            for one, watch in (watch for mark in list(marks) for watch in self._items[f"on:{mark}"] or ()):
                if one not in found and self._has(record, marks, watch):
                    found.add(one)
        return Stirred(found, self._items[_BUILT])

    def _has(self, record: Record, marks: set[str], watch: str) -> bool:
        missing = set(watch.split()) - marks
        if len(missing) == 1 and (length := min(missing).partition("/")[2]):
            missing.difference_update(map(self._hashed, coverage.runs(record, int(length))))
        return not missing

    def _on(self, id: str) -> dict[str, Effect]:
        effects: dict[str, Effect] = self._items[f"by:{id}"] or {}
        return effects

    def _kept(self, restriction: str) -> _Kept:
        return _Kept(*self._items[f"of:{restriction}"] or ({}, {}))

    def effects_with(self, fresh: Mapping[str, Coverage]) -> dict[str, dict[str, Effect]]:
        """For each record that these restrictions cover or covered, the effect of every restriction on it."""
        self._load(f"of:{one}" for one in fresh)
        ids = {id for one, new in fresh.items() for id in (*self._kept(one).effects, *new.effects)}
        self._load(f"by:{id}" for id in ids)
        effects = {id: {one: effect for one, effect in self._on(id).items() if one not in fresh} for id in ids}
        for one, new in fresh.items():
            for id, effect in _as_stored(new.effects).items():
                effects[id][one] = effect
        return effects

    def put(self, tx: Writer, fresh: Mapping[str, Coverage], unnamed: Collection[str]) -> None:
        """Replaces these restrictions' coverage. That of one which is no longer in force is empty."""
        for id, effects in self.effects_with(fresh).items():
            self._set(f"by:{id}", effects or None)
        watches = {one: {self._spelt(watch): watch for watch in new.watches} for one, new in fresh.items()}
        marks = {mark for one in fresh for watch in (*watches[one], *self._kept(one).watches) for mark in watch.split()}
        self._load([_BUILT, *(f"on:{mark}" for mark in marks)])
        for one, new in fresh.items():
            filed = self._refile(one, watches[one])
            self._set(f"of:{one}", [_as_stored(new.effects), filed] if new.effects else None)
        self._set(_BUILT, sorted({*(self._items[_BUILT] or ())}.difference(fresh).union(unnamed)))
        values = {key: self._items[key] for key in self._changed}
        tx.put_items(shelves.RESTRICTED, {k: None if v is None else json.dumps(v) for k, v in values.items()})

    def _set(self, key: str, value: object) -> None:
        if self._items[key] != value:
            self._items[key] = value
            self._changed.add(key)

    def _spelt(self, watch: Watch) -> str:
        return " ".join(sorted(map(self._hashed, watch or [_EVERY_RECORD])))

    def has_its_key(self, kept: _Kept, right: Coverage) -> bool:
        """Whether it was hashed with the tenant's secret. Some watches may differ, with the namesake that was met."""
        return not right.watches or any(self._spelt(watch) in kept.watches for watch in right.watches)

    def _refile(self, restriction: str, watches: Mapping[str, Watch]) -> dict[str, str]:
        filed = dict(self._kept(restriction).watches)
        for gone in filed.keys() - watches.keys():
            key = f"on:{filed.pop(gone)}"
            self._set(key, [entry for entry in self._items[key] or () if entry != [restriction, gone]] or None)
        for new in sorted(watches.keys() - filed.keys()):
            filed[new] = self._rarest(watches[new])
            self._set(key := f"on:{filed[new]}", [*(self._items[key] or ()), [restriction, new]])
        return filed

    def _rarest(self, watch: Watch) -> str:
        """The mark that the fewest records are likely to have, since each of those must read what is filed there."""

        def rank(mark: str) -> tuple[object, ...]:
            is_a_users = mark.startswith("label|user=")
            return not is_a_users, mark in _COMMON, len(self._items[f"on:{self._hashed(mark)}"] or ()), -len(mark), mark

        return self._hashed(min((mark for mark in watch or [_EVERY_RECORD] if not mark.startswith(RUN)), key=rank))


def _as_stored(effects: Mapping[str, Effect]) -> dict[str, Effect]:
    """With lists for tuples, so that they compare equal to what is read from the shelf."""
    stored: dict[str, Effect] = json.loads(json.dumps(effects))
    return stored


def clear(tx: Writer) -> None:
    tx.put_items(shelves.RESTRICTED, dict.fromkeys(key for key, _ in scanning.items(tx, shelves.RESTRICTED)))


def differing(tx: Reader, right: Mapping[str, Coverage]) -> set[str]:
    """The restrictions whose effects the index has wrong, or whose watches it has lost. `right` has all in force."""
    items = {key: json.loads(text) for key, text in scanning.items(tx, shelves.RESTRICTED)}
    if _BUILT not in items:
        return set()
    index = Index(tx)
    by_record: dict[str, dict[str, Effect]] = defaultdict(dict)
    for key, effects in items.items():
        for one, effect in effects.items() if key.startswith("by:") else ():
            by_record[one][key.removeprefix("by:")] = effect

    def is_right(one: str) -> bool:
        kept = _Kept(*items.get(f"of:{one}", ({}, {})))
        is_filed = all([one, watch] in items.get(f"on:{mark}", ()) for watch, mark in kept.watches.items())
        acting = dict(_acting(_as_stored(right[one].effects))) if one in right else {}
        is_keyed = one not in right or index.has_its_key(kept, right[one])
        return is_filed and is_keyed and kept.effects == by_record[one] and dict(_acting(kept.effects)) == acting

    return {one for one in {*right, *by_record} if not is_right(one)}


def _acting(effects: Mapping[str, Effect]) -> Iterator[tuple[str, Effect]]:
    return ((id, effect) for id, effect in effects.items() if effect != "read")
