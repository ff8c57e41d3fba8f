-- The scorer has changed, so no old score may show until it has been worked out again.
UPDATE headlines SET judge = NULL, label = NULL, score = NULL WHERE judge IS NOT NULL;

-- A cache of the scores of headlines that are read from a file and not kept.
CREATE TABLE title_scores (
    symbol TEXT NOT NULL,
    digest BLOB NOT NULL,  -- Of the title.
    judge INTEGER NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (symbol, digest)
) WITHOUT ROWID;
