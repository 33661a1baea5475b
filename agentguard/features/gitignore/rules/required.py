"""The .gitignore entry that every repository needs."""

from collections.abc import Iterator

from agentguard.base.decoding import decode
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
    needs the entry only if it is a Trinity agent or holds a `.env`. Outside Trinity, a project that commits a `.env`
    encrypted with dotenvx or sops does not need it.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    if not (scope.files.repository or scope.is_agent or scope.named(".env")):
        raise Skip("not in a git repository")
    findings = list(not_ignored(scope, gitignore.DOTENV))
    if findings and not scope.is_agent and _commits_it_encrypted(scope):
        raise Skip("its .env is encrypted")
    yield from findings


def _commits_it_encrypted(scope: Scope) -> bool:
    from agentguard.secrets.encrypted_env import has_ciphertext

    return any(has_ciphertext(decode(scope.files.read(path) or b"", "replace")) for path in scope.named(".env"))
