"""Figures as tables, JSON, CSV and a page."""
