"""Check this clone's set-up and its declared services. Without --run and --live, nothing is run or contacted."""

import argparse

from agentguard.base.errors import UsageError
from agentguard.base.wording import listed, suggestion
from agentguard.cli import judging, output
from agentguard.engine import selection
from agentguard.features.doctor import run as doctor
from agentguard.features.doctor.adapters.commit_hook import headline
from agentguard.features.doctor.clone import Options
from agentguard.report import checklist
from agentguard.report.faults import printable

EXAMPLE = (
    "agentguard doctor\n"
    "agentguard doctor --live --component backend,database\n"
    "agentguard doctor --run --live --strict --write-artifacts"
)
_LONGEST_MS = 86_400_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="a folder in the clone; default: this one")
    parser.add_argument(
        "--component",
        action="extend",
        type=_components,
        default=[],
        metavar="NAMES",
        help=f"check only these of {listed(doctor.COMPONENTS, len(doctor.COMPONENTS))}",
    )
    parser.add_argument("--run", action="store_true", help="run the services' build and test commands")
    parser.add_argument("--live", action="store_true", help="contact the services, the databases and Docker")
    limit = "the limit for each probe and command; default: 3500 for a probe, 120000 for a command"
    parser.add_argument("--timeout-ms", type=_milliseconds, metavar="MS", help=limit)
    judging.add_selection_options(parser)
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    catalog = doctor.catalog()
    selection.verify(catalog, [*args.select, *args.ignore], "")
    checks = [check for check in catalog if selection.is_selected(check.rule.code, args.select, args.ignore)]
    options = Options(args.run, args.live, args.strict, args.timeout_ms)
    report = doctor.examine(args.path, checks, args.component, options)
    if not report.results:
        raise UsageError("no check applies under this choice of --component, --select and --ignore")

    def view(colour: bool) -> str:
        warning = printable(headline(report))
        return "\n\n".join(filter(None, [warning, checklist.render(report, colour)]))

    return output.deliver(report, args, view if args.format == "text" else None, home=args.path)


def _components(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",")]
    for name in names:
        if name not in doctor.COMPONENTS:
            raise argparse.ArgumentTypeError(f"no component is named {name}{suggestion(name, doctor.COMPONENTS)}")
    return names


def _milliseconds(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= _LONGEST_MS:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {_LONGEST_MS}")
    return int(text)
