"""Secrets in the messages of commits and tags, and in the names and addresses of their authors."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from agentguard.base import paths
from agentguard.base.config import SecretPattern
from agentguard.base.model import Finding
from agentguard.engine.declare import Check, scopes
from agentguard.features.leaks.advice import rotation
from agentguard.features.leaks.findings import secret_finding
from agentguard.git.messages import Described
from agentguard.secrets.scanner import Secret, scan_bytes

_AS_A_FILE = "message.md"  # a message is prose
_IF_REAL = "If it is real, rotate it; if not, run `agentguard allow FINGERPRINT`."


def findings_in(entry: Described, patterns: Sequence[SecretPattern]) -> list[Finding]:
    """Their place is the name of a field, such as `(commit message)`, so a fingerprint survives a rebase."""
    fields = {"message": scan_bytes(entry.message, _AS_A_FILE, patterns)}
    fields |= {role: _in_person(person, tuple(patterns)) for role, person in entry.people.items()}
    return [_finding(entry, field, secret) for field, secrets in fields.items() for secret in secrets]


def reporting(findings: Sequence[Finding], checks: Iterable[Check]) -> Iterator[Check]:
    """The selected rules, each made to report its share of these findings, so that config and baseline apply."""
    for check in checks:
        if own := [finding for finding in findings if finding.filed_under == check.rule.code]:
            yield _saying(own, check)


def _saying(findings: Sequence[Finding], check: Check) -> Check:
    return check._replace(each=scopes, judge=lambda _scope: findings, standing=True)


@lru_cache(maxsize=1024)
def _in_person(person: bytes, patterns: tuple[SecretPattern, ...]) -> list[Secret]:
    return [secret._replace(line=0) for secret in scan_bytes(person, _AS_A_FILE, patterns)]


def _finding(entry: Described, field: str, secret: Secret) -> Finding:
    finding = secret_finding(f"({entry.kind} {field})", secret, secret.title)._replace(facts={"field": field})
    if entry.kind == "tag":
        name = paths.decode(entry.headers.get(b"tag", b""))
        remedy = f"Delete the tag, and make it again without. If anyone else could have seen it, {rotation(finding)}."
        facts = {"field": field, "tag": name}
        finding = finding._replace(message=f"{secret.title} in the tag {name}", remedy=remedy, facts=facts)
    return finding if secret.confident else finding._replace(message=f"possible {finding.message}", remedy=_IF_REAL)
