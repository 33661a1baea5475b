"""Everyday PowerShell, rewritten as the POSIX shell text that does the same to files, variables and programs.

One reader of commands then serves both shells. Objects, expressions and functions are not followed.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_DEEPEST = 4
_TOKEN = re.compile(
    r"""
      (?P<blank> [ \t\r,]+ | `\r?\n | <\#.*?(?:\#>|\Z) | \#[^\n]* )
    | (?P<operator> && | \|\| | [;|\n{}()] | [$@]\( | & )
    | (?P<redirect> [\d*]? >>? (?:&\d)? )
    | @' \r?\n (?P<literal_text> .*? ) (?: \n'@ | \Z )
    | @" \r?\n (?P<expanding_text> .*? ) (?: \n"@ | \Z )
    | (?P<assigned> \$[\w:]+ ) [ \t]* \+?=
    | (?P<word> (?: '(?:[^']|'')*+'? | "(?:[^"`]|`.|"")*+"? | \$\{[^{}]*+\} | `. | [^\s,;|&{}()>'"`] )++ )
    """,
    re.VERBOSE | re.DOTALL,
)
_PIECE = re.compile(
    r"""
      ' (?P<single> (?:[^']|'')*+ ) '?
    | " (?P<double> (?:[^"`]|`.|"")*+ ) "?
    | (?P<bare> (?:`.|[^'"])++ )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'`(?P<character>.)|""', re.DOTALL)
_VARIABLE = re.compile(r"\$\{?(?:env:)?(?P<name>[A-Za-z_]\w*)\}?", re.IGNORECASE)
_ENVIRONMENT_ITEM = re.compile(r"\$?env:[\\/]?(?P<name>\w+)", re.IGNORECASE)

_CMDLETS = {
    alias: cmdlet
    for cmdlet, aliases in {
        "remove-item": "rm ri del erase rd rmdir",
        "move-item": "mv mi move",
        "rename-item": "ren rni",
        "copy-item": "cp cpi copy",
        "set-item": "si",
        "new-item": "ni",
        "set-content": "clear-content clc out-file",
        "set-location": "cd sl chdir push-location pushd",
        "write-output": "echo write",
        "invoke-expression": "iex",
        "start-process": "start saps",
        "powershell": "pwsh powershell.exe pwsh.exe cmd cmd.exe",
    }.items()
    for alias in (cmdlet, *aliases.split())
}
_FIRST_PARAMETERS = ("path", "literalpath", "filepath")
_LATER_PARAMETERS = ("destination", "newname", "value", "inputobject", "argumentlist", "command")
_OTHER_PARAMETERS = ("erroraction", "ea", "encoding", "itemtype", "type", "exclude", "workingdirectory")


class _Word(NamedTuple):
    text: str
    is_quoted: bool = False
    expands: bool = True

    @property
    def posix(self) -> str:
        pieces = _VARIABLE.split(self.text) if self.expands else [self.text]
        # Odd pieces are the names of variables, which PowerShell reads in any case.
        return "".join(f'"${{{piece.upper()}}}"' if n % 2 else shlex.quote(piece) for n, piece in enumerate(pieces))

    @property
    def posix_path(self) -> str:
        """A cmdlet expands wildcards, quoted or not."""
        pieces = re.split(r"([*?])", self.text.replace("\\", "/"))
        return "".join(piece if piece in ("*", "?") else self._replace(text=piece).posix for piece in pieces)


def to_posix(source: str, depth: int = 0) -> str:
    return "".join(_translated(source, depth)) if depth <= _DEEPEST else ""


def _translated(source: str, depth: int) -> Iterator[str]:
    words: list[_Word] = []
    assigned = redirect = redirects = ""
    for token in _TOKEN.finditer(source + "\n"):
        kind = token.lastgroup
        if kind == "operator":
            statement = _assignment(assigned, words, depth) if assigned else _command(words, depth)
            yield statement + redirects + (" | " if token[0] == "|" and statement else "\n")
            words, assigned, redirects = [], "", ""
        elif kind == "redirect":
            redirect = "" if "&" in token[0] else token[0].lstrip("*")
        elif kind == "assigned" and not words:
            assigned = token[kind]
        elif kind != "blank" and redirect:
            redirects += f" {redirect} {_word(token).posix_path}"
            redirect = ""
        elif kind != "blank":
            words.append(_word(token))
    yield _command(words, depth)  # after a quote that is never closed


def _word(token: re.Match[str]) -> _Word:
    if token.lastgroup == "literal_text":
        return _Word(token["literal_text"], is_quoted=True, expands=False)
    if token.lastgroup == "expanding_text":
        return _Word(_unescaped(token["expanding_text"]), is_quoted=True)
    text = ""
    for piece in _PIECE.finditer(token[0]):
        if piece["single"] is not None:
            text += piece["single"].replace("''", "'")
        else:
            text += _unescaped(piece["double"] or piece["bare"] or "")
    return _Word(text, is_quoted=token[0][0] in "'\"", expands=token[0][0] != "'")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: {"n": "\n", "t": "\t", None: '"'}.get(escape[1], escape[1]), text)


def _assignment(variable: str, words: Sequence[_Word], depth: int) -> str:
    is_value = len(words) == 1 and (words[0].is_quoted or re.fullmatch(r"\d+|\$\w+", words[0].text))
    if not is_value:
        return _command(words, depth)  # the variable only collects its output
    if in_environment := _ENVIRONMENT_ITEM.fullmatch(variable):
        return f"export {in_environment['name'].upper()}={words[0].posix}"
    return f"{variable[1:].upper()}={words[0].posix}"


def _command(words: Sequence[_Word], depth: int) -> str:
    if not words:
        return ""
    if len(words) == 1 and words[0].is_quoted:
        return f"echo {words[0].posix}"
    if cmdlet := _CMDLETS.get(words[0].text.lower()):
        return _cmdlet(cmdlet, words[1:], depth)
    return " ".join(word.posix for word in words if word.text != "--%")


def _cmdlet(cmdlet: str, arguments: Sequence[_Word], depth: int) -> str:
    if cmdlet == "powershell":
        return _inner_shell(arguments, depth)
    operands, switches = _bound(arguments)
    if not operands or "whatif" in switches:
        return ""
    if variable := _ENVIRONMENT_ITEM.fullmatch(operands[0].text):
        value = "".join(word.posix for word in operands[1:2])
        return f"export {variable['name'].upper()}={value}" if value else f"unset {variable['name'].upper()}"
    first, rest = operands[0].posix_path, " ".join(word.posix for word in operands[1:])
    every_path = " ".join(word.posix_path for word in operands)
    writes = ">>" if "append" in switches else ">"
    posix = {
        "remove-item": f"rm -r {every_path}",
        "move-item": f"mv {every_path}",
        "rename-item": f"mv {first} renamed",
        "copy-item": f"cp {every_path}",
        "new-item": f"echo {rest} > {first}" if "force" in switches else "",
        "set-content": f"echo {rest} {writes} {first}" if rest else f"cat {writes} {first}",
        "set-location": f"cd {first}",
        "write-output": "echo " + " ".join(word.posix for word in operands),
    }
    if cmdlet == "invoke-expression":
        return to_posix(operands[0].text, depth + 1)
    if cmdlet == "start-process":
        return to_posix(" ".join(word.text for word in operands), depth + 1)
    return posix.get(cmdlet, "")


def _inner_shell(arguments: Sequence[_Word], depth: int) -> str:
    """`cmd /c` is near enough to PowerShell for plain commands."""
    for index, word in enumerate(arguments):
        if word.text.lower() in ("-c", "-command", "/c"):
            script = arguments[index + 1 :]
            text = script[0].text if len(script) == 1 else " ".join(shlex.quote(part.text) for part in script)
            return f"({to_posix(text, depth + 1)}\n)"
    return ""


def _bound(arguments: Sequence[_Word]) -> tuple[list[_Word], set[str]]:
    """The operands in their positional order, whether or not they were named, and the switches."""
    first: list[_Word] = []
    unnamed: list[_Word] = []
    later: list[_Word] = []
    switches = set()
    into = unnamed
    for word in arguments:
        name = word.text[1:].lower() if word.text.startswith("-") and not word.is_quoted else ""
        if not name:
            into.append(word)
            into = later if into is later else unnamed
        elif _abbreviates(name, _FIRST_PARAMETERS):
            into = first
        elif _abbreviates(name, _LATER_PARAMETERS):
            into = later
        elif _abbreviates(name, _OTHER_PARAMETERS):
            into = []
        else:
            switches.add(name)
    return [*first, *unnamed, *later], switches


def _abbreviates(name: str, parameters: Sequence[str]) -> bool:
    return len(name) > 1 and any(parameter.startswith(name) for parameter in parameters)
