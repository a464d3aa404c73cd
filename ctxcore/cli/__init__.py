"""The commands of `python -m ctxcore`, one module each."""
