"""Rules for secrets and credential files."""
