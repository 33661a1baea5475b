"""Follow text through the pipes, substitutions, variables and files of a shell script."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Sequence

from agentguard.features.risks.code import programs
from agentguard.features.risks.code.programs import Code
from agentguard.features.risks.code.trace import Disguise, HiddenRun, Inline, Language, Origin, Started, Trace, download
from agentguard.parse import shell
from agentguard.parse.invocations import DEEPEST, Invocation, assignment, invocations
from agentguard.parse.options import Syntax, anywhere
from agentguard.parse.shell import Part, Quoting, Word

_DECLARING = ("", "export", "local", "declare", "readonly", "typeset")
_GROUP_ENDS = {"{": "}", "do": "done", "if": "fi"}
_PRINTS_A_DOWNLOAD = r"urlopen\(|requests\.get\(|httpx\.get\(|\bfetch\("
_PRINTS_DECODED_TEXT = r"b64decode\(|fromhex\(|\batob\(|['\"]base64['\"]\)"
_LONGEST_PATH = 500


def trace(script: shell.Script, piped: Origin | None = None) -> Trace:
    flow = _Flow(piped)
    for call in invocations(script):
        flow.follow(call)
    return flow.trace


class _Flow:
    """Each table says where the text in a place came from, if it was downloaded or decoded."""

    def __init__(self, piped: Origin | None) -> None:
        self.trace = Trace()
        self._piped = piped  # into the script as a whole
        self._line = 1
        self._printed: dict[int, tuple[shell.Command, Origin]] = {}  # by id; the command is kept so that its id is
        self._variables: dict[str, Origin] = {}
        self._files: dict[str, Origin] = {}
        self._groups: list[Origin | None] = []  # what each open `{`, loop or `if` has printed
        self._callers: list[shell.Command] = []  # the shells that the current command was handed to

    def follow(self, call: Invocation) -> None:
        if call.depth == 0:
            self._line = call.command.line
        self._callers[call.depth :] = [call.command]
        piped = self._input(call)
        code = programs.code_of(call)
        if code and call.depth >= DEEPEST:
            raise shell.TooDeepError(f"text is handed to another shell more than {DEEPEST} times")
        if code:
            self._interpret(call, code, piped)
        else:
            self._execute(call)
        self._assign(call, piped)
        self._write(call, code, piped)

    def _run(self, origin: Origin | None, runner: str) -> None:
        if origin:
            self.trace.runs.append(HiddenRun(origin, runner, self._line))

    def _interpret(self, call: Invocation, code: Code, piped: Origin | None) -> None:
        if programs.takes_encoded_command(call.program, call.arguments):
            self._run(Origin(Disguise.DECODED, "-EncodedCommand"), call.program)
        elif code.text is not None:
            self._run(self._leading(code.text.parts), call.program)
            self._hand_over(call, code, [code.text], piped)
        elif code.file is not None:
            self._run(self._in_file(code.file) or _remote(call.program, code.file), call.program)
            self.trace.started.append(Started(self._resolved(code.file, call), code.language, call.arguments))
        else:
            self._run(piped, call.program)
            self._hand_over(call, code, [*call.command.input, *call.command.piped], None)
            sources = (redirect.target for redirect in call.command.redirects if redirect.operator == "<")
            self.trace.started += (Started(self._resolved(source, call), code.language) for source in sources)

    def _hand_over(self, call: Invocation, code: Code, texts: Sequence[Word], piped: Origin | None) -> None:
        if code.language and not call.is_shell:  # what a shell is given follows as invocations
            self.trace.inline += (Inline(text, code.language, self._line, piped) for text in texts)

    def _execute(self, call: Invocation) -> None:
        if not call.program:
            return
        self._run(self._in_file(call.path) or _remote("a runner", call.path), "the shell")
        self.trace.started.append(Started(self._resolved(call.path, call), None, call.arguments))
        operands = anywhere(deque(call.arguments), Syntax())[1]
        if call.program in ("npm", "pnpm", "yarn", "bun") and operands:
            self.trace.npm_scripts += operands[1:2] if operands[0] in ("run", "run-script") else operands[:1]
        elif call.program in ("npx", "bunx") and operands[:1] in (["tsx"], ["ts-node"]):
            self.trace.started += (Started(self._resolved(word, call), Language.JAVASCRIPT) for word in operands[1:2])

    def _assign(self, call: Invocation, piped: Origin | None) -> None:
        if call.program == "read" and piped:
            self._variables |= dict.fromkeys(call.arguments, piped)
        for word in call.command.words if call.program in _DECLARING else ():
            if not (assigned := assignment(word)):
                continue
            is_all_expansion = word.parts[0].text.endswith("=")
            if origin := self._leading(word.parts[1:]) if is_all_expansion else None:
                self._variables[assigned[0]] = origin
            elif assigned[1]:  # `|| code=""` is a fallback, and the download stands
                self._variables.pop(assigned[0], None)

    def _write(self, call: Invocation, code: Code | None, piped: Origin | None) -> None:
        output = programs.output_of(call)
        origin = self._passed_on(call, code, piped)
        if output and not (origin and output.origin.disguise is Disguise.DECODED):  # a decoded download is a download
            origin = output.origin
        origin = self._grouped(call.command, origin)
        if programs.verifies_a_file(call):
            self._files.clear()
        elif origin:
            redirected = [to.target for to in call.command.redirects if to.writes and to.descriptor != "2"]
            files = [*(output.files if output else ()), *redirected, *_destinations(call)]
            self._files |= dict.fromkeys(map(_file_key, files), origin)
            self._files.pop("/dev/null", None)
            if not files or call.program == "tee":
                self._printed |= {id(command): (command, origin) for command in self._callers}

    def _passed_on(self, call: Invocation, code: Code | None, piped: Origin | None) -> Origin | None:
        """Any filter may print what it reads."""
        if call.program in ("echo", "printf"):
            return _first(self._leading(word.parts) for word in call.arguments[:2])
        if code and code.text and not call.is_shell:
            return piped or _printed_by_code(call.program, code.text)
        if call.program in ("cat", "cp", "mv", "install", "tar", "unzip", "gunzip", "zcat", "base64", "jq", "sed"):
            return piped or _first(self._files.get(_file_key(word)) for word in call.arguments)
        return None if code else piped

    def _grouped(self, command: shell.Command, origin: Origin | None) -> Origin | None:
        """In `{ curl URL; } | sh`, the closing word stands for the whole group."""
        keyword = command.words[0] if command.words else ""
        if keyword in _GROUP_ENDS:
            self._groups.append(None)
        if keyword in _GROUP_ENDS.values() and self._groups:
            return self._groups.pop()
        if origin and self._groups:
            self._groups[-1] = origin
        return origin

    def _input(self, call: Invocation) -> Origin | None:
        files = (redirect.target for redirect in call.command.redirects if redirect.operator == "<")
        return (
            (self._output(call.upstream) if call.upstream else self._piped)
            or _first(self._in_here_text(text) for text in call.command.input)
            or _first(map(self._in_file, files))
        )

    def _output(self, script: shell.Script) -> Origin | None:
        """What reaches the end of the script's pipelines."""
        if not self._printed:
            return None
        steps = [step for step in script if isinstance(step, shell.Command) or not step.is_substitution]
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            if following is not None and following.after in shell.PIPES:
                continue
            if isinstance(step, shell.Subshell):
                if origin := self._output(step):
                    return origin
            elif id(step) in self._printed:
                return self._printed[id(step)][1]
        return None

    def _leading(self, parts: Sequence[Part]) -> Origin | None:
        """Text that only ends up inside other code, as a version number does, is not that code."""
        part = next((part for part in parts if part.text.strip()), None)
        if part is None or part.quoting is Quoting.LITERAL:
            return None
        if part.substitution is not None:
            return self._output(part.substitution)
        name = re.match(r"\$\{?(\w+)", part.text)
        return self._variables.get(name[1]) if name else None

    def _in_here_text(self, text: Word) -> Origin | None:
        if text.lstrip().startswith(("$(", "`")):
            return _first(self._output(part.substitution) for part in text.parts if part.substitution)
        return self._leading(text.parts)

    def _in_file(self, word: Word) -> Origin | None:
        key = _file_key(word)
        if key == shell.UNKNOWN or re.fullmatch(r"\$\w+", key):
            return self._leading(word.parts) or self._files.get(key)
        return self._files.get(key) or self._files.get(posixpath.dirname(key) + "/")

    def _resolved(self, word: Word, call: Invocation) -> str:
        """A path, with a variable at its start replaced by what the script gave it."""
        name = re.match(r"\$\{?(\w+)\}?(?=/|$)", word)
        if name and (variable := call.variables.get(name[1])):
            return variable.value + word[name.end() :]
        return str(word)


def _first(origins: Iterable[Origin | None]) -> Origin | None:
    return next(filter(None, origins), None)


def _remote(runner: str, word: str) -> Origin | None:
    """`deno run` and `uv run` take a URL in place of a file."""
    return download(runner, [word]) if word.startswith(("https://", "http://")) else None


def _printed_by_code(program: str, source: str) -> Origin | None:
    if re.search(_PRINTS_A_DOWNLOAD, source):
        return download(program, [source])
    return Origin(Disguise.DECODED, program) if re.search(_PRINTS_DECODED_TEXT, source) else None


def _file_key(path: str) -> str:
    """One spelling for `./x`, `${HOME}/x` and `~/x`. A folder keeps its slash."""
    plain = re.sub(r"\$\{(\w+)\}", r"$\1", path[:_LONGEST_PATH]).replace("~/", "$HOME/")
    return posixpath.normpath(plain) + ("/" if plain.endswith("/") else "")


def _destinations(call: Invocation) -> Sequence[str]:
    """The files that a program makes from what it reads."""
    options, operands = anywhere(deque(call.arguments), Syntax("Cdm", "directory"))
    if call.program == "tee":
        return operands
    if call.program in ("cp", "mv", "install") and len(operands) > 1:
        return [operands[-1], posixpath.join(operands[-1], posixpath.basename(operands[0]))]
    if call.program in ("tar", "unzip"):
        return [f"{option.value}/" for option in options if option.name in ("-C", "-d", "--directory")]
    return []
