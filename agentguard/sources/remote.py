"""Clone a URL into a temporary folder. Nothing is checked out, so no filter runs and no link is made."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from agentguard.errors import UsageError


def is_url(target: str) -> bool:
    return not os.path.lexists(target) and bool(re.match(r"[A-Za-z][\w+.-]*://|[\w.-]+@[\w.-]+:", target))


def public_form(url: str) -> str:
    """The URL without user, password or query, any of which may be a credential."""
    return re.sub(r"(?<=://).*@", "", url).partition("?")[0]


@contextmanager
def cloned(url: str, whole_history: bool) -> Iterator[str]:
    from tempfile import TemporaryDirectory

    try:
        import git
    except ImportError:  # GitPython looks for git as it loads
        raise UsageError("cannot run git; install it and put it on PATH") from None

    with TemporaryDirectory(prefix="agentguard-", ignore_cleanup_errors=True) as folder:
        env = {"LC_ALL": "C"} if sys.stdin and sys.stdin.isatty() else {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0"}
        depth = [] if whole_history else ["--depth=1"]
        try:
            # Bare, so that every branch keeps its own name.
            with git.Repo.clone_from(
                url, os.path.join(folder, ".git"), env=env, multi_options=["--bare", *depth]
            ) as clone:
                clone.git.config("--file", os.path.join(folder, ".git", "config"), "core.bare", "false")
        except git.GitError as error:
            raise UsageError(f"cannot clone {public_form(url)}: {_cause(error, url)}") from None
        yield folder


def _cause(error: Exception, url: str) -> str:
    fatal = re.search(r"fatal: (.*)", str(getattr(error, "stderr", "")))
    cause = fatal[1].strip() if fatal else "git refused it"
    userinfo = re.search(r"://(.*)@", url)
    private = [url.partition("?")[2], *(re.split("[:@/]", userinfo[1]) if userinfo else [])]
    for part in sorted((part for part in private if len(part) > 3), key=len, reverse=True):
        cause = cause.replace(part, "***")
    return cause
