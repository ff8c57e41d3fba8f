-- A row for each expiry that a symbol's options have.
CREATE TABLE option_chains (
    symbol TEXT NOT NULL,
    expiry TEXT NOT NULL,
    listed REAL NOT NULL,  -- When the source last named this expiry.
    chain TEXT,  -- JSON: the last chain with bids, else the last without. NULL until one is fetched.
    PRIMARY KEY (symbol, expiry)
);
