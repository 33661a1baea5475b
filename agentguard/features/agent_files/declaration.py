"""How a host is declared. The rules are written against these types, and name no host.

A pattern is a path from the project's folder, in which `*` stands for part of one name and `**/` for any folders.
A key path has dots between its keys, and `*` for every key or item.
"""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from agentguard.features.agent_files.grants import Grant
from agentguard.features.agent_files.guard_protocol import GuardProtocol
from agentguard.features.agent_files.shapes import ANYTHING, Loss, Shape
from agentguard.parse.nodes import Node


class Dialect(NamedTuple):
    """The syntax of a config file, as one host reads it."""

    language: str = "JSON"  # or TOML, or dotenv
    comments: bool = False
    trailing_commas: bool = False
    bom: bool = True  # whether the file may start with a byte order mark
    utf16: bool = False
    empty: bool = False  # whether it may be empty
    placeholders: str = ""  # a pattern for what is filled in before the file is parsed


JSONC = Dialect(comments=True, trailing_commas=True, empty=True)
TOML = Dialect("TOML", empty=True)


class Reference(NamedTuple):
    """A file or folder that a config names."""

    node: Node
    path: str  # from the project's or plugin's folder
    loss: str  # follows the host's name: "cannot install this plugin"
    is_folder: bool = False


class Servers(NamedTuple):
    """Where a config keeps MCP servers by name, and how the host starts them."""

    key: str
    may_be_bare: bool = False  # the servers may also stand at the top of the file
    environment: str = "env"
    urls: tuple[str, ...] = ("url",)
    unexpanded: str = ""  # a pattern for other hosts' ways to write a variable, which this one passes on as text
    variable_remedy: str = ""
    needs_args: bool = False  # it takes the whole of `command` for the name of the program


class Config(NamedTuple):
    """A JSON or TOML file. One without a `loss` is not judged, and is declared for what it starts."""

    pattern: str
    dialect: Dialect
    loss: Loss | None  # what a syntax error costs, and any value that is not in a `Part` with a loss of its own
    shape: Shape = ANYTHING
    has_hooks: bool = False  # under the key `hooks`
    servers: Servers | None = None
    commands: tuple[str, ...] = ()  # key paths of other commands that the host starts unasked
    references: Callable[[Node], Iterable[Reference]] | None = None
    beside: str = ""  # it counts only in a folder that has this file
    sign: str = ""  # below the top, a file of this name counts only if it holds this text
    is_plugin: bool = False  # its folder is installed elsewhere, and is not the project
    named_by: str = ""  # a config that, by naming this file, takes over its required keys


class Kind(StrEnum):
    INSTRUCTIONS = "instruction file"
    RULE = "rule"
    SKILL = "skill"
    COMMAND = "command"
    SUBAGENT = "subagent"


class Reading(NamedTuple):
    """How a host reads the frontmatter of a Markdown file."""

    shape: Shape
    loss: Loss  # what a wrong value costs
    unparsed: Loss | None  # what frontmatter that does not parse costs, unless other rules report that
    is_required: bool = False
    bom: bool = True  # whether a byte order mark may come before it
    requoted: str = ""  # a pattern for the one-line values that it puts in quotes when the YAML does not parse
    by_lines: bool = False  # when all else fails, it takes each `key: value` line as it stands
    tabs: bool = False  # whether they may indent


class Document(NamedTuple):
    """A file that reaches the model as text."""

    pattern: str
    kind: Kind
    reading: Reading | None = None
    most_characters: int = 0
    beside: str = ""  # it counts only in a folder that has this file


class Budget(NamedTuple):
    """A limit on the instruction files from the project's top down to the working folder, taken together."""

    names: tuple[str, ...]  # in each folder, only the first of these is read
    size: int  # in bytes
    config: str
    key: str  # the setting that changes the limit


class Stray(NamedTuple):
    """A place where people put a file that the host never reads."""

    pattern: str
    remedy: str
    ending: str = ""  # the ending that would make it load where it is


class Tools(NamedTuple):
    """A host's names for its tools, by what they do. The usual name is first."""

    shell: tuple[str, ...] = ()
    edit: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    others: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.shell, *self.edit, *self.read, *self.others)


class Hooks(NamedTuple):
    events: tuple[str, ...]
    tool_events: tuple[str, ...] = ()  # those whose matcher is compared with a tool's name
    meant: Mapping[str, str] = MappingProxyType({})  # other hosts' names for its events
    matches_part: bool = False  # a plain name in a matcher also matches a longer one
    command_keys: tuple[str, ...] = ("command",)
    folder_key: str = ""  # a handler's key for the folder in which it runs
    project_variables: tuple[str, ...] = ()  # they hold the project's folder
    plugin_variables: tuple[str, ...] = ()
    splits_variables: bool = False  # the shell expands them, so a space in the folder's name needs quotes
    sets_no_others: bool = False  # another host's variable for the project was seen to be empty


class Host(NamedTuple):
    name: str  # as on the command line, and as its file in hosts/ is named
    title: str
    version: str  # the release that was run, or nothing if only its documentation was read
    own: tuple[str, ...]  # files and folders that show that a repository uses it
    configs: tuple[Config, ...] = ()
    documents: tuple[Document, ...] = ()
    strays: tuple[Stray, ...] = ()
    budget: Budget | None = None
    tools: Tools = Tools()
    hooks: Hooks = Hooks(())
    is_presumed: bool = False  # it reads the shared files of a repository that has no host's own
    # Private files, which reach a repository as dotfiles or through a moved home folder.
    transcripts: tuple[str, ...] = ()
    credentials: tuple[str, ...] = ()
    # For the rules about risks.
    grants: Mapping[str, Callable[[Node], Iterable[Grant]]] = MappingProxyType({})  # by a config's pattern
    unjudged: tuple[Config, ...] = ()  # further files that can start or allow something, which no loading rule reads
    guard: GuardProtocol | None = None  # for `install --agent`
