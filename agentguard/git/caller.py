"""The command line of the git that started this hook. It shows what git does not tell a hook, such as `--amend`."""

import os

_MOST_STEPS = 8  # a hook runner and a few shells may stand between git and this process
_AMEND = ("--amend", "--amen", "--ame", "--am")


def git_arguments() -> list[str]:
    """Empty where no git is calling, or the system does not show command lines, as on Windows."""
    if os.name != "posix":
        return []
    describe = _from_proc if os.path.isdir("/proc/self") else _from_ps
    process = os.getppid()
    for _ in range(_MOST_STEPS):
        try:
            process, (program, *arguments) = describe(process)
        except (OSError, ValueError):
            break
        if os.path.basename(program) == "git":
            return arguments
    return []


def is_amending() -> bool:
    arguments = git_arguments() if "GIT_INDEX_FILE" in os.environ else []
    pairs = zip(["", *arguments], arguments, strict=False)
    return any(word in _AMEND and before not in ("-m", "--message") for before, word in pairs)


def _from_proc(process: int) -> tuple[int, list[str]]:
    """The id of a process's parent, and its own command line."""
    with open(f"/proc/{process}/stat", "rb") as status, open(f"/proc/{process}/cmdline", "rb") as command:
        return int(status.read().rpartition(b")")[2].split()[1]), os.fsdecode(command.read()).split("\0")


def _from_ps(process: int) -> tuple[int, list[str]]:
    import subprocess

    query = ("/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process))
    parent, *words = os.fsdecode(subprocess.run(query, capture_output=True, check=False).stdout).split()
    return int(parent), words


def as_typed(top: str, path: str) -> str:
    """The path from where the person stands. Git runs a hook at the top, and names that folder in GIT_PREFIX."""
    start = os.path.join(top, os.environ["GIT_PREFIX"]) if "GIT_PREFIX" in os.environ else os.path.realpath(".")
    return os.path.relpath(os.path.join(top, path), start).replace(os.sep, "/")
