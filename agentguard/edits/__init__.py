"""Edits as values, and the one atomic write."""
