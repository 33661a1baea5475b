"""Run git. Every git process on the commit path starts here."""

import os
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import IO

from agentguard.base import paths
from agentguard.base.errors import GitError, UsageError

# A hook inherits these. They must reach calls about its own repository, and no other.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "INDEX_FILE", "COMMON_DIR", "PREFIX", "SHALLOW_FILE"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "GRAFT_FILE", "REPLACE_REF_BASE"),
    )
)
_PATHSPEC_VARIABLES = frozenset(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))
_OPTIONS = (
    *("-c", "core.fsmonitor="),  # a repository's config can name a program here; older git would run one named "false"
    *("-c", "advice.sparseIndexExpanded=false"),
)
_SETTINGS = {
    # A partial clone fetches what it lacks, through programs that its config names. Older git knows only the second
    # variable, whose value is a protocol that no git alias can stand in for.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "no_protocol",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",
}


def search_path() -> list[str]:
    """PATH without its empty and relative entries, which lead into the repository being checked."""
    folders = (folder.strip('"') for folder in os.get_exec_path())
    return [folder for folder in folders if os.path.isabs(folder)]


def program() -> str:
    """The full path of git. Windows looks for a bare name in the current folder first, and so does `shutil.which`."""
    return _program_on(tuple(search_path()))


@cache  # a commit starts git several times
def _program_on(folders: tuple[str, ...]) -> str:
    for folder in folders:
        place = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(place) and os.access(place, os.X_OK):
            return place
    raise UsageError("cannot run git; install it and put it on PATH")


def environment(inherit: bool) -> dict[str, str]:
    dropped = _PATHSPEC_VARIABLES if inherit else _PATHSPEC_VARIABLES | _REPOSITORY_VARIABLES
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return kept | _SETTINGS | {"PATH": os.pathsep.join(search_path())}


class Process:
    """A git call under way, so that several can run while Python does other work.

    A caller that talks to git through `pipes` passes `interactive`. Nobody reads git's complaints meanwhile, so they
    are dropped, or git would stop once they had filled their pipe.
    """

    def __init__(
        self, arguments: tuple[str, ...], folder: str, env: Mapping[str, str], interactive: bool = False
    ) -> None:
        self._command = arguments[0]
        try:
            self.child = subprocess.Popen(
                (program(), "-C", folder, *_OPTIONS, *arguments),
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL if interactive else subprocess.PIPE,
            )
        except OSError as error:
            raise UsageError(f"cannot run git ({error.strerror}); install it and put it on PATH") from None

    @property
    def pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        assert self.child.stdin and self.child.stdout
        return self.child.stdin, self.child.stdout

    def output(self, stdin: bytes = b"", accept: tuple[int, ...] = (0,)) -> bytes:
        output, complaint = self.child.communicate(stdin)
        if self.child.returncode not in accept:
            lines = complaint.decode(errors="replace").strip().splitlines() or [f"exit {self.child.returncode}"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            raise GitError(f"git {self._command} failed: {cause.removeprefix('fatal: ')}")
        return output

    def stop(self) -> None:
        with suppress(BrokenPipeError), self.child:  # leaving the block closes the pipes, and waits
            self.child.kill()


class Repository:
    """A work tree and its history. `inherit` keeps the index and git folder that git hands to a hook.

    `or_bare` is for callers that read only commits. The top of a bare repository is its git folder.
    `meanwhile` is work to do while git answers.
    """

    def __init__(
        self, folder: str, inherit: bool = False, or_bare: bool = False, meanwhile: Callable[[], object] = lambda: None
    ) -> None:
        self._env = environment(inherit)
        folder = os.path.realpath(folder)
        if "GIT_DIR" in self._env and "GIT_WORK_TREE" not in self._env and not is_git_folder(folder):
            folder = nearest_work_tree(folder) or folder  # git would take any current folder for the top
        query = ("rev-parse", "--is-inside-work-tree", "--show-cdup", "--absolute-git-dir", "-q", "--verify", "HEAD")
        process = Process(query, folder, self._env)
        meanwhile()
        try:
            inside, _, rest = os.fsdecode(process.output(accept=(0, 1))).removesuffix("\n").partition("\n")
        except GitError as error:
            outside = "not a git repository" in str(error)
            raise UsageError(f"{folder} is not in a git repository" if outside else str(error)) from None
        if inside != "true" and not (or_bare and is_git_folder(folder)):
            raise UsageError(f"{folder} is not in a git work tree")
        way_up, _, rest = rest.partition("\n") if inside == "true" else ("", "", rest)
        self.top = os.path.normpath(os.path.join(folder, way_up))
        self.git_dir, _, self.head = (rest, "", "") if process.child.returncode else rest.rpartition("\n")
        if "GIT_WORK_TREE" in self._env:  # these may be relative to a folder that later calls do not start in
            self._env |= {"GIT_DIR": self.git_dir, "GIT_WORK_TREE": self.top}

    @property
    def index_file(self) -> str:
        return os.path.join(self.top, self._env.get("GIT_INDEX_FILE") or os.path.join(self.git_dir, "index"))

    def start(self, *arguments: str, interactive: bool = False) -> Process:
        return Process(arguments, self.top, self._env, interactive)

    def run(self, *arguments: str, stdin: bytes = b"", accept: tuple[int, ...] = (0,)) -> bytes:
        return self.start(*arguments).output(stdin, accept)

    def text(self, *arguments: str, accept: tuple[int, ...] = (0,)) -> str:
        return paths.decode(self.run(*arguments, accept=accept)).removesuffix("\n")

    def commit(self, revision: str) -> str:
        """The id of the commit that a user named."""
        found = self.text("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", accept=(0, 1))
        if not found:
            raise UsageError(f"{revision} names no commit here; in a shallow clone, fetch more history")
        return found

    def merge_heads(self) -> list[str]:
        """The other parents of the commit being made."""
        try:
            with open(os.path.join(self.git_dir, "MERGE_HEAD"), encoding="ascii") as file:
                return file.read().split()
        except FileNotFoundError:
            # A merge without conflicts has no MERGE_HEAD yet, and names its heads in variables.
            return [name.removeprefix("GITHEAD_").lower() for name in self._env if name.startswith("GITHEAD_")]

    def hooks_folder(self) -> str:
        return os.path.normpath(os.path.join(self.top, self.text("rev-parse", "--git-path", "hooks")))


def is_git_folder(folder: str) -> bool:
    """Whether this is a bare repository, or the .git of another. Git does without a config file."""
    return all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))


def nearest_work_tree(folder: str) -> str | None:
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder
