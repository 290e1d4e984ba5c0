"""What each method of `Memory` and `Conversation` asks of a grant. One that is not here is refused to every grant."""

from typing import Literal, NamedTuple

Role = Literal["read", "write", "review", "analyst", "erase"]


class Rule(NamedTuple):
    roles: tuple[Role, ...]
    """It needs each of them."""
    tenant_wide: bool
    """It looks past the view, so only a grant for every scope may call it."""

    @property
    def role(self) -> Role:
        return self.roles[0]


_IN_THE_VIEW: dict[tuple[Role, ...], str] = {
    ("read",): "facts iter_facts page_facts history changes neighbours shortest_path why claims record records recall "
    "schema resolve suggest_schema overview scopes conversations turns "
    "ask page_records entities timeline procedures find_procedures pinned jobs blocks minimise "
    "required_labels minimisation corroborators forgetting auto_consolidation "
    "conversation.cached conversation.scratchpad",
    ("write",): "remember note procedure set add end correct retract alias batch outcome share pin unpin "
    "conversation.add conversation.tool_result",
    # Their results quote what is stored.
    ("write", "read"): "observe propose extract set_block declare "
    "conversation.jot conversation.finish conversation.set_block conversation.recall conversation.context",
    ("review",): "quarantined approve reject rectify",
    ("analyst",): "cypher sparql export",
    ("erase",): "plan_erasure erase verify",
}

_TENANT_WIDE: dict[tuple[Role, ...], str] = {
    # An import's report tells which names are suppressed, and some files name their own scopes.
    ("write",): "import_file import_exported_csv import_rdf import_chat import_mem0 import_mcp_memory index",
    ("review",): "set_corroborators consolidate set_auto_consolidation",
    ("analyst",): "check audit_log audit_head verify_audit audit_retention usage tune",
    # `work` runs expiry too.
    ("erase",): "erase_many scrub receipts replay unsuppress access access_page recipients restrict unrestrict "
    "restrictions require_labels set_audit_retention set_minimisation set_forgetting plan_expiry expire work",
}

RULES = {
    method: Rule(roles, tenant_wide)
    for tenant_wide, table in ((False, _IN_THE_VIEW), (True, _TENANT_WIDE))
    for roles, methods in table.items()
    for method in methods.split()
}
