-- What makes another delivery a repeat of this one, as its profile said when it was verified.
ALTER TABLE deliveries ADD COLUMN id_per_type INTEGER DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN may_differ TEXT DEFAULT '';

-- The deliveries that hold a list of events. Their rows in `deliveries` show the first event.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    path TEXT NOT NULL,  -- The field that holds the list, or '' for an event that came by itself.
    listed INTEGER NOT NULL,
    read INTEGER NOT NULL,
    types INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    repeats INTEGER NOT NULL,
    late INTEGER NOT NULL
);

-- The columns are named as in `deliveries`, so that the flag rules and a filter's SQL read either table.
CREATE TABLE batch_events (
    id INTEGER PRIMARY KEY,  -- The delivery's id << 12, plus the event's place. Links are such ids too.
    source TEXT NOT NULL,
    vendor TEXT,
    verdict TEXT NOT NULL,
    answered INTEGER NOT NULL,
    event_id TEXT,
    event_type TEXT,
    document_id TEXT,
    order_text TEXT,
    order_value,
    test INTEGER NOT NULL,
    id_per_type INTEGER NOT NULL,
    may_differ TEXT NOT NULL,
    digest BLOB NOT NULL,
    flags INTEGER NOT NULL DEFAULT 0,
    first_id INTEGER,
    repeat_of INTEGER,
    late_after INTEGER,
    leads INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX batch_events_by_event ON batch_events (event_id, source, verdict, answered);
CREATE INDEX batch_events_by_document ON batch_events (document_id, source, verdict, leads);

-- Each event of a batch, as the row of `deliveries` that it would have if it had come alone.
CREATE VIEW batched_deliveries AS
SELECT whole.id, event.id AS event_key, event.id & 4095 AS place, received_at, event.source, event.vendor,
    method, size, status, event.answered, ruled, event.verdict, secret_id, event.event_id, event.event_type,
    event.document_id, event.order_text, event.order_value, event.test, event.flags,
    event.first_id >> 12 AS first_id, event.repeat_of >> 12 AS repeat_of, event.late_after >> 12 AS late_after,
    starred, note
FROM batch_events AS event CROSS JOIN deliveries AS whole ON whole.id = event.id >> 12;

CREATE TRIGGER batch_deleted AFTER DELETE ON batches BEGIN
    DELETE FROM batch_events WHERE id BETWEEN old.id << 12 AND (old.id << 12) + 4095;
END;

CREATE TRIGGER batch_edited AFTER UPDATE OF source, answered ON deliveries WHEN new.id IN (SELECT id FROM batches) BEGIN
    UPDATE batch_events SET source = new.source, answered = new.answered
    WHERE id BETWEEN new.id << 12 AND (new.id << 12) + 4095;
END;

CREATE TRIGGER batch_event_deleted AFTER DELETE ON batch_events BEGIN
    INSERT INTO unsettled (source, event_id, document_id) VALUES (old.source, old.event_id, old.document_id);
    DELETE FROM documents WHERE document_id = old.document_id AND source = old.source;
    INSERT OR IGNORE INTO stale_documents SELECT id >> 12 FROM batch_events
    WHERE document_id = old.document_id AND source = old.source LIMIT 1;
    INSERT OR IGNORE INTO stale_documents SELECT id FROM deliveries INDEXED BY deliveries_by_document
    WHERE document_id = old.document_id AND source = old.source LIMIT 1;
END;

CREATE TRIGGER batch_event_edited AFTER UPDATE OF source, answered, flags ON batch_events BEGIN
    DELETE FROM documents WHERE new.source != old.source AND document_id = old.document_id AND source = old.source;
    INSERT OR IGNORE INTO stale_documents VALUES (new.id >> 12);
    UPDATE counters SET edits = edits + 1;
END;

-- A document's id is now the key of its first event that counts, as in `batch_events`. Its `traits` is a hash of
-- the set of kinds of delivery that it has. Few sets occur, so a filter tests each once.
DELETE FROM documents;
DELETE FROM document_progress;
ALTER TABLE documents ADD COLUMN traits INTEGER NOT NULL DEFAULT 0;
DROP INDEX documents_by_kind;
CREATE INDEX documents_by_kind ON documents (problems, state, sequence, source, first_at, last_at, traits);

CREATE TABLE trait_sets (traits INTEGER PRIMARY KEY, documents INTEGER NOT NULL DEFAULT 0);
CREATE TABLE document_traits (
    traits INTEGER NOT NULL REFERENCES trait_sets (traits) ON DELETE CASCADE,
    event_type TEXT,
    method TEXT NOT NULL,
    status INTEGER,
    verdict TEXT NOT NULL,
    flags INTEGER NOT NULL
);
CREATE INDEX document_traits_by_set ON document_traits (traits);

CREATE TRIGGER traits_taken AFTER INSERT ON documents BEGIN
    UPDATE trait_sets SET documents = documents + 1 WHERE traits = new.traits;
END;
CREATE TRIGGER traits_changed AFTER UPDATE OF traits ON documents WHEN new.traits != old.traits BEGIN
    UPDATE trait_sets SET documents = documents + 1 WHERE traits = new.traits;
    UPDATE trait_sets SET documents = documents - 1 WHERE traits = old.traits;
END;
-- A set goes with its last document, so that no deleted text lingers.
CREATE TRIGGER traits_given_up AFTER DELETE ON documents BEGIN
    UPDATE trait_sets SET documents = documents - 1 WHERE traits = old.traits;
    DELETE FROM trait_sets WHERE traits = old.traits AND documents = 0;
END;

-- A document that loses a single delivery may live on in a batch.
CREATE TRIGGER batched_document_deleted AFTER DELETE ON documents BEGIN
    INSERT OR IGNORE INTO stale_documents SELECT id >> 12 FROM batch_events
    WHERE document_id = old.document_id AND source = old.source AND NOT test LIMIT 1;
END;

-- `test` is 2 for a handshake, which is Hookscope's to answer and no handler's.
DROP TRIGGER delivery_queued;
CREATE TRIGGER delivery_queued AFTER INSERT ON deliveries
WHEN new.verdict NOT IN ('too_large', 'not_http') AND new.test != 2 BEGIN
    INSERT INTO forwards (id, destination_id, state)
    SELECT new.id, id, 'due' FROM destinations WHERE source = new.source AND NOT removed AND (
        new.verdict = 'verified' OR unverified
        OR new.verdict = 'unverified' AND (SELECT forward_unverified FROM sources WHERE name = new.source)
    );
END;

DROP TRIGGER delivery_queued_late;
CREATE TRIGGER delivery_queued_late AFTER UPDATE OF verdict ON deliveries
WHEN new.verdict = 'verified' AND old.verdict != 'verified' AND new.test != 2 BEGIN
    INSERT INTO forwards (id, destination_id, state)
    SELECT new.id, id, 'due' FROM destinations WHERE source = new.source AND NOT removed AND after_id < new.id
    ON CONFLICT (id, destination_id) DO UPDATE SET state = 'due'
    WHERE state IN ('failed', 'filtered', 'held_unverified', 'held_repeat');
END;
