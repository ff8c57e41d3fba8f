-- Each symbol's newest forecast. It can always be made again.
CREATE TABLE latest_forecasts (
    symbol TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,  -- Of the bars, earnings dates and model that it came from.
    glance TEXT NOT NULL,  -- JSON, like the next.
    forecast TEXT NOT NULL
);

-- The live record: only ever added to. Returns, unlike prices, stay right after a split.
CREATE TABLE issued_forecasts (
    source TEXT NOT NULL,
    as_of TEXT NOT NULL,
    model TEXT NOT NULL,
    issued REAL NOT NULL,
    returns BLOB NOT NULL,  -- Log returns as little-endian float32, by horizon from 1 and then by level.
    PRIMARY KEY (source, as_of, model)
);

CREATE TABLE estimates (
    sample TEXT PRIMARY KEY,  -- The kind of model, and a digest of the returns that it was fitted to.
    parameters TEXT NOT NULL  -- JSON
) WITHOUT ROWID;
