"""What a .gitignore must hide, and its repair."""
