"""Why a hook's script, or a server's program, will not start here or in another clone."""

import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import Finding, Former
from agentguard.base.wording import counted
from agentguard.features.agent_files import hosts, layout
from agentguard.features.agent_files.configs import ConfigFile
from agentguard.features.agent_files.hook_scripts import Script, scripts_of
from agentguard.features.agent_files.hooks import hooks_of
from agentguard.features.agent_files.servers import servers_of
from agentguard.git.snapshot import REGULAR
from agentguard.parse.nodes import Node

_HOME = r"""
    (?: ^ | (?<= [\s"'] ) )    # the start of a word, and not an entry of PATH or a fallback
    (?: /Users | /home | (?: [A-Za-z]: | /mnt/[a-z] | /[a-z] ) [\\/]+ Users )
    [\\/]+ (?P<user> [\w.-]+ ) [\\/]
"""
# Accounts that containers and package managers have on every machine.
_SHARED_HOMES = (
    "developer",
    "node",
    "vscode",
    "codespace",
    "runner",
    "linuxbrew",
    "ubuntu",
    "agent",
    "Shared",
    "Public",
)
_ALLOWS_FOR_ABSENCE = r"\|\| | \bif\  | \[\ | \btest\ "


def unusable_scripts(file: ConfigFile) -> Iterator[Finding]:
    found: dict[str, Finding] = {}
    for script in scripts_of(file):
        if script.path and (finding := _unusable(file, script)):
            found.setdefault(finding.identity, finding)
    yield from found.values()


def _unusable(file: ConfigFile, script: Script) -> Finding | None:
    files, at = file.scope.files, script.command.at
    name = paths.below(script.path, file.scope.root)
    cannot_run = f"{file.host.title} cannot run this hook: its script {name}"
    if why := layout.why_absent(files, script.path):
        return Finding(at, f"{cannot_run} {why}", identity=name)
    # Each is another fault than a missing script, so that the commit which adds the script hears of it.
    if script.is_direct and files.mode(files.resolve(script.path) or "") == REGULAR:
        remedy = f"Run `chmod +x {name}`, then `git add --chmod=+x {name}`."
        return Finding(at, f"{cannot_run} is not executable", remedy, f"mode of {name}", formerly=(Former(name),))
    first_line = layout.content_of(files, script.path).partition(b"\n")[0]
    is_read_by_line = (script.is_direct and first_line.startswith(b"#!")) or script.is_for_a_shell
    if is_read_by_line and first_line.endswith(b"\r"):
        remedy = "Save it with LF line ends, and keep them so with `eol=lf` in .gitattributes."
        return Finding(at, f"{cannot_run} has CRLF line ends", remedy, f"line ends of {name}")
    return None


def unportable_paths(file: ConfigFile) -> Iterator[Finding]:
    """Each kind is reported once for a file, since it is one habit."""
    title, declared = file.host.title, file.host.hooks
    scripts = list(scripts_of(file))
    own = declared.plugin_variables if file.config.is_plugin else declared.project_variables
    start = (
        f'Start the path with "${{{own[0]}}}".' if own else 'Start the path with "$(git rev-parse --show-toplevel)".'
    )

    commands = [command for hook in hooks_of(file) for command in hook.commands if _is_in_a_home(command)]
    yield from _once(commands, f"{title} cannot run this hook in other clones: it has a path in a home folder", start)
    programs = [
        word for server in servers_of(file) for word in _program_and_script(server.words) if _is_in_a_home(word)
    ]
    message = f"{title} cannot start this server in other clones: it has a path in a home folder"
    yield from _once(programs, message, "Name a program on PATH, or a file in the repository.")

    relative = [script.command for script in scripts if _misses_its_plugin(file, script)]
    yield from _once(relative, f"{title} looks for this plugin's script in the user's project", start)

    if declared.splits_variables and not file.scope.is_agent:  # Trinity's folder has no space in its name
        unquoted = [script.command for script in scripts if script.variable in own and not script.is_quoted]
        message = f"{title} cannot run this hook in a folder with a space in its path: the variable has no quotes"
        yield from _once(unquoted, message, "Put the path in double quotes.")
    if declared.sets_no_others:
        others = {name for host in hosts.every() for name in host.hooks.project_variables}
        unset = [script.command for script in scripts if script.variable in others and not script.has_fallback]
        yield from _once(unset, f"{title} cannot run this hook: it does not set another host's variable", start)


def _once(commands: list[Node], message: str, remedy: str) -> Iterator[Finding]:
    if lines := sorted({command.at for command in commands}):
        more = f" ({counted(len(lines) - 1, 'more line')} like it)" if lines[1:] else ""
        yield Finding(lines[0], message + more, remedy, identity=message)


def _is_in_a_home(command: Node) -> bool:
    users = [home["user"] for home in re.finditer(_HOME, command.text, re.VERBOSE)]
    is_personal = any(user not in _SHARED_HOMES for user in users)
    return is_personal and not re.search(_ALLOWS_FOR_ABSENCE, command.text, re.VERBOSE)


def _program_and_script(words: list[Node]) -> list[Node]:
    """Other arguments may be folders that the server can do without."""
    return [
        *words[:1],
        *(word for word in words[1:] if word.text.endswith((".js", ".mjs", ".cjs", ".ts", ".py", ".sh"))),
    ]


def _misses_its_plugin(file: ConfigFile, script: Script) -> bool:
    is_relative = file.config.is_plugin and not script.variable
    return is_relative and file.scope.files.is_file(file.resolved(script.written))
