"""Coding agents in GitHub workflows: who can start them, and what they can do."""
