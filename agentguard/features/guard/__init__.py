"""The guard, which keeps a coding agent from skipping the commit hook."""
