#!/usr/bin/env python3
"""Claude Code hook: warns once per step, on a resume and on a cold return."""

from ctxcore import scripts

if __name__ == "__main__":
    scripts.main(scripts.hook)
