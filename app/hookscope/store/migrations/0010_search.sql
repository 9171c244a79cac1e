-- The search index has a part for each 65,536 ids, with tables of its own that the indexer creates.
CREATE TABLE search_parts (
    part INTEGER PRIMARY KEY,
    next_id INTEGER NOT NULL,  -- The first id that it has not reached.
    version TEXT  -- Of the code that built it, or NULL once it is out of date.
);

-- The indexed deliveries whose text must be decoded before it is searched. LIKE is enough for the others.
CREATE TABLE search_encoded (id INTEGER PRIMARY KEY);

CREATE TRIGGER search_outdated_by_deletion AFTER DELETE ON deliveries BEGIN
    UPDATE search_parts SET version = NULL WHERE part = old.id >> 16 AND old.id < next_id AND version NOTNULL;
END;

CREATE TRIGGER search_outdated_by_edit AFTER UPDATE OF document_id, event_id ON deliveries
WHEN new.document_id IS NOT old.document_id OR new.event_id IS NOT old.event_id BEGIN
    UPDATE search_parts SET version = NULL WHERE part = old.id >> 16 AND old.id < next_id AND version NOTNULL;
END;

-- A secret that is given later can restore a pasted body.
CREATE TRIGGER search_outdated_by_restoring AFTER UPDATE OF headers, body ON requests BEGIN
    UPDATE search_parts SET version = NULL WHERE part = old.id >> 16 AND old.id < next_id AND version NOTNULL;
END;

CREATE TABLE saved_filters (name TEXT PRIMARY KEY COLLATE NOCASE, filter TEXT NOT NULL);

-- The columns of the list of deliveries, from left to right. With no rows, it has the usual ones.
CREATE TABLE list_columns (
    position INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    hidden INTEGER NOT NULL,
    width INTEGER
);

CREATE TRIGGER filter_saved AFTER INSERT ON saved_filters BEGIN UPDATE counters SET settings = settings + 1; END;
CREATE TRIGGER filter_removed AFTER DELETE ON saved_filters BEGIN UPDATE counters SET settings = settings + 1; END;
