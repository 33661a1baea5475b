"""List the rules, with the severity that each has by default."""

import argparse
import json

from agentguard.cli import judging, output
from agentguard.engine import selection
from agentguard.engine.catalog import catalog

EXAMPLE = "agentguard rules --select S,SEC\nagentguard rules --format json"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text", help="default: text")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the list here instead of printing it")
    judging.add_selection_options(parser)


def run(args: argparse.Namespace) -> int:
    checks = catalog()
    selection.verify(checks, [*args.select, *args.ignore], "")
    rows = [
        {"code": rule.code, "id": rule.id, "severity": rule.severity.name, "kind": rule.kind, "title": rule.title}
        for rule in (check.rule for check in checks)
        if selection.is_selected(rule.code, args.select, args.ignore)
    ]
    lines = ("{code:<8} {severity:<5} {kind:<7} {title}\n".format_map(row) for row in rows)
    output.emit(json.dumps(rows, indent=2) + "\n" if args.format == "json" else "".join(lines), args.output)
    return 0
