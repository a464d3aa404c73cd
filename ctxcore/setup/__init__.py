"""Puts the two scripts into Claude Code's settings, and takes them out."""
