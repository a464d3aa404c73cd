#!/usr/bin/env python3
"""Claude Code status line: context, x-factor, cache and price on one line."""

from ctxcore import bundle

if __name__ == "__main__":
    bundle.use()
    from ctxcore import scripts

    scripts.main(scripts.status_line, fallback="ctxcore failed: run its doctor\n")
