"""Take secrets out of text. Every report passes through here, since a message may quote a file."""

from collections.abc import Mapping, Sequence

from agentguard.config import SecretPattern
from agentguard.model import Finding, Report
from agentguard.secrets.scanner import scan


def redact(text: str, extra: Sequence[SecretPattern] = ()) -> str:
    """The text with each secret, sure or doubtful, allowed or not, replaced by its kind. Lines keep their numbers."""
    for secret in scan(text.encode("utf-8", "replace"), extra=extra):
        text = text.replace(secret.value, f"[redacted {secret.kind}]" + "\n" * secret.value.count("\n"))
    return text


def redacted(report: Report, extra: Sequence[SecretPattern] = ()) -> Report:
    def data(value: object) -> object:
        if isinstance(value, Mapping):
            return facts(value)
        if isinstance(value, list | tuple):
            return [data(item) for item in value]
        return redact(value, extra) if isinstance(value, str) else value

    def facts(mapping: Mapping[str, object]) -> dict[str, object]:
        return {redact(key, extra): data(value) for key, value in mapping.items()}

    def finding(found: Finding) -> Finding:
        return found._replace(
            at=found.at._replace(path=redact(found.at.path, extra)),
            message=redact(found.message, extra),
            remedy=redact(found.remedy, extra),
            facts=facts(found.facts),
        )

    results = tuple(
        result._replace(
            root=redact(result.root, extra),
            message=result.message if result.message == result.rule.title else redact(result.message, extra),
            findings=tuple(map(finding, result.findings)),
            facts=facts(result.facts),
        )
        for result in report.results
    )
    profiles = {redact(root, extra): profile for root, profile in report.profiles.items()}
    return report._replace(target=redact(report.target, extra), profiles=profiles, results=results)
