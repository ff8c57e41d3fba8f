CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    symbol TEXT NOT NULL,
    kind TEXT NOT NULL,
    level REAL NOT NULL,
    priced TEXT NOT NULL,  -- The day whose share prices `level` is in. Later splits apply to it.
    created REAL NOT NULL,
    crossing TEXT  -- What it last fired for, while that still holds.
);

CREATE TABLE fired (
    time REAL NOT NULL,
    symbol TEXT NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    price REAL
);

CREATE TABLE lots (
    id INTEGER PRIMARY KEY,
    symbol TEXT NOT NULL,
    quantity REAL NOT NULL,  -- Like the cost, as of `day`. Later splits apply to both.
    cost REAL NOT NULL,
    day TEXT NOT NULL,
    currency TEXT  -- Of the cost. NULL is the listing's own unit.
);
