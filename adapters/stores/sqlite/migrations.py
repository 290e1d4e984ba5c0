"""Brings the tables of an earlier format up to the current one. The engine then upgrades each tenant's rows."""

import logging

import apsw

from whilom.engine.model.records import FORMAT

_FROM_1 = (
    """ALTER TABLE tenants ADD format INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE tenants ADD has_scopes INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tenants ADD has_variants INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tenants ADD has_private INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tenants ADD declared TEXT NOT NULL DEFAULT '';
    ALTER TABLE names ADD varied INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE records ADD utc_offset INTEGER; ALTER TABLE records ADD quote TEXT;
    ALTER TABLE records ADD withheld TEXT; ALTER TABLE records ADD audience TEXT;
    ALTER TABLE records ADD by_model INTEGER""",
    """CREATE INDEX records_scope ON records (tenant, scope);
    DROP INDEX records_restricted; CREATE INDEX records_restricted ON records (tenant, scope) WHERE restricted;
    CREATE INDEX records_untrusted ON records (tenant, scope) WHERE trust = 0""",
    """DROP INDEX claims_object; DROP INDEX claims_predicate;
    CREATE INDEX claims_object ON records (tenant, object_key, scope, subject_key, predicate_key, horizon)
        WHERE kind = 'claim';
    CREATE INDEX claims_predicate ON records (tenant, predicate_key, scope, subject_key) WHERE kind = 'claim'""",
    """CREATE INDEX claims_scope ON records (tenant, scope, subject_key, predicate_key) WHERE kind = 'claim';
    CREATE INDEX claims_private ON records (tenant, subject_key, predicate_key)
        WHERE kind = 'claim' AND audience IS NOT NULL""",
    """DROP INDEX edges_object; DROP INDEX edges_predicate; ALTER TABLE edges RENAME TO old_edges;
    CREATE TABLE edges (
        tenant INTEGER NOT NULL, subject_key TEXT NOT NULL, predicate_key TEXT NOT NULL,
        valid_from INTEGER NOT NULL, object_key TEXT NOT NULL, scope TEXT NOT NULL, valid_to INTEGER NOT NULL,
        subject TEXT NOT NULL, predicate TEXT NOT NULL, object TEXT NOT NULL, trust INTEGER NOT NULL,
        contested INTEGER NOT NULL, claims TEXT NOT NULL, details TEXT,
        PRIMARY KEY (tenant, subject_key, predicate_key, scope, valid_to, object_key, valid_from)
    ) WITHOUT ROWID;
    INSERT INTO edges SELECT *, NULL FROM old_edges; DROP TABLE old_edges""",
    """CREATE INDEX edges_object ON edges (tenant, object_key, scope, subject_key, predicate_key, valid_to);
    CREATE INDEX edges_predicate ON edges (tenant, predicate_key, scope, subject_key);
    CREATE INDEX edges_scope ON edges (tenant, scope, subject_key, predicate_key)""",
)
_STEPS = {1: _FROM_1}


def run(db: apsw.Connection) -> None:
    """Call it in one transaction, so that an interrupted migration leaves the file as it was."""
    steps = [
        step for version in range(max(1, db.execute("PRAGMA user_version").get), FORMAT) for step in _STEPS[version]
    ]
    for number, step in enumerate(steps, 1):
        logging.getLogger("whilom.upgrade").info("Upgrading the store: tables, step %d of %d.", number, len(steps))
        db.execute(step)
    db.execute(f"PRAGMA user_version = {FORMAT}")
