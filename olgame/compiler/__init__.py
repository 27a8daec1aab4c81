"""Runs plain Python objects in numba. Only `layout` and `code` load without importing numba."""
