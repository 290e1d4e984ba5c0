"""Every route, with who may call it and with requests that aim at what one user, Bob, has stored."""

import json
from types import SimpleNamespace
from typing import NamedTuple

BOB = {"user": "bob"}
MARK = "zebra91"
"""In all that Bob stores, and in no request."""

_IDS = ("episode", "claim", "note", "procedure", "waiting", "pinned")
NOBODYS = SimpleNamespace(**{name: str(digit) * 24 for digit, name in enumerate(_IDS)})
_REST_OF_A_RECEIPT = {"tenant": "t", "at": "2030-01-01T00:00:00Z", "actor": None, "by": "records", "narrowed": False}
_REST_OF_A_RECEIPT |= {"mentions": True, "suppressed": [], "audit_head": "0:", "seal": "s"}


def furnish(mem):
    bob, said = mem.scoped(BOB), {"author": "Bob Marsh", "session": "chat"}
    ids = SimpleNamespace(episode=bob.remember(f"My locker code is {MARK}.", extract="later", key="k", **said).id)
    ids.claim = bob.set("Locker", "code", MARK, valid_from="2020", sources=[ids.episode]).id
    bob.set(MARK, "opens", "Gate", valid_from="2020")
    bob.alias("Locker", f"Locker {MARK}")
    ids.note = bob.note(f"The locker takes {MARK}.", about=["Locker"]).id
    ids.procedure = bob.procedure("unlock", f"To open the locker, type {MARK}.").id
    ids.waiting = bob.note(f"A rumour of {MARK}.", trust="untrusted").id
    ids.pinned = bob.note(f"Keep {MARK}.").id
    bob.pin(ids.pinned)
    bob.set_block("profile", f"Uses {MARK}")
    chat = bob.conversation("chat")
    chat.jot("goal", f"Remember {MARK}")
    chat.jot("next_action", f"Try {MARK}")
    chat.tool_result("lookup", None, f"Found {MARK}", trust="standard")
    return ids


class Row(NamedTuple):
    roles: tuple[str, ...]
    tenant_wide: bool
    requests: tuple[dict, ...]
    """The first succeeds for Bob or, if the route is tenant-wide, for his tenant's administrator."""


def row(roles, *requests):
    """A role that ends in * is needed with any scope."""
    return Row(tuple(roles.rstrip("*").split()), roles.endswith("*"), requests or ({},))


def rows(ids):
    slot, chat, subject = {"subject": "Locker", "predicate": "code"}, {"session": "chat"}, {"subject": "Bob Marsh"}
    text, claim, every_id = {"text": "The locker is green."}, slot | {"object": "1234"}, list(vars(ids).values())
    cited, block = {"sources": [ids.episode]}, {"name": "profile", "text": "locker", "append": True}
    receipt = {"receipt": {"id": ids.note, "records": every_id}}
    erasures = subject, {"records": every_id}, chat, {"subject": "Locker"}, {"subject": "bob"}
    asked = {"question": "What is the locker code?", "floor": 0, "k": 20}

    writes = (
        {"method": "correct", "arguments": claim | {"valid_from": "2021"}},
        {"method": "alias", "arguments": {"name": "Cupboard", "other": "Locker"}},
        {"method": "retract", "arguments": {"id": ids.claim}},
        {"method": "approve", "arguments": {"id": ids.waiting}},
    )

    def writing(arguments, roles="write"):
        return row(roles, arguments, arguments | cited, arguments | {"key": "k"}, arguments | chat)

    def by_id(roles, id, **more):
        return row(roles, *({"id": one} | more for one in (id, *every_id)))

    def upload(content, **more):
        return row("write*", {"content": content if isinstance(content, str) else json.dumps(content)} | more)

    return {
        "whoami": row(""),
        "saved_queries": row(""),
        "needs_recall": row("", {"message": "Thanks"}),
        "cost": row("", {"workload": {"events": 1, "event_kb": 1}}),
        "facts": row("read", {}, slot, {"known_at": "2999"}, {"min_trust": "untrusted"}),
        "history": row("read", slot, {}),
        "changes": row("read", {"since": "2000"}, {"since": "2000", "axis": "recorded"}),
        "neighbours": row("read", {"entity": "Locker", "depth": 3}),
        "shortest_path": row("read", {"start": "Locker", "goal": "Gate"}),
        "claims": row("read", slot, {}),
        "records": row("read", {}, {"kinds": ["token", "working", "pin"]}),
        "record": by_id("read", ids.episode),
        "why": row("read", *({"what": id} for id in (ids.claim, *every_id))),
        "entities": row("read", {"search": "Locker"}, {"search": "z"}),
        "resolve": row("read", {"name": "Lockers"}, {"name": "Gates"}, {"name": "codes", "kind": "predicate"}),
        "suggest_schema": row("read", {}),
        "timeline": row("read", {"entity": "Locker"}, {"entity": "Gate"}, {"entity": "Locker", "known_at": "2999"}),
        "overview": row("read", {}, {"known_at": "2999"}),
        "scopes": row("read", {}, {"search": "bob"}, {"search": "Marsh"}, {"after": {"user": "a"}, "limit": 1}),
        "conversations": row("read", {"of": BOB}, {"of": {}}),
        "turns": by_id("read", ids.episode),
        "ask": row("read", {"question": "What is the Locker's code?"}, {"question": {"steps": ["code"]}}),
        "recall": row("read", asked, asked | {"explain": True, "history": True, "asker": "Bob Marsh"}),
        "procedures": row("read", {"history": True}, {"name": "unlock"}),
        "find_procedures": row("read", {"request": "open the locker", "floor": 0}),
        "pinned": row("read"),
        "jobs": row("read"),
        "blocks": row("read"),
        "minimise": row("read", text),
        "minimisation": row("read"),
        "required_labels": row("read"),
        "corroborators": row("read"),
        "forgetting": row("read"),
        "auto_consolidation": row("read"),
        "conversation/cached": row("read", chat | {"tool": "lookup"}),
        "conversation/scratchpad": row("read", chat),
        "conversation/recall": row("write read", chat | asked),
        "conversation/context": row("write read", chat | {"question": asked["question"], "recall": "always"}),
        "conversation/finish": row("write read", chat | {"key": "next_action"}),
        "conversation/jot": row(
            "write read",
            *(chat | text | more for more in ({"key": "files_read"}, {"key": "goal"}, cited | {"key": "next_action"})),
        ),
        "conversation/set_block": row("write read", chat | block, chat | block | cited),
        "conversation/tool_result": row(
            "write",
            *(chat | text | {"tool": "lookup", "arguments": None} | more for more in ({"changes_state": True}, cited)),
        ),
        "conversation/add": row("write", *writing(chat | text).requests, chat | text | {"role": "assistant"} | cited),
        "set_block": row("write read", block, block | cited),
        "observe": row(
            "write read",
            *(
                chat
                | {"messages": [{"role": "user", "content": "Which locker?"}, {"role": "assistant", "content": n}]}
                | more
                for n, more in (("The green one.", {}), ("The blue one.", cited))
            ),
        ),
        "extract": row("write read", {"records": [ids.episode]}, chat),
        "propose": writing(text, "write read"),
        "outcome": row(
            "write",
            *writing({"name": "unlock", "success": False}).requests,
            {"name": "unlock", "success": False, "of": ids.procedure},
            {"name": "unlock", "success": False, "steps": ["Kick it"]} | cited,
        ),
        "remember": row("write", *writing(text).requests, text | {"extract": True} | chat),
        "note": writing(text),
        "procedure": writing({"name": "unlock"} | text),
        "end": writing(slot),
        "set": writing(claim),
        "add": writing(claim),
        "correct": writing(claim | {"valid_from": "2021"}),
        "declare": writing({"declarations": {"code": {"values": ["1234"]}}}, "write read"),
        "preview": row("write read", *writes),
        "confirm": row("write read", *(write | {"confirm": "0" * 64} for write in writes)),
        "csv": row("analyst", {"method": "cypher", "arguments": {"query": "MATCH (n) RETURN n.name, n.text"}}),
        "schema": row("read", {}, {"known_at": "2999", "min_trust": "untrusted"}),
        "alias": writing({"name": "Locker", "other": "Cupboard"}),
        "retract": by_id("write", ids.claim),
        "batch": row(
            "write",
            {"writes": [{"verb": "note"} | text | cited]},
            {"writes": [{"verb": "note"} | text, {"verb": "retract", "id": ids.claim}]},
        ),
        "share": by_id("write", ids.note),
        "pin": by_id("write", ids.note),
        "unpin": by_id("write", ids.pinned),
        "quarantined": row("review"),
        "approve": by_id("review", ids.waiting),
        "reject": by_id("review", ids.waiting),
        "rectify": by_id("review", ids.note, **text),
        "cypher": row(
            "analyst",
            {"query": "MATCH (n) RETURN n"},
            {"query": "MATCH (n)-[r]-(m) WHERE n.id IN $ids RETURN n, r, m", "parameters": {"ids": every_id}},
            {"saved": "lineage", "parameters": {"id": ids.claim}},
            {"query": "MATCH (n) RETURN n", "all_tenants": True},
        ),
        "sparql": row("analyst", {"query": "SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o"}),
        "export": row("analyst", {"format": "csv", "history": True}, {"format": "graphml"}),
        "plan_erasure": row("erase", *erasures),
        "erase": row("erase", *erasures),
        "import_file": upload("subject,predicate,object\nLocker,code,1234\n", single=["code"]),
        "import_exported_csv": upload(
            "subject,predicate,object,object_type,valid_from,valid_to,trust,scope,escaped\n"
            "Locker,code,1234,entity,2021-01-01T00:00:00Z,,standard,{},\n"
        ),
        "import_rdf": upload("<urn:x:Locker> <urn:x:code> 1234 .", format="turtle"),
        "import_chat": upload([{"role": "user", "content": "Hello"}], **chat),
        "import_mem0": upload({"results": [{"id": "1", "memory": "Likes tea", "user_id": "bob"}]}),
        "import_mcp_memory": upload({"type": "entity", "name": "Locker", "entityType": "box", "observations": ["Big"]}),
        "index": row("write*", {"rebuild": True}),
        "set_corroborators": row("review*", {"count": 2}),
        "consolidate": row("review*"),
        "set_auto_consolidation": row("review*", {"on": False}),
        "check": row("analyst*", {"repair": True}),
        "usage": row("analyst*"),
        "tune": row(
            "analyst*",
            {"scope": BOB, "questions": [{"question": f"Locker {n}?", "evidence": [ids.note]} for n in range(10)]},
        ),
        "audit_log": row("analyst*", {"limit": 3}),
        "audit_head": row("analyst*"),
        "verify_audit": row("analyst*"),
        "audit_retention": row("analyst*"),
        "access": row("erase*", subject),
        "access_page": row("erase*", subject),
        "recipients": row("erase*", {"of": "Bob Marsh"}),
        "restrict": row("erase*", subject),
        "restrictions": row("erase*"),
        "unrestrict": row("erase*", subject),
        "erase_many": row("erase*", {"subjects": ["Bob Marsh", "Locker"]}),
        "receipts": row("erase*"),
        "verify": row("erase", {"receipt": receipt["receipt"] | _REST_OF_A_RECEIPT}),
        "replay": row("erase*", {"issued": [receipt["receipt"]]}),
        "unsuppress": row("erase*", {"name": "Bob Marsh"}),
        "scrub": row("erase*"),
        "set_audit_retention": row("erase*", {"days": 30}),
        "set_minimisation": row("erase*", {"personal": ["email"]}),
        "plan_expiry": row("erase*", {"max_records": 1}),
        "set_forgetting": row("erase*", {"max_records": 1}),
        "expire": row("erase*"),
        "work": row("erase*"),
        "require_labels": row("erase*", {"labels": ["user"]}),
    }
