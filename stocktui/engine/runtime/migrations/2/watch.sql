ALTER TABLE alerts ADD expression TEXT NOT NULL DEFAULT '';
ALTER TABLE alerts ADD short INTEGER NOT NULL DEFAULT 0;  -- A trailing stop above the price.
ALTER TABLE alerts ADD scope TEXT;  -- In place of a symbol, which is then empty: a list's key, or the holdings.

-- What an alert has seen of each symbol that it is on.
CREATE TABLE alert_states (
    alert INTEGER NOT NULL,
    symbol TEXT NOT NULL,
    state TEXT NOT NULL,  -- JSON: see `AlertState`.
    PRIMARY KEY (alert, symbol)
) WITHOUT ROWID;

INSERT INTO alert_states (alert, symbol, state)
SELECT id, symbol, json_object('crossing', CAST(crossing AS TEXT)) FROM alerts WHERE crossing IS NOT NULL;

ALTER TABLE alerts DROP crossing;
