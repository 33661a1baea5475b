"""Skill contracts: SPEC.md, its drafts and the evidence of a run."""
