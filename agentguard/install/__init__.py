"""Put agentguard into git's hooks and the hook managers' configs, and take it out again."""
