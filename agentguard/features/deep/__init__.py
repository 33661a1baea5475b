"""The AI checks. Verdicts come from the cache, and under --deep from a model. Only `client` loads the SDK."""
