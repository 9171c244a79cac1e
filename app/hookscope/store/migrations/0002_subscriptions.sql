-- What each source's vendor last said that its subscriptions are, as JSON.
CREATE TABLE listings (
    source TEXT PRIMARY KEY REFERENCES sources (name) ON DELETE CASCADE,
    listed_at INTEGER NOT NULL,
    subscriptions TEXT NOT NULL
);

-- Written before a subscription is asked for, and deleted once the outcome is known.
CREATE TABLE idempotency_keys (
    source TEXT NOT NULL REFERENCES sources (name) ON DELETE CASCADE,
    url TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (source, url)
);

-- Credentials are masked before a call gets here.
CREATE TABLE api_calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL REFERENCES sources (name) ON DELETE CASCADE,
    at INTEGER NOT NULL,
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    request TEXT NOT NULL,
    seconds REAL NOT NULL,
    status INTEGER,
    reply TEXT NOT NULL
);

-- Each URL that has been proved to reach this log, so that subscriptions left on an old one can be found.
CREATE TABLE public_urls (url TEXT PRIMARY KEY);
