"""Where bytes come from: git plumbing, and snapshots of the index, a commit or a folder."""
