-- Keyring entries whose names do not say which data folder made them. `owner` is null until the log is opened,
-- and then the mark of the folder that is proved to have made the entry, or empty.
CREATE TABLE unmarked_entries (entry TEXT PRIMARY KEY, created_at INTEGER NOT NULL, owner TEXT);
INSERT OR IGNORE INTO unmarked_entries SELECT entry, created_at, NULL FROM secrets WHERE storage = 'keyring';

-- Written before a vendor is asked for a secret, and deleted once the outcome is known.
CREATE TABLE secret_requests (
    token TEXT PRIMARY KEY,
    source TEXT NOT NULL REFERENCES sources (name) ON DELETE CASCADE,
    started_at INTEGER NOT NULL,
    subscription_id TEXT,  -- The subscription that is rotated.
    url TEXT  -- The URL of the subscription that is created.
);

-- API keys that are retired while their source has another vendor, with the vendor and URL that each is for.
CREATE TABLE shelved_keys (
    id INTEGER PRIMARY KEY REFERENCES secrets (id) ON DELETE CASCADE,
    vendor TEXT NOT NULL,
    api_url TEXT
);
