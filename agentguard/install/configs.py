"""Read and rewrite a hook manager's config, in whichever language it is written."""

import os
from collections.abc import Callable

from agentguard.base import decoding
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import Location
from agentguard.edits import files
from agentguard.install import launcher
from agentguard.install.site import Site
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text
from agentguard.parse.toml_file import read_toml
from agentguard.parse.yaml_file import read_yaml

MARK = "  # added by agentguard install"  # ends the first line of each YAML block that `uninstall` may remove


class CannotEditError(UsageError):
    """A config does not load, or is written in a form that cannot be added to as text."""


def read(site: Site, path: str) -> Node:
    """The document, which is absent if the file is, or UnreadableError."""
    text = site.text(path)
    return parse(text) if text else Node(Location(path), None, present=False)


def parse(text: Text) -> Node:
    """The document, or UnreadableError."""
    if text.path.endswith((".json", ".jsonc")):
        lenient = text.path.endswith(".jsonc")
        return read_json(text, comments=lenient, trailing_commas=lenient)
    return read_toml(text) if text.path.endswith(".toml") else read_yaml(text).root


def rewrite(site: Site, path: str, edit: Callable[[str, Node], str]) -> bool:
    """Give `edit` the text and its document, and save the result if that still loads. Says whether it differs."""
    try:
        raw = files.current(site.top, path) or b""
    except UsageError as refusal:
        raise CannotEditError(str(refusal)) from None
    try:
        root = parse(Text(path, raw))
        if not root.is_mapping and not root.is_blank:
            raise UnreadableError(root.at, f"it is {root.kind}, not a mapping")
        old = decoding.decode_for_editing(raw)
        new = edit(old, root)
    except UnreadableError as error:
        raise CannotEditError(f"{error.at}: {error.cause}") from None
    if new == old:
        return False
    content = decoding.encode_like(raw, new)
    try:
        parse(Text(path, content))
    except UnreadableError:
        raise CannotEditError(f"{path}: its inline tables cannot be added to") from None
    files.replace(os.path.join(site.top, path), content)
    return True


def with_toml(text: str, keys: str = "", tables: str = "") -> str:
    """With marked lines. Plain keys go first, since below a table's heading they would be that table's."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    if keys:
        text = launcher.marked(keys).replace("\n", line_end) + text
    if tables:
        gap = line_end if text and not text.endswith("\n") else ""
        text += gap + launcher.marked(tables).replace("\n", line_end)
    return text
