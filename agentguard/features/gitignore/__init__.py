"""What a .gitignore must hide, and its repair."""

from agentguard.engine.feature import Feature

FEATURE = Feature(borrows=("S",))
