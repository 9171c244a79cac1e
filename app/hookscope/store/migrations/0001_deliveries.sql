CREATE TABLE sources (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    vendor TEXT NOT NULL,
    company_id TEXT,
    environment TEXT,
    document_field TEXT,
    order_field TEXT,
    api_url TEXT,
    forward_url TEXT,
    forward_repeats INTEGER NOT NULL,
    forward_unverified INTEGER NOT NULL,
    sandbox INTEGER NOT NULL
);

-- Labels, key ids and dates. The values are in the keyring.
CREATE TABLE secrets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL REFERENCES sources (name),
    label TEXT NOT NULL,
    storage TEXT NOT NULL,
    entry TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    key_id TEXT,
    subscription_id TEXT,
    retired_at INTEGER
);

-- The bytes are in `requests`, so that a scan of this table reads few pages.
-- `source` is no foreign key: deliveries outlive their source.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    received_at INTEGER NOT NULL,
    source TEXT NOT NULL,
    method TEXT NOT NULL,
    size INTEGER NOT NULL,
    status INTEGER,
    answered INTEGER NOT NULL,
    ruled INTEGER NOT NULL,
    vendor TEXT,
    verdict TEXT NOT NULL,
    secret_id INTEGER,
    event_id TEXT,
    event_type TEXT,
    document_id TEXT,
    order_text TEXT,
    order_value,
    test INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    first_id INTEGER,
    repeat_of INTEGER,
    late_after INTEGER,
    leads INTEGER NOT NULL,  -- It took its document further than any earlier delivery with its verdict.
    starred INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX deliveries_by_event ON deliveries (event_id, source, verdict, answered);
CREATE INDEX deliveries_by_document ON deliveries (document_id, source, verdict, leads);
CREATE INDEX deliveries_by_source ON deliveries (source);
CREATE INDEX deliveries_by_time ON deliveries (received_at);
CREATE INDEX deliveries_by_type ON deliveries (event_type);
CREATE INDEX deliveries_by_verdict ON deliveries (verdict);
CREATE INDEX deliveries_by_flags ON deliveries (flags);
CREATE INDEX deliveries_by_status ON deliveries (status);
CREATE INDEX deliveries_by_vendor ON deliveries (vendor);
CREATE INDEX deliveries_by_odd_method ON deliveries (method) WHERE method != 'POST';
CREATE INDEX deliveries_starred ON deliveries (starred) WHERE starred;
CREATE INDEX deliveries_noted ON deliveries (note) WHERE note > '';
CREATE INDEX deliveries_by_first ON deliveries (first_id) WHERE first_id IS NOT NULL;

CREATE TABLE requests (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    cut INTEGER NOT NULL,
    timed INTEGER NOT NULL,
    lossy INTEGER NOT NULL,
    target BLOB NOT NULL,
    headers BLOB NOT NULL,  -- "Name: value" and CRLF for each, in the order sent.
    body BLOB NOT NULL
);

-- Running totals, so that the sidebar never counts rows.
CREATE TABLE tallies (
    source TEXT NOT NULL,
    verdict TEXT NOT NULL,
    flags INTEGER NOT NULL,
    count INTEGER NOT NULL,
    size INTEGER NOT NULL,
    PRIMARY KEY (source, verdict, flags)
) WITHOUT ROWID;

-- Events and documents whose flags must be worked out again. Kept on disk, so that a crash forgets none.
CREATE TABLE unsettled (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    event_id TEXT,
    document_id TEXT
);

-- One row. Other processes poll it to learn what changed.
CREATE TABLE counters (settings INTEGER NOT NULL, edits INTEGER NOT NULL, refused INTEGER NOT NULL);
INSERT INTO counters VALUES (0, 0, 0);

CREATE TRIGGER delivery_added AFTER INSERT ON deliveries BEGIN
    INSERT INTO tallies VALUES (new.source, new.verdict, new.flags, 1, new.size)
    ON CONFLICT (source, verdict, flags) DO UPDATE SET count = count + 1, size = size + new.size;
END;

CREATE TRIGGER delivery_edited AFTER UPDATE ON deliveries BEGIN
    UPDATE tallies SET count = count - 1, size = size - old.size
    WHERE (source, verdict, flags) = (old.source, old.verdict, old.flags);
    INSERT INTO tallies VALUES (new.source, new.verdict, new.flags, 1, new.size)
    ON CONFLICT (source, verdict, flags) DO UPDATE SET count = count + 1, size = size + new.size;
    UPDATE counters SET edits = edits + 1;
END;

CREATE TRIGGER delivery_judged AFTER UPDATE OF verdict ON deliveries BEGIN
    INSERT INTO unsettled (source, event_id, document_id)
    SELECT old.source, old.event_id, old.document_id UNION SELECT new.source, new.event_id, new.document_id;
END;

CREATE TRIGGER delivery_deleted AFTER DELETE ON deliveries BEGIN
    UPDATE tallies SET count = count - 1, size = size - old.size
    WHERE (source, verdict, flags) = (old.source, old.verdict, old.flags);
    INSERT INTO unsettled (source, event_id, document_id) VALUES (old.source, old.event_id, old.document_id);
    UPDATE counters SET edits = edits + 1;
END;

CREATE TRIGGER source_added AFTER INSERT ON sources BEGIN UPDATE counters SET settings = settings + 1; END;
CREATE TRIGGER source_edited AFTER UPDATE ON sources BEGIN UPDATE counters SET settings = settings + 1; END;
CREATE TRIGGER source_deleted AFTER DELETE ON sources BEGIN UPDATE counters SET settings = settings + 1; END;
CREATE TRIGGER secret_added AFTER INSERT ON secrets BEGIN UPDATE counters SET settings = settings + 1; END;
CREATE TRIGGER secret_edited AFTER UPDATE ON secrets BEGIN UPDATE counters SET settings = settings + 1; END;
CREATE TRIGGER secret_deleted AFTER DELETE ON secrets BEGIN UPDATE counters SET settings = settings + 1; END;
