"""The evidence of one run of a skill: its acceptance items, each ticked and proved, and the spec that they came from.

Run files are kept for good. Whatever changes the digest or the wording of an item needs a new FORMAT.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import takewhile
from textwrap import shorten
from typing import NamedTuple

from agentguard.base.errors import UnreadableError
from agentguard.base.model import Finding
from agentguard.features.contracts.acceptance import PROSE, TICK_BOX, claims
from agentguard.features.contracts.spec import ACCEPTANCE, Spec, without_marks
from agentguard.parse.markdown import CODE, FENCE, TEXT
from agentguard.parse.outline import HEADING, Line, outline
from agentguard.parse.text import Text

FORMAT = "agentguard-evidence/1"
_LABEL = r"(?i)(?:evidence|proof|证据)[*_ ]*+[:\uff1a]"
_NO_EVIDENCE = r"""(?ix)
    [\W_]*+ (?: (?:todo|tbd|n/?a|none|pending|待补充|无) [\W_]*+ )?    # nothing, or a word for nothing
  | (?-i: \W*+ TODO\b .* )
"""


class Entry(NamedTuple):
    line: int
    ticked: bool
    text: str  # the item and all that was written after it


class Verdict(NamedTuple):
    proved: int
    total: int
    findings: list[Finding]


def acceptance_list(spec: Spec) -> list[str]:
    section = spec.sections.get(ACCEPTANCE)
    return [claim.text for claim in claims(section.body) if claim.form != PROSE] if section else []


def digest(spec: Spec) -> str:
    """The same however the file is saved: its encoding, its line ends and its trailing space do not count."""
    return sha256("\n".join(line.rstrip() for line in spec.text.lines).rstrip().encode()).hexdigest()


def judge_run(run: Text, spec: Spec) -> Verdict:
    lines = outline(run.lines)
    entries, wanted = list(_entries(lines)), acceptance_list(spec)
    head = takewhile(lambda line: not entries or line.number < entries[0].line, lines)
    header = {key: line._replace(text=value.strip()) for line in head for key, value in _header_field(line)}
    if not entries and not header.keys() & {"format", "run id"}:
        raise UnreadableError(run.at(), "not a run file; `agentguard spec evidence gen` writes one")
    findings = list(_untied(run, header, spec))
    items, removed = _paired(wanted, entries)
    if not findings or "spec sha256" not in header:  # against a changed spec, a missing item was not removed
        remedy = "Put the item back as SPEC.md words it, and write the evidence after it."
        findings += [Finding(run.at(), f"an item was removed or reworded: {_short(item)}", remedy) for item in removed]
    unproved = [finding for entry in entries for finding in _unproved(run, entry, items.get(entry, ""))]
    if not entries and not findings:
        findings.append(Finding(run.at(), "the run has no items", "Give SPEC.md an acceptance list."))
    return Verdict(len(entries) - len(unproved), max(len(entries), len(wanted)), findings + unproved)


def _header_field(line: Line) -> Iterator[tuple[str, str]]:
    key, colon, value = without_marks(line.text).partition(":")
    if colon and line.kind == TEXT:
        yield key.lower(), value


def _untied(run: Text, header: dict[str, Line], spec: Spec) -> Iterator[Finding]:
    remedy = "Run `agentguard spec evidence gen`, and record the evidence in the new file."
    if (stated := header.get("format")) and stated.text != FORMAT:
        raise UnreadableError(run.at(stated.number), f"its format is not {FORMAT}; a newer agentguard may read it")
    if not (recorded := header.get("spec sha256")):
        yield Finding(run.at(), "the run has no `spec sha256` line, so nothing shows that SPEC.md is unchanged", remedy)
    elif recorded.text != digest(spec):
        yield Finding(run.at(recorded.number), "SPEC.md has changed since this run", remedy)


def _entries(lines: Sequence[Line]) -> Iterator[Entry]:
    matches = ((index, re.match(TICK_BOX, line.text)) for index, line in enumerate(lines) if line.kind == TEXT)
    boxes = [(index, box) for index, box in matches if box]
    ends = [*(index for index, _ in boxes[1:]), len(lines)]
    for (start, box), end in zip(boxes, ends, strict=False):
        written = " ".join([lines[start].text[box.end() :], *_continuation(lines[start + 1 : end])])
        yield Entry(lines[start].number, box["tick"] in ("x", "X"), " ".join(written.split()))


def _continuation(lines: Sequence[Line]) -> Iterator[str]:
    """What belongs to the item above. A heading or a closing remark does not."""
    after_blank = False
    for line in lines:
        text = without_marks(line.text) if line.kind == TEXT else line.text
        apart = after_blank and line.kind == TEXT and line.text[:1].strip() and not re.match(_LABEL, text.lstrip("*_"))
        if line.kind == HEADING or apart:
            return
        if line.kind in (TEXT, CODE):
            yield text
        after_blank = line.kind not in (CODE, FENCE) and not line.text.strip()


def _paired(wanted: Sequence[str], entries: Sequence[Entry]) -> tuple[dict[Entry, str], list[str]]:
    """The spec's item that each entry starts with, and the items that no entry has."""
    free = sorted(entries, key=lambda entry: entry.text)
    items, removed = {}, []
    for item in sorted(wanted, key=len, reverse=True):  # one item may be the start of another
        index = bisect_left(free, item, key=lambda entry: entry.text)
        if index < len(free) and _starts_with(free[index].text, item):
            items[free.pop(index)] = item
        else:
            removed.append(item)
    return items, removed


def _starts_with(text: str, item: str) -> bool:
    """`under 5` does not start `under 50`."""
    return text.startswith(item) and not re.fullmatch(r"(?a)\w\w", text[len(item) - 1 : len(item) + 1])


def _unproved(run: Text, entry: Entry, item: str) -> Iterator[Finding]:
    """Of an item that the spec lacks, only what follows a label is known to be evidence."""
    added = entry.text[len(item) :] if item else "".join(re.split(_LABEL, entry.text)[1:])
    name = _short(item or re.split(_LABEL, entry.text)[0])
    remedy = "Tick each item that held, and after `Evidence:` give the output, path or count that shows it."
    if not entry.ticked:
        yield Finding(run.at(entry.line), f"not ticked: {name}", remedy)
    elif re.fullmatch(_NO_EVIDENCE, re.sub(_LABEL, "", added)):
        yield Finding(run.at(entry.line), f"ticked without evidence: {name}", remedy)


def _short(text: str) -> str:
    """Cut between words, since part of a secret would escape redaction."""
    return shorten(text[:1000], 300, placeholder=" ...", break_on_hyphens=False)
