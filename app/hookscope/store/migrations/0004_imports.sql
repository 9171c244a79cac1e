-- Where each imported delivery came from, and what its verdict rests on.
CREATE TABLE imported (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    provenance BLOB NOT NULL  -- JSON.
);
