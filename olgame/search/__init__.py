"""Searches for the sequence that comes closest to breaking a guarantee."""
