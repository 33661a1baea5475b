"""Rules for STATE.md."""
