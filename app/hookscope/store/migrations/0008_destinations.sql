-- The handlers that a source forwards to. A removed one stays, so that its forwards keep their history.
CREATE TABLE destinations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    url TEXT NOT NULL,
    filter TEXT NOT NULL DEFAULT '',
    headers TEXT NOT NULL DEFAULT '[]',  -- JSON. A credential's value is the id of a row of `secrets`.
    timeout REAL,
    keep_path INTEGER NOT NULL DEFAULT 0,
    proxy INTEGER NOT NULL DEFAULT 0,
    repeats INTEGER NOT NULL DEFAULT 0,
    unverified INTEGER NOT NULL DEFAULT 0,
    stop_on_failure INTEGER NOT NULL DEFAULT 0,
    secret_id INTEGER,
    key_id TEXT,
    paused INTEGER NOT NULL DEFAULT 0,
    steps INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    after_id INTEGER NOT NULL,  -- Deliveries up to this one came before it did.
    UNIQUE (source, name)
);

-- What each destination's worker has to tell. It is apart, since it changes no setting.
CREATE TABLE destination_activity (
    destination_id INTEGER PRIMARY KEY REFERENCES destinations (id),
    accepted INTEGER NOT NULL DEFAULT 0,
    stalled_on INTEGER,
    stalled_since INTEGER,
    problem TEXT
);

INSERT INTO destinations (source, name, url, after_id)
SELECT name, 'default', forward_url, coalesce(
    (SELECT min(id) - 1 FROM forwards WHERE source = name),
    (SELECT after_id FROM forward_cursors WHERE source = name),
    (SELECT coalesce(max(id), 0) FROM deliveries)
) FROM sources WHERE forward_url IS NOT NULL;
INSERT OR IGNORE INTO destinations (source, name, url, after_id, removed)
SELECT DISTINCT source, 'default', '', 0, 1 FROM forwards;

DROP TRIGGER forward_added;
DROP TRIGGER forward_deleted;
DROP TRIGGER forwarding_source_added;
DROP TRIGGER forwarding_switched;
DROP TRIGGER forwarding_source_deleted;
DROP INDEX forwards_by_state;
ALTER TABLE forwards RENAME TO old_forwards;

-- Where each delivery stands with each destination. The rows whose state is 'due' are the queue.
CREATE TABLE forwards (
    id INTEGER NOT NULL REFERENCES deliveries (id) ON DELETE CASCADE,
    destination_id INTEGER NOT NULL,
    state TEXT NOT NULL,
    requested INTEGER NOT NULL DEFAULT 0,  -- The user queued it, so no rule holds it back.
    PRIMARY KEY (id, destination_id)
) WITHOUT ROWID;
INSERT INTO forwards (id, destination_id, state)
SELECT old_forwards.id, destinations.id, state FROM old_forwards CROSS JOIN destinations USING (source);
-- These had arrived, but had not been queued yet.
INSERT OR IGNORE INTO forwards (id, destination_id, state)
SELECT deliveries.id, destinations.id, 'due' FROM forward_cursors
CROSS JOIN destinations USING (source) CROSS JOIN sources ON sources.name = destinations.source
CROSS JOIN deliveries ON deliveries.source = destinations.source AND deliveries.id > forward_cursors.after_id
WHERE +verdict = 'verified' OR +verdict = 'unverified' AND forward_unverified;
CREATE INDEX forwards_by_state ON forwards (state, destination_id);

INSERT INTO destination_activity (destination_id, accepted)
SELECT id, (SELECT count(*) FROM forwards WHERE state = 'accepted' AND destination_id = destinations.id)
FROM destinations;

DROP TABLE old_forwards;
DROP TABLE forward_cursors;
ALTER TABLE sources DROP COLUMN forward_url;
ALTER TABLE replies ADD COLUMN destination_id INTEGER;
ALTER TABLE replies ADD COLUMN resigning TEXT;
-- A case file's replies name its author's URLs, which must never be offered as the place to send to.
ALTER TABLE replies ADD COLUMN from_file INTEGER NOT NULL DEFAULT 0;
UPDATE replies SET from_file = 1 WHERE manner != 'forwarded' AND delivery_id IN (SELECT id FROM imported);

-- A delivery is queued in the commit that logs it or verifies it, whichever process makes that commit.
CREATE TRIGGER delivery_queued AFTER INSERT ON deliveries
WHEN new.verdict NOT IN ('too_large', 'not_http') BEGIN
    INSERT INTO forwards (id, destination_id, state)
    SELECT new.id, id, 'due' FROM destinations WHERE source = new.source AND NOT removed AND (
        new.verdict = 'verified' OR unverified
        OR new.verdict = 'unverified' AND (SELECT forward_unverified FROM sources WHERE name = new.source)
    );
END;

CREATE TRIGGER delivery_queued_late AFTER UPDATE OF verdict ON deliveries
WHEN new.verdict = 'verified' AND old.verdict != 'verified' BEGIN
    INSERT INTO forwards (id, destination_id, state)
    SELECT new.id, id, 'due' FROM destinations WHERE source = new.source AND NOT removed AND after_id < new.id
    ON CONFLICT (id, destination_id) DO UPDATE SET state = 'due'
    WHERE state IN ('failed', 'filtered', 'held_unverified', 'held_repeat');
END;

CREATE TRIGGER forward_edited AFTER UPDATE ON forwards BEGIN UPDATE counters SET replies = replies + 1; END;
CREATE TRIGGER forward_deleted AFTER DELETE ON forwards BEGIN UPDATE counters SET replies = replies + 1; END;
CREATE TRIGGER destination_active AFTER UPDATE ON destination_activity BEGIN
    UPDATE counters SET replies = replies + 1;
END;

CREATE TRIGGER destination_added AFTER INSERT ON destinations BEGIN
    INSERT INTO destination_activity (destination_id) VALUES (new.id);
    UPDATE counters SET settings = settings + 1;
END;
CREATE TRIGGER destination_edited AFTER UPDATE ON destinations BEGIN
    UPDATE counters SET settings = settings + 1;
END;
CREATE TRIGGER destination_removed AFTER UPDATE OF removed ON destinations WHEN new.removed BEGIN
    UPDATE forwards SET state = 'held_removed' WHERE state = 'due' AND destination_id = new.id;
END;
CREATE TRIGGER forwarding_source_deleted AFTER DELETE ON sources BEGIN
    UPDATE destinations SET removed = 1 WHERE source = old.name;
END;
