"""Bounds on untrusted input, set well above real use. Input past one gets a finding that names it."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 100 * MEGABYTE  # the largest file that GitHub accepts
TEXT_BYTES = 8 * MEGABYTE
SOURCE_BYTES = 2 * MEGABYTE  # for the MCP analyser
YAML_BYTES = 1 * MEGABYTE
NESTING = 100
EXPANDED_NODES = 100_000
SYMLINK_HOPS = 40

# For one archive or database, with all that is nested in it.
ARCHIVE_DEPTH = 4  # a compressed tar counts once
ARCHIVE_MEMBERS = 10_000
UNPACKED_BYTES = 64 * MEGABYTE
UNPACKING_SECONDS = 20  # of processor time, so that a busy machine gives the same verdict
