"""Recordings, their segments and the tables that describe them."""
