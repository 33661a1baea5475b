"""Skill contracts: SPEC.md, its drafts and the evidence of a run."""

from agentguard.engine.feature import Feature, Prefix, Reads

FEATURE = Feature(
    prefixes=(Prefix("SP", "Skill contracts", rank=160),),
    reads={"lint": Reads(("SKILL.md", "SPEC.md"))},
)
