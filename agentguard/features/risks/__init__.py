"""Risky agent configuration, and `vet` for a stranger's skill, plugin or server.

Any script can be a hook and any Markdown file can be imported, so names alone cannot tell which commits concern these
rules. The tests below look for a few words in the changed files, and spare other commits the rest of the feature.
"""

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.engine.feature import Feature, Prefix, Reads
from agentguard.engine.project import Scope
from agentguard.features.agent_files import CONFIG_ENDINGS, HOST_MARKS
from agentguard.features.mcp import SOURCE_SUFFIXES

SHELL_ENDINGS = (".sh", ".bash", ".zsh", ".cmd", ".bat", ".ps1")

_CONFIG_WORDS = (b'"command"', b'"hooks"', b'"mcpServers"', b'"lspServers"', b'"monitors"', b'"headers')
_PROMPT_WORDS = (b"!`", b"```!", b"!{", b"hooks:", b"mcpServers")
_RUNNING_WORDS = (
    *(b"exec(", b"eval(", b"(eval", b"Function(", b"vm.run", b"vm.Script"),
    *(b"system(", b"popen", b"subprocess", b"child_process", b"$`"),
)
_SHELL_WORDS = (b"curl ", b"wget ", b"base64", b"iex", b".sh ", b'.sh"', b".sh'", b".ps1")
# A script needs one of these to pass text on, to fetch a file or to start another script.
_SCRIPT_WORDS = (b"|", b"(", b"`", b"/", b"\\", b">", b".sh", b".py", b".js", b"-e", b"-E")
_FETCHING_WORDS = (b"://", b"fetch", b"axios", b"requests", b"httpx", b"urllib")
_DECODING_WORDS = (b"decode(", b"decompress", b"hex", b"atob", b"marshal", b"CharCode")


def may_be_a_prompt(path: str) -> bool:
    """Whether the name could be that of a skill, a command or a subagent."""
    is_text = path.endswith((".md", ".toml"))
    return is_text and (path.endswith(("SKILL.md", "POWER.md")) or "command" in path or "agent" in path)


def changes_settings(scope: Scope) -> bool:
    return any(_may_hold_settings(scope, path) for path in scope.judged)


def changes_what_starts(scope: Scope) -> bool:
    return changes_settings(scope) or any(_may_run_hidden_code(scope, path) for path in scope.judged)


def changes_text_for_the_model(scope: Scope) -> bool:
    if any(may_be_a_prompt(path) or _is_a_hosts(path) for path in scope.judged):
        return True
    if any(path.endswith(".md") for path in scope.judged):
        from agentguard.features.agent_files import instructions

        if instructions.judged(scope):
            return True
    if any(path.endswith(SOURCE_SUFFIXES) for path in scope.judged):
        from agentguard.features.mcp.survey import survey

        return bool(survey(scope)[0])
    return False


def _is_a_hosts(path: str) -> bool:
    return any(mark in path for mark in HOST_MARKS)


def _may_hold_settings(scope: Scope, path: str) -> bool:
    if _is_a_hosts(path) and path.endswith((*CONFIG_ENDINGS, ".env")):
        return True
    if may_be_a_prompt(path):
        return _mentions(scope, path, _PROMPT_WORDS)
    return path.endswith(".json") and _mentions(scope, path, _CONFIG_WORDS)  # a plugin's manifest can name any file


def _may_run_hidden_code(scope: Scope, path: str) -> bool:
    name = paths.name_of(path)
    if path.endswith(SOURCE_SUFFIXES):
        hiding_words = (*_SHELL_WORDS, *_FETCHING_WORDS, *_DECODING_WORDS)
        return _is_a_hosts(path) or (_mentions(scope, path, _RUNNING_WORDS) and _mentions(scope, path, hiding_words))
    if name == "package.json":
        return _mentions(scope, path, _SHELL_WORDS)
    if path.endswith(SHELL_ENDINGS):
        return _mentions(scope, path, _SCRIPT_WORDS)
    return "." not in name and _mentions(scope, path, (b"#!/", *_SHELL_WORDS))


def _mentions(scope: Scope, path: str, words: tuple[bytes, ...]) -> bool:
    try:
        content = scope.files.read(path) or b""
    except UnreadableError:
        return False  # the secret scan names the file
    return any(word in content for word in words)


FEATURE = Feature(
    # Before LD, since a report shows the first of two findings about one fault, and RK-008 says more than LD-014.
    prefixes=(Prefix("RK", "Risky agent configuration", rank=138),),
    reads={
        "grants": Reads(when=changes_settings),
        "launches": Reads(when=changes_what_starts),
        "private_files": Reads((".jsonl", ".db", ".sqlite", "/chats/*")),
        "text": Reads(when=changes_text_for_the_model),
        "vetting": Reads(),
        "workflows": Reads((".github/workflows/*",)),
    },
)
