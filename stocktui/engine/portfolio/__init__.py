"""The ledger, and all that is derived from it: lots, profit, performance and risk."""
