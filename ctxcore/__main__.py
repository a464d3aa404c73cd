"""`python -m ctxcore`, and the file that the `ctxcore` launcher and the hook run by its path."""

import os
import sys

if __name__ == "__main__":
    if not __package__:
        # Python put this file's folder first. The package is found from the one above it.
        package = os.path.dirname(os.path.realpath(__file__))
        sys.path = [os.path.dirname(package), *(path for path in sys.path if path != package)]
    from ctxcore import private_packages

    private_packages.activate()
    from ctxcore.cli.main import start

    start()
