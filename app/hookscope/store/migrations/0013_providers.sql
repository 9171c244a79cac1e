-- A source with no vendor has an empty `vendor`. Its secret settings are rows of `secrets`.
ALTER TABLE sources ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
ALTER TABLE sources ADD COLUMN signed_url TEXT;
ALTER TABLE sources ADD COLUMN event_field TEXT;

ALTER TABLE requests ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN withheld TEXT NOT NULL DEFAULT '';  -- The markers that stand for tokens.

-- The secrets that are test key pairs. No foreign key: what one has signed outlives it.
CREATE TABLE test_keys (secret_id INTEGER PRIMARY KEY);
