"""The ledger: every request ever seen, kept after its transcript is gone."""
