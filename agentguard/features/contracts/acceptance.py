"""The claims in an Acceptance section, and whether a judge could say yes or no to each."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentguard.features.contracts.spec import without_marks
from agentguard.parse.markdown import TEXT
from agentguard.parse.outline import BULLET, HEADING, Line

CHECKBOX, LISTED, PROSE = "checkbox", "listed", "prose"
TICK_BOX = rf"{BULLET}\[(?P<tick>[ xX]?)\](?!\()"

_VAGUE = r"""(?iax)
    \b(?: work(?:s|ed|ing)?\ well | look(?:s|ed|ing)?\ good | user[- ]friendly | high[- ]quality | as[- ]needed )\b
  | (?:效果|运行|工作|表现|体验|质量)(?:良好|很好|不错|好)    # the same five, in Chinese
  | 看起来(?:不错|很好|好) | 用户友好 | 高质量 | 质量高
  | 按需(?!求|加载) | 根据需要 | 视情况 | 酌情
"""
_OPINION = r"""(?iax)
    \b(?:is|are|be|feels?|seems?|looks?|reads?)\ (?:very\ |really\ )?
    (?:good|nice|great|fine|helpful|useful|fast|quick|robust|intuitive|elegant|acceptable|satisfactory)\b
  | \b(?: reasonabl[ey] | appropriately | properly | gracefully | nicely | (?:good|fast|well)\ enough )\b
  | 合理 | 适当 | 尽量 | 美观 | 满意 | 好用
"""
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_DAY_AND_MONTH = r"(?:0?[1-9]|[12]\d|3[01])/(?:0?[1-9]|[12]\d|3[01])\b"
_COUNTED = r"\ ?(?:[条项个篇次]|通过) | \ (?!(?:with|and|or|in|at|for|by|is|was|release|deadline)\b)[a-z]"
# Numbers that measure nothing.
_NO_MEASURE = rf"""(?iax)
    \b\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}\b                      # a full date
  | \b{_MONTH}\.?\ \d\d?\b | \b\d\d?\ {_MONTH}\b               # May 5, 5 May
  | \b20[23]\d\b(?!\ [a-z]+s\b)                                # a year, but not "2024 rows"
  | \d{{1,4}}\ ?[年月日号]
  | \b(?:step|phase|section|version|item)\ \d+ | 第\ ?\d+      # a position
    # 12/25 is a date after a word of time, or with no comparison before it and nothing counted after it. 6/6 never is.
  | (?: \b(?:on|by|before|after|until|due|since|from|dated)\  | [在于至]\ ? ) (?!(\d+)/\1\b) {_DAY_AND_MONTH}
  | (?<![<>=≤≥]) (?<![<>=≤≥]\ ) (?<!least\ ) \b (?!(\d+)/\2\b) {_DAY_AND_MONTH} (?!{_COUNTED})
"""
_MEASURE = r"""(?iax)
    (?<![\w.#-])\d | \bN\ ?/\ ?N\b                             # a number
  | \bexit\ (?:code|status)\b
  | \b(?:must|shall)\ (?:match|equal|return)\b
  | \b(?:matches|equals|identical)\b
  | \bexits?\ (?:with\ )?(?:non-?)?zero\b
  | \bvalid\ (?:JSON|YAML|TOML|XML|CSV)\b
  | \b(?:at\ (?:least|most)|exactly|than|under|within)\ (?:one|two|three|four|five|six|seven|eight|nine|ten)\b
  | (?:\b(?:contains?|returns?|prints?|match)|包含|返回)\ ?(?:the\ \w+\ )?`    # a literal result
  | `\ (?:exists|passes|succeeds|fails)\b
  | 退出码 | 返回码 | 必须(?:匹配|返回) | 等于 | 一致 | (?:超过|少于|多于|至少|最多)[一二两三四五六七八九十百]
"""
_QUOTATION = r'`[^`]*+`|"[^"]*+"|“[^“”]*+”|「[^「」]*+」'


class Claim(NamedTuple):
    """A list item, a table row or a paragraph, on one line."""

    line: int
    text: str
    form: str


class _Open(NamedTuple):
    line: int
    parts: list[str]
    form: str
    indent: int


def claims(body: Sequence[Line]) -> list[Claim]:
    """Plain bullets under an item are part of it, and a checkbox is an item at any depth."""
    found: list[_Open] = []
    open_claim, after_blank = None, False
    for line in _without_table_heads(body):
        if line.kind != TEXT or not re.search(r"\w", line.text):
            open_claim, after_blank = None if line.kind == HEADING else open_claim, True
            continue
        text = line.text.expandtabs(4)
        form, indent = _form(text), len(text) - len(text.lstrip())
        nested = open_claim and open_claim.form != PROSE and indent > open_claim.indent
        if open_claim and form != CHECKBOX and (nested or (form == PROSE and not after_blank)):
            open_claim.parts.append(without_marks(text))
        else:
            if nested and found[-1].form == LISTED:
                found[-1] = found[-1]._replace(form=PROSE)  # it only labels the checkboxes under it
            found.append(open_claim := _Open(line.number, [without_marks(text)], form, indent))
        after_blank = False
    joined = (Claim(claim.line, " ".join(" ".join(claim.parts).split()), claim.form) for claim in found)
    return [claim for claim in joined if claim.text]


def vague_phrase(text: str) -> str:
    """Wording that no outcome could contradict. A phrase in quotes is mentioned, not used."""
    found = re.search(_VAGUE, re.sub(_QUOTATION, " ", text).replace("*", ""))
    return found[0] if found else ""


def why_uncheckable(claim: Claim) -> str:
    if re.search(_MEASURE, re.sub(_NO_MEASURE, " ", claim.text)):
        return ""
    if opinion := re.search(_OPINION, re.sub(_QUOTATION, " ", claim.text)):
        return f'rests on an opinion, "{opinion[0]}", and gives no measure'
    return "" if claim.form == CHECKBOX else "has no checkbox, count, threshold or exact result"


def _form(text: str) -> str:
    if re.match(TICK_BOX, text):
        return CHECKBOX
    return LISTED if re.match(BULLET, text) or text.lstrip().startswith("|") else PROSE


def _without_table_heads(body: Sequence[Line]) -> Iterator[Line]:
    for line, following in zip(body, [*body[1:], None], strict=False):
        if not (following and "|" in following.text and "-" in following.text and not following.text.strip("|-: \t")):
            yield line
