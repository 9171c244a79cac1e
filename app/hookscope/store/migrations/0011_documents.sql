-- What the board sorts, counts and filters by. Each row is derived from deliveries, and can be derived again.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,  -- Its first delivery that counts.
    state INTEGER NOT NULL,
    problems INTEGER NOT NULL,
    sequence INTEGER NOT NULL,  -- A hash of its event types in order, or 0 if it has too many to read.
    events INTEGER NOT NULL,
    started_at INTEGER,
    took INTEGER,
    first_at INTEGER NOT NULL,  -- The earliest and the latest arrival of any delivery.
    last_at INTEGER NOT NULL,
    review_at INTEGER,  -- When it must be derived again, though no delivery has changed.
    revision INTEGER NOT NULL,
    source TEXT NOT NULL,
    vendor TEXT,
    name,  -- A number where it is one, so that it sorts as one.
    document_id TEXT NOT NULL,
    claim TEXT  -- What no other document of the source may have.
);
CREATE UNIQUE INDEX documents_by_id ON documents (document_id, source);
CREATE INDEX documents_by_kind ON documents (problems, state, sequence, source, first_at, last_at);
CREATE INDEX documents_by_claim ON documents (claim, source) WHERE claim IS NOT NULL;
CREATE INDEX documents_to_review ON documents (review_at) WHERE review_at IS NOT NULL;

-- How far each source's deliveries have been read, and a hash of the settings that they were read by.
CREATE TABLE document_progress (source TEXT PRIMARY KEY, stamp TEXT NOT NULL, reached INTEGER NOT NULL);

-- Deliveries whose documents must be derived again. It holds no text, so nothing deleted lingers here.
CREATE TABLE stale_documents (id INTEGER PRIMARY KEY);

-- The field that the user chose to name a source's documents by.
CREATE TABLE document_names (source TEXT PRIMARY KEY, field TEXT NOT NULL);

CREATE TABLE expectations (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, definition TEXT NOT NULL);

-- One row, which counts the writes to the tables above.
CREATE TABLE document_revision (revision INTEGER NOT NULL);
INSERT INTO document_revision VALUES (0);

CREATE TRIGGER document_loses_delivery AFTER DELETE ON deliveries WHEN old.document_id IS NOT NULL BEGIN
    DELETE FROM documents WHERE document_id = old.document_id AND source = old.source;
    DELETE FROM stale_documents WHERE id = old.id;
    INSERT OR IGNORE INTO stale_documents SELECT id FROM deliveries INDEXED BY deliveries_by_document
    WHERE document_id = old.document_id AND source = old.source LIMIT 1;
END;

CREATE TRIGGER document_delivery_moved AFTER UPDATE OF source, document_id, test ON deliveries
WHEN (old.source, old.document_id, old.test) IS NOT (new.source, new.document_id, new.test) BEGIN
    DELETE FROM documents WHERE document_id = old.document_id AND source = old.source;
    INSERT OR IGNORE INTO stale_documents SELECT id FROM deliveries INDEXED BY deliveries_by_document
    WHERE document_id = old.document_id AND source = old.source LIMIT 1;
END;

CREATE TRIGGER document_delivery_edited
AFTER UPDATE OF source, vendor, verdict, answered, event_id, event_type, document_id, order_value, test, flags
ON deliveries WHEN new.document_id IS NOT NULL BEGIN
    INSERT OR IGNORE INTO stale_documents VALUES (new.id);
END;

-- An import's name goes with its last delivery.
CREATE TRIGGER document_source_emptied AFTER UPDATE OF count ON tallies
WHEN new.count = 0 AND NOT EXISTS (SELECT 1 FROM deliveries WHERE source = new.source) BEGIN
    DELETE FROM document_progress WHERE source = new.source;
    DELETE FROM document_names WHERE source = new.source AND source NOT IN (SELECT name FROM sources);
END;

-- A document that shared its claim may now be the only one that has it.
CREATE TRIGGER document_deleted AFTER DELETE ON documents WHEN old.claim IS NOT NULL BEGIN
    UPDATE documents SET review_at = 0
    WHERE id = (SELECT id FROM documents WHERE claim = old.claim AND source = old.source LIMIT 1);
END;

CREATE TRIGGER document_claim_changed AFTER UPDATE OF claim ON documents WHEN old.claim IS NOT new.claim BEGIN
    UPDATE documents SET review_at = 0
    WHERE id = (SELECT id FROM documents WHERE claim = old.claim AND source = old.source LIMIT 1);
END;
