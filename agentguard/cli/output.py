"""The options that shape a report, and its way to the terminal or a file."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from agentguard.base.model import Report
from agentguard.report import formats as render

if TYPE_CHECKING:
    import argparse

View = Callable[[bool], str]  # from whether to use colour, to the text


def add_options(parser: argparse.ArgumentParser, extra_formats: Sequence[str] = ()) -> None:
    formats = list(dict.fromkeys([*render.FORMATS, *extra_formats]))
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the report here instead of printing it")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every finding in text output")
    parser.add_argument("--strict", action="store_true", help="fail on SOFT findings too")
    parser.add_argument(
        "--write-artifacts", action="store_true", help="also save latest.json and latest.md, which git will ignore"
    )
    parser.add_argument(
        "--artifacts-folder", metavar="FOLDER", help="save them here; default: tests/artifacts/doctor, or the config's"
    )


def summarised(report: Report, args: argparse.Namespace, words: Sequence[str]) -> View | None:
    """Text with a few findings for each rule. `words` are the arguments that would make the same report again."""
    if args.format != "text" or args.verbose:
        return None
    import shlex

    from agentguard.report import text
    from agentguard.secrets.redaction import redact

    command = ["agentguard", *words]
    for option, codes in (("--select", args.select), ("--ignore", args.ignore)):
        if codes:
            command += [option, ",".join(codes)]
    if args.strict:
        command.append("--strict")
    return lambda colour: text.render(report, colour, redact(shlex.join(command)))


def deliver(report: Report, args: argparse.Namespace, own_view: View | None = None, home: str = ".") -> int:
    """Print or save a report that was just made, and give the exit code.

    `own_view` replaces the rendering. By default, artifacts go to the repository around `home`.
    """
    if args.format != "text" or _wants_artifacts(args):
        from agentguard.report.locating import located

        report = located(report)
    return present(report, args, own_view, home)


def present(report: Report, args: argparse.Namespace, own_view: View | None = None, home: str = ".") -> int:
    """As `deliver`, for a report that may have been made in another folder."""
    saved: dict[str, str] = {}
    try:
        if _wants_artifacts(args):
            from agentguard.features.gitignore.repair import repaired
            from agentguard.report import artifacts

            saved = artifacts.write(report, args.artifacts_folder, home, repaired)
    finally:  # a folder that cannot be written must not cost the report
        rendered = own_view(_has_colour(args)) if own_view else _rendered(report, args, saved)
        is_for_a_person = args.format == "text" and not args.output
        emit(runnable(rendered) if rendered and is_for_a_person else rendered, args.output)
    return int(report.failed)


def runnable(text: str) -> str:
    """With commands that work for someone who has only a hook runner's copy of agentguard."""
    from agentguard.cli import COMMANDS
    from agentguard.install.own_copy import with_runnable_commands

    return with_runnable_commands(text, COMMANDS)


def emit(rendered: str, place: str | None = None) -> None:
    if not place or place == "-":
        sys.stdout.write(rendered)
        return
    content = rendered.encode("utf-8", "backslashreplace")
    if os.path.exists(place) and not os.path.isfile(place):  # a pipe or a device cannot be replaced
        with open(place, "wb") as file:
            file.write(content)
    else:
        from agentguard.edits import files

        files.replace(place, content)


def say(*lines: str) -> None:
    """Print lines that may quote a repository."""
    from agentguard.report.faults import printable
    from agentguard.secrets.redaction import redact

    for line in lines:
        print(printable(redact(line)))


def _rendered(report: Report, args: argparse.Namespace, artifacts: Mapping[str, str]) -> str:
    if args.format == "text":
        from agentguard.report import text

        return text.render(report, _has_colour(args))
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # Windows would redirect in its code page
    if args.format == "json":
        from agentguard.report import doctor_json

        return doctor_json.render(report, artifacts)
    return render.render(report, args.format)


def _wants_artifacts(args: argparse.Namespace) -> bool:
    return bool(args.write_artifacts or args.artifacts_folder)


def _has_colour(args: argparse.Namespace) -> bool:
    return not args.output and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.getenv("TERM") != "dumb"
