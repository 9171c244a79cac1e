-- Where a request holds a secret, as offsets: an export can then mask it without having the secret.
CREATE TABLE secret_spans (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    spans TEXT NOT NULL  -- JSON: pairs of offsets, or null if the body was too large to search.
);

-- Requests from `first_id` up to the next row's were searched for these secrets as they arrived.
CREATE TABLE secret_searches (first_id INTEGER PRIMARY KEY, secret_ids TEXT NOT NULL);

-- The events that Hookscope made up and sent, so that none is taken for a vendor's.
CREATE TABLE own_events (event_id TEXT PRIMARY KEY) WITHOUT ROWID;

-- One row. Deliveries up to this id are older than that record.
CREATE TABLE own_events_start (after_id INTEGER NOT NULL);
INSERT INTO own_events_start SELECT coalesce(max(id), 0) FROM deliveries;
