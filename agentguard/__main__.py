"""The process around the command line."""

import gc
import os
import sys


def run() -> int:
    # Imports make many objects and no garbage, so collecting during them and again at exit only adds to a commit.
    gc.set_threshold(100_000)
    _distrust_current_folder()
    _replace_closed_streams()
    _unwind_when_terminated()
    from agentguard.cli import main

    code = main()
    if sys.argv[1:2] == ["hook"] and "--deep" not in sys.argv and code < 2:
        os._exit(code)  # all is written and closed, and taking the interpreter apart would add a twentieth
    _drop_unwritable_output()
    gc.freeze()
    return code


def _distrust_current_folder() -> None:
    """`python -m` and PYTHONPATH can put the repository on the module path, where its `select.py` would be run."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    try:
        repository = os.path.join(os.getcwd(), "") if os.path.lexists(".git") else None
        untrusted = {os.path.realpath(entry) for entry in ("", *entries) if not os.path.isabs(entry)}
    except OSError:  # the current folder has been deleted
        return
    if repository:
        untrusted |= {real for real in map(os.path.realpath, entries) if real.startswith(repository)}
    untrusted.discard(os.path.realpath(os.path.join(os.path.dirname(__file__), os.pardir)))  # where agentguard lies
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) not in untrusted]


def _replace_closed_streams() -> None:
    """Python has None for a stream that was closed when it started. The verdict must not depend on that."""
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    sys.stdout = sys.stdout or sys.stderr


def _unwind_when_terminated() -> None:
    """By default these signals end Python at once, which would leave temporary files and clones behind."""
    import signal  # only now is the module path safe

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup has its own wish
            signal.signal(number, leave)


def _drop_unwritable_output() -> None:
    """Python would try again at exit, complain, and replace the exit code."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


if __name__ == "__main__":
    raise SystemExit(run())
