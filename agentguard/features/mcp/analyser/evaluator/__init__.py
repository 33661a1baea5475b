"""Evaluation of the lowered form over abstract values. Nothing is executed."""
