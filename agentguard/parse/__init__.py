"""Bytes to typed values that know their line."""
