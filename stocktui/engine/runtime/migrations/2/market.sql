-- A series and a quote say where they came from: a service's name, 'file' or 'sample'.
-- The table is made anew so that the bars stay last: a column after them could be reached only by reading them.
CREATE TABLE sourced_series (
    symbol TEXT NOT NULL,
    interval TEXT NOT NULL,
    source TEXT NOT NULL,
    updated REAL NOT NULL,
    unfinished INTEGER NOT NULL,
    recent TEXT NOT NULL,  -- JSON: the last closes, for sparklines.
    bars BLOB NOT NULL,
    PRIMARY KEY (symbol, interval)
);

CREATE TEMP VIEW fetched_from AS SELECT iif(count(*), 'sample', 'Yahoo') FROM memos WHERE key = 'sample';

INSERT INTO sourced_series
SELECT symbol, interval, iif(imported, 'file', (SELECT * FROM fetched_from)), updated, unfinished, recent, bars
FROM series;

DROP TABLE series;
ALTER TABLE sourced_series RENAME TO series;
CREATE INDEX imported_series ON series (symbol, interval) WHERE source = 'file';

UPDATE quotes SET quote = iif(
    json_extract(quote, '$.exchange') = 'Imported',
    json_set(json_remove(quote, '$.exchange'), '$.source', 'file'),
    json_set(quote, '$.source', (SELECT * FROM fetched_from))
) WHERE json_valid(quote);

DROP VIEW fetched_from;
