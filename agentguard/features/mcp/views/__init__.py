"""The scorecard, in each format."""
