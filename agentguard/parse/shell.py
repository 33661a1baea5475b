"""Split shell text into the commands that it would run, in one pass. Nothing is expanded or executed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

UNKNOWN = "$()"  # stands in a word for the output of a substitution
PIPES = ("|", "|&")
_DEEPEST = 50
_ESCAPES = {"n": "\n", "t": "\t"}

_BLANKS = re.compile(r"(?: [ \t\r]+ | \\\r?\n | \#[^\n]* )*+", re.VERBOSE)
_REDIRECT = re.compile(
    r"""
    (?P<descriptor> \d*+ )
    (?P<operator>
        <<< | <<-?                    # a here-string or here-document
      | &>>?                          # both output streams
      | [<>] (?: [>&|] | (?!\() )     # but not a process substitution
    )
    [ \t]*
    """,
    re.VERBOSE,
)
_OPERATOR = re.compile(r"\|\| | \|& | && | \(\( | [;&|()\n]", re.VERBOSE)
_ARITHMETIC_REST = re.compile(r"(?: [^()] | \( [^()]{0,200}+ \) ){0,200}+ \)\)", re.VERBOSE)
_LINE = re.compile(r"[^\n]*\n?")
_BARE_TEXT = re.compile(r"""[^ \t\r\n;&|()<>'"\\$`]+""")
_DOUBLE_QUOTED_TEXT = re.compile(r'[^"\\$`]+|\\')
_HERE_DOCUMENT_TEXT = re.compile(r"[^\\$`]+|\\")
_SINGLE_QUOTED = re.compile(r"' (?P<text> [^']* ) (?P<end> '? )", re.VERBOSE)
_ANSI_QUOTED = re.compile(r"\$' (?P<text> (?: [^'\\]+ | \\. )*+ ) (?P<end> '? )", re.VERBOSE | re.DOTALL)
_BACKQUOTED = re.compile(r"` (?P<text> (?: [^`\\]+ | \\. )*+ ) (?P<end> `? )", re.VERBOSE | re.DOTALL)
_BARE_ESCAPE = re.compile(r"\\ (?: \r?\n | (?P<character> .? ) )", re.VERBOSE | re.DOTALL)
_QUOTED_ESCAPE = re.compile(r"""\\ (?: \n | (?P<character> [$`"\\] ) )""", re.VERBOSE)
_VARIABLE = re.compile(r"\$ (?: \{ [^{}(`]*+ \} | [A-Za-z_]\w*+ )?", re.VERBOSE | re.ASCII)


class Quoting(Enum):
    NONE = "none"  # variables expand, and the result is split at spaces and taken for a glob
    DOUBLE = "double"  # variables expand
    LITERAL = "literal"  # single quotes, or a backslash


class Part(NamedTuple):
    """A piece of a word. A variable (`$NAME`, `${NAME:-x}`) and a substitution are each a part of their own."""

    text: str
    quoting: Quoting
    substitution: "Script | None" = None


class Word(str):
    """A word without its quotes. `parts` tell how it was written."""

    parts: tuple[Part, ...]

    def __new__(cls, parts: Iterable[Part]) -> "Word":
        kept = tuple(parts)
        word = super().__new__(cls, "".join(part.text for part in kept))
        word.parts = kept
        return word


class Redirect(NamedTuple):
    operator: str  # such as `>`, `>>`, `<`, `>&` or `<<`
    target: Word
    descriptor: str = ""  # the 2 of `2>`

    @property
    def writes(self) -> bool:
        """Whether the target is a file that is opened for writing."""
        is_descriptor = self.operator == ">&" and (self.target.isdigit() or self.target == "-")
        return ">" in self.operator and not is_descriptor


class Command(NamedTuple):
    """A simple command. Keywords such as `if` and `{` count as words. One that only redirects has none."""

    words: list[Word]
    redirects: list[Redirect]
    input: list[Word]  # here-documents and here-strings
    piped: list[Word]  # what `echo` or `cat` on the left of a pipe would print
    after: str  # the operator before it, such as `|`, `&&` or `;`
    line: int


class Subshell(list["Command | Subshell"]):
    """Commands in brackets. A substitution comes before the command that uses it, whose word points to it too."""

    def __init__(self, after: str = "", is_substitution: bool = False) -> None:
        self.after = after
        self.is_substitution = is_substitution


Script = list[Command | Subshell]


class ShellSyntaxError(Exception):
    """The text has an open quote, or is nested too deeply to follow."""


class TooDeepError(ShellSyntaxError):
    pass


class _HereDocument(NamedTuple):
    end: str
    strips_tabs: bool
    expands: bool
    reader: Command


def parse(source: str) -> Script:
    """The commands in order, as far as they can be read: an open quote runs to the end of the text."""
    script: Script = []
    with suppress(TooDeepError):
        _Parser(source).script(script)
    return script


def parse_whole(source: str) -> Script:
    """As `parse`, but raise TooDeepError in place of leaving anything out."""
    script: Script = []
    _Parser(source).script(script)
    return script


def parse_strictly(source: str) -> Script:
    """As `parse`, but raise ShellSyntaxError in place of guessing."""
    script: Script = []
    parser = _Parser(source)
    parser.script(script)
    if parser.has_open_quote:
        raise ShellSyntaxError("a quote is not closed")
    return script


def commands(script: Script) -> Iterator[Command]:
    """Every command, those in subshells and substitutions included."""
    for step in script:
        if isinstance(step, Command):
            yield step
        else:
            yield from commands(step)


def literal(text: str) -> Word:
    """A word that no shell has read, such as an item of a list of arguments."""
    return Word([Part(text, Quoting.LITERAL)])


class _Parser:
    def __init__(self, source: str, depth: int = 0, line: int = 1) -> None:
        self.has_open_quote = False
        self._source = source
        self._at = 0
        self._depth = depth
        self._line = line
        self._counted_to = 0
        self._awaited: list[_HereDocument] = []

    def script(self, into: Script, in_brackets: bool = False) -> None:
        after, open_cases = "", 0
        piped: list[Word] = []
        while True:
            command = self._command(into, piped, after)
            if command.words or command.redirects:
                into.append(command)
            open_cases += _cases_opened(command.words)
            operator = self._text(_OPERATOR)
            if not operator or (operator == ")" and in_brackets and open_cases <= 0):
                return
            if operator == "\n":
                self._here_documents(into)
            elif operator == "((":
                self._arithmetic(into, Subshell(after))
            elif operator == "(":
                self._subshell(into, Subshell(after))
            if command.words or operator != "\n":  # a pipeline or a list goes on after a line break
                after = ";" if operator in ("\n", "(", "((") else operator
                piped = _printed(command) if operator in PIPES else []

    def _command(self, into: Script, piped: list[Word], after: str) -> Command:
        self._take(_BLANKS)
        command = Command([], [], [], piped, after, self._current_line())
        while True:
            if redirect := self._take(_REDIRECT):
                self._redirect(redirect["operator"], redirect["descriptor"], command, into)
            elif self._at < len(self._source) and self._source[self._at] not in ";&|()\n":
                command.words.append(self._word(into))
            else:
                return command
            self._take(_BLANKS)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._source, self._at)
        if match:
            self._at = match.end()
        return match

    def _text(self, pattern: re.Pattern[str]) -> str:
        match = self._take(pattern)
        return match[0] if match else ""

    def _skip(self, *alternatives: str) -> bool:
        for text in alternatives:
            if self._source.startswith(text, self._at):
                self._at += len(text)
                return True
        return False

    def _quoted(self, pattern: re.Pattern[str]) -> str | None:
        match = self._take(pattern)
        if not match:
            return None
        self.has_open_quote |= not match["end"]
        return match["text"]

    def _current_line(self) -> int:
        self._line += self._source.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def _deeper(self) -> int:
        if self._depth >= _DEEPEST:
            raise TooDeepError(f"brackets are nested more than {_DEEPEST} deep")
        return self._depth + 1

    def _subshell(self, into: Script, inner: Subshell) -> Subshell:
        into.append(inner)
        self._depth = self._deeper()
        self.script(inner, in_brackets=True)
        self._depth -= 1
        return inner

    def _arithmetic(self, into: Script, inner: Subshell) -> Subshell:
        """After `((`, where `<<` is a shift. Unless `))` ends it, it is two subshells."""
        if not self._take(_ARITHMETIC_REST):
            self._at -= 1
            self._subshell(into, inner)
        return inner

    def _redirect(self, operator: str, descriptor: str, command: Command, into: Script) -> None:
        start = self._at
        target = self._word(into)
        command.redirects.append(Redirect(operator, target, descriptor))
        if operator == "<<<":
            command.input.append(target)
        elif operator.startswith("<<"):
            is_unquoted = self._source[start : self._at] == target
            self._awaited.append(_HereDocument(target, operator == "<<-", is_unquoted, command))

    def _here_documents(self, into: Script) -> None:
        awaited, self._awaited = self._awaited, []
        for document in awaited:
            first_line, lines = self._current_line(), []
            while line := self._text(_LINE):
                bare = line.lstrip("\t") if document.strips_tabs else line
                if bare.rstrip("\r\n") == document.end:
                    break
                lines.append(line)
            text = "".join(lines)
            if document.expands:
                parts = _Parser(text, self._deeper(), first_line)._expanding(into, _HERE_DOCUMENT_TEXT)
                # Its reader gets the text as written. The substitutions are kept beside it, with no text of their own.
                substitutions = [part._replace(text="") for part in parts if part.substitution is not None]
                document.reader.input.append(Word([Part(text, Quoting.DOUBLE), *substitutions]))
            else:
                document.reader.input.append(literal(text))

    def _word(self, into: Script) -> Word:
        parts: list[Part] = []
        while True:
            if bare := self._text(_BARE_TEXT):
                parts.append(Part(bare, Quoting.NONE))
            elif (single := self._quoted(_SINGLE_QUOTED)) is not None:
                parts.append(Part(single, Quoting.LITERAL))
            elif (ansi := self._quoted(_ANSI_QUOTED)) is not None:
                text = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), ansi)
                parts.append(Part(text, Quoting.LITERAL))
            elif self._skip('"', '$"'):
                parts += self._expanding(into, _DOUBLE_QUOTED_TEXT) or [Part("", Quoting.DOUBLE)]
                self.has_open_quote |= not self._skip('"')
            elif escaped := self._take(_BARE_ESCAPE):
                parts.append(Part(escaped["character"] or "", Quoting.LITERAL))
            elif self._skip("<(", ">("):
                parts.append(Part(UNKNOWN, Quoting.NONE, self._subshell(into, Subshell(is_substitution=True))))
            elif parts and parts[-1].text.endswith("=") and self._skip("("):
                self._subshell([], Subshell())  # the items of an array
            elif expansion := self._expansion(into, Quoting.NONE):
                parts.append(expansion)
            else:
                return Word(parts)

    def _expanding(self, into: Script, plain: re.Pattern[str]) -> list[Part]:
        """Text in which only `$`, backquotes and backslashes are special."""
        parts = []
        while True:
            if escaped := self._take(_QUOTED_ESCAPE):
                parts.append(Part(escaped["character"] or "", Quoting.LITERAL))
            elif text := self._text(plain):
                parts.append(Part(text, Quoting.DOUBLE))
            elif expansion := self._expansion(into, Quoting.DOUBLE):
                parts.append(expansion)
            else:
                return parts

    def _expansion(self, into: Script, quoting: Quoting) -> Part | None:
        """A variable, or a substitution, whose commands are collected."""
        inner = Subshell(is_substitution=True)
        if self._skip("$(("):
            return Part(UNKNOWN, quoting, self._arithmetic(into, inner))
        if self._skip("$("):
            return Part(UNKNOWN, quoting, self._subshell(into, inner))
        line = self._current_line()
        if (quoted := self._quoted(_BACKQUOTED)) is not None:
            into.append(inner)
            _Parser(re.sub(r"\\([`$\\])", r"\1", quoted), self._deeper(), line).script(inner)
            return Part(UNKNOWN, quoting, inner)
        variable = self._text(_VARIABLE)
        return Part(variable, quoting) if variable else None


def _cases_opened(words: list[Word]) -> int:
    """Inside `case`, a closing bracket ends a pattern and not a subshell."""
    opens = "case" in words[:2] and "in" in words
    return opens - (words[:1] == ["esac"])


def _printed(command: Command) -> list[Word]:
    if command.words[:1] == ["cat"]:
        return command.input  # the same list, since a here-document's text comes later
    if command.words[:1] in (["echo"], ["printf"]):
        return [literal(" ".join(command.words[1:]).replace("\\n", "\n"))]
    return []
