"""The doctor: this clone's set-up, and the services that the repository declares."""
