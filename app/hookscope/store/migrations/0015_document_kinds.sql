-- Running totals, so that the board and the sidebar seldom count documents.
-- The columns are named as in `documents`, so that a filter's SQL tests either table.
CREATE TABLE document_kinds (
    problems INTEGER NOT NULL,
    state INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    source TEXT NOT NULL,
    vendor TEXT,
    total INTEGER NOT NULL
);
CREATE UNIQUE INDEX document_kinds_once
ON document_kinds (problems, state, sequence, traits, source, coalesce(vendor, ''));

INSERT INTO document_kinds
SELECT problems, state, sequence, traits, source, vendor, count(*) FROM documents NOT INDEXED
GROUP BY 1, 2, 3, 4, 5, 6;

CREATE TRIGGER kind_taken AFTER INSERT ON documents BEGIN
    INSERT INTO document_kinds VALUES (new.problems, new.state, new.sequence, new.traits, new.source, new.vendor, 1)
    ON CONFLICT DO UPDATE SET total = total + 1;
END;

CREATE TRIGGER kind_changed AFTER UPDATE OF problems, state, sequence, traits, source, vendor ON documents BEGIN
    INSERT INTO document_kinds VALUES (new.problems, new.state, new.sequence, new.traits, new.source, new.vendor, 1)
    ON CONFLICT DO UPDATE SET total = total + 1;
    UPDATE document_kinds SET total = total - 1
    WHERE (problems, state, sequence, traits, source, vendor)
    IS (old.problems, old.state, old.sequence, old.traits, old.source, old.vendor);
END;

CREATE TRIGGER kind_given_up AFTER DELETE ON documents BEGIN
    UPDATE document_kinds SET total = total - 1
    WHERE (problems, state, sequence, traits, source, vendor)
    IS (old.problems, old.state, old.sequence, old.traits, old.source, old.vendor);
END;

-- A kind goes with its last document, so that no deleted name lingers.
CREATE TRIGGER kind_emptied AFTER UPDATE ON document_kinds WHEN new.total = 0 BEGIN
    DELETE FROM document_kinds WHERE rowid = new.rowid;
END;
