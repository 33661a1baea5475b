"""The finding for a secret. Every rule that reports one builds it here, so that one fingerprint accepts it for all."""

from agentguard.base.model import Finding, Former, Location
from agentguard.secrets.scanner import Secret

_CONFIDENT, _DOUBTFUL = "S-003", "SEC-002"


def secret_finding(path: str, secret: Secret, message: str) -> Finding:
    return Finding(
        Location(path, secret.line),
        message,
        identity=secret.value,
        fault=f"secret {secret.line}",
        redaction=secret.kind,
        filed_under=_CONFIDENT if secret.confident else _DOUBTFUL,
        # An accepted secret stays accepted when the scanner becomes more sure of it, or less.
        formerly=(Former(code=_DOUBTFUL if secret.confident else _CONFIDENT),),
    )
