"""The traces of a project's scripts. A commit keeps them, so that the next reads only the scripts that have changed."""

from collections.abc import Sequence
from hashlib import blake2b

from agentguard import parse
from agentguard.base.config import SecretPattern
from agentguard.edits.cache import Cache, Kind, strings_in
from agentguard.features import risks
from agentguard.features.mcp.analyser import syntax
from agentguard.features.risks.code import reading
from agentguard.features.risks.code.trace import Disguise, HiddenRun, Language, Origin, Started, Trace
from agentguard.parse.text import Text
from agentguard.secrets.scanner import scan

_KIND = Kind("scripts", (risks, syntax, parse), (Trace, HiddenRun, Origin, Disguise, Started, Language))
_MOST_KEPT = 1000


class Traces:
    """Without a `git_dir`, nothing is read or kept."""

    def __init__(self, git_dir: str, patterns: Sequence[SecretPattern]) -> None:
        self._cache = Cache(git_dir, _KIND, "") if git_dir else None
        self._patterns = patterns
        entry = next(self._cache.entries(), None) if self._cache else None
        self._known: dict[bytes, Trace] = entry.load() if entry else {}
        self._fresh: dict[bytes, Text] = {}

    def of(self, text: Text, language: Language) -> Trace:
        """Raises UnreadableError if the code cannot be followed."""
        key = blake2b(f"{language}\0{text.path}\0{text.content}".encode(errors="replace"), digest_size=16).digest()
        if key not in self._known:
            self._known[key], self._fresh[key] = reading.read(text, language), text
        return self._known[key]

    def save(self) -> None:
        if not (self._cache and self._fresh):
            return
        withheld = {key for key, text in self._fresh.items() if self._quotes_a_secret(self._known[key], text)}
        if len(withheld) < len(self._fresh):
            kept = [(key, trace) for key, trace in self._known.items() if key not in withheld]
            self._cache.add(dict(kept[-_MOST_KEPT:]))

    def _quotes_a_secret(self, trace: Trace, text: Text) -> bool:
        """As an argument to another script, for one."""
        if not (said := "\n".join(strings_in([*vars(trace).values()]))):
            return False
        return any(secret.value in said for secret in scan(text.content.encode(), text.path, self._patterns))
