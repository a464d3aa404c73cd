"""One chat now: its size, its cache, its price and what is worth saying about it."""
