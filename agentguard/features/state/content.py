"""The content that `state init` and `state update` write."""

import re
from collections.abc import Mapping

from agentguard.base import decoding
from agentguard.base.errors import UsageError
from agentguard.features.state.metadata import Field, read_metadata
from agentguard.parse.outline import FRONTMATTER, outline

NEW_STATE = """\
# Project state

## Current focus

What is being worked on now, and why.

## Released

What users have today.

## Known problems

What is broken or unfinished, so that nobody has to find it twice.
"""
NEW_TEMPLATES = {
    "TODO.template.md": "# My tasks\n\nGit ignores your copy of this file.\n\n## Now\n\n## Next\n\n## Done\n",
    "USERCONTEXT.template.md": (
        "# About me\n\nGit ignores your copy of this file.\n\n## Role\n\n## How I like to work\n\n## Decisions\n"
    ),
}


def with_metadata(path: str, content: bytes, values: Mapping[str, str]) -> bytes:
    """The file with these values in its metadata, which is added if there is none. No other byte changes."""
    try:
        source = decoding.decode_for_editing(content)
    except UnicodeDecodeError:
        raise UsageError(f"cannot update {path}: it is not valid {decoding.encoding_of(content)}") from None
    lines = source.split("\n")
    bare = [line.removesuffix("\r") for line in lines]
    if fields := read_metadata(bare):
        _set_fields(lines, fields, values)
    else:
        _add_comment(lines, sum(line.kind == FRONTMATTER for line in outline(bare)), values)
    return decoding.encode_like(content, "\n".join(lines))


def _set_fields(lines: list[str], fields: Mapping[str, Field], values: Mapping[str, str]) -> None:
    for key, field in fields.items():
        line = lines[field.line - 1]
        before, after = line[: field.start], line[field.start + len(field.value) :]
        value = values[key] if before.endswith(("'", '"')) else _written(values[key], field)
        if not field.value:
            value = " " * before.endswith(":") + value + " " * after.startswith(("#", "-"))
        lines[field.line - 1] = before + value + after
    first = min(fields.values())
    line = lines[first.line - 1]
    lead = line[: first.column]
    joint = "\r" * line.endswith("\r") + "\n" + ("" if lead.strip() else lead)
    missing = "".join(f"{key}: {_written(value, first)}{joint}" for key, value in values.items() if key not in fields)
    lines[first.line - 1] = lead + missing + line[first.column :]


def _written(value: str, field: Field) -> str:
    """Other programs read frontmatter as YAML, where 1.10 and 0123456 need quotes to stay what they are."""
    return f'"{value}"' if field.in_frontmatter and re.fullmatch(r"[\de_]+(?:\.\d*)?", value) else value


def _add_comment(lines: list[str], after: int, values: Mapping[str, str]) -> None:
    carriage = "\r" * lines[0].endswith("\r")
    comment = ["<!--", "Triad Validation Metadata", *(f"{key}: {value}" for key, value in values.items()), "-->", ""]
    lines[after:after] = [line + carriage for line in comment]
