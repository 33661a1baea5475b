"""A SPEC.md: its six sections, under English or Chinese headings, and the marks of a draft."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from agentguard.parse.markdown import CODE, COMMENT, TEXT
from agentguard.parse.outline import BULLET, HEADING, Line, outline
from agentguard.parse.text import Text

ACCEPTANCE, LIMITS = "Acceptance", "Honest limits"
# How each heading starts. Anything may follow.
SECTIONS = {
    "Purpose": r"purpose\b|目的",
    "Interface": r"interface\b|输入|輸入|接口",
    "Procedure": r"procedure\b|流程|步骤|步驟",
    ACCEPTANCE: r"acceptance\b|验收|驗收",
    "Guards": r"guards\b|护栏|護欄|红线|紅線",
    LIMITS: r"honest\s+limit(?:ation)?s\b|诚实|誠實|[^:\uff1a]{0,40}[局侷]限",
}
_NUMBERING = r"""(?ix)
    [\W_]*+ (?:section\s++|第)?
    (?: \d[\d.]*+ | [一二三四五六] | [ivx]{1,3}(?=[.)]) )?    # Arabic, Chinese or Roman
    [节章]? [\W_]*+
"""
_DRAFT = r"""(?ix)
    (?: ^[\W_]*+ | [·|]\ ?\*{0,2} )                  # the start of a line or of a table cell
    (?:status|状态) [*_ ]*+ [:\uff1a|] [*_` ]*+
    (?:active\ ?\|\ ?)? (?:draft\b|草稿)             # "ACTIVE | DRAFT" is a choice not yet made
  | (?-i: (?:^[\W_]*+|[(\[]) DRAFT\b )               # the bare word, in capitals
"""
# A marker stands in the place of text. "No TODO comments remain" and TODO.md only speak of one.
_TODO = r"""(?x)
    (?: ^ | [:\uff1a(\[|] | \.\  ) [ *_]{0,4}        # where a value or a sentence starts
    (?:TODO|TBD|待填写|待补充)\b
    (?! \.\w | \s(?:list|item|comment|marker|file)s?\b )
  | (?<![`\"]) \bTODO[:\uff1a]
"""


class Section(NamedTuple):
    line: int
    body: list[Line]

    @property
    def content(self) -> str:
        """What the section says, without headings, comments or list marks."""
        lines = (without_marks(line.text) for line in self.body if line.kind in (TEXT, CODE))
        return "\n".join(line for line in lines if re.search(r"\w", line))


class Spec:
    def __init__(self, text: Text) -> None:
        self.text = text
        self._lines = outline(text.lines)

    @cached_property
    def sections(self) -> dict[str, Section]:
        """Those found at the heading level that has the most of them, level 2 if there is a tie."""
        levels = sorted({line.level for line in self._lines if line.level}, key=lambda level: (level != 2, level))
        return max((_sections_at(level, self._lines) for level in levels), key=len, default={})

    @cached_property
    def draft_line(self) -> int:
        """The line that gives the status as DRAFT, or 0. In a section, only a quoted `Status:` line counts."""
        bodies = (line for section in self.sections.values() for line in section.body)
        inside = {line.number for line in bodies if not line.text.startswith("> Status:")}
        outside = (line for line in self._lines if line.number not in inside and line.kind not in (CODE, COMMENT))
        return next((line.number for line in outside if re.search(_DRAFT, line.text)), 0)

    @cached_property
    def todo_lines(self) -> list[int]:
        return [line.number for line in self._lines if line.kind != COMMENT and is_todo(without_marks(line.text))]

    @property
    def is_draft(self) -> bool:
        return bool(self.draft_line or self.todo_lines)


def is_todo(text: str) -> bool:
    return ("TODO" in text or "TBD" in text or "待" in text) and bool(re.search(_TODO, text))


def without_marks(text: str) -> str:
    """A line without its quote mark, bullet, checkbox and trailing comment."""
    marks = re.match(rf"[ \t>]*+(?:{BULLET}(?:\[[ xX]?\](?!\())?)?", text)
    text = text[marks.end() if marks else 0 :].strip()
    return text.rpartition("<!--")[0].rstrip() if text.endswith("-->") and "<!--" in text else text


def section_named(heading: str) -> str:
    numbering = re.match(_NUMBERING, heading)
    words = heading[numbering.end() if numbering else 0 :].replace("_", " ")
    # With re.ASCII a Chinese character ends an English word.
    return next((name for name, start in SECTIONS.items() if re.match(start, words, re.IGNORECASE | re.ASCII)), "")


def _sections_at(level: int, lines: Sequence[Line]) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    current = None
    for line in lines:
        if line.kind == HEADING and line.level <= level:
            name = section_named(line.text) if line.level == level else ""
            current = sections.setdefault(name, Section(line.number, [])) if name else None
        elif current:
            current.body.append(line)
    return sections
