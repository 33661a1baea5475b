"""The options that shape a report, and its way to the terminal or a file."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence

from agentguard import render
from agentguard.model import Report


def add_options(parser: argparse.ArgumentParser, extra_formats: Sequence[str] = ()) -> None:
    formats = list(dict.fromkeys([*render.FORMATS, *extra_formats]))
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the report here instead of printing it")
    parser.add_argument("--strict", action="store_true", help="fail on SOFT findings too")


def deliver(report: Report, args: argparse.Namespace, own_view: Callable[[bool], str] | None = None) -> int:
    """Print or save the report, and give the exit code. `own_view(colour)` replaces the standard rendering."""
    colour = not args.output and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"
    if own_view:
        rendered = own_view(colour)
    elif args.format == "text":
        from agentguard.render import text

        rendered = text.render(report, colour)
    else:
        rendered = render.render(report, args.format)
    emit(rendered, args.output)
    return int(report.failed)


def emit(rendered: str, place: str | None = None) -> None:
    if not place or place == "-":
        sys.stdout.write(rendered)
        return
    content = rendered.encode("utf-8", "backslashreplace")
    if os.path.exists(place) and not os.path.isfile(place):  # a pipe or a device cannot be replaced
        with open(place, "wb") as file:
            file.write(content)
    else:
        from agentguard.fixes import files

        files.replace(place, content)
