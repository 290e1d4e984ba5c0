-- Times are microseconds since 1970 in UTC. -2^62 is an unknown start and 2^62 an open end.

CREATE TABLE store (scrubs_due INTEGER NOT NULL);
INSERT INTO store VALUES (0);

CREATE TABLE tenants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    seq INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    has_aliases INTEGER NOT NULL,
    has_restrictions INTEGER NOT NULL,
    has_scopes INTEGER NOT NULL,
    has_variants INTEGER NOT NULL,
    audit_seq INTEGER NOT NULL,
    audit_hash TEXT NOT NULL,
    audit_days INTEGER NOT NULL,
    audit_pruned_at INTEGER NOT NULL,
    audit_base TEXT NOT NULL,
    secret TEXT NOT NULL,
    copying INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    vector_writes INTEGER NOT NULL,
    settings TEXT NOT NULL,
    has_private INTEGER NOT NULL,
    declared TEXT NOT NULL,
    format INTEGER NOT NULL
);

CREATE TABLE records (
    n INTEGER PRIMARY KEY,  -- tenant << 40 | seq, which keeps a tenant's rows together and in order
    tenant INTEGER NOT NULL,
    sweeping INTEGER NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    seq INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    scope TEXT NOT NULL,
    trust INTEGER NOT NULL,
    author TEXT,
    origin TEXT,
    session TEXT,
    key TEXT,
    uri TEXT,
    version TEXT,
    metadata TEXT,
    importance REAL,
    text TEXT,
    at INTEGER,
    utc_offset INTEGER,
    quote TEXT,
    withheld TEXT,
    audience TEXT,
    by_model INTEGER,
    target TEXT,
    rectifies TEXT,
    op TEXT,
    subject TEXT,
    predicate TEXT,
    object TEXT,
    replacing TEXT,
    valid_from INTEGER,
    valid_to INTEGER,
    subject_key TEXT NOT NULL,
    predicate_key TEXT NOT NULL,
    object_key TEXT NOT NULL,
    supersedes TEXT,
    sources TEXT,
    about TEXT,
    withdrawn_at INTEGER,
    restricted INTEGER NOT NULL,
    until INTEGER,
    horizon INTEGER,
    released TEXT
);
CREATE UNIQUE INDEX records_id ON records (tenant, id);
CREATE UNIQUE INDEX records_key ON records (tenant, key, scope) WHERE key IS NOT NULL;
CREATE INDEX records_kind ON records (tenant, kind, scope) WHERE kind != 'claim';
CREATE INDEX records_session ON records (tenant, session, scope) WHERE session IS NOT NULL;
CREATE INDEX records_scope ON records (tenant, scope);
CREATE INDEX records_restricted ON records (tenant, scope) WHERE restricted;
CREATE INDEX records_untrusted ON records (tenant, scope) WHERE trust = 0;
CREATE INDEX claims_subject ON records (tenant, subject_key, predicate_key, scope, sweeping, horizon, valid_from)
    WHERE kind = 'claim';
CREATE INDEX claims_object ON records (tenant, object_key, scope, subject_key, predicate_key, horizon)
    WHERE kind = 'claim';
CREATE INDEX claims_predicate ON records (tenant, predicate_key, scope, subject_key) WHERE kind = 'claim';
CREATE INDEX claims_scope ON records (tenant, scope, subject_key, predicate_key) WHERE kind = 'claim';
CREATE INDEX claims_private ON records (tenant, subject_key, predicate_key)
    WHERE kind = 'claim' AND audience IS NOT NULL;

CREATE TABLE lineage (
    parent INTEGER NOT NULL,
    child INTEGER NOT NULL,
    PRIMARY KEY (parent, child)
) WITHOUT ROWID;
CREATE INDEX lineage_child ON lineage (child);

-- The names in a record, but for those that the three indexes on claims already find.
CREATE TABLE about (
    tenant INTEGER NOT NULL,
    key TEXT NOT NULL,
    alias INTEGER NOT NULL,
    scope TEXT NOT NULL,
    n INTEGER NOT NULL,
    PRIMARY KEY (tenant, key, alias, scope, n)
) WITHOUT ROWID;

CREATE TABLE names (
    tenant INTEGER NOT NULL,
    key TEXT NOT NULL,
    spelling TEXT NOT NULL,
    seq INTEGER NOT NULL,
    trusted INTEGER NOT NULL,
    varied INTEGER NOT NULL,
    PRIMARY KEY (tenant, key)
) WITHOUT ROWID;

CREATE TABLE edges (
    tenant INTEGER NOT NULL,
    subject_key TEXT NOT NULL,
    predicate_key TEXT NOT NULL,
    valid_from INTEGER NOT NULL,
    object_key TEXT NOT NULL,
    scope TEXT NOT NULL,
    valid_to INTEGER NOT NULL,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    trust INTEGER NOT NULL,
    contested INTEGER NOT NULL,
    claims TEXT NOT NULL,
    details TEXT,  -- the other fields as a JSON list, unless all have their defaults
    PRIMARY KEY (tenant, subject_key, predicate_key, scope, valid_to, object_key, valid_from)
) WITHOUT ROWID;
CREATE INDEX edges_object ON edges (tenant, object_key, scope, subject_key, predicate_key, valid_to);
CREATE INDEX edges_predicate ON edges (tenant, predicate_key, scope, subject_key);
CREATE INDEX edges_scope ON edges (tenant, scope, subject_key, predicate_key);

-- It keeps its content, so that a row can be deleted whatever Unicode version split its words.
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'ascii', detail = none, columnsize = 0);
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);

-- The words of a tenant's newest records wait here to go in together, since each visit to that index writes five pages.
CREATE TABLE new_words (n INTEGER PRIMARY KEY, terms TEXT NOT NULL);

CREATE TABLE vectors (n INTEGER PRIMARY KEY, vector BLOB NOT NULL);

-- With row ids, since an import's audit entry can be megabytes long, and a search reads the whole of each key it meets.
CREATE TABLE items (
    tenant INTEGER NOT NULL,
    shelf TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (tenant, shelf, key)
);
