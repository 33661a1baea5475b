"""What well-known programs do with their arguments: which fetch, which decode and which run code."""

import posixpath
import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentguard.features.risks.code.trace import Disguise, Language, Origin, download
from agentguard.parse.invocations import Invocation
from agentguard.parse.options import Syntax, anywhere, leading
from agentguard.parse.shell import Word, literal

_STANDARD_STREAMS = ("-", "/dev/stdin", "/dev/stdout", "/dev/fd/0", "/dev/fd/1", "/proc/self/fd/0")
_CURL = Syntax(
    "AbcCdDeEFHKmoPQrtTuUwxXyYz",
    "output header data data-raw data-binary data-urlencode json request user user-agent max-time connect-timeout "
    "retry retry-delay write-out proto proxy referer form cookie cacert output-dir",
)
_WGET = Syntax("aABDeiloOPQRtTUw", "output-document directory-prefix header timeout tries user-agent post-data")
_PRINTING_CLIENTS = ("http", "https", "xh", "fetch", "nc", "ncat", "netcat", "socat", "dig", "lynx")
_DECODERS = ("base64", "base32", "basenc", "b64decode", "gbase64")
_ESCAPED_BYTES = r"(?:\\x[0-9A-Fa-f]{2}|\\[0-7]{3}){4}"


class Output(NamedTuple):
    """Text that a program fetches or decodes. Without files, it is printed."""

    origin: Origin
    files: Sequence[str] = ()


class _Interpreter(NamedTuple):
    language: Language | None
    code_options: tuple[str, ...]  # those whose value is the program
    syntax: Syntax


_NODE_OPTIONS = ("-e", "-p", "--eval", "--print")
_INTERPRETERS: Mapping[str, _Interpreter] = {
    "python": _Interpreter(Language.PYTHON, ("-c",), Syntax("WX")),
    "ruby": _Interpreter(None, ("-e",), Syntax("Ir")),
    "perl": _Interpreter(None, ("-e", "-E"), Syntax("", "", "IM")),
    "php": _Interpreter(None, ("-r",), Syntax("d")),
    "osascript": _Interpreter(None, ("-e",), Syntax("l")),
    **dict.fromkeys(
        ("node", "nodejs", "bun", "deno", "tsx", "ts-node"),
        _Interpreter(Language.JAVASCRIPT, _NODE_OPTIONS, Syntax("r", "require import loader env-file")),
    ),
    **dict.fromkeys(
        ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish"),
        _Interpreter(Language.SHELL, ("-c",), Syntax("oO", "rcfile init-file")),
    ),
}


class Code(NamedTuple):
    """Where an interpreter takes its program from: `text`, else `file`, else its standard input."""

    language: Language | None
    text: Word | None = None
    file: Word | None = None


def output_of(call: Invocation) -> Output | None:
    if call.program == "curl":
        return _curl(call)
    if call.program == "wget":
        return _wget(call)
    if call.program in _PRINTING_CLIENTS or (call.program == "gh" and call.arguments[:1] == ["api"]):
        origin = download(call.program, _as_addresses(call.arguments))
        return Output(origin) if origin else None
    return Output(Origin(Disguise.DECODED, call.program)) if _decodes(call) else None


def _curl(call: Invocation) -> Output | None:
    options, operands = anywhere(deque(call.arguments), _CURL)
    if not (origin := download("curl", _as_addresses(operands))):
        return None
    files = [option.value for option in options if option.name in ("-o", "--output")]
    if any(option.name in ("-O", "--remote-name") for option in options):
        files += map(_remote_name, operands)
    return Output(origin, [name for name in files if name not in _STANDARD_STREAMS])


def _wget(call: Invocation) -> Output | None:
    options, operands = anywhere(deque(call.arguments), _WGET)
    if not (origin := download("wget", _as_addresses(operands))):
        return None
    files = [option.value for option in options if option.name in ("-O", "--output-document")]
    folder = next((option.value for option in options if option.name in ("-P", "--directory-prefix")), "")
    files = files or [posixpath.join(folder, _remote_name(address)) for address in operands]
    return Output(origin, [name for name in files if name not in _STANDARD_STREAMS])


def _as_addresses(operands: Sequence[str]) -> list[str]:
    """These clients take an address without a scheme too."""
    bare = r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?:[:/]|$)"
    return [f"http://{word}" if re.match(bare, word) else word for word in operands]


def _remote_name(address: str) -> str:
    return address.partition("?")[0].rpartition("/")[2]


def _decodes(call: Invocation) -> bool:
    switches = {option.name for option in anywhere(deque(call.arguments), Syntax())[0]}
    if call.program in _DECODERS:
        return not switches.isdisjoint(("-d", "-D", "--decode"))
    if call.program == "openssl":
        return "-d" in call.arguments
    if call.program == "xxd":
        return "-r" in switches
    if call.program in ("printf", "echo"):
        return any(re.search(_ESCAPED_BYTES, word) for word in call.arguments)
    if call.program == "tr":
        return any("n-za-m" in word.lower() for word in call.arguments)  # ROT13
    return call.program in ("uudecode", "rev")


def code_of(call: Invocation) -> Code | None:
    """What the program would run, if it is an interpreter."""
    words = deque(call.arguments)
    if call.program == "eval":
        return Code(Language.SHELL, text=words[0]) if words else None
    if call.program in ("source", "."):
        return _from_file(Language.SHELL, words) if words else None
    if call.program in ("pwsh", "powershell"):
        return _powershell(words)
    if call.program == "cmd" and words and words.popleft().lower() in ("/c", "/k"):
        return Code(Language.SHELL, text=literal(" ".join(words)))
    name = "python" if re.fullmatch(r"py|python[\d.]*|pypy3?", call.program) else call.program
    if not (interpreter := _INTERPRETERS.get(name)):
        return None
    action = words.popleft() if name in ("deno", "bun") and words and words[0] in ("run", "eval") else ""
    switches = {option.name for option in leading(words, interpreter.syntax)}
    if not switches.isdisjoint(("--version", "--help", "--check", "-m")):
        return None
    if interpreter.language is Language.SHELL and "-n" in switches:  # only checks the syntax
        return None
    if action == "eval" or not switches.isdisjoint(interpreter.code_options):
        # After `xargs`, the code comes from the standard input.
        return Code(interpreter.language, text=words[0] if words else None)
    if interpreter.language is Language.SHELL and "-s" in switches:
        return Code(Language.SHELL)
    return _from_file(interpreter.language, words)


def _from_file(language: Language | None, words: deque[Word]) -> Code:
    return Code(language, file=words[0] if words and words[0] not in _STANDARD_STREAMS else None)


def _powershell(words: deque[Word]) -> Code:
    while words and words[0].startswith("-") and words[0] != "-":
        option = words.popleft().lower()
        if "-command".startswith(option):
            break
        if "-file".startswith(option):
            return _from_file(Language.POWERSHELL, words)
        if option in ("-executionpolicy", "-ep", "-windowstyle", "-w") and words:
            words.popleft()
    if len(words) == 1 and not words[0].endswith(".ps1") and words[0] != "-":
        return Code(Language.POWERSHELL, text=words[0])
    if len(words) > 1 and not words[0].endswith(".ps1"):
        return Code(Language.POWERSHELL, text=literal(" ".join(words)))
    return _from_file(Language.POWERSHELL, words)


def takes_encoded_command(program: str, arguments: Sequence[str]) -> bool:
    """PowerShell decodes and runs what follows -EncodedCommand, or any abbreviation of it."""
    options = (word.lower() for word in arguments[:-1] if len(word) > 1)
    is_encoded = any(option == "-ec" or "-encodedcommand".startswith(option) for option in options)
    return program in ("pwsh", "powershell") and is_encoded


def verifies_a_file(call: Invocation) -> bool:
    """A download that is checked against a digest or a signature is pinned, as a lock file's packages are."""
    if call.program in ("sha256sum", "sha512sum", "shasum", "b2sum"):
        return bool(call.arguments)
    return call.program in ("gpg", "cosign", "minisign") and any(
        word.lstrip("-").startswith(("verify", "V")) for word in call.arguments
    )
