-- Imported bars are the user's own, so they get a table apart from the cache of fetched ones.
-- The bars stay last in both: a column after them could be reached only by reading them.
CREATE TABLE imports (
    symbol TEXT PRIMARY KEY,
    interval TEXT NOT NULL,
    provisional INTEGER NOT NULL,  -- It holds the name only until a source turns out to list it.
    quote TEXT NOT NULL,  -- JSON: the last close, with the currency that the user gave.
    outline TEXT NOT NULL,  -- JSON: all that is known of the series but its bars.
    checksum INTEGER NOT NULL,  -- CRC-32 of the bars.
    bars BLOB NOT NULL
);

CREATE TABLE fetched_series (
    symbol TEXT NOT NULL,
    interval TEXT NOT NULL,
    outline TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    bars BLOB NOT NULL,
    PRIMARY KEY (symbol, interval)
);

CREATE TEMP VIEW fetched_from AS SELECT iif(count(*), 'sample', 'Yahoo') FROM memos WHERE key = 'sample';

CREATE TEMP VIEW outlined AS
SELECT symbol, interval, imported, bars, json_object(
    'source', iif(imported, 'file', (SELECT * FROM fetched_from)),
    'updated', strftime('%Y-%m-%dT%H:%M:%fZ', updated, 'unixepoch'),
    'unfinished', json(iif(unfinished, 'true', 'false')),
    'recent', json(iif(json_valid(recent), recent, '[]'))
) AS outline
FROM series WHERE typeof(bars) = 'blob';

DELETE FROM quotes WHERE NOT json_valid(quote);

INSERT OR REPLACE INTO imports (symbol, interval, provisional, quote, outline, checksum, bars)
SELECT symbol, interval, 0, json_set(json_remove(coalesce(quote, '{}'), '$.exchange'), '$.source', 'file'),
    outline, crc32(bars), bars
FROM outlined LEFT JOIN quotes USING (symbol) WHERE imported;

INSERT INTO fetched_series (symbol, interval, outline, checksum, bars)
SELECT symbol, interval, outline, crc32(bars), bars FROM outlined WHERE NOT imported;

DELETE FROM quotes WHERE symbol IN (SELECT symbol FROM imports);
UPDATE quotes SET quote = json_set(quote, '$.source', (SELECT * FROM fetched_from));

DROP VIEW outlined;
DROP VIEW fetched_from;
DROP TABLE series;
ALTER TABLE fetched_series RENAME TO series;

-- What is known of each split: see `SplitEvent`.
CREATE TABLE split_events (
    symbol TEXT NOT NULL,
    day TEXT NOT NULL,
    ratio REAL NOT NULL,  -- New shares for each old one.
    state TEXT NOT NULL,
    listed INTEGER NOT NULL,
    noticed REAL NOT NULL
);

INSERT INTO split_events (symbol, day, ratio, state, listed, noticed)
SELECT symbol, day, ratio, 'observed', 1, strftime('%s', 'now') + 1 FROM splits;

DROP TABLE splits;
ALTER TABLE split_events RENAME TO splits;
CREATE INDEX splits_by_symbol ON splits (symbol);
