"""Edits as values, the one atomic write, and the cache that commits keep."""
