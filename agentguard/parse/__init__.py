"""Bytes to values that know their line: text, YAML, JSON, Markdown and shell."""
