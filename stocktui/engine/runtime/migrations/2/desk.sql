-- With AUTOINCREMENT no id is used twice, so a screen that still shows a removed lot cannot remove another.
CREATE TABLE numbered_lots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    symbol TEXT NOT NULL,
    quantity REAL NOT NULL,  -- Like the cost, as of `day`. Later splits apply to both.
    cost REAL NOT NULL,
    day TEXT NOT NULL,
    currency TEXT,  -- Of the cost. NULL is the listing's own unit.
    entered REAL,  -- When it was typed, if that was on `day`: a split that already showed then does not apply.
    priced TEXT  -- An earlier day, if its cost is that of the day's quote, which was still the latest.
);

INSERT INTO numbered_lots (id, symbol, quantity, cost, day, currency)
SELECT id, symbol, quantity, cost, day, currency FROM lots;

DROP TABLE lots;
ALTER TABLE numbered_lots RENAME TO lots;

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
