"""Get verdicts for the AI checks: from the cache, and under --deep from a model. Only client.py loads the SDK."""
