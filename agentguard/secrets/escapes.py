"""Undo the escapes of JSON, URLs and HTML, and base64, keeping the way back to the bytes in the file."""

import re
from binascii import a2b_base64
from bisect import bisect_left

BACKSLASH = r"""\\{1,8}(?:u00[0-7][0-9a-fA-F]|[nrt"'/_:])"""  # JSON inside JSON doubles the backslashes
_PERCENT = r"%(?:25)?(?i:0[AD]|2[0-9A-F]|3[A-F]|40|[57][B-D])"  # line ends and punctuation, encoded once or twice
_ENTITY = r"&(?:quot|amp|lt|gt|apos|#3[49]|#x2[27]);"
WEB = f"{_PERCENT}|{_ENTITY}|{BACKSLASH}"
_NAMED = {"n": "\n", "r": "\r", "t": "\t", "quot": '"', "amp": "&", "lt": "<", "gt": ">", "apos": "'"}
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_PRINTABLE = bytes(range(32, 127)) + b"\t\r\n"


class Unescaped:
    """Bytes as Latin-1 text, in which an offset counts bytes, with each escape made one character."""

    def __init__(self, raw: bytes, escapes: str) -> None:
        self._places: list[int] = []
        self._saved = [0]
        self.text = raw.decode("latin-1")
        if escapes != BACKSLASH or "\\" in self.text:
            self.text = re.sub(escapes, self._replace, self.text)

    def raw_offset(self, offset: int) -> int:
        return offset + self._saved[bisect_left(self._places, offset)]

    def _replace(self, escape: re.Match[str]) -> str:
        self._places.append(escape.start() - self._saved[-1])
        self._saved.append(self._saved[-1] + len(escape[0]) - 1)
        name = escape[0].strip("\\&;")
        if name.startswith(("%", "u", "#x")):
            return chr(int(name[-2:], 16))
        return chr(int(name[1:])) if name[0] == "#" else _NAMED.get(name, name)


def without_colours(text: str) -> str:
    """Terminal colour codes as spaces, so that offsets stay."""
    return re.sub(r"\x1b\[[\d;]*m", lambda code: " " * len(code[0]), text) if "\x1b" in text else text


def from_base64(encoded: bytes) -> bytes:
    """Decode either alphabet, whatever the padding."""
    digits = encoded.translate(_URL_SAFE, b"= \t\r\n")
    try:
        return a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==")
    except ValueError:
        return b""


def is_text(decoded: bytes) -> bool:
    return bool(decoded) and not decoded.translate(None, _PRINTABLE)
