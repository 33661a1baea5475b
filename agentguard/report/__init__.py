"""Reports: their formats, and saved ones."""
