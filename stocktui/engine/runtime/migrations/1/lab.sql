CREATE TABLE chosen_models (
    symbol TEXT PRIMARY KEY,
    model TEXT NOT NULL
) WITHOUT ROWID;

-- Finished fits of a comparison. The key is a digest of the recipe and the bars; the outcome is MessagePack.
CREATE TABLE fits (
    key TEXT PRIMARY KEY,
    outcome BLOB NOT NULL
);
