"""The text of Word, PowerPoint, Excel and OpenDocument files, as a reader sees it. Their XML cuts words into pieces."""

import html
import re

from agentguard.parse.archives import Allowance

SHARED_STRINGS = "xl/sharedStrings.xml"
_PROSE = re.compile(
    r"""(?x)
    word/ (?: document | comments | footnotes | endnotes | header | footer ) \d* \.xml
    | ppt/ (?: slides | notesSlides ) / \w+ \.xml
    | xl/ comments \d* \.xml
    """
)
_SHEET = re.compile(r"xl/worksheets/\w+\.xml")
_TAG = re.compile(r"<(?P<name>/?[\w:]*+)(?P<attributes>[^<>]*+)>")
_LINK = re.compile(r'xlink:href="([^"]*)"')
_PARAGRAPH_ENDS = ("/w:p", "/a:p", "/text:p", "/text:h", "/comment")
_LINE_BREAKS = ("w:br", "w:cr", "a:br", "text:line-break")
_CELL_ENDS = ("/w:tc", "/a:tc", "/table:table-cell")
_ROW_ENDS = ("/w:tr", "/a:tr", "/table:table-row")
_SPACES = ("w:tab", "text:tab", "text:s", "/w:instrText")
_LAST_COLUMN = 200  # cells further right are kept, but not lined up under their headings


def is_prose(member: str, content: bytes) -> bool:
    if member == "content.xml":
        return b"<office:document-content" in content[:500]
    return bool(_PROSE.fullmatch(member))


def is_sheet(member: str) -> bool:
    return bool(_SHEET.fullmatch(member))


def prose(content: bytes) -> bytes:
    """A line for each paragraph or table row, with a tab after each cell."""
    text = _TAG.sub(_in_place_of, content.decode(errors="replace").replace("\r", "").replace("\n", ""))
    return html.unescape(text.replace("\n\t", "\t")).encode(errors="replace")


def _in_place_of(tag: re.Match[str]) -> str:
    name = tag["name"]
    if name in _PARAGRAPH_ENDS or name in _LINE_BREAKS or name in _ROW_ENDS:
        return "\n"
    if name in _CELL_ENDS:
        return "\t"
    if name == "text:a" and (link := _LINK.search(tag["attributes"])):
        return f" {link[1]} "
    return " " if name in _SPACES else ""


def shared_strings(content: bytes) -> list[str]:
    """A workbook keeps the text of all its cells in one list."""
    return [_plain(item) for item in content.decode(errors="replace").replace("<si/>", "</si>").split("</si>")]


def sheet(content: bytes, strings: list[str], allowance: Allowance) -> bytes | None:
    """A line for each row, with tabs between its cells. None if that is too large, as when all repeat a long string."""
    lines = []
    for row in content.decode(errors="replace").split("</row>"):
        cells: list[str] = []
        for cell in row.split("<c ")[1:]:
            attributes, _, inner = cell.partition(">")
            cells += [""] * (_column(attributes) - len(cells))
            cells.append(_cell_text(attributes, inner, strings))
        if not allowance.take_bytes(len(cells) + sum(map(len, cells))):
            return None
        lines.append("\t".join(cells))
    return "\n".join(lines).encode(errors="replace")


def _cell_text(attributes: str, inner: str, strings: list[str]) -> str:
    text = _plain(inner.replace("</f>", " "))  # a formula, and then its result
    is_shared = 't="s"' in attributes and text.isdecimal() and len(text) < 10 and int(text) < len(strings)
    return strings[int(text)] if is_shared else text


def _column(attributes: str) -> int:
    """From 0, by a reference such as `r="C7"`. Empty cells are not stored."""
    reference = re.search(r'\br="([A-Z]{1,3})', attributes)
    number = 0
    for letter in reference[1] if reference else "":
        number = number * 26 + ord(letter) - ord("A") + 1
    return min(number - 1, _LAST_COLUMN)


def _plain(markup: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", markup)).split())
