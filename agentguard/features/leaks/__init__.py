"""Secrets and credential files, in a tree, a commit, a push or history."""
