"""Rules for the service manifest."""
