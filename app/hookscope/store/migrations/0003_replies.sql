-- What handlers answered to replays and forwards.
CREATE TABLE replies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    delivery_id INTEGER NOT NULL REFERENCES deliveries (id) ON DELETE CASCADE,
    manner TEXT NOT NULL,
    sent_at INTEGER NOT NULL,
    url TEXT NOT NULL,
    seconds REAL NOT NULL,
    status INTEGER,
    error TEXT,
    headers BLOB NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX replies_by_delivery ON replies (delivery_id);
CREATE INDEX replays ON replies (id, delivery_id) WHERE manner != 'forwarded';

-- Causes that cannot be found again, since the secret that proved them is not held here.
CREATE TABLE explanations (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    explanation BLOB NOT NULL  -- JSON.
);

-- For each source that forwards, the last delivery that has been considered. Receiving writes nothing here.
CREATE TABLE forward_cursors (source TEXT PRIMARY KEY, after_id INTEGER NOT NULL);
INSERT INTO forward_cursors
SELECT name, (SELECT coalesce(max(id), 0) FROM deliveries) FROM sources WHERE forward_url IS NOT NULL;

CREATE TABLE forwards (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    source TEXT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX forwards_by_state ON forwards (state, source);

-- One row. Forwards carry this mark, so that one which comes back is known.
CREATE TABLE forward_mark (mark TEXT NOT NULL);
INSERT INTO forward_mark VALUES (lower(hex(randomblob(8))));

ALTER TABLE counters ADD COLUMN replies INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER reply_added AFTER INSERT ON replies BEGIN UPDATE counters SET replies = replies + 1; END;
CREATE TRIGGER forward_added AFTER INSERT ON forwards BEGIN UPDATE counters SET replies = replies + 1; END;
CREATE TRIGGER forward_deleted AFTER DELETE ON forwards BEGIN UPDATE counters SET replies = replies + 1; END;

CREATE TRIGGER explanation_outdated AFTER UPDATE OF verdict ON deliveries WHEN new.verdict != old.verdict BEGIN
    DELETE FROM explanations WHERE id = new.id;
END;

CREATE TRIGGER forwarding_source_added AFTER INSERT ON sources WHEN new.forward_url IS NOT NULL BEGIN
    INSERT INTO forward_cursors SELECT new.name, coalesce(max(id), 0) FROM deliveries;
END;

CREATE TRIGGER forwarding_switched AFTER UPDATE OF forward_url ON sources
WHEN (new.forward_url IS NULL) != (old.forward_url IS NULL) BEGIN
    DELETE FROM forward_cursors WHERE source = old.name;
    DELETE FROM forwards WHERE state = 'due' AND source = old.name;
    INSERT INTO forward_cursors
    SELECT new.name, (SELECT coalesce(max(id), 0) FROM deliveries) WHERE new.forward_url IS NOT NULL;
END;

CREATE TRIGGER forwarding_source_deleted AFTER DELETE ON sources BEGIN
    DELETE FROM forward_cursors WHERE source = old.name;
    DELETE FROM forwards WHERE state = 'due' AND source = old.name;
END;
