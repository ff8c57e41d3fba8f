-- The ledger: see `Transaction`. Figures are text, so that they stay exact.
-- With AUTOINCREMENT no id is used twice, so a screen that still shows a removed row cannot remove another.
CREATE TABLE transactions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    day TEXT NOT NULL,
    type TEXT NOT NULL,
    symbol TEXT NOT NULL,
    quantity TEXT,
    price TEXT,
    amount TEXT,
    fee TEXT,
    currency TEXT,
    account TEXT NOT NULL DEFAULT '',
    sequence INTEGER NOT NULL,
    entered REAL,
    priced TEXT,
    original TEXT  -- JSON: the row before it was first edited, by which an import still knows it.
);

INSERT INTO transactions (id, day, type, symbol, quantity, price, currency, sequence)
SELECT id, day, iif(quantity < 0, 'short', 'buy'), symbol, in_full(abs(quantity)), in_full(cost),
    iif(currency = 'GBX', 'GBp', currency), id
FROM lots;

DROP TABLE lots;

-- The listing that a name in the ledger stands for, where that is not the name itself.
CREATE TABLE mapped_symbols (name TEXT PRIMARY KEY, symbol TEXT NOT NULL);

-- The latest changes to the ledger, as JSON, so that any process can undo them.
CREATE TABLE ledger_changes (id INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT NOT NULL, undo TEXT NOT NULL);

ALTER TABLE fired ADD delay INTEGER NOT NULL DEFAULT 0;  -- Minutes by which its quote was late.

-- Fired alerts that have yet to be delivered. If the process that took one ends, another takes it over.
CREATE TABLE undelivered (
    fired INTEGER PRIMARY KEY,  -- Its rowid in `fired`.
    process INTEGER NOT NULL,
    taken REAL NOT NULL
);

-- One row, which open screens watch for other processes' changes.
CREATE TABLE edits (count INTEGER NOT NULL);
INSERT INTO edits (count) VALUES (0);
