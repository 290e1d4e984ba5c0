"""One tenant's rows in SQLite, inside a transaction."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import apsw

from whilom.adapters.stores import indexes, search_terms
from whilom.adapters.stores.sqlite import scrubbing
from whilom.engine.model.records import Edge, Head, Match, Name, Record, State
from whilom.engine.model.times import OPEN, UNKNOWN
from whilom.engine.ports.store import By


def _marks(columns: Collection[object]) -> str:
    return ", ".join("?" * len(columns))


# A commit that has split a page walks the whole cache, so only a transaction of many rows gets a large one.
USUAL_CACHE, LARGE_CACHE = "cache_size = -16384", "cache_size = -131072"
_MANY_ROWS = 1_000

_SEQ_BITS = 40
_WORDS_WAIT = 64
_RECORD = ", ".join((*Record._fields[:-1], *State._fields))
_EDGE = ", ".join((*Edge._fields[: -len(Edge._field_defaults)], "details"))
_NO_DETAILS = tuple(Edge._field_defaults.values())
_HEAD = ", ".join(Head._fields)
_WANTED = "(SELECT value FROM json_each(:wanted))"
_FLAGS = [position for position, default in enumerate(Head()) if isinstance(default, bool)]

_NAMES = "SELECT key, spelling, seq, trusted, varied FROM names WHERE tenant = :tenant"
_NAME, _FEW_NAMES = f"{_NAMES} AND key = :key", 4
_GET_TENANT = f"SELECT id, {_HEAD} FROM tenants WHERE name = ?"
_ADD_TENANT = f"INSERT INTO tenants (name, {_HEAD}) VALUES (?, {_marks(Head._fields)}) RETURNING id, {_HEAD}"
_PUT_TENANT = f"UPDATE tenants SET ({_HEAD}) = ({_marks(Head._fields)}) WHERE id = ?"
_PUT_STATE = f"UPDATE records SET ({', '.join(State._fields)}) = ({_marks(State._fields)}) WHERE tenant = ? AND id = ?"
_ADD_RECORD = f"INSERT INTO records (n, tenant, sweeping, {_RECORD}) VALUES (?, ?, ?, {_marks(_RECORD.split())})"
_ADD_EDGE = f"INSERT INTO edges (tenant, {_EDGE}) VALUES (?, {_marks(_EDGE.split())})"

_BY_NUMBER = ("records WHERE n", "vectors WHERE n", "words WHERE rowid", "new_words WHERE n", "lineage WHERE child")


def _indexed(index: str, condition: str) -> str:
    """The numbers of the first few records that an index finds. Within each of its keys they are in order."""
    return f"""SELECT n FROM records INDEXED BY records_{index}
        WHERE tenant = :tenant AND {condition} {{scoped}} AND n > :first ORDER BY n LIMIT :limit"""


_CHANGED = "(recorded_at > :wanted ->> 0 OR withdrawn_at > :wanted ->> 0)"
_IN_ORDER = {"all": "1", "changed": _CHANGED}
_HAS_TERM = "instr(' ' || terms || ' ', ' ' || value || ' ')"
_WORDS = f"""SELECT * FROM (
        SELECT rowid FROM words WHERE words MATCH :search AND rowid > :first AND rowid < :last
        ORDER BY rowid LIMIT :limit
    ) UNION ALL SELECT n FROM new_words WHERE n > :first AND n < :last
    AND NOT EXISTS (SELECT 1 FROM json_each(:wanted) WHERE NOT {_HAS_TERM})"""
_NUMBERS: dict[str, str] = {
    **{by: _indexed("scope", condition) for by, condition in _IN_ORDER.items()},
    "id": f"SELECT n FROM records INDEXED BY records_id WHERE tenant = :tenant AND id IN {_WANTED}",
    "id_start": "SELECT n FROM records INDEXED BY records_id"
    " WHERE tenant = :tenant AND id >= :wanted ->> 0 AND id < (:wanted ->> 0) || 'g'",
    "seq": "SELECT :base + value FROM json_each(:wanted)",
    "key": _indexed("key", f"key IS NOT NULL AND key IN {_WANTED}"),
    "kind": _indexed("kind", f"kind != 'claim' AND kind IN {_WANTED}"),
    "session": _indexed("session", f"session IS NOT NULL AND session IN {_WANTED}"),
    "restricted": _indexed("restricted", "restricted"),
    "untrusted": _indexed("untrusted", "trust = 0"),
    "alias": f"SELECT n FROM about WHERE tenant = :tenant AND key IN {_WANTED} AND alias = 1 {{scoped}}",
    "name": f"SELECT n FROM about WHERE tenant = :tenant AND key IN {_WANTED} AND alias IN (0, 1) {{scoped}}"
    + "".join(
        f" UNION ALL SELECT n FROM records INDEXED BY claims_{index}"
        f" WHERE tenant = :tenant AND kind = 'claim' AND {part}_key IN {_WANTED} {{scoped}}"
        for index, part in (("{subjects}", "subject"), ("predicate", "predicate"), ("object", "object"))
    ),
    "words": _WORDS,
    "label": _WORDS,
}
_NEXT_SCOPE = "(SELECT min(scope) FROM records INDEXED BY records_scope WHERE tenant = :tenant AND scope > {})"
_SCOPES = f"""WITH RECURSIVE found (one) AS (
        SELECT {_NEXT_SCOPE.format(":after")}
        UNION ALL SELECT {_NEXT_SCOPE.format("one")} FROM found WHERE one IS NOT NULL LIMIT :limit
    ) SELECT one FROM found WHERE one IS NOT NULL"""


class Rows:
    def __init__(self, connection: apsw.Connection, tenant: str, writing: bool) -> None:
        # apsw types a row as a tuple of any SQLite value, which every use here would have to narrow.
        self._db: Any = connection
        found = self._db.execute(_GET_TENANT, (tenant,)).fetchall()
        if not found and writing:
            found = self._db.execute(_ADD_TENANT, (tenant, *Head())).fetchall()
        # No row has the tenant 0, so one that was never written to reads as empty.
        head: list[Any] = list(found[0] if found else (0, *Head()))
        self._tenant: int = head.pop(0)
        for position in _FLAGS:
            head[position] = head[position] != 0
        self._head = self._stored_head = tuple.__new__(Head, head)
        self._base = self._tenant << _SEQ_BITS
        self.large = False

    def finish(self) -> None:
        """Stores the head, which a write changes several times."""
        if self._head != self._stored_head:
            self._db.execute(_PUT_TENANT, (*self._head, self._tenant))

    def head(self) -> Head:
        return self._head

    def records(
        self,
        by: By,
        wanted: Collection[str] | Collection[int] = (),
        *,
        scopes: Collection[str] | None = None,
        after: int = 0,
        limit: int | None = None,
    ) -> list[Record]:
        search = None
        if by in ("words", "label"):
            wanted, one_of = search_terms.search(by, wanted, scopes)
            search = " ".join(f'"{term}"' for term in wanted)
            search += " AND ({})".format(" OR ".join(f'"{term}"' for term in one_of)) if one_of else ""
        bindings = {
            "tenant": self._tenant,
            "wanted": json.dumps(list(wanted)),
            "search": search,
            "scopes": json.dumps(list(scopes or ())),
            "base": self._base,
            "first": self._base + after,
            "last": self._base + (1 << _SEQ_BITS),
            "limit": -1 if limit is None else limit,
        }
        return _records(self._db.execute(_finding(by, scopes is not None), bindings))

    def scopes(self, *, after: str = "", limit: int) -> list[str]:
        return [row[0] for row in self._db.execute(_SCOPES, {"tenant": self._tenant, "after": after, "limit": limit})]

    def reach(self, ids: Collection[str], *, down: bool) -> list[Record]:
        near, far = ("parent", "child") if down else ("child", "parent")
        sql = f"""
            WITH RECURSIVE reached (n) AS (
                {_NUMBERS["id"]} UNION SELECT {far} FROM reached JOIN lineage ON {near} = reached.n
            )
            SELECT {_RECORD} FROM records WHERE n IN reached ORDER BY n"""
        return _records(self._db.execute(sql, {"tenant": self._tenant, "wanted": json.dumps(list(ids))}))

    def claims(self, matches: Sequence[Match]) -> list[list[Record]]:
        return [_records(self._select(_RECORD, match, from_claims=True)) for match in matches]

    def edges(self, matches: Sequence[Match]) -> list[list[Edge]]:
        return [list(map(_edge, self._select(_EDGE, match, from_claims=False))) for match in matches]

    def pairs(self, match: Match, *, from_claims: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        return indexes.pairs(self, match, lambda one: self._pairs(one, from_claims, after, limit))[:limit]

    def _pairs(self, match: Match, from_claims: bool, after: tuple[str, str], limit: int) -> list[tuple[str, str]]:
        # The comparison that the index can seek on depends on which of the two keys is fixed.
        if match.subject is not None:
            if match.subject < after[0]:
                return []
            past, bindings = "predicate_key > ?", [after[1] if match.subject == after[0] else ""]
        elif match.predicate is not None:
            past, bindings = f"subject_key {'>=' if match.predicate > after[1] else '>'} ?", [after[0]]
        else:
            past, bindings = "(subject_key, predicate_key) > (?, ?)", [*after]
        tail = f"AND {past} ORDER BY 1, 2 LIMIT {limit:d}"
        return list(self._select("DISTINCT subject_key, predicate_key", match, from_claims, tail, *bindings))

    def _select(self, columns: str, match: Match, from_claims: bool, tail: str = "", *more: str) -> Iterator[Any]:
        subject, predicate, value, scope, since, before, sweeping, limit, private, _ = match
        if limit:
            tail = f"ORDER BY valid_to LIMIT {limit:d}"
        given = subject is not None, predicate is not None, value is not None, scope is not None
        sql = _query(columns, from_claims, sweeping, private, tail, given, since != UNKNOWN, before != OPEN)
        bindings = (self._tenant, subject, predicate, value, scope, since, before, *more)
        rows: Iterator[Any] = self._db.execute(sql, bindings)
        return rows

    def names(self, keys: Collection[str]) -> dict[str, Name]:
        # For a claim's few, a list would take longer to build than they do to find.
        if 0 < len(keys) <= _FEW_NAMES:
            return {row[0]: _name(row) for row in self._db.executemany(_NAME, [(self._tenant, key) for key in keys])}
        bindings = {"tenant": self._tenant, "wanted": json.dumps(list(keys))}
        return {row[0]: _name(row) for row in self._db.execute(f"{_NAMES} AND key IN {_WANTED}", bindings)}

    def names_near(self, key: str, limit: int) -> list[Name]:
        sql = f"""SELECT * FROM ({_NAMES} AND key > :first AND key < :key ORDER BY key DESC LIMIT :limit) UNION ALL
            SELECT * FROM ({_NAMES} AND key >= :key AND key < :last ORDER BY key LIMIT :limit) ORDER BY key"""
        bindings = {"tenant": self._tenant, "key": key, "first": key[:2], "last": key[0] + ";", "limit": limit}
        return list(map(_name, self._db.execute(sql, bindings)))

    def vectors(self, seqs: Collection[int]) -> dict[int, bytes]:
        sql = "SELECT value, vector FROM json_each(:wanted) CROSS JOIN vectors ON n = :base + value"
        return dict(self._db.execute(sql, {"base": self._base, "wanted": json.dumps(list(seqs))}))

    def items(
        self, shelf: str, keys: Collection[str] | None = None, *, after: str = "", limit: int | None = None
    ) -> dict[str, str]:
        which = "key > :after" if keys is None else f"key IN {_WANTED} AND +key > :after"
        sql = f"""SELECT key, value FROM items WHERE tenant = :tenant AND shelf = :shelf AND {which}
            ORDER BY key LIMIT :limit"""
        bindings = {
            "tenant": self._tenant,
            "shelf": shelf,
            "after": after,
            "wanted": json.dumps(list(keys or ())),
        }
        return dict(self._db.execute(sql, bindings | {"limit": -1 if limit is None else limit}))

    def expect(self, drafts: Sequence[Record]) -> None:
        """A read costs no more later."""

    def head_of(self, tenant: str) -> Head:
        return Rows(self._db, tenant, False).head()

    def put_head(self, head: Head) -> None:
        self._head = head

    def put_names(self, names: Collection[Name], drop: Collection[str] = ()) -> None:
        self._each("DELETE FROM names WHERE tenant = ? AND key = ?", [(self._tenant, key) for key in drop])
        self._each("REPLACE INTO names VALUES (?, ?, ?, ?, ?, ?)", [(self._tenant, *name) for name in names])

    def add_records(self, records: Sequence[Record]) -> None:
        tenant, base = self._tenant, self._base
        self._each(_ADD_RECORD, [(base + r.seq, tenant, r.sweeping, *r[:-4], *_lists_and_state(r)) for r in records])
        self._each(
            "INSERT INTO lineage SELECT n, ? FROM records WHERE tenant = ? AND id = ?",
            [(base + r.seq, tenant, parent) for r in records if r.sources or r.target for parent in r.parents],
        )
        self._each("INSERT INTO about VALUES (?, ?, ?, ?, ?)", self._about(records))
        self._index([(base + record.seq, " ".join(search_terms.of(record))) for record in records])

    def reindex(self, records: Sequence[Record]) -> None:
        numbers = [(self._base + record.seq,) for record in records]
        for rows in ("words WHERE rowid", "new_words WHERE n"):
            self._each(f"DELETE FROM {rows} = ?", numbers)
        self._index([(self._base + record.seq, " ".join(search_terms.of(record))) for record in records])

    def _index(self, terms: Sequence[tuple[int, str]]) -> None:
        if len(terms) < _WORDS_WAIT and all(n % _WORDS_WAIT and len(text) < 2_000 for n, text in terms):
            self._each("INSERT INTO new_words VALUES (?, ?)", terms)
            return
        bounds = self._base, self._base + (1 << _SEQ_BITS)
        waiting = self._db.execute("DELETE FROM new_words WHERE n > ? AND n < ? RETURNING n, terms", bounds).fetchall()
        self._each("INSERT INTO words (rowid, terms) VALUES (?, ?)", [*sorted(waiting), *terms])

    def _about(self, records: Iterable[Record]) -> list[tuple[object, ...]]:
        return [
            (self._tenant, key, record.kind == "alias", record.scope, self._base + record.seq)
            for record in records
            if indexes.has_more_names(record)
            for key in record.names()
        ]

    def put_states(self, states: Mapping[str, State]) -> None:
        self._each(_PUT_STATE, [(*_state(state), self._tenant, id) for id, state in states.items()])

    def delete_records(self, records: Collection[Record]) -> None:
        self._each("DELETE FROM lineage WHERE parent = ?", [(self._base + record.seq,) for record in records])
        self._remove(records)
        self._note_loss(bool(records))

    def replace_records(self, old: Sequence[Record], new: Sequence[Record], *, scrub: bool = True) -> None:
        self._remove(old)
        self.add_records(new)
        self._note_loss(scrub and bool(old))

    def _remove(self, records: Collection[Record]) -> None:
        scrubbing.before_deleting(self._db, len(records))
        numbers = [(self._base + record.seq,) for record in records]
        self._each("DELETE FROM about WHERE (tenant, key, alias, scope, n) = (?, ?, ?, ?, ?)", self._about(records))
        for rows in _BY_NUMBER:
            self._each(f"DELETE FROM {rows} = ?", numbers)

    def _note_loss(self, lost: bool) -> None:
        if lost:
            scrubbing.make_due(self._db)

    def swap_edges(self, remove: Collection[Edge], add: Collection[Edge]) -> None:
        self._each(
            "DELETE FROM edges WHERE (tenant, subject_key, predicate_key, valid_from, object_key, scope, valid_to)"
            " = (?, ?, ?, ?, ?, ?, ?)",
            [(self._tenant, *edge[:6]) for edge in remove],
        )
        self._each(_ADD_EDGE, [(self._tenant, *e[:11], " ".join(e.claims), _details(e[12:])) for e in sorted(add)])

    def put_vectors(self, vectors: Mapping[int, bytes]) -> None:
        rows = [(vector, self._base + seq) for seq, vector in vectors.items()]
        self._each("REPLACE INTO vectors SELECT n, ? FROM records WHERE n = ? AND kind != 'stub'", rows)

    def put_items(self, shelf: str, items: Mapping[str, str | None]) -> None:
        rows = [(self._tenant, shelf, key, value) for key, value in items.items()]
        self._each("REPLACE INTO items VALUES (?, ?, ?, ?)", [row for row in rows if row[3] is not None])
        gone = [row[:3] for row in rows if row[3] is None]
        self._each("DELETE FROM items WHERE (tenant, shelf, key) = (?, ?, ?)", gone)

    def _each(self, sql: str, rows: Sequence[tuple[object, ...]]) -> None:
        if len(rows) >= _MANY_ROWS and not self.large:
            self.large = True
            self._db.execute(f"PRAGMA {LARGE_CACHE}")
        if rows:
            self._db.executemany(sql, rows)


@cache
def _finding(by: By, is_scoped: bool) -> str:
    scoped = "AND scope IN (SELECT value FROM json_each(:scopes))" if is_scoped else ""
    if by in _IN_ORDER and not is_scoped:
        which = f"n > :first AND n < :last AND {_IN_ORDER[by]}"
    else:
        numbers = _NUMBERS[by].format(scoped=scoped, subjects="scope" if is_scoped else "subject")
        which = f"n IN ({numbers}) AND +n > :first {scoped}"
    return f"SELECT {_RECORD} FROM records NOT INDEXED WHERE {which} ORDER BY n LIMIT :limit"


@lru_cache(512)
def _query(
    columns: str, from_claims: bool, sweeping: bool, private: bool, tail: str, given: tuple[bool, ...], *bounded: bool
) -> str:
    return f"SELECT {columns} FROM {_source(from_claims, sweeping, private, *given, *bounded)} {tail}"


def _source(from_claims: bool, sweeping: bool, private: bool, *given: bool) -> str:
    """The table and conditions for one shape of Match. Indexes are named, since ANALYZE is never run:
    it would copy users' names into statistics tables that outlive a VACUUM."""
    index: str = indexes.serving(*given[:4])
    before = given[-1]
    conditions = ["subject_key = ?2", "predicate_key = ?3", "object_key = ?4", "scope = ?5"]
    conditions += ["horizon >= ?6" if from_claims else "valid_to > ?6", "valid_from < ?7"]
    where = " AND ".join(["tenant = ?1", *(sql for sql, used in zip(conditions, given, strict=True) if used)])
    # Every shape takes the same seven values, and SQLite counts them by the last that it meets.
    where += "" if before else " AND ?7"
    if private:
        index, where = "private" if index in ("subject", "scope") else index, f"{where} AND audience IS NOT NULL"
    if from_claims:
        kinds = "= 1" if sweeping else "IN (0, 1)"
        swept = f"AND sweeping {kinds}" if index == "subject" else ""
        return f"records INDEXED BY claims_{index} WHERE kind = 'claim' AND {where} {swept}"
    return f"edges INDEXED BY {'sqlite_autoindex_edges_1' if index == 'subject' else f'edges_{index}'} WHERE {where}"


def _lists_and_state(record: Record) -> tuple[object, ...]:
    if record.supersedes or record.sources or record.about or record.state.released:
        return (*map(_listed, record[-4:-1]), *_state(record.state))
    return (None, None, None, *record.state[:-1], None)


def _state(state: State) -> tuple[object, ...]:
    return (*state[:-1], _listed(state.released))


def _listed(items: tuple[object, ...]) -> str | None:
    return json.dumps(items, ensure_ascii=False) if items else None


def _records(rows: Iterable[Any]) -> list[Record]:
    return [
        Record._make(
            (
                *row[:-8],
                tuple(json.loads(row[-8])) if row[-8] else (),
                tuple(json.loads(row[-7])) if row[-7] else (),
                tuple(json.loads(row[-6])) if row[-6] else (),
                State(row[-5], bool(row[-4]), row[-3], row[-2], tuple(json.loads(row[-1])) if row[-1] else ()),
            )
        )
        for row in rows
    ]


def _name(row: Any) -> Name:
    return Name(row[0], row[1], row[2], bool(row[3]), bool(row[4]))


def _edge(row: Any) -> Edge:
    details = json.loads(row[12]) if row[12] else _NO_DETAILS
    return tuple.__new__(Edge, (*row[:10], row[10] != 0, tuple(row[11].split()), *details))


def _details(details: tuple[object, ...]) -> str | None:
    return None if details == _NO_DETAILS else _listed(details)
