"""Follow text through the statements and variables of a PowerShell script."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agentguard.features.risks.code.programs import takes_encoded_command
from agentguard.features.risks.code.trace import Disguise, HiddenRun, Language, Origin, Started, Trace, download

# PowerShell quotes and escapes unlike a POSIX shell, so it has a splitter of its own.
_TOKEN = re.compile(
    r"""
      (?P<comment> <\#.*?(?:\#>|\Z) | \#[^\n]* )
    | (?P<string> @'.*?(?:\n'@|\Z) | @".*?(?:\n"@|\Z) | '(?:[^']|'')*+'? | "(?:[^"`]|`.)*+"? )
    | (?P<continued> [`|] [ \t\r]* \n )
    | (?P<end> [;\n{}] )
    | (?P<word> [^\s;{}()|'"=,`]+ | = )
    """,
    re.VERBOSE | re.DOTALL,
)
_CLIENTS = ("invoke-webrequest", "invoke-restmethod", "iwr", "irm", "curl", "curl.exe", "wget", "start-bitstransfer")
_CLIENT_METHODS = (".downloadstring", ".downloadfile", ".downloaddata")
_EVALUATORS = ("invoke-expression", "iex", "[scriptblock]::create", "sh", "bash")
_STARTERS = ("&", ".", "start-process", "-file")
_FILE_OPTIONS = ("-outfile", "-destination", "-o")


def trace(source: str) -> Trace:
    found = Trace()
    held: dict[str, Origin] = {}  # by variable or file
    for line, tokens in _statements(source):
        words = [token.lower() for token in tokens]
        made = _made(tokens, words)
        used = next((held[name] for word in words if (name := _name(word)) in held), None)
        evaluator = next((word for word in words if word in _EVALUATORS), "")
        if takes_encoded_command(words[0].removesuffix(".exe"), words[1:]):
            found.runs.append(HiddenRun(Origin(Disguise.DECODED, "-EncodedCommand"), words[0], line))
        elif evaluator and (origin := used or made):
            found.runs.append(HiddenRun(origin, evaluator, line))
        elif words[1:2] == ["="] and (origin := used or made):
            held[words[0]] = origin
        elif words[1:2] == ["="]:
            held.pop(words[0], None)
        elif made:
            held |= dict.fromkeys(map(_name, _saved_as(words)), made)
        for file in _started(tokens):
            if origin := held.get(_name(file.lower())):
                found.runs.append(HiddenRun(origin, "PowerShell", line))
            found.started.append(Started(file.strip("'\""), Language.POWERSHELL if ".ps1" in file else None))
    return found


def _statements(source: str) -> Iterator[tuple[int, list[str]]]:
    line = first_line = 1
    tokens: list[str] = []
    for token in _TOKEN.finditer(f"{source}\n"):
        if token["word"] or token["string"]:
            first_line = first_line if tokens else line
            tokens.append(token[0])
        elif token["end"] and tokens:
            yield first_line, tokens
            tokens = []
        line += token[0].count("\n")


def _made(tokens: list[str], words: list[str]) -> Origin | None:
    for token, word in zip(tokens, words, strict=True):
        if word in _CLIENTS or word.endswith(_CLIENT_METHODS):
            return download(token.removesuffix(".exe").rpartition(".")[2], tokens)
    is_decoded = any(word.endswith("::frombase64string") for word in words)
    return Origin(Disguise.DECODED, "FromBase64String") if is_decoded else None


def _name(word: str) -> str:
    """The variable in `$reply.Content`, or the file in `".\\setup.ps1"`."""
    return word.partition(".")[0] if word.startswith("$") else word.strip("'\"").removeprefix(".\\").removeprefix("./")


def _saved_as(words: list[str]) -> list[str]:
    if any(word.endswith(".downloadfile") for word in words):
        return words[-1:]
    return [value for option, value in pairwise(words) if option in _FILE_OPTIONS]


def _started(tokens: list[str]) -> list[str]:
    after_starters = [file for word, file in pairwise(tokens) if word.lower() in _STARTERS]
    return [tokens[0]] if tokens[0].startswith((".\\", "./")) else after_starters
