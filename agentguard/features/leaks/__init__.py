"""Secrets and credential files, in a tree, a commit, a push or history."""

from agentguard.engine.feature import Feature, Prefix

FEATURE = Feature(prefixes=(Prefix("SEC", "Credential files and possible secrets", rank=30),), borrows=("S",))
