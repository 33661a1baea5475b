"""Credential formats as data, the scanner, and redaction."""
