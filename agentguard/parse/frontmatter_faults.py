"""Where frontmatter does not mean what its author wrote, and the quotes that would settle it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base.decoding import UTF8
from agentguard.base.errors import UnreadableError
from agentguard.base.model import LineEdit, Location
from agentguard.parse.frontmatter import ONE_LINE_FIELD, Frontmatter, quoted
from agentguard.parse.text import Text
from agentguard.parse.yaml_file import parse_yaml

NO_FRONTMATTER = "no frontmatter"  # the fault that every rule about it shares
_PROSE_KEYS = ("description", "when_to_use", "argument-hint")
# `#12` and `the # of rows` are part of the sentence. Any other `# ` is taken for a comment that was meant.
_HASH_IN_PROSE = r"""
    (?<=\S) \ \# (?: [^\s\#] | \#+\  | \ of\b )         # `#12`, `## Title`, `# of`
  | \b (?: the | an? | with | by | and | or ) \ \#\     # `the # sign`
"""
_MOST_FIELDS = 200  # each may cost a run of the parser


class Fault(NamedTuple):
    at: Location
    cause: str
    fix: LineEdit | None = None


class _Field(NamedTuple):
    at: Location
    key: str
    value: str
    wrapped: list[str]  # the indented lines that follow


def why_unrecognised(text: Text, frontmatter: Frontmatter) -> str:
    """Why Claude Code sees no frontmatter in a file that was meant to have some, or nothing."""
    if frontmatter.present:
        return "" if text.encoding == UTF8 else f"the file is saved as {text.encoding}"
    if not re.match(r"\s*+---[ \t]*\n\s*+[a-z_-]+:", text.content):
        return ""
    return "it has no closing `---`" if text.content.startswith("---") else "the opening `---` does not start the file"


def syntax_faults(text: Text, frontmatter: Frontmatter) -> list[Fault]:
    """Why it is not strict YAML: each value that only lacks quotes, or else the first error that quotes cannot fix."""
    if not frontmatter.error:
        return []
    lines = frontmatter.source.split("\n")
    faults = []
    for field in _fields(text, frontmatter):
        if (edit := _quoting(text, field)) and (_cut(field) or _needs_quotes(field, frontmatter.source)):
            lines[edit.line - 2] = edit.new
            faults.append(Fault(field.at, f"the value of {field.key} needs quotes", edit))
    if error := _error_in("\n".join(lines), text.at(2)):
        return [Fault(error.at, error.cause)]
    return faults or [Fault(frontmatter.error.at, frontmatter.error.cause)]


def cuts(text: Text, frontmatter: Frontmatter) -> Iterator[Fault]:
    """Values that lose words without any error."""
    if (offset := frontmatter.source.find("---")) >= 0 and frontmatter.source[offset:].strip("- \t\n"):
        line = frontmatter.source.count("\n", 0, offset) + 2
        lost = "every field is lost" if frontmatter.lost else "the rest is lost"
        yield Fault(text.at(line), f"Claude Code ends the frontmatter at the `---` in this line, so {lost}")
    for field in _fields(text, frontmatter):
        # When another error makes Claude Code quote the values, this one comes through whole.
        rescued = frontmatter.fields[field.key].text == field.value and field.value[0] != "!"
        if not rescued and "---" not in field.value and (cause := _cut(field)):
            yield Fault(field.at, cause, _quoting(text, field))


def quoting_at(text: Text, frontmatter: Frontmatter, line: int) -> LineEdit | None:
    """The edit that quotes the value in this line, if that leaves no doubt of its meaning."""
    if frontmatter.error:
        return next((fault.fix for fault in syntax_faults(text, frontmatter) if fault.at.line == line), None)
    return next((_quoting(text, field) for field in _fields(text, frontmatter) if field.at.line == line), None)


def _fields(text: Text, frontmatter: Frontmatter) -> list[_Field]:
    fields: list[_Field] = []
    wrapped: list[str] = []
    for number, line in enumerate(frontmatter.source.split("\n"), 2):
        if line.startswith((" ", "\t")) and line.strip() and not line.lstrip().startswith("#"):
            wrapped.append(line.strip())
        elif match := re.fullmatch(ONE_LINE_FIELD, line.rstrip(" \t")):
            fields.append(_Field(text.at(number), match[1], match[2], wrapped := []))
        elif line[:1].isalpha():
            wrapped = []
    return fields[:_MOST_FIELDS]


def _cut(field: _Field) -> str:
    key, value = field.key, " ".join([field.value, *field.wrapped])
    if key not in _PROSE_KEYS or value[0] in "\"'|>#":
        return ""
    if re.match(r"[&!]\w\S* +[^\s|>\"']", value):
        return f"the first word of {key} is lost, because YAML takes `{value[0]}` for syntax"
    if key == "description" and re.fullmatch(r"\[[^\[\]]+\]", value):
        return "description is lost, because YAML takes its brackets for a list"
    if (first := value.find(" #")) >= 0 and re.search(_HASH_IN_PROSE, value[max(first - 5, 0) : first + 8], re.VERBOSE):
        return f"{key} is cut at ` #`, which starts a YAML comment"
    return ""


def _needs_quotes(field: _Field, source: str) -> bool:
    is_alias = field.value[0] == "*" and f"&{field.value[1:]}" in source
    return not is_alias and _error_in(f"{field.key}: {field.value}", field.at) is not None


def _quoting(text: Text, field: _Field) -> LineEdit | None:
    """None where the author's meaning is in doubt: a value that goes on, or whose own quotes are broken."""
    value = field.value
    half_quoted = value[0] in "\"'" and (value[-1] == value[0] or value.count(value[0]) % 2)
    if field.wrapped or half_quoted or "---" in value or text.bad_line or not value.replace("\t", "").isprintable():
        return None
    old = text.lines[field.at.line - 1]
    end = len(old.rstrip(" \t"))
    return LineEdit(text.path, field.at.line, old, old[: end - len(value)] + quoted(value) + old[end:])


def _error_in(source: str, start: Location) -> UnreadableError | None:
    try:
        parse_yaml(source, start)
    except UnreadableError as error:
        return error
    return None
