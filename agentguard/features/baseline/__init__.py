"""Accepting findings into the baseline, which the engine reads. It has no rules."""
