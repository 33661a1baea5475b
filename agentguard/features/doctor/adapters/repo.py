"""The tools and settings that agentguard itself needs."""

import platform
import re
from collections.abc import Iterator

from agentguard.base import config
from agentguard.base.config import BASELINE_FILE, CONFIG_FILE
from agentguard.base.errors import GitError, Skip, UnreadableError, UsageError
from agentguard.base.model import HARD, INFO, SOFT, Evidence, Finding, Location
from agentguard.base.wording import listed
from agentguard.engine import baseline, selection
from agentguard.engine import catalog as rules
from agentguard.engine.declare import rule
from agentguard.features.doctor import process
from agentguard.features.doctor.clone import Clone, Options, clones
from agentguard.git.folder import work_tree
from agentguard.git.repository import Repository
from agentguard.install.site import on_path
from agentguard.secrets.scanner import scan

_OLDEST_GIT = (2, 30)  # for `rev-parse --end-of-options`
_TOP = Location(".")


@rule("DR-001", "repo.git", HARD, each=clones)
def git_is_recent(clone: Clone) -> Iterator[Finding | Evidence]:
    """Git 2.30 or newer is on PATH.

    agentguard reads the index and history through it.

    Remedy: Install a current git.
    """
    program = on_path("git")
    printed = program and process.output((program, "--version"), clone.top, Options().command_seconds)
    if not (version := re.search(r"(\d+)\.(\d+)(?:\.\d+)?", printed or "")):
        yield Finding(_TOP, "git does not run" if program else "git is not on PATH")
    elif (int(version[1]), int(version[2])) < _OLDEST_GIT:
        yield Finding(_TOP, f"git {version[0]} is older than {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]}")
    else:
        yield Evidence(f"git {version[0]}", {"version": version[0]})


@rule("DR-002", "repo.python", INFO, each=clones)
def python_version(_: Clone) -> Iterator[Evidence]:
    """The version of Python that runs agentguard.

    It is recorded so that reports from two machines can be compared.

    Remedy: Use Python 3.11 or newer.
    """
    yield Evidence(f"Python {platform.python_version()}", {"version": platform.python_version()})


@rule("DR-003", "repo.work-tree", SOFT, each=clones)
def git_reads_the_clone(clone: Clone) -> Iterator[Finding | Evidence]:
    """Git can read this clone.

    Outside a repository, or in one that git distrusts, there are no commits to guard.

    Remedy: Run `git status` to see git's advice, or `git init` to start a repository.
    """
    if not on_path("git"):
        raise Skip("git is not on PATH")
    try:
        if not clone.scope.files.repository:
            work_tree(Repository(clone.top))  # fails again, and says why
    except (UsageError, GitError) as error:
        yield Finding(_TOP, str(error).replace(clone.top, "this folder"))
    else:
        yield Evidence("git reads this clone")


@rule("DR-004", "repo.config", HARD, each=clones)
def settings_are_valid(clone: Clone) -> Iterator[Finding | Evidence]:
    """The config and the baseline are valid.

    The hook stops every commit while it cannot read them.

    Remedy: Correct the file.
    """
    present, faults = [], []
    for name, verify in ((CONFIG_FILE, verified_config), (BASELINE_FILE, baseline.parse)):
        try:
            if (content := clone.read(name)) is not None:
                present.append(name)
                verify(content)
        except UnreadableError as error:
            faults.append(Finding(error.at, error.cause))
        except UsageError as error:
            message = re.sub(rf"^{re.escape(name)}(?::\d+)?: ", "", str(error))
            line = re.search(rf"(?:^{re.escape(name)}:|at line )(\d+)", str(error))
            faults.append(Finding(Location(name, int(line[1]) if line else 0), message))
    yield from faults
    if not faults:
        yield Evidence(f"{listed(present)} loaded" if present else "no config, so the defaults apply")


def verified_config(content: bytes | None) -> config.Config:
    """Raises UsageError for all that would stop a commit, including what is only noticed on use."""
    settings = config.parse(content)
    if settings.severity:
        selection.verify(rules.catalog(), settings.severity, "")
    scan(b"x", extra=settings.secrets_patterns)
    return settings
