"""The process around the command line."""

import gc
import os
import sys


def run() -> int:
    # Imports make many objects and no garbage, so collecting during them and again at exit only adds to a commit.
    gc.set_threshold(100_000)
    from agentguard.cli import main

    code = main()
    if sys.argv[1:] == ["hook"] and code < 2:
        os._exit(code)  # all is written and closed, and taking the interpreter apart would add a twentieth
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(run())
