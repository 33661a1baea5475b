"""Score MCP servers from their source. Nothing is run unless --probe is given.

The exit code is 1 if a server is NON_COMPLIANT, if no server could be read, or if a probe could not start it.
"""

import argparse
from importlib import import_module
from importlib.util import find_spec

from agentguard.base.errors import UsageError
from agentguard.cli import judging, output
from agentguard.features.mcp.command import Probe, score
from agentguard.features.mcp.section import SCORECARD_CODE

EXAMPLE = (
    "agentguard mcp servers/notes\nagentguard mcp . --format markdown -o report.md\n"
    "agentguard mcp . --probe -- node dist/index.js"
)
_VIEWS = {"text": "text_scorecard", "markdown": "markdown_scorecard", "scorecard": "json_scorecard"}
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
    probe = Probe(args.command, args.timeout) if args.probe else None
    report = score(args.target, args.select, args.ignore, args.strict, probe)
    has_cards = any(result.rule.code == SCORECARD_CODE for result in report.results)
    if args.format == "scorecard" and not has_cards:
        raise UsageError(f"--format scorecard needs {SCORECARD_CODE}, which is not selected or is switched off")
    if not has_cards or args.format not in _VIEWS:
        return output.deliver(report, args)
    view = import_module(f"agentguard.features.mcp.views.{_VIEWS[args.format]}")
    return output.deliver(report, args, lambda colour: view.render(report, colour))
