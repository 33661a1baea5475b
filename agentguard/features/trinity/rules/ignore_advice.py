"""The .gitignore entries that Trinity recommends."""

from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import SOFT, Finding, Former
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.gitignore import entries as gitignore
from agentguard.features.gitignore.findings import NO_GITIGNORE, new_file, not_ignored, wrongly_ignored
from agentguard.features.trinity.manifest import agents

_ONCE_ON_THE_LIST = ".claude/settings.json"  # so fingerprints of version 0.1 include it


@rule("F-003", "structure.gitignore.present", SOFT, each=agents)
def gitignore_exists(agent: Scope) -> Iterator[Finding]:
    """The agent has a .gitignore.

    Trinity's sync stages everything in the agent's home folder. A .gitignore in an enclosing folder counts.

    Remedy: Run `agentguard fix`, which writes Trinity's standard one, then stage it.
    """
    if not gitignore.has_gitignore(agent):
        yield Finding(gitignore.own_file(agent), "there is no .gitignore", fault=NO_GITIGNORE, fix=new_file(agent))


@rule("S-006", "security.ignore.claude-state", SOFT, each=agents)
def claude_state_is_ignored(agent: Scope) -> Iterator[Finding]:
    """Claude Code's runtime folders are ignored.

    Debug logs, sessions, to-do lists and shell snapshots belong to one instance, and can hold its environment.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from not_ignored(agent, gitignore.CLAUDE_STATE)


@rule("S-007", "security.ignore.content", SOFT, each=agents)
def content_is_ignored(agent: Scope) -> Iterator[Finding]:
    """content/ is ignored.

    Trinity gives every agent this folder for generated video, audio and other large files.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from not_ignored(agent, gitignore.CONTENT)


@rule("S-008", "security.ignore.key-files", SOFT, each=agents)
def key_files_are_ignored(agent: Scope) -> Iterator[Finding]:
    """*.pem, *.key and credentials.json are ignored.

    Tools download keys and service accounts under these names, often into the working folder.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from not_ignored(agent, gitignore.KEY_FILES)


@rule("G-002", "git.ignore.canonical", SOFT, each=agents)
def gitignore_covers_trinitys_list(agent: Scope) -> Iterator[Finding]:
    """.gitignore covers Trinity's standard list.

    On Trinity the repository is the agent's home folder, so caches, logs and shell files would be synced too. Any
    line that has the same effect counts, and so does your own `!` line. Entries that have a rule of their own are
    reported there. Trinity has since retired this check, because it now merges the list in by itself.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    if not gitignore.has_gitignore(agent):
        raise Skip("there is no .gitignore (F-003)")
    for finding in not_ignored(agent, gitignore.HOUSEKEEPING):
        yield finding._replace(formerly=(Former(f"{finding.identity} {_ONCE_ON_THE_LIST}"),))
    yield from wrongly_ignored(agent, gitignore.TEMPLATES + gitignore.TRINITY_SOURCE)
