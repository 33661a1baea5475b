"""Say what a stranger's skill, plugin or MCP server would run or grant, and whether anything speaks against it.

Nothing in the target is run, and its own config, baseline and allow markers count for nothing. The exit code is 1 for
an RK- warning, an MCP auto-fail or injection, or something important that could not be read.
"""

import argparse
from functools import partial

from agentguard.cli import output
from agentguard.features.risks.vet import view
from agentguard.features.risks.vet.run import vet
from agentguard.report import contents

EXAMPLE = """agentguard vet ~/Downloads/notes.mcpb
agentguard vet plugins/formatter --format json
agentguard vet https://example.com/someone/skills.git"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a folder, a git URL, or a .skill, .mcpb, .zip, .tgz or wheel")
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    report = vet(args.target, args.strict)
    if args.format in ("github", "sarif"):  # these have no place for a list but their notes
        report = report._replace(notes=(*contents.as_notes(report), *report.notes))
    return output.deliver(report, args, partial(view.render, report) if args.format == "text" else None)
