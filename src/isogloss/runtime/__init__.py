"""Errors, the parallel map, the cache, atomic writes, the model file and progress."""
