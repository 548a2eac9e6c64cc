"""Figures and the one-file HTML page, from result objects."""
