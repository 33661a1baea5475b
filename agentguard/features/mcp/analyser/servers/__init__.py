"""From an evaluated package to its servers, with their tools, resources and prompts."""
