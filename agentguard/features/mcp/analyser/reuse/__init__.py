"""Spare a commit the analysis, where its edits cannot change the result. See docs/mcp-analyser.md."""
