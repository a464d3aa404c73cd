"""Where the spend went: adds the ledger up into a report."""
