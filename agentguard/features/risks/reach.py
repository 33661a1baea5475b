"""What a launch reaches: the scripts in the repository that it runs, and the code that nobody can read beforehand."""

import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.engine.project import Scope, once
from agentguard.features.risks.code import reading
from agentguard.features.risks.code.trace import HiddenRun, Language, Started, Trace
from agentguard.features.risks.code.traces import Traces
from agentguard.features.risks.inputs import VETTED
from agentguard.features.risks.launches import Kind, Launch, launches_of
from agentguard.features.risks.sources import inside
from agentguard.parse.json_file import read_json
from agentguard.parse.text import Text, read_text

# What stands for a folder at the start of a path. Which folder is found by trying.
_FOLDER = re.compile(
    r"""
    (?: \$\{ [^{}]* (?: \{[^{}]*\} [^{}]* )* \} | \$\(\) | \$(?:env:)?\w+ | %\w+% | %~dp0 | \{baseDir\} | ~ ) [/\\]?
  | /home/developer/                                    # where Trinity puts an agent
    """,
    re.VERBOSE,
)
_MODULE_ENDINGS = {
    Language.PYTHON: (".py", "/__init__.py"),
    Language.JAVASCRIPT: ("", ".js", ".ts", ".mjs", ".cjs", "/index.js"),
}


class Hit(NamedTuple):
    run: HiddenRun
    at: Location
    launch: Launch


class Reach(NamedTuple):
    hits: list[Hit]
    scripts: dict[str, Launch]  # each with the first launch that runs it
    unread: list[UnreadableError]
    compiled: list[str]  # scripts in a language that is not read, and binaries


@once
def reach_of(scope: Scope) -> Reach:
    if not (launches := launches_of(scope)):
        return Reach([], {}, [], [])
    follower = _Follower(scope)
    for launch in launches:
        follower.follow(launch)
    follower.traces.save()
    return follower.reach


class _Code(NamedTuple):
    text: Text
    language: Language
    at: Location | None  # where it is written, if it is not a whole file


class _Follower:
    def __init__(self, scope: Scope) -> None:
        self.reach = Reach([], {}, [], [])
        # A check of a folder, which may be a stranger's, neither reads nor writes what commits keep.
        git_dir = scope.project.change.snapshot.repository.git_dir if scope.project.change else ""
        self.traces = Traces(git_dir, scope.project.config.secrets_patterns)
        self._files = scope.files
        self._is_vetted = bool(scope.project.given(VETTED))
        self._npm_scripts: set[tuple[str, str]] = set()

    def follow(self, launch: Launch) -> None:
        pending = deque([_as_code(launch.command, launch.language, launch.at)])
        while pending:
            code = pending.popleft()
            try:
                trace = self.traces.of(code.text, code.language)
            except UnreadableError as error:
                self.reach.unread.append(UnreadableError(code.at or error.at, error.cause))
                continue
            self.reach.hits.extend(Hit(run, code.at or code.text.at(run.line), launch) for run in trace.runs)
            pending += self._next(trace, code, launch)

    def _next(self, trace: Trace, code: _Code, launch: Launch) -> Iterator[_Code]:
        folders = (*(() if code.at else (paths.folder_of(code.text.path),)), *launch.folders)
        for started in trace.started:
            if path := self._find(started, folders):
                yield from self._script(path, started.language, launch)
                # A launcher is often told which script to run.
                for argument in started.arguments:
                    if named := self._find(Started(argument, Language.SHELL), (paths.folder_of(path), *folders)):
                        yield from self._script(named, None, launch, is_run=False)
        # A commit does not wait for all of a server's modules to be read.
        for module in trace.imports if self._is_vetted or launch.kind is not Kind.SERVER else ():
            names = (Started(module + ending, code.language) for ending in _MODULE_ENDINGS.get(code.language, ()))
            if path := next(filter(None, (self._find(name, folders[:1]) for name in names)), None):
                yield from self._script(path, None, launch, is_run=False)
        for name in trace.npm_scripts:
            yield from self._npm_script(name, launch)

    def _find(self, started: Started, folders: tuple[str, ...]) -> str | None:
        written = started.path
        if start := _FOLDER.match(written):
            written = written[start.end() :]
        elif "/" not in written and "\\" not in written and not started.language:
            written = f"bin/{written}"  # a plugin's bin/ is on PATH
        candidates = (inside(folder, written.replace("${/}", "/")) for folder in folders)
        return next((self._files.resolve(path) for path in candidates if path and self._files.is_file(path)), None)

    def _script(self, path: str, language: Language | None, launch: Launch, is_run: bool = True) -> Iterator[_Code]:
        if path in self.reach.scripts:
            return
        try:
            text = read_text(self._files, path) or Text(path, b"")
        except UnreadableError as error:
            if is_run:
                self.reach.scripts[path] = launch
                self.reach.unread.append(error)
            return
        language = language or reading.language_of(text)
        if language or is_run:
            self.reach.scripts[path] = launch
        if language:
            yield _Code(text, language, None)
        elif is_run:
            self.reach.compiled.append(path)

    def _npm_script(self, name: str, launch: Launch) -> Iterator[_Code]:
        for folder in launch.folders:
            path = paths.join(folder, "package.json")
            if (path, name) in self._npm_scripts:
                continue
            self._npm_scripts.add((path, name))
            try:
                text = read_text(self._files, path)
                script = read_json(text)["scripts"][name] if text else None
            except UnreadableError as error:
                self.reach.unread.append(error)
                continue
            if script and script.string:
                yield _as_code(script.text, Language.SHELL, script.at)


def _as_code(command: str, language: Language, at: Location) -> _Code:
    return _Code(Text(at.path, command.encode("utf-8", "replace")), language, at)
