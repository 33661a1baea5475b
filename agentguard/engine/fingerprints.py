"""A finding's fingerprint: a digest of its rule, path and content, but not its line, so that it survives edits.

Baselines store fingerprints, so what goes into one must not change. If it has to, the finding lists what it was made
from before in `Finding.formerly`, and the old entry still accepts it.
"""

from collections.abc import Container
from functools import lru_cache

from agentguard.base import paths
from agentguard.base.model import Finding
from agentguard.secrets.scanner import scan_bytes

try:
    from _blake2 import blake2b  # what hashlib hands out, without the 4 ms that it takes to load OpenSSL
except ImportError:
    from hashlib import blake2b

_GUESSABLE_LENGTH = 20


def fingerprint(code: str, finding: Finding) -> str:
    """The fingerprint of what the rule with this code found."""
    path = finding.at.path
    return _digest(finding.filed_under or code, path, _hard_to_guess(_content(finding), finding))


def fingerprinted(code: str, finding: Finding) -> Finding:
    """The finding with its fingerprints, and without what they were made from, which may be a secret."""
    path, content = finding.at.path, _content(finding)
    earlier = [(code, content), *((old.code or code, old.identity or content) for old in finding.formerly)]
    former = {
        _digest(old_code, path, text)
        for old_code, old_content in earlier
        for text in (old_content, _hard_to_guess(old_content, finding))  # version 0.1 did not always stretch
    }
    current = fingerprint(code, finding)
    return finding._replace(
        fingerprint=current, former_fingerprints=frozenset(former - {current}), identity="", formerly=()
    )


def is_accepted(finding: Finding, accepted: Container[str]) -> bool:
    """Whether a baseline with these fingerprints accepts a finding that has been through `fingerprinted`."""
    return finding.fingerprint in accepted or any(old in accepted for old in finding.former_fingerprints)


def _content(finding: Finding) -> str:
    return finding.identity or finding.message


def _digest(code: str, path: str, content: str) -> str:
    return blake2b(b"\0".join((code.encode(), paths.encode(path), _encoded(content))), digest_size=8).hexdigest()


def _hard_to_guess(content: str, finding: Finding) -> str:
    """Baselines are committed, so each guess at a password is made slow, also where a rule only quotes its line."""
    secrets = [content] if finding.redaction else _secrets_in(content)
    return _stretched(content, finding.at.path) if any(map(_is_guessable, secrets)) else content


@lru_cache(maxsize=4096)
def _secrets_in(content: str) -> list[str]:
    return [secret.value for secret in scan_bytes(_encoded(content))]


def _is_guessable(value: str) -> bool:
    from agentguard.secrets.looks import is_random

    return len(value) < _GUESSABLE_LENGTH or not is_random(value)


@lru_cache(maxsize=4096)
def _stretched(content: str, path: str) -> str:
    from hashlib import scrypt

    return scrypt(_encoded(content), salt=_encoded(path), n=2**12, r=8, p=1).hex()


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
