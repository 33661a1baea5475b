"""Clone a URL into a temporary folder. Nothing is checked out, so no filter runs and no link is made."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from agentguard.base.errors import UsageError
from agentguard.git.repository import Repository, program, search_path


def is_url(target: str) -> bool:
    return not os.path.lexists(target) and bool(re.match(r"[A-Za-z][\w+.-]*://|[\w.-]+@[\w.-]+:", target))


def public_form(url: str) -> str:
    """The URL without user, password or query, any of which may be a credential."""
    return re.sub(r"(?<=://).*@", "", url).partition("?")[0]


@contextmanager
def cloned(url: str, whole_history: bool) -> Iterator[str]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="agentguard-", ignore_cleanup_errors=True) as folder:
        git_folder = os.path.join(folder, ".git")
        _clone(url, git_folder, [] if whole_history else ["--depth=1"])
        Repository(git_folder, or_bare=True).run("config", "core.bare", "false")
        yield folder


def _clone(url: str, git_folder: str, options: list[str]) -> None:
    """A bare clone, so that every branch keeps its own name."""
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = program()  # GitPython runs git as it loads
    import git

    env = {"LC_ALL": "C", "PATH": os.pathsep.join(search_path())}
    if not (sys.stdin and sys.stdin.isatty()):
        env["GIT_TERMINAL_PROMPT"] = "0"
    running = git.Git().clone("--bare", "--quiet", *options, "--", url, git_folder, env=env, as_process=True)
    try:
        complaint = running.communicate()[1]
    finally:  # when interrupted, git must have stopped writing before its folder is removed
        running.terminate()
        code = running.proc.wait()
    if code:
        raise UsageError(f"cannot clone {public_form(url)}: {_cause(complaint.decode(errors='replace'), url)}")


def _cause(complaint: str, url: str) -> str:
    fatal = re.search(r"fatal: (.*)", complaint)
    cause = fatal[1].strip() if fatal else "git refused it"
    userinfo = re.search(r"://(.*)@", url)
    private = [url.partition("?")[2], *(re.split("[:@/]", userinfo[1]) if userinfo else [])]
    for part in sorted((part for part in private if len(part) > 3), key=len, reverse=True):
        cause = cause.replace(part, "***")
    return cause
