#!/usr/bin/env python3
"""Claude Code hook: warns once per step, on a resume and on a cold return."""

from ctxcore import bundle

if __name__ == "__main__":
    bundle.use()
    from ctxcore.scripts import run

    run.main(run.hook)
