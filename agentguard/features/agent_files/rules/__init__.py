"""Rules for coding agents' files."""
