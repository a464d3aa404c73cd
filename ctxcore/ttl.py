"""The two lifetimes of Anthropic's prompt cache, in seconds. 0 stands for "not known"."""

FIVE_MINUTES = 300
ONE_HOUR = 3600
BY_NAME = {"5m": FIVE_MINUTES, "1h": ONE_HOUR}
# A cache often outlives its TTL by a few seconds, so for this long nobody can tell.
GRACE = 30
