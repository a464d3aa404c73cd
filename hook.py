#!/usr/bin/env python3
"""Claude Code hook: warns once per step, on a resume and on a cold return. Answers the mod."""

import sys

from ctxcore import bundle

if __name__ == "__main__":
    bundle.start(bundle.MOD if sys.argv[1:] == ["mod"] else bundle.HOOK)
    from ctxcore.scripts import run

    run.main(run.hook)
