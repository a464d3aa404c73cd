"""What it costs to start afresh. The warnings and the replay both price it from here.

The figures are measured on public transcripts; docs/numbers.md has the method.
"""

from __future__ import annotations

from ctxcore.fields import Fields

# What a compaction leaves on top of the floor, where the client does not record it.
TYPICAL_SUMMARY = 11_000
# The output of an ordinary request, for pricing those that re-reading adds.
TYPICAL_OUTPUT = 750


class Penalty(Fields):
    """The model reads again some of what was dropped, and needs more requests to do so."""

    summary_output: int = 0  # tokens that the summary request writes
    reread_tokens: int = 0
    extra_requests: int = 0


COMPACT = Penalty(summary_output=3_500, reread_tokens=10_000, extra_requests=1)
CLEAR = Penalty(reread_tokens=25_000, extra_requests=2)
# The high ends of what was measured.
PESSIMISTIC_COMPACT = Penalty(summary_output=7_000, reread_tokens=18_000, extra_requests=3)
PESSIMISTIC_CLEAR = Penalty(reread_tokens=30_000, extra_requests=3)
# Clearing a cold chat is advised from this size, where it pays at once with room to spare.
CLEAR_WHEN_COLD_FROM = 100_000
