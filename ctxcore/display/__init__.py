"""Turns a reading into text: the line and the warnings, in English or Spanish."""
