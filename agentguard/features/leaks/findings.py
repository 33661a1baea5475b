"""The finding for a secret. Every rule that reports one builds it here, so that one fingerprint accepts it for all."""

from agentguard.base.model import Finding, Former, Location
from agentguard.secrets.scanner import Secret

_CONFIDENT, _DOUBTFUL = "S-003", "SEC-002"


def secret_finding(path: str, secret: Secret, message: str, member: str | None = None) -> Finding:
    """`member` is given for a secret in a container. It is empty where the content has no name, as in a gzip file."""
    # An accepted secret stays accepted when the scanner becomes more sure of it, or less, or reads more of it.
    formerly = [Former(code=_DOUBTFUL if secret.confident else _CONFIDENT)]
    if secret.former_value:
        formerly += [Former(secret.former_value, code) for code in (_CONFIDENT, _DOUBTFUL)]
    finding = Finding(
        Location(path, secret.line),
        message,
        identity=secret.value,
        fault=f"secret {secret.line}",
        redaction=secret.kind,
        filed_under=_CONFIDENT if secret.confident else _DOUBTFUL,
        formerly=tuple(formerly),
    )
    return finding if member is None else _in_member(finding, member, secret.line)


def _in_member(finding: Finding, member: str, line: int) -> Finding:
    """The fingerprint leaves the member out, so that a finding stays accepted when the archive is rearranged."""
    if member:
        where = f" in {Location(member, line)}"
    else:
        where = f" on line {line} of its content" if line else " in its stored bytes"
    return finding._replace(
        at=Location(finding.at.path),
        message=finding.message + where,
        fault=f"secret{where}",
        facts={"member": member, "member_line": line or None},
    )
