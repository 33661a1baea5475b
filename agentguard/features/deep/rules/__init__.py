"""The rules that turn a model's verdicts into findings."""
