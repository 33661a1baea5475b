"""Where a file's bytes become text. Only the secret scanner, which must read anything, has its own way."""

UTF8 = "UTF-8"


def decode(raw: bytes, errors: str = "strict") -> str:
    """The text of a file, without its byte order mark."""
    return raw.decode(_codec(raw), errors)


def decode_for_editing(raw: bytes) -> str:
    """Text that `encode_like` turns back into the same bytes, even the stray ones in a UTF-8 file."""
    return decode(raw, "surrogateescape" if encoding_of(raw) == UTF8 else "strict")


def encode_like(original: bytes, text: str) -> bytes:
    """Edited text, saved the way the file was."""
    return text.encode(_codec(original), "surrogateescape")


def encoding_of(raw: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. Most hosts read only the first, and Windows PowerShell's `>` writes the second."""
    return "-".join(_codec(raw).upper().split("-")[:2])


def _codec(raw: bytes) -> str:
    if raw[:2].isascii() and b"\0" not in raw[:2]:
        return "utf-8"  # nearly every file, so a commit need not import json
    from json import detect_encoding

    return detect_encoding(raw)
