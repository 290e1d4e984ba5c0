"""Reads: as-of, history, changes, traversal and why."""
