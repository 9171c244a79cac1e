ALTER TABLE requests ADD COLUMN oddities INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN defect TEXT;  -- Why it is not HTTP. The body then holds its first bytes.

-- Deliveries that repeat an earlier one, signature and all. Whoever captured that one could have sent them.
CREATE TABLE copies (
    id INTEGER PRIMARY KEY REFERENCES deliveries (id) ON DELETE CASCADE,
    source TEXT NOT NULL,
    size INTEGER NOT NULL
);
CREATE TABLE copy_totals (source TEXT PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER copy_added AFTER INSERT ON copies BEGIN
    INSERT INTO copy_totals VALUES (new.source, new.size)
    ON CONFLICT (source) DO UPDATE SET size = size + new.size;
END;

CREATE TRIGGER copy_deleted AFTER DELETE ON copies BEGIN
    UPDATE copy_totals SET size = size - old.size WHERE source = old.source;
END;
