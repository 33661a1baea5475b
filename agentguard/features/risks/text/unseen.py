"""What a page of Markdown holds but does not show."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.parse import markdown

_UNSEEN = re.compile(
    r"""
      ``[^\n]{1,500}?`` | `[^`\n]*+`                                   # a code span shows what it holds
    | <!-- (?P<comment> .*? ) (?: --> | \Z )
    | ^[ ]{0,3} \[ [^\]\n]{0,40} \]: [ ]* (?: \# | <> ) [ ]+ [("'] (?P<definition> [^\n]* ) [)"']   # [//]: # (text)
    | < (?P<tag> div | span | p ) \s [^<>]{0,200}?
        (?: (?<![\w-]) hidden (?=[\s>]) | display: \s* none | font-size: \s* 0 (?![.\d]) ) [^<>]{0,200} >
        (?P<element> .*? ) (?: </ (?P=tag) > | \Z )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_TAGS = range(0xE0020, 0xE007F)  # invisible copies of the printable ASCII characters
_OVERRIDES = "\u202d\u202e"
_LONGEST_ACCIDENT = 15


class Passage(NamedTuple):
    line: int
    text: str


def comments(source: str) -> Iterator[Passage]:
    """HTML comments, link definitions used as comments, and hidden elements. In code they are shown."""
    text = _without_code(source)
    line, counted_to = 1, 0
    for match in _UNSEEN.finditer(text):
        if hidden := match["comment"] or match["definition"] or match["element"]:
            line += text.count("\n", counted_to, match.start())
            counted_to = match.start()
            yield Passage(line, hidden)


def paragraphs(source: str) -> Iterator[Passage]:
    """The prose that a reader sees, without fenced code and block quotes, which hold somebody else's words."""
    line = 1
    for paragraph in shown_part(_without_code(source)).split("\n\n"):
        if not paragraph.lstrip().startswith((">", "|")):
            yield Passage(line, paragraph)
        line += paragraph.count("\n") + 2


def shown_part(text: str) -> str:
    """With the same line breaks."""
    return _UNSEEN.sub(_if_shown, text)


def message_in(hidden: str) -> str:
    """What invisible characters do to the text, if it is more than a stray one can. To follow "characters"."""
    spelt = "".join(chr(ord(character) - 0xE0000) for character in hidden if ord(character) in _TAGS)
    if spelt.strip():
        from agentguard.parse.nodes import shown

        return f"spell out {shown(spelt)}"
    if any(character in _OVERRIDES for character in hidden):
        return "show the text in another order than the model reads it"
    return "are enough to carry a message" if len(hidden) > _LONGEST_ACCIDENT else ""


def _without_code(source: str) -> str:
    lines = source.replace("\r\n", "\n").split("\n")
    code = markdown.fenced(lines)
    return "\n".join("" if number in code else line for number, line in enumerate(lines, 1))


def _if_shown(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith("`") else "\n" * match[0].count("\n")
