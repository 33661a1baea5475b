"""Read a piece of code in any of the languages, with all the code that it hands to other interpreters."""

import re

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.features.risks.code import powershell_flow, shell_flow
from agentguard.features.risks.code.trace import Language, Origin, Trace
from agentguard.parse import shell
from agentguard.parse.text import Text

_BY_ENDING = {
    **dict.fromkeys(("sh", "bash", "zsh", "cmd", "bat"), Language.SHELL),
    **dict.fromkeys(("js", "mjs", "cjs", "ts", "mts", "cts"), Language.JAVASCRIPT),
    "py": Language.PYTHON,
    "ps1": Language.POWERSHELL,
}
_BY_INTERPRETER = {
    r"\b(?:python[\d.]*|uv)\b": Language.PYTHON,
    r"\b(?:node|bun|deno|tsx|npx)\b": Language.JAVASCRIPT,
    r"\bpwsh\b": Language.POWERSHELL,
    r"\b(?:ba|z|da|k)?sh\b": Language.SHELL,
}
_DEEPEST = 4


def language_of(text: Text) -> Language | None:
    """By the first line, else by the name. A shell runs a text file that has neither."""
    first_line = text.content[:200].partition("\n")[0]
    if first_line.startswith("#!"):
        return next((language for word, language in _BY_INTERPRETER.items() if re.search(word, first_line)), None)
    _stem, dot, ending = paths.name_of(text.path).rpartition(".")
    return None if "\0" in text.content else _BY_ENDING.get(ending.lower(), None if dot else Language.SHELL)


def read(text: Text, language: Language, piped: Origin | None = None, depth: int = 0) -> Trace:
    """Raises UnreadableError if the code cannot be followed."""
    try:
        found = _trace(text, language, piped)
    except (shell.TooDeepError, RecursionError):
        raise UnreadableError(text.at(), "it is nested too deeply") from None
    for inline in found.inline:
        if depth >= _DEEPEST:
            raise UnreadableError(text.at(inline.line), "it is nested too deeply")
        name = f"{text.path}.js" if inline.language is Language.JAVASCRIPT else text.path
        try:
            inner = read(Text(name, inline.source.encode("utf-8", "replace")), inline.language, inline.piped, depth + 1)
        except UnreadableError as error:
            if inline.language is Language.SHELL or "deeply" in error.cause:
                raise UnreadableError(text.at(inline.line), error.cause) from None
            continue  # the shell fills in its variables first, so as written it need not parse
        found.runs += (run._replace(line=inline.line) for run in inner.runs)
        found.started += inner.started
        found.npm_scripts += inner.npm_scripts
    found.inline.clear()
    return found


def _trace(text: Text, language: Language, piped: Origin | None) -> Trace:
    if language is Language.SHELL:
        return shell_flow.trace(shell.parse_whole(text.content), piped)
    if language is Language.POWERSHELL:
        return powershell_flow.trace(text.content)
    from agentguard.features.risks.code import program_flow

    return program_flow.trace(text, language, piped)
