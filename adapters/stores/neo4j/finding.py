"""The statements that find records, in the whole tenant or in some of its scopes."""

import hashlib
from collections.abc import Iterable

from whilom.adapters.stores import indexes
from whilom.adapters.stores.neo4j.schema import CLAIM_INDEXES
from whilom.adapters.stores.neo4j.statements import seek
from whilom.adapters.stores.neo4j.writes import recent
from whilom.engine.model.records import Record
from whilom.engine.ports.store import By

NAMING = "neo4j:naming"
"""This store's own shelf. It finds a scope's records by a name, whose own links lead to every scope's."""


def micros(time: str) -> str:
    # Not epochSeconds, which rounds up before 1970.
    return f"{time}.epochMillis * 1000 + {time}.microsecond % 1000"


NAMED = f"""UNWIND $wanted AS key CALL (key) {{
    {seek("n", "Entity", key="key")} RETURN n UNION ALL {seek("n", "Predicate", key="key")} RETURN n }}"""
BY_ID = seek("r", "Record", id="id")
BY_SEQ = seek("r", "Record", seq="seq")
_CHANGED = f"({micros('r.recorded_at')} > $wanted[0] OR {micros('r.withdrawn_at')} > $wanted[0])"
_WORDS = """CALL () {
    CALL db.index.fulltext.queryNodes('whilom_words', $search) YIELD node AS r WHERE r.tenant = $tenant RETURN r
    UNION ALL <recent> AND all(word IN $wanted WHERE r.recent_words + ' ' CONTAINS ' ' + word + ' ') RETURN r }"""
_IN_SCOPE = """MATCH (r:Record) USING INDEX SEEK r:Record(tenant, scope, seq)
    WHERE r.tenant = $tenant AND r.scope = scope AND r.seq >"""
_FIND: dict[str, str] = {
    "all": "MATCH (r:Record) USING INDEX SEEK r:Record(tenant, seq) WHERE r.tenant = $tenant AND r.seq > $after",
    "changed": f"""MATCH (r:Record) USING INDEX SEEK r:Record(tenant, seq) WHERE r.tenant = $tenant AND r.seq > $after
        AND {_CHANGED}""",
    **{
        flag: f"""MATCH (r:Record) USING INDEX SEEK r:Record(tenant, {flag}, scope)
        WHERE r.tenant = $tenant AND r.{flag} = true AND r.scope <scopes>"""
        for flag in ("restricted", "untrusted")
    },
    "id": f"UNWIND $wanted AS id {BY_ID}",
    "id_start": """MATCH (r:Record) USING INDEX SEEK r:Record(tenant, id)
        WHERE r.tenant = $tenant AND r.id STARTS WITH $wanted[0]""",
    "seq": f"UNWIND $wanted AS seq {BY_SEQ}",
    "key": """UNWIND $wanted AS key MATCH (r:Record) USING INDEX SEEK r:Record(tenant, key, scope)
        WHERE r.tenant = $tenant AND r.key = key AND r.scope <scopes>""",
    "kind": """UNWIND $wanted AS kind MATCH (r:Record) USING INDEX SEEK r:Record(tenant, kind, scope)
        WHERE r.tenant = $tenant AND r.kind = kind AND r.scope <scopes>""",
    "session": """UNWIND $wanted AS session MATCH (r:Record) USING INDEX SEEK r:Record(tenant, session, scope)
        WHERE r.tenant = $tenant AND r.session = session AND r.scope <scopes>""",
    # Through the alias's own keys, since a busy entity has far more ABOUT links than aliases.
    "alias": """UNWIND $wanted AS key CALL (key) {
        MATCH (r:Alias) USING INDEX SEEK r:Alias(tenant, subject_key, scope)
        WHERE r.tenant = $tenant AND r.subject_key = key AND r.scope <scopes> RETURN r
        UNION ALL MATCH (r:Alias) USING INDEX SEEK r:Alias(tenant, object_key, scope)
        WHERE r.tenant = $tenant AND r.object_key = key AND r.scope <scopes> RETURN r }""",
    "name": f"""{NAMED} CALL (n) {{
        MATCH (n)<-[:ABOUT]-(r) WHERE 'Record' IN labels(r) RETURN r
        UNION ALL MATCH (r:Claim) USING INDEX SEEK r:Claim(tenant, predicate_key, scope, subject_key)
        WHERE r.tenant = $tenant AND r.predicate_key = n.key AND r.scope IS NOT NULL AND r.subject_key IS NOT NULL
        RETURN r }}""",
    **dict.fromkeys(("words", "label"), _WORDS.replace("<recent>", recent("$worded"))),
}


def _claims_in_scope(index: indexes.Index, field: str) -> str:
    given = {"tenant": "= $tenant", "scope": "= scope", field: "= key"}
    where = " AND ".join(f"r.{each} {given.get(each, 'IS NOT NULL')}" for each in CLAIM_INDEXES[index])
    return f"MATCH (r:Claim) USING INDEX SEEK r:Claim({', '.join(CLAIM_INDEXES[index])}) WHERE {where} RETURN r"


_FIND_IN_SCOPES = _FIND | {
    **{
        by: f"""UNWIND $scopes AS scope CALL (scope) {{ {_IN_SCOPE} $after {condition}
        RETURN r ORDER BY r.tenant, r.scope, r.seq <limit> }}"""
        for by, condition in (("all", ""), ("changed", f"AND {_CHANGED}"))
    },
    "name": f"""CALL () {{ UNWIND $named AS start MATCH (i:WhilomItem) USING INDEX SEEK i:WhilomItem(tenant, shelf, key)
        WHERE i.tenant = $tenant AND i.shelf = '{NAMING}' AND i.key STARTS WITH start
        WITH i.value AS id {BY_ID} RETURN r
        UNION ALL UNWIND $wanted AS key UNWIND $scopes AS scope CALL (key, scope) {{
        {_claims_in_scope("scope", "subject_key")}
        UNION ALL {_claims_in_scope("predicate", "predicate_key")}
        UNION ALL {_claims_in_scope("object", "object_key")} }} RETURN r }}""",
    "words": _WORDS.replace("<recent>", f"UNWIND $scopes AS scope {_IN_SCOPE} $worded"),
}
# One seek for each scope, since no plan skips over an index's repeats.
SCOPES = """RETURN reduce(found = [$after], step IN range(1, $limit) | found + COLLECT {
    MATCH (r:Record) USING INDEX SEEK r:Record(tenant, scope, seq)
    WHERE r.tenant = $tenant AND r.scope > found[-1] AND r.seq IS NOT NULL
    RETURN r.scope ORDER BY r.tenant, r.scope LIMIT 1 })[1..]"""


def records(by: By, *, scoped: bool, limited: bool) -> str:
    """It leaves each record as `r`, in recorded order."""
    in_order = not scoped and by in ("all", "changed")
    cypher = f"""{(_FIND_IN_SCOPES if scoped else _FIND)[by]} WITH {"" if in_order else "DISTINCT"} r
        WHERE r.seq > $after AND r.scope <scopes>
        WITH r ORDER BY {"r.tenant, r.seq" if in_order else "r.seq"} <limit>"""
    cypher = cypher.replace("<scopes>", "IN $scopes" if scoped else "IS NOT NULL")
    return cypher.replace("<limit>", "LIMIT $limit" if limited else "")


def named_as(key: str, scope: str) -> str:
    """How the keys of a name's items on `NAMING` begin."""
    return hashlib.blake2b(f"{len(key)}:{key}{scope}".encode(), digest_size=12).hexdigest()


def naming(stored: Iterable[Record]) -> list[list[str]]:
    """These records' items on `NAMING`, each as its shelf, key and value."""
    listed = filter(indexes.has_more_names, stored)
    return [[NAMING, named_as(key, r.scope) + r.id, r.id] for r in listed for key in r.names()]
