"""Split shell text into the commands that it would run, in one pass. Nothing is expanded or executed.

Broken syntax is read as far as it goes: an open quote runs to the end of the text.
"""

import re
from contextlib import suppress
from typing import NamedTuple

_DEEPEST = 50
_BLANKS = r"(?:[ \t\r]+|\\\r?\n|#[^\n]*)*+"
_REDIRECT = r"\d*+(<<<|<<-?|&>>?|[<>](?:[>&|]|(?!\()))[ \t]*"
_ESCAPES = {"n": "\n", "t": "\t"}


class Command(NamedTuple):
    """`words` have lost their quotes, and redirections are left out."""

    words: list[str]
    input: list[str]  # here-documents and here-strings
    piped: list[str]  # what `echo` or `cat` on the left of a pipe would print


Script = list["Command | Script"]  # an inner list is a subshell or a substitution


class _HereDocument(NamedTuple):
    end: str
    strips_tabs: bool
    expands: bool
    reader: Command


class _TooDeepError(Exception):
    pass


def parse(source: str) -> Script:
    """The commands in order. Text from the first point that is nested too deeply is left out."""
    script: Script = []
    with suppress(_TooDeepError):
        _Parser(source, 0).script(script)
    return script


class _Parser:
    def __init__(self, source: str, depth: int) -> None:
        self._source = source
        self._at = 0
        self._depth = depth
        self._awaited: list[_HereDocument] = []

    def script(self, into: Script, in_brackets: bool = False) -> None:
        command, open_cases = Command([], [], []), 0
        while True:
            self._take(_BLANKS)
            if redirect := self._take(_REDIRECT):
                self._redirect(redirect[1], command, into)
                continue
            if self._next() and self._next() not in ";&|()\n":
                command.words.append(self._word(into))
                continue
            if command.words:
                into.append(command)
                open_cases += ("case" in command.words[:2] and "in" in command.words) - (command.words[0] == "esac")
            operator = self._text(r"\|\||\|&|\(\(|[;&|()\n]")
            if not operator or (operator == ")" and in_brackets and open_cases <= 0):
                return
            if operator == "\n":
                self._here_documents(into)
            elif operator == "((":
                self._arithmetic(into)
            elif operator == "(":
                self._subshell(into)
            if command.words or operator != "\n":
                command = Command([], [], _printed(command) if operator in ("|", "|&") else [])

    def _next(self) -> str:
        return self._source[self._at : self._at + 1]

    def _take(self, pattern: str) -> re.Match[str] | None:
        match = re.compile(pattern, re.DOTALL).match(self._source, self._at)
        if match:
            self._at = match.end()
        return match

    def _text(self, pattern: str) -> str:
        match = self._take(pattern)
        return match[0] if match else ""

    def _deeper(self) -> int:
        if self._depth >= _DEEPEST:
            raise _TooDeepError
        return self._depth + 1

    def _subshell(self, into: Script) -> None:
        inner: Script = []
        into.append(inner)
        self._depth = self._deeper()
        self.script(inner, in_brackets=True)
        self._depth -= 1

    def _arithmetic(self, into: Script) -> None:
        """After `((`, where `<<` is a shift. Unless `))` ends it, it is two subshells."""
        if not self._take(r"(?:[^()]|\([^()]{0,200}+\)){0,200}+\)\)"):
            self._at -= 1
            self._subshell(into)

    def _redirect(self, operator: str, command: Command, into: Script) -> None:
        start = self._at
        target = self._word(into)
        if operator == "<<<":
            command.input.append(target)
        elif operator.startswith("<<"):
            unquoted = self._source[start : self._at] == target
            self._awaited.append(_HereDocument(target, operator == "<<-", unquoted, command))

    def _here_documents(self, into: Script) -> None:
        awaited, self._awaited = self._awaited, []
        for document in awaited:
            lines = []
            while line := self._text(r"[^\n]*\n?"):
                bare = (line.lstrip("\t") if document.strips_tabs else line).rstrip("\r\n")
                if bare == document.end:
                    break
                lines.append(line)
            document.reader.input.append("".join(lines))
            if document.expands:
                _Parser(document.reader.input[-1], self._deeper())._expanding(into, r"[^\\$`]+")

    def _word(self, into: Script) -> str:
        parts: list[str] = []
        while True:
            if plain := self._text(r"""[^ \t\r\n;&|()<>'"\\$`]+"""):
                parts.append(plain)
            elif single := self._take(r"'([^']*)'?"):
                parts.append(single[1])
            elif ansi := self._take(r"\$'((?:[^'\\]+|\\.)*+)'?"):
                parts.append(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), ansi[1]))
            elif self._take(r'\$?"'):
                parts.append(self._expanding(into, r'[^"\\$`]+'))
                self._take('"')
            elif escaped := self._take(r"\\(?:\r?\n|(.?))"):
                parts.append(escaped[1] or "")
            elif self._take(r"[<>]\("):
                self._subshell(into)
                parts.append("$()")
            elif parts and parts[-1].endswith("=") and self._take(r"\("):
                self._subshell([])  # the items of an array
            elif expansion := self._expansion(into):
                parts.append(expansion)
            else:
                return "".join(parts)

    def _expanding(self, into: Script, plain: str) -> str:
        """Text in which only `$`, backquotes and backslashes are special."""
        parts = []
        while True:
            if escaped := self._take(r'\\(?:\n|([$`"\\]))'):
                parts.append(escaped[1] or "")
            elif part := self._text(plain + r"|\\") or self._expansion(into):
                parts.append(part)
            else:
                return "".join(parts)

    def _expansion(self, into: Script) -> str:
        """Collect the commands of a substitution, and give text that stands for its unknown value."""
        if self._take(r"\$\(\("):
            self._arithmetic(into)
        elif self._take(r"\$\("):
            self._subshell(into)
        elif quoted := self._take(r"`((?:[^`\\]+|\\.)*+)`?"):
            inner: Script = []
            into.append(inner)
            _Parser(re.sub(r"\\([`$\\])", r"\1", quoted[1]), self._deeper()).script(inner)
        else:
            return self._text(r"\$(?:\{[^{}(`]*+\})?")
        return "$()"


def _printed(command: Command) -> list[str]:
    if command.words[:1] == ["cat"]:
        return command.input  # the same list, since a here-document's text comes later
    if command.words[:1] in (["echo"], ["printf"]):
        return [" ".join(command.words[1:]).replace("\\n", "\n")]
    return []
