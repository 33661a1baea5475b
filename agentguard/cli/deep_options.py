"""The options of the AI checks. Only a flag can turn them on, never a repository's config."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from agentguard.base.errors import UsageError
from agentguard.base.wording import counted

if TYPE_CHECKING:
    import argparse

    from agentguard.features.deep.session import Session


def add(parser: argparse.ArgumentParser) -> None:
    from agentguard.features.deep.options import COMMIT_DEADLINE, DEADLINE, DEFAULT_MODEL, PROVIDER_NAMES

    option = parser.add_argument_group("AI checks").add_argument
    option("--deep", action="store_true", help="run the AI checks too, which sends redacted files to Claude")
    option("--model", default="", metavar="ID", help=f"default: {DEFAULT_MODEL}")
    services = "where to reach the model; default: AGENTGUARD_PROVIDER, or else anthropic"
    option("--provider", choices=PROVIDER_NAMES, default="", help=services)
    option("--refresh", action="store_true", help="ask again where a verdict is cached")
    option("--dry-run", action="store_true", help="list what --deep would send, and send nothing")
    option("--token-budget", type=_count, metavar="N", help="default: deep.token_budget in the config")
    limits = f"default: {DEADLINE}, or {COMMIT_DEADLINE} in a commit"
    option("--deadline", type=_count, metavar="SECONDS", help=f"how long to wait for the model; {limits}")


def verify(args: argparse.Namespace) -> None:
    if args.deep and getattr(args, "push", False):
        raise UsageError("a push is scanned for secrets only, so --deep does not go with --push")
    for option in ("provider", "refresh", "dry_run", "token_budget", "deadline"):
        if getattr(args, option) and not args.deep:
            raise UsageError(f"--{option.replace('_', '-')} needs --deep")


def session(args: argparse.Namespace) -> Session:
    from agentguard.features.deep.options import Options
    from agentguard.features.deep.session import Session

    options = Options(
        args.deep, args.model, args.provider, args.refresh, args.dry_run, args.token_budget, args.deadline
    )
    return Session(options, _show_progress)


def _show_progress(done: int, total: int) -> None:
    """A terminal gets one line that counts up, and a log gets every tenth step and the last."""
    line = f"agentguard: asking the model, {done} of {counted(total, 'request')} done"
    if sys.stderr.isatty():
        print(f"\r{line}", end="\n" if done == total else "", file=sys.stderr, flush=True)
    elif done % 10 == 0 or done == total:
        print(line, file=sys.stderr, flush=True)


def _count(text: str) -> int:
    from argparse import ArgumentTypeError

    if not (text.isdecimal() and len(text) < 16 and int(text)):
        raise ArgumentTypeError("must be a whole number above 0")
    return int(text)
