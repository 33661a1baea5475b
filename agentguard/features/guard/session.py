"""Where each command of a shell text runs, and what the commands before it have set up. Nothing of it is executed."""

import os
import re

from agentguard.base.errors import GitError, UsageError
from agentguard.git.repository import Repository, nearest_work_tree
from agentguard.parse import shell
from agentguard.parse.expansion import expand
from agentguard.parse.invocations import Invocation, Variable
from agentguard.parse.shell import Part, Quoting, Word

_FOLDER = "PWD"
_VARIABLE = re.compile(r"\$\{?(?P<name>\w+)\}?")
_PATH_QUERIES = ("--git-dir", "--absolute-git-dir", "--git-common-dir", "--show-toplevel", "--git-path")
_MOST_LOOKUPS = 50  # git calls for one command; past them, answers are empty


class Session:
    def __init__(self, folder: str) -> None:
        self.aliases: dict[str, str] = {}  # git aliases that the text defines
        self.written: dict[str, str] = {}  # files that the text writes, with what is known of their content
        self.made_folders: set[str] = set()
        self.gate_files: dict[str, list[str]] = {}  # for each work tree
        self.nested_texts = 0
        self._start = os.path.realpath(folder)
        self._repositories: dict[str, Repository | None] = {}
        self._answers: dict[tuple[str, ...], str] = {}

    def folder(self, call: Invocation) -> str:
        return call.variables.get(_FOLDER, Variable(self._start)).value

    def follow(self, call: Invocation) -> None:
        """Note a change of folder. It is kept with the shell's variables, so it ends with its subshell."""
        if call.program in ("cd", "pushd"):
            operands = [word for word in call.arguments if not word.startswith("-")]
            if targets := self.paths(call, operands[:1]):
                call.variables.parents[_FOLDER] = Variable(targets[0][:4096])

    def paths(self, call: Invocation, words: list[Word], start: str = "") -> list[str]:
        """The absolute paths that the words stand for, read from `start` or else from the current folder."""
        folder = start or self.folder(call)
        expanded = (expand([self._resolved(call, part) for part in word.parts], folder) for word in words)
        return [os.path.normpath(os.path.join(folder, path)) for paths in expanded for path in paths]

    def repository(self, folder: str) -> Repository | None:
        top = nearest_work_tree(folder)
        if top is None:
            return None
        if top not in self._repositories:
            try:
                self._repositories[top] = Repository(top)
            except (UsageError, GitError):
                self._repositories[top] = None
        return self._repositories[top]

    def setting(self, folder: str, name: str) -> str:
        return self._git(folder, "config", "--get", "--end-of-options", name)

    def hooks_folder(self, folder: str) -> str:
        return self._git(folder, "rev-parse", "--git-path", "hooks", as_path=True)

    def default_hooks_folder(self, folder: str) -> str:
        return os.path.join(self._git(folder, "rev-parse", "--git-common-dir", as_path=True), "hooks")

    def _git(self, folder: str, *arguments: str, as_path: bool = False) -> str:
        repository = self.repository(folder)
        if repository is None or any("\0" in argument for argument in arguments):
            return ""
        key = (repository.top, *arguments)
        if key not in self._answers and len(self._answers) < _MOST_LOOKUPS:
            self._answers[key] = repository.text(*arguments, accept=(0, 1, 128, 129))
        answer = self._answers.get(key, "")
        return os.path.normpath(os.path.join(repository.top, answer)) if as_path and answer else answer

    def _resolved(self, call: Invocation, part: Part) -> Part:
        if part.substitution is not None:
            return Part(self._printed_path(call, part.substitution) or part.text, Quoting.LITERAL)
        variable = _VARIABLE.fullmatch(part.text) if part.quoting is not Quoting.LITERAL else None
        if variable is None:
            return part
        name = variable["name"]
        if name == _FOLDER:
            return Part(self.folder(call), Quoting.LITERAL)
        known = call.variables[name].value if name in call.variables else os.environ.get(name, part.text)
        return Part(known, part.quoting)

    def _printed_path(self, call: Invocation, script: shell.Script) -> str:
        """What the usual ways to ask for a repository's folders would print."""
        folder = self.folder(call)
        match [command.words for command in shell.commands(script)]:
            case [["pwd"]]:
                return folder
            case [["git", "rev-parse", query]] if query in _PATH_QUERIES:
                return self._git(folder, "rev-parse", query, as_path=True)
            case [["git", "rev-parse", "--git-path", name]]:
                return self._git(folder, "rev-parse", "--git-path", name, as_path=True)
            case [["git", "config", *_, name]] if name.lower() == "core.hookspath":
                return self.hooks_folder(folder)
        return ""
