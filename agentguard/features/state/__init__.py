"""STATE.md, the shared record of where a project stands, and its two per-user files."""

from agentguard.engine.feature import Feature, Prefix

FEATURE = Feature(prefixes=(Prefix("ST", "Project state", rank=150),))
