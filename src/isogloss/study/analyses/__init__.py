"""Explanations drawn from held-out scores. Each module's `exhibits` returns nothing where it does not apply."""
