"""The argument parser of every command."""

import argparse
from functools import partial
from typing import NoReturn

from agentguard.base.errors import UsageError


class Parser(argparse.ArgumentParser):
    """Turns bad usage into one line, and keeps the examples in --help as they are written."""

    def __init__(self, prog: str, description: str = "", example: str = "", **_: object) -> None:
        examples = "".join(f"\n  {line}" for line in example.splitlines())
        epilog = f"examples:{examples}" if example else None
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=100)  # asking the terminal takes 4 ms
        super().__init__(prog, description=description, epilog=epilog, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")
