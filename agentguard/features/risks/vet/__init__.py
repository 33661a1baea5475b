"""`agentguard vet`: what a stranger's skill, plugin or server would do once it is installed."""
