CREATE TABLE quotes (
    symbol TEXT PRIMARY KEY,
    quote TEXT NOT NULL  -- JSON
) WITHOUT ROWID;

-- A series is always read whole, and one blob reads fifty times faster than a row a bar.
CREATE TABLE series (
    symbol TEXT NOT NULL,
    interval TEXT NOT NULL,
    imported INTEGER NOT NULL,  -- From the user's file: never fetched over.
    updated REAL NOT NULL,
    unfinished INTEGER NOT NULL,
    recent TEXT NOT NULL,  -- JSON: the last closes, for sparklines.
    bars BLOB NOT NULL,
    PRIMARY KEY (symbol, interval)
);

CREATE INDEX imported_series ON series (symbol, interval) WHERE imported;

CREATE TABLE splits (
    symbol TEXT NOT NULL,
    day TEXT NOT NULL,
    ratio REAL NOT NULL,  -- New shares for each old one.
    PRIMARY KEY (symbol, day)
) WITHOUT ROWID;

CREATE TABLE earnings (
    symbol TEXT NOT NULL,
    time REAL NOT NULL,
    estimated INTEGER NOT NULL,
    PRIMARY KEY (symbol, time)
) WITHOUT ROWID;

CREATE TABLE watchlists (
    name TEXT PRIMARY KEY,
    list TEXT NOT NULL  -- JSON
);

-- Small things to remember between runs, as JSON.
CREATE TABLE memos (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
