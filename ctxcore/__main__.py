"""`python -m ctxcore`."""

import sys

from ctxcore.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
