"""Render saved doctor.v1 reports, or merge several into one, without running a check."""

import argparse

from agentguard.cli import judging, output
from agentguard.report.loading import load

EXAMPLE = """agentguard report tests/artifacts/doctor/latest.json
agentguard report scout.json sage.json --format html -o fleet.html"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="what --format json wrote; - is standard input")
    judging.add_selection_options(parser)
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    report = load(args.files, args.select, args.ignore, args.strict)
    return output.present(report, args, output.summarised(report, args, ["report", *args.files]))
