-- No source gives the history of its headlines, so these cannot be fetched again.
CREATE TABLE headlines (
    id INTEGER PRIMARY KEY,
    symbol TEXT NOT NULL,
    published INTEGER NOT NULL,
    timed INTEGER NOT NULL,  -- 0 if only the day is known.
    first_seen INTEGER NOT NULL,
    title TEXT NOT NULL,
    publisher TEXT,
    url TEXT,
    imported INTEGER NOT NULL,  -- The user's file says which symbol it is about.
    -- The rest is derived, and is worked out again when the scorer or the symbol's names change.
    judge INTEGER,
    relevant INTEGER,
    label TEXT,
    score REAL
);

CREATE INDEX headlines_by_time ON headlines (symbol, published);
