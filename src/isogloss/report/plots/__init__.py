"""Matplotlib figures at a journal's column widths."""
