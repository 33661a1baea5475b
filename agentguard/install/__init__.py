"""Put agentguard into the hooks of git, of hook runners and of coding agents, and take it out again."""
