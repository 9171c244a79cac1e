-- A named period, of one source or import or of them all. `until` is the first millisecond after it.
CREATE TABLE runs (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL,
    only_source TEXT
);

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    UPDATE counters SET settings = settings + 1, edits = edits + 1;
END;
CREATE TRIGGER run_edited AFTER UPDATE ON runs BEGIN
    UPDATE counters SET settings = settings + 1, edits = edits + 1;
END;
CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN
    UPDATE counters SET settings = settings + 1, edits = edits + 1;
END;

-- It comes before the update, since the old name may be left empty by it.
CREATE TRIGGER run_follows_import BEFORE UPDATE OF source ON deliveries
WHEN old.source != new.source AND old.source GLOB 'import/*' BEGIN
    UPDATE runs SET only_source = new.source WHERE only_source = old.source;
END;

-- A later import may take the name.
CREATE TRIGGER run_goes_with_import AFTER UPDATE OF count ON tallies
WHEN new.count = 0 AND new.source GLOB 'import/*'
AND NOT EXISTS (SELECT 1 FROM deliveries WHERE source = new.source) BEGIN
    DELETE FROM runs WHERE only_source = new.source;
END;

-- The verdict that a delivery got on arrival, once it has another. This cannot be derived again.
CREATE TABLE first_verdicts (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    first_verdict TEXT NOT NULL,
    secret_added_at INTEGER  -- When the secret that verified it was added, if that was after it arrived.
);

CREATE TRIGGER verdict_changed AFTER UPDATE OF verdict ON deliveries WHEN new.verdict != old.verdict BEGIN
    INSERT INTO first_verdicts VALUES (new.id, old.verdict, (
        SELECT created_at FROM secrets
        WHERE id = new.secret_id AND created_at >= new.received_at AND new.verdict = 'verified'
    )) ON CONFLICT (id) DO UPDATE SET secret_added_at = excluded.secret_added_at;
END;

-- The rest is derived: a summary of each block of 256 ids. A block that has none is read from `deliveries`.
CREATE TABLE traffic_blocks (
    block INTEGER PRIMARY KEY,
    first_at INTEGER,
    last_at INTEGER,
    failures BLOB NOT NULL  -- MessagePack: see store/failure_streaks.py.
);

-- The columns are named as in `deliveries`, so that a filter's SQL tests either table.
CREATE TABLE traffic_counts (
    block INTEGER NOT NULL REFERENCES traffic_blocks (block) ON DELETE CASCADE,
    source TEXT NOT NULL,
    vendor TEXT,
    event_type TEXT,
    method TEXT NOT NULL,
    status INTEGER,
    verdict TEXT NOT NULL,
    flags INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    count INTEGER NOT NULL,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL
);
CREATE INDEX traffic_counts_by_block ON traffic_counts (block);

CREATE TRIGGER traffic_outdated_by_deletion AFTER DELETE ON deliveries BEGIN
    DELETE FROM traffic_blocks WHERE block = old.id >> 8;
END;

CREATE TRIGGER traffic_outdated_by_edit
AFTER UPDATE OF source, vendor, event_type, status, answered, verdict, flags ON deliveries BEGIN
    DELETE FROM traffic_blocks WHERE block = old.id >> 8;
END;
