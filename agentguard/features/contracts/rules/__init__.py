"""Rules for skill contracts."""
