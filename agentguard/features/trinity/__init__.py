"""Trinity agents: template.yaml and the files around it."""
