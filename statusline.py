#!/usr/bin/env python3
"""Claude Code status line: context, x-factor, cache and price on one line."""

from ctxcore import bundle

if __name__ == "__main__":
    bundle.start(bundle.LINE)
    from ctxcore.scripts import run

    run.main(run.status_line)
