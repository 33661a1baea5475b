"""Tell, by their first bytes, the files whose content cannot be read as it is stored."""

ZIP, TAR = "a zip archive", "a tar archive"
GZIP, BZIP2, XZ = "gzip data", "bzip2 data", "xz data"
SQLITE, PDF = "a SQLite database", "a PDF document"
ARCHIVES = (ZIP, TAR, GZIP, BZIP2, XZ)  # what `archives.members` opens

_BY_FIRST_BYTES = {
    b"PK\x03\x04": ZIP,
    b"\x1f\x8b\x08": GZIP,
    b"\xfd7zXZ\0": XZ,
    b"SQLite format 3\0": SQLITE,
    b"%PDF-": PDF,
    b"\x37\x7f\x06\x82": "a SQLite write-ahead log",
    b"\x37\x7f\x06\x83": "a SQLite write-ahead log",
    b"\x28\xb5\x2f\xfd": "Zstandard data",
    b"\x04\x22\x4d\x18": "LZ4 data",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"MSCF\0\0\0\0": "a cabinet archive",
    b"PACK\0\0\0\x02": "a git pack",
    b"# v2 git bundle\n": "a git bundle",
    b"# v3 git bundle\n": "a git bundle",
}
_FIRST_BYTES = tuple(_BY_FIRST_BYTES)
_TAR_MARK_AT = 257
_ZIP_END_RECORD = 22  # bytes, when the archive has no comment


def kind_of(content: bytes) -> str:
    """What kind of container this is, or nothing."""
    if content.startswith(_FIRST_BYTES):
        return next(kind for start, kind in _BY_FIRST_BYTES.items() if content.startswith(start))
    if content.startswith(b"BZh") and content.startswith(b"1AY&SY", 4):
        return BZIP2
    if content.startswith((b"ustar\0", b"ustar  \0"), _TAR_MARK_AT):
        return TAR
    # A zip archive is read from its end, so it can follow a launcher, as in .pyz and .crx files.
    return ZIP if content[-_ZIP_END_RECORD:].startswith(b"PK\x05\x06") else ""
