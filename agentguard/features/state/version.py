"""The version that a project states for itself, as it is written."""

import re
from typing import NamedTuple

from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Project
from agentguard.features.state.metadata import scalar
from agentguard.features.trinity.profile import MANIFEST
from agentguard.parse.text import Text, read_text
from agentguard.parse.yaml_file import read_yaml

VERSION_FILES = ("package.json", "pyproject.toml", "Cargo.toml", MANIFEST)
_TOML_TABLES = (("project",), ("tool", "poetry"), ("package",), ("workspace", "package"), ())
_YAML_KEY = r"""["']?version["']?[ \t]*+:[ \t]*+"""
_ASSIGNMENT = r"""(?ix)
    (?: (?:export|const|var|let)\  ){0,2}
    _{0,2} version _{0,2}
    (?: :\ \w+ )?                # a type annotation
    [ \t]*+ [:=]=? [ \t]*+
"""


class Version(NamedTuple):
    path: str
    text: str


def project_version(project: Project) -> Version | None:
    """From the file that config names, or else from the first usual file that states one."""
    named = project.config.state_version_file
    for path in [named] if named else VERSION_FILES:
        text = read_text(project.files, path)
        if text and (version := _stated_in(text).strip()):
            return Version(path, version)
    return None


def _stated_in(text: Text) -> str:
    extension = text.path.rpartition(".")[2].lower()
    if extension == "json":
        from agentguard.parse.json_file import read_json

        node = read_json(text)["version"]
        return "" if node.value is None else node.text
    if extension == "toml":
        return _in_toml(text)
    if extension in ("yaml", "yml"):
        return _in_yaml(text)
    words = text.content.split(maxsplit=1)
    return _assigned(text, _ASSIGNMENT) or (words[0] if len(words) == 1 else "")


def _assigned(text: Text, key: str) -> str:
    return next((scalar(line, found.end())[1] for line in text.lines if (found := re.match(key, line))), "")


def _in_yaml(text: Text) -> str:
    """One line is nearly always enough, which spares every commit the parser."""
    written = _assigned(text, _YAML_KEY)
    if written[:1].isalnum() or not re.search(f"(?m)^{_YAML_KEY}", text.content):
        return written
    try:
        return read_yaml(text).root["version"].text
    except UnreadableError:
        return written  # T-001 reports a manifest, and other formats have tags of their own


def _in_toml(text: Text) -> str:
    import tomllib

    try:
        document = tomllib.loads(text.content, parse_float=lambda written: written)
    except (ValueError, RecursionError) as error:
        line = re.search(r"\(at line (\d+)", str(error))
        raise UnreadableError(text.at(int(line[1]) if line else 0), "it is not valid TOML") from None
    for keys in _TOML_TABLES:
        value: object = document
        for key in (*keys, "version"):
            value = value.get(key) if isinstance(value, dict) else None
        if type(value) in (str, int):
            return str(value)
    return ""
