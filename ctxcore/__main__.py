"""`python -m ctxcore`."""

from ctxcore.cli.main import start

if __name__ == "__main__":
    start()
