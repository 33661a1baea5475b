"""The process around the command line."""

import gc


def run() -> int:
    # Imports make many objects and no garbage, so collecting during them and again at exit only adds to a commit.
    gc.set_threshold(100_000)
    from agentguard.cli import main

    code = main()
    gc.freeze()
    return code


if __name__ == "__main__":
    raise SystemExit(run())
