"""What each method of `Memory` asks of a grant. A method that is not here is refused to every grant."""

from typing import Literal, NamedTuple

Role = Literal["read", "write", "review", "analyst", "erase"]


class Rule(NamedTuple):
    role: Role
    tenant_wide: bool
    """It looks past the view, so only a grant for every scope may call it."""


_IN_THE_VIEW: dict[Role, str] = {
    "read": "facts iter_facts page_facts history changes neighbours shortest_path why claims record records recall "
    "required_labels page_records entities",
    "write": "remember note procedure set add end correct retract alias batch",
    "review": "rectify",
    "analyst": "cypher sparql export",
    "erase": "plan_erasure erase",
}

_TENANT_WIDE: dict[Role, str] = {
    # An import's report tells which names are suppressed, and some files name their own scopes.
    "write": "import_file import_exported_csv import_rdf import_chat import_mem0 import_mcp_memory index",
    "analyst": "check audit_log audit_head verify_audit audit_retention",
    "erase": "erase_many scrub verify receipts replay unsuppress access access_page recipients restrict unrestrict "
    "restrictions require_labels set_audit_retention",
}

RULES = {
    method: Rule(role, tenant_wide)
    for tenant_wide, table in ((False, _IN_THE_VIEW), (True, _TENANT_WIDE))
    for role, methods in table.items()
    for method in methods.split()
}
