"""What `agentguard mcp` does: find the source, probe if asked, and judge by the MCP rules alone."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.base.model import HARD, Report
from agentguard.engine import runner, selection, targets
from agentguard.engine.declare import Check
from agentguard.engine.project import Project
from agentguard.features.mcp import SOURCE_SUFFIXES
from agentguard.features.mcp.analyser import discovery
from agentguard.features.mcp.section import SCORECARD_CODE
from agentguard.features.mcp.survey import INQUIRY, Inquiry, from_source
from agentguard.git.folder import FolderSnapshot
from agentguard.git.snapshot import REGULAR

_PREFIXES = ("MCP", "AF")


class Probe(NamedTuple):
    command: Sequence[str]
    seconds: float


def score(target: str, select: Sequence[str], ignore: Sequence[str], strict: bool, probe: Probe | None) -> Report:
    project = _project(target)
    try:
        checks = _checks(project, select, ignore)
        listing = None
        if probe:
            from agentguard.features.mcp import probe as client

            listing = client.probe(probe.command, probe.seconds)
        project.provide(INQUIRY, Inquiry(expects_a_server=True, listing=listing, left_out=ignore))
        folder = target if os.path.isdir(target) else os.path.dirname(target) or "."
        return runner.judge(project, checks, folder.replace(os.sep, "/"), strict)
    finally:
        project.files.close()


def _checks(project: Project, select: Sequence[str], ignore: Sequence[str]) -> list[Check]:
    chosen = selection.select(project, select, ignore)
    checks = [check for check in chosen if selection.is_selected(check.rule.code, _PREFIXES, ())]
    if not checks:
        raise UsageError("no MCP or AF rule is selected")
    # Here the decision is what was asked for, so it sets the exit code.
    return [
        check._replace(rule=check.rule._replace(severity=HARD)) if check.rule.code == SCORECARD_CODE else check
        for check in checks
    ]


def _project(target: str) -> Project:
    """What would be committed; and, if that holds no server, built output that .gitignore hides."""
    files, focus = targets.disk_snapshot(target)
    project = Project(files, focus=focus)
    if any(any(from_source(scope)) for scope in project.scopes) or not (built := list(_built_files(files.top, focus))):
        return project
    files.close()
    modes = {path: files.mode(path) or REGULAR for path in [*files.paths, *built]}
    return Project(FolderSnapshot(files.top, modes), focus=focus)


def _built_files(top: str, focus: str) -> Iterator[str]:
    for folder, inner, names in os.walk(os.path.join(top, focus)):
        inner[:] = [name for name in inner if name not in discovery.FOREIGN_FOLDERS and not name.startswith(".")]
        relative = "/".join(part for part in os.path.relpath(folder, top).split(os.sep) if part != ".")
        if discovery.BUILT_FOLDERS.isdisjoint(relative.split("/")):
            continue
        for name in names:
            place = os.path.join(folder, name)
            if name.endswith(SOURCE_SUFFIXES) and os.path.isfile(place) and not os.path.islink(place):
                yield paths.join(relative, name)
