"""The .gitignore entry that every repository needs."""

from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import HARD, Finding
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope
from agentguard.features.gitignore import entries as gitignore
from agentguard.features.gitignore.findings import not_ignored


@rule("S-001", "security.ignore.dotenv", HARD, each=scopes, standing=True)
def dotenv_is_ignored(scope: Scope) -> Iterator[Finding]:
    """.env is ignored.

    It holds live credentials, and one `git add -A` would commit them. `.env.*` does not match `.env`. Your global
    ignore file and .git/info/exclude do not count, because other clones lack them. A folder outside any repository
    needs the entry only if it is a Trinity agent or holds a `.env`.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    if not (scope.files.repository or scope.is_agent or scope.named(".env")):
        raise Skip("not in a git repository")
    yield from not_ignored(scope, gitignore.DOTENV)
