"""Frontmatter as one host reads it. Hosts differ in how much invalid YAML they forgive."""

import re

from agentguard.base.decoding import UTF8
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.features.agent_files.declaration import Reading
from agentguard.features.agent_files.shapes import Fault, Field
from agentguard.parse.frontmatter import ONE_LINE_FIELD, Frontmatter, is_quoted, quoted
from agentguard.parse.frontmatter_faults import why_unrecognised
from agentguard.parse.nodes import Node, shown
from agentguard.parse.text import Text
from agentguard.parse.yaml_file import parse_yaml

_OPEN_THE_FILE = "Save the file as UTF-8 without a byte order mark, with `---` as its first line and after the fields."
_CORRECT_IT = "Correct the YAML: indent the lines that continue a value, and quote a value that holds punctuation."


def frontmatter_faults(text: Text, frontmatter: Frontmatter, reading: Reading) -> list[Fault]:
    try:
        fields = _fields(text, frontmatter, reading)
    except UnreadableError as error:
        if not reading.unparsed:
            return []
        remedy = _CORRECT_IT if error.cause.startswith("does not parse") else _OPEN_THE_FILE
        return [Fault(Field(Node(error.at, None), (), reading.unparsed), error.cause, remedy)]
    return list(reading.shape.faults(Field(_as_yaml_1_2(fields), (), reading.loss))) if fields else []


def _fields(text: Text, frontmatter: Frontmatter, reading: Reading) -> Node | None:
    """None if the file has no frontmatter, and needs none."""
    if why := why_unrecognised(text, frontmatter):
        raise UnreadableError(text.at(1), f"is not seen, because {why}")
    if not frontmatter.present:
        if reading.is_required:
            raise UnreadableError(text.at(1), "is missing")
        return None
    if text.encoding == UTF8 and text.has_bom and not reading.bom:
        raise UnreadableError(text.at(1), "is not seen, because a byte order mark comes before it")
    start = text.at(2)
    source = frontmatter.source.replace("\t", "  ") if reading.tabs else frontmatter.source
    try:
        return _forgiving(source, start, reading.requoted)
    except UnreadableError as error:
        if reading.by_lines:
            return _by_lines(source, start)
        raise UnreadableError(error.at, f"does not parse: {error.cause}") from None


def _forgiving(source: str, start: Location, requoted: str) -> Node:
    try:
        return _strict(source, start)
    except UnreadableError:
        if not requoted:
            raise
    return _strict("\n".join(_with_value_quoted(line, requoted) for line in source.split("\n")), start)


def _strict(source: str, start: Location) -> Node:
    # PyYAML alone refuses a tab between words or at the end of a line.
    document = parse_yaml(re.sub(r"(?<=\S)[ \t]*\t", " ", source) if "\t" in source else source, start)
    for key, at in document.duplicates[:1]:
        raise UnreadableError(at, f"it has the key {shown(key)} twice")
    if document.root.value is not None and not document.root.is_mapping:
        raise UnreadableError(start, f"it is {document.root.kind}, not `key: value` lines")
    return Node(start._replace(line=1), document.root.fields)


def _with_value_quoted(line: str, requoted: str) -> str:
    field = re.fullmatch(ONE_LINE_FIELD, line.rstrip())
    if field and not is_quoted(field[2]) and re.fullmatch(requoted, field[2], re.VERBOSE):
        return f"{field[1]}: {quoted(field[2])}"
    return line


def _by_lines(source: str, start: Location) -> Node:
    fields = {}
    for number, line in enumerate(source.split("\n"), start.line):
        key, colon, value = (part.strip() for part in line.partition(":"))
        if colon:
            fields[key] = Node(start._replace(line=number), value.strip("\"'"), value.strip("\"'"))
    return Node(start._replace(line=1), fields)


def _as_yaml_1_2(node: Node) -> Node:
    """To the hosts, `yes`, `off` and a date are text."""
    if node.is_mapping:
        return Node(node.at, {key: _as_yaml_1_2(child) for key, child in node.fields.items()})
    if node.is_list:
        return Node(node.at, [_as_yaml_1_2(item) for item in node.items])
    is_word = isinstance(node.value, bool) and node.text.lower() not in ("true", "false")
    is_date = not isinstance(node.value, str | int | float | None)
    return Node(node.at, node.text, node.text) if is_word or is_date else node
