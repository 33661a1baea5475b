"""The AI checks. Verdicts come from the cache, and under --deep from a model. Only `client` loads the SDK."""

from agentguard.engine.feature import Feature

FEATURE = Feature(is_ai=True, borrows=("A", "C", "D", "I", "K", "P", "T", "X"))
