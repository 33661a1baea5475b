"""What `vet` could not read. It is important if a host would load it or run it."""

from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.engine.project import Scope
from agentguard.features.agent_files import instructions, layout
from agentguard.features.mcp.survey import survey
from agentguard.features.risks import prompts
from agentguard.features.risks.reach import reach_of
from agentguard.features.risks.sources import configuration_of
from agentguard.features.risks.vet.download import Download
from agentguard.features.risks.vet.packages import is_installed, packages_of
from agentguard.git.snapshot import SUBMODULE, SYMLINK
from agentguard.parse.text import read_text

_STAND_INS = {"version https://git-lfs.": "it is stored in Git LFS", "\0GITCRYPT": "it is encrypted"}
_ARCHIVE_ENDINGS = (".zip", ".tgz", ".tar", ".gz", ".xz", ".bz2", ".7z", ".rar", ".whl", ".jar")
_LOADED_FOLDERS = frozenset(("skills", "plugins", "hooks", "commands", "agents", "servers", "server"))


class Unread(NamedTuple):
    at: Location
    cause: str
    is_important: bool = True


def unread(scope: Scope, download: Download) -> list[Unread]:
    reach = reach_of(scope)
    errors = [
        *download.refused,
        *configuration_of(scope).unread,
        *prompts.every(scope).unread,
        *packages_of(scope).unread,
        *reach.unread,
    ]
    found = [
        *(Unread(error.at, error.cause) for error in errors),
        *(Unread(Location(path), cause, not is_installed(path)) for path, cause in download.unread.items()),
        *_of_programs(scope),
        *_of_texts(scope),
        *_of_servers(scope),
        *_of_links_and_archives(scope),
    ]
    return list(dict.fromkeys(found))


def _of_programs(scope: Scope) -> Iterator[Unread]:
    reach = reach_of(scope)
    for path in reach.compiled:
        cause = f"{reach.scripts[path].title} runs it, and it is not shell, PowerShell, Python or JavaScript"
        yield Unread(Location(path), cause)


def _of_texts(scope: Scope) -> Iterator[Unread]:
    for path in dict.fromkeys([*prompts.with_prompts(scope, instructions.judged(scope)), *reach_of(scope).scripts]):
        try:
            text = read_text(scope.files, path)
        except UnreadableError as error:
            yield Unread(error.at, error.cause)
            continue
        for start, cause in _STAND_INS.items():
            if text and text.content.startswith(start):
                yield Unread(text.at(), cause)


def _of_servers(scope: Scope) -> Iterator[Unread]:
    servers, gaps = survey(scope)
    for gap in (*gaps, *(gap for server in servers for gap in server.gaps)):
        is_aside = layout.is_sample(scope, gap.at.path) or paths.within(gap.at.path, ".yarn")
        yield Unread(gap.at, gap.cause, not is_aside)
    for server in servers:
        if untraced := [tool for tool in server.tools if not tool.behaviour]:
            cause = f"the handlers of {len(untraced)} of the server's {len(server.tools)} tools were not found"
            yield Unread(untraced[0].at, cause, is_important=False)
        if server.unlisted:
            cause = f"the server may have more {' and '.join(sorted(server.unlisted))} than its source shows"
            yield Unread(server.at, cause, is_important=False)


def _of_links_and_archives(scope: Scope) -> Iterator[Unread]:
    files = scope.files
    for path in scope.judged:
        if is_installed(path):
            continue
        mode, is_fixture = files.mode(path), layout.is_fixture(scope, path)
        if mode == SYMLINK and files.resolve(path) is None:
            target = paths.decode(files.raw(path))
            yield Unread(Location(path), f"it is a link to {target}, outside what was given", not is_fixture)
        elif mode == SUBMODULE:
            is_loaded = not _LOADED_FOLDERS.isdisjoint(path.split("/")) or path in configuration_of(scope).plugins
            yield Unread(Location(path), "it is a submodule, which is vetted by its own URL", is_loaded)
        elif path.endswith(_ARCHIVE_ENDINGS) and not is_fixture:
            yield Unread(Location(path), "it is an archive that no host opens, and can be vetted by itself", False)
