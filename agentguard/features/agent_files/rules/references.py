"""Scripts and folders that a config names. Any commit may delete one, so the readers load only if a config names it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentguard.base import paths
from agentguard.base.model import SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout

if TYPE_CHECKING:
    from agentguard.features.agent_files.configs import ConfigFile


@once
def _affected_configs(scope: Scope) -> list["ConfigFile"]:
    candidates = layout.possible_configs(scope)
    if (change := scope.project.change) and not any(map(layout.may_be_a_hosts, change.paths)):
        gone = (path for path in change.paths if not scope.files.mode(path))
        folders = (name for path in (*gone, *change.aliases.names) for name in path.split("/"))
        names = {paths.encode(name) for name in (*map(paths.name_of, change.paths), *folders)}
        candidates = [path for path in candidates if path in scope.judged or _mentions(scope, path, names)]
    if not candidates:
        return []
    from agentguard.features.agent_files.configs import configs_at

    return [file for file in configs_at(scope, candidates) if file.config.loss and not file.is_sample]


def _mentions(scope: Scope, path: str, names: set[bytes]) -> bool:
    content = layout.content_of(scope.files, path)
    is_plain = b"\\u" not in content and b"\0" not in content  # or a name may be escaped, or in UTF-16
    return not is_plain or any(name in content for name in names)


def hook_files(scope: Scope) -> list["ConfigFile"]:
    return [file for file in _affected_configs(scope) if file.config.has_hooks and "hooks" in file.text.content]


def commands_or_servers(scope: Scope) -> list["ConfigFile"]:
    return [file for file in _affected_configs(scope) if file.config.has_hooks or file.config.servers]


def configs_that_name_files(scope: Scope) -> list["ConfigFile"]:
    return [file for file in _affected_configs(scope) if file.config.references]


@rule("LD-007", "loading.hooks.script", SOFT, each=hook_files)
def hook_scripts_can_run(file: "ConfigFile") -> Iterator[Finding]:
    """Each hook's script is committed with Unix line ends, and is executable if it is run directly.

    In most hosts a hook that cannot start lets everything through. A command that tests for its script first is left
    alone, and so is a script that an install or a build supplies.

    Remedy: Commit the script, or correct the path in the hook.
    """
    from agentguard.features.agent_files.script_faults import unusable_scripts

    yield from unusable_scripts(file)


@rule("LD-019", "loading.hooks.path", SOFT, each=commands_or_servers)
def paths_hold_in_every_clone(file: "ConfigFile") -> Iterator[Finding]:
    """Hooks and servers reach their scripts by a path that holds on everyone's machine.

    A path in one person's home folder exists nowhere else. A plugin's hook runs in the user's project, so a relative
    path misses the plugin's own script. An unquoted `$CLAUDE_PROJECT_DIR` or `${CLAUDE_PLUGIN_ROOT}` falls apart at a
    space in a folder's name, and Codex sets neither.

    Remedy: Start the path with the host's variable for the project or plugin, in double quotes.
    """
    from agentguard.features.agent_files.script_faults import unportable_paths

    yield from unportable_paths(file)


@rule("LD-027", "loading.config.paths", SOFT, each=configs_that_name_files)
def named_paths_exist(file: "ConfigFile") -> Iterator[Finding]:
    """Each file or folder that a plugin, a marketplace or a config names is committed.

    A marketplace entry whose folder was renamed cannot be installed, although `claude plugin validate` passes. A
    missing `{file:...}` stops OpenCode, and a missing `model_instructions_file` stops Codex.

    Remedy: Commit it, or correct the path.
    """
    assert file.config.references
    files, missing = file.scope.files, set[str]()
    for reference in file.config.references(file.root):
        path, node = file.resolved(reference.path), reference.node
        is_outside = path.startswith("/") or paths.within(path, "..") or len(path) > layout.LONGEST_PATH
        if is_outside or not missing.isdisjoint(paths.enclosing(path)):
            continue
        why = layout.why_absent(files, path)
        if why:
            missing.add(path)
        elif reference.is_folder and files.is_file(path):
            why = "is a file, not a folder"
        if why:
            name = paths.below(path, file.base) if paths.within(path, file.base) else path
            yield Finding(node.at, f"{file.host.title} {reference.loss}: {name} {why}", identity=name)
