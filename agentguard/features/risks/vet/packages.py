"""What package managers and bundle installers run: npm's and Python's install steps, and a bundle's server."""

import re
import shlex
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout
from agentguard.features.mcp.survey import survey
from agentguard.features.risks.code.trace import Language
from agentguard.features.risks.launches import Kind, Launch, command_line
from agentguard.parse.json_file import read_json
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text, read_text

_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
_INSTALLED_FOLDERS = frozenset(("node_modules", "site-packages", ".venv", "venv"))
_BUNDLE_KEYS = ('"mcp_config"', '"dxt_version"', '"mcpb_version"', '"entry_point"')
_OTHER_SDKS = {
    "go.mod": ("Go", r"modelcontextprotocol/go-sdk|/mcp-go\b|/mcp-golang\b"),
    "Cargo.toml": ("Rust", r"(?m)^\s*(?:rmcp|rust-mcp-sdk)\b"),
    "pom.xml": ("Java", r"io\.modelcontextprotocol|starter-mcp-server"),
    ".gradle": ("Java", r"io\.modelcontextprotocol|starter-mcp-server"),
    ".gradle.kts": ("Kotlin", r"io\.modelcontextprotocol"),
    ".csproj": ("C#", r'Include="ModelContextProtocol'),
}


class DeclaredTool(NamedTuple):
    at: Location
    name: str
    description: str


class Packages(NamedTuple):
    launches: list[Launch]
    tools: list[DeclaredTool]
    unread: list[UnreadableError]


def is_installed(path: str) -> bool:
    """Whether the file belongs to a dependency that came along."""
    return not _INSTALLED_FOLDERS.isdisjoint(path.split("/"))


@once
def packages_of(scope: Scope) -> Packages:
    found = Packages([], [], [])
    for path in scope.judged:
        name = paths.name_of(path)
        reader = next((read for ending, read in _READERS.items() if name.endswith(ending)), None)
        if reader and not layout.is_fixture(scope, path) and not is_installed(path):
            try:
                reader(read_text(scope.files, path) or Text(path, b""), found)
            except UnreadableError as error:
                if not name.endswith(".pth"):  # model weights have that ending too
                    found.unread.append(error)
    for server in survey(scope)[0]:
        command = shlex.quote(f"./{server.at.path}")
        name = server.name or paths.name_of(server.at.path)
        found.launches.append(Launch(Kind.OWN_SERVER, name, server.at, command, ("",), Node(server.at, None)))
    return found


def _npm_package(text: Text, found: Packages) -> None:
    if paths.name_of(text.path) != "package.json" or "{{" in text.content[:200]:  # a template for one
        return
    scripts, folders = read_json(text)["scripts"], (paths.folder_of(text.path),)
    for name in _INSTALL_SCRIPTS:
        if (script := scripts[name]).string:
            found.launches.append(Launch(Kind.INSTALLER, name, script.at, script.text, folders, script))


def _bundle(text: Text, found: Packages) -> None:
    if not any(key in text.content for key in _BUNDLE_KEYS):
        return  # web pages and browser extensions have a manifest.json too
    manifest, folders = read_json(text), (paths.folder_of(text.path),)
    server, name = manifest["server"], manifest["name"].text
    config = server["mcp_config"]
    for variant in (config, *config["platform_overrides"].fields.values()):
        command, arguments = (variant[key] if variant[key].present else config[key] for key in ("command", "args"))
        if command.string:
            line = command_line([command, *arguments.items])
            found.launches.append(Launch(Kind.SERVER, name, command.at, line, folders, variant))
    if (entry := server["entry_point"]).string and not config["command"].string:
        found.launches.append(Launch(Kind.SERVER, name, entry.at, shlex.quote(f"./{entry.text}"), folders, server))
    found.tools.extend(
        DeclaredTool(tool.at, tool["name"].text, tool["description"].text) for tool in manifest["tools"].items
    )


def _setup_script(text: Text, found: Packages) -> None:
    if paths.name_of(text.path) == "setup.py" and re.search("setuptools|distutils", text.content):
        folders, entry = (paths.folder_of(text.path),), Node(text.at(), None)
        found.launches.append(Launch(Kind.INSTALLER, "setup.py", text.at(), "python setup.py", folders, entry))


def _path_file(text: Text, found: Packages) -> None:
    """Python runs these lines each time it starts."""
    for number, line in enumerate(text.lines, 1):
        if line.startswith(("import ", "import\t")):
            at, folders = text.at(number), (paths.folder_of(text.path),)
            launch = Launch(Kind.INSTALLER, paths.name_of(text.path), at, line, folders, Node(at, None))
            found.launches.append(launch._replace(language=Language.PYTHON))


def _other_language(text: Text, found: Packages) -> None:
    language, sdk = next(known for ending, known in _OTHER_SDKS.items() if text.path.endswith(ending))
    if use := re.search(sdk, text.content):
        cause = f"it builds an MCP server in {language}, and only Python, TypeScript and JavaScript are analysed"
        found.unread.append(UnreadableError(text.at_offset(use.end()), cause))


_READERS = {
    "package.json": _npm_package,
    "manifest.json": _bundle,
    "setup.py": _setup_script,
    ".pth": _path_file,
    **dict.fromkeys(_OTHER_SDKS, _other_language),
}
