"""Rules for .gitignore."""
