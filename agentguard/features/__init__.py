"""Each folder here is a feature, with its own readers, rules, fixes, views and command logic."""
