"""STATE.md, the shared record of where a project stands, and its two per-user files."""
