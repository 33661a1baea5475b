"""Score MCP servers from their source. Nothing is run unless --probe is given.

The exit code is 1 if a server is NON_COMPLIANT, if no server could be read, or if a probe could not start it.
"""

import argparse
import os
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.base.model import HARD, Report
from agentguard.cli import judging, output
from agentguard.engine import runner, selection, targets
from agentguard.engine.project import Project
from agentguard.features.mcp.analyser import discovery
from agentguard.features.mcp.analyser.survey import from_source, inquiry
from agentguard.features.mcp.section import SCORECARD_CODE
from agentguard.git.folder import FolderSnapshot
from agentguard.git.snapshot import REGULAR

EXAMPLE = (
    "agentguard mcp servers/notes\nagentguard mcp . --format markdown -o report.md\n"
    "agentguard mcp . --probe -- node dist/index.js"
)
_VIEWS = {"text": "text_scorecard", "markdown": "markdown_scorecard", "scorecard": "json_scorecard"}
_FAMILIES = ("MCP", "AF")
_PROBE_SECONDS = 30


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "agentguard mcp PATH [options] [--probe -- COMMAND ...]"
    # With nargs "?" and "*", argparse would settle for an empty command as soon as it had seen PATH.
    parser.add_argument("target", default=".", metavar="PATH", help="default: the current folder").required = False
    parser.add_argument("command", nargs="+", metavar="COMMAND", help="what starts the server").required = False
    parser.add_argument("--probe", action="store_true", help="start the server on stdio and read its lists")
    parser.add_argument(
        "--timeout",
        type=float,
        default=_PROBE_SECONDS,
        metavar="SECONDS",
        help=f"of a probe; default: {_PROBE_SECONDS}",
    )
    judging.add_selection_options(parser)
    output.add_options(parser, extra_formats=["scorecard"])


def run(args: argparse.Namespace) -> int:
    if args.probe != bool(args.command):
        raise UsageError("give one PATH, and a command only after --probe: agentguard mcp PATH --probe -- COMMAND")
    if not 0 < args.timeout < float("inf"):
        raise UsageError("--timeout must be a number of seconds above 0")
    if args.probe and not find_spec("mcp"):
        raise UsageError("--probe needs the official client; in a clone of agentguard, run: pip install '.[probe]'")
    report = _report(_project(args.target), args)
    has_cards = any(result.rule.code == SCORECARD_CODE for result in report.results)
    if args.format == "scorecard" and not has_cards:
        raise UsageError(f"--format scorecard needs {SCORECARD_CODE}, which is not selected or is switched off")
    if not has_cards or args.format not in _VIEWS:
        return output.deliver(report, args)
    view = import_module(f"agentguard.features.mcp.views.{_VIEWS[args.format]}")
    return output.deliver(report, args, lambda colour: view.render(report, colour))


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
        if not discovery.BUILT_FOLDERS.isdisjoint(relative.split("/")):
            places = ((name, os.path.join(folder, name)) for name in names if name.endswith(discovery.SUFFIXES))
            yield from (
                paths.join(relative, name) for name, it in places if os.path.isfile(it) and not os.path.islink(it)
            )


def _report(project: Project, args: argparse.Namespace) -> Report:
    try:
        chosen = selection.select(project, args.select, args.ignore)
        checks = [check for check in chosen if selection.is_selected(check.rule.code, _FAMILIES, ())]
        if not checks:
            raise UsageError("no MCP or AF rule is selected")
        # Here the decision is what was asked for, so it sets the exit code.
        checks = [
            it._replace(rule=it.rule._replace(severity=HARD)) if it.rule.code == SCORECARD_CODE else it for it in checks
        ]
        asked = inquiry(project)
        asked.expects_a_server, asked.left_out = True, args.ignore
        if args.probe:
            from agentguard.features.mcp.probe import probe

            asked.listing = probe(args.command, args.timeout)
        folder = args.target if os.path.isdir(args.target) else os.path.dirname(args.target) or "."
        return runner.judge(project, checks, folder.replace(os.sep, "/"), args.strict)
    finally:
        project.files.close()
