"""Bounds on untrusted input, set well above real use. Input past one gets a finding that names it."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 100 * MEGABYTE  # the largest file that GitHub accepts
TEXT_BYTES = 8 * MEGABYTE
YAML_BYTES = 1 * MEGABYTE
NESTING = 100
EXPANDED_NODES = 100_000
SYMLINK_HOPS = 40
