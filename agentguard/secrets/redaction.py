"""Take secrets out of text. Every report passes through here, since a message may quote a file."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from agentguard.base.config import SecretPattern
from agentguard.base.model import Finding, Report
from agentguard.secrets.matchers import PlainMatcher
from agentguard.secrets.scanner import scan_bytes


def redact(text: str, extra: Sequence[SecretPattern] = (), known: Mapping[str, str] | None = None) -> str:
    """The text with each secret, sure or doubtful, replaced by its kind. Lines keep their numbers.

    `known` has the kinds of values that were found elsewhere.
    """
    content = text.encode("utf-8", "surrogatepass")
    secrets = scan_bytes(content, extra=extra)
    kinds = _typed_keys(content) if "$" in text else {}
    kinds |= {value: kind for value, kind in (known or {}).items() if value and value in text}
    kinds |= {secret.value: secret.kind for secret in secrets}
    if not kinds:
        return text
    kept, end = [], 0
    for start, stop, kind in sorted([*((*secret.span, secret.kind) for secret in secrets), *_repeats(content, kinds)]):
        if start >= end:
            kept += [content[end:start], f"[redacted {kind}]".encode()]
        kept.append(b"\n" * content.count(b"\n", max(start, end), stop))
        end = max(end, stop)
    redacted_content = b"".join([*kept, content[end:]])
    try:
        return redacted_content.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:  # a secret ended inside a character
        return redacted_content.decode("utf-8", "replace")


def _typed_keys(content: bytes) -> dict[str, str]:
    from agentguard.secrets import typed_keys

    return dict.fromkeys(typed_keys.in_placeholders(content), typed_keys.KIND)


def _repeats(content: bytes, values: Mapping[str, str]) -> list[tuple[int, int, str]]:
    """A password that is named in one place is as secret where it stands alone."""
    kinds = {value.encode("utf-8", "replace"): kind for value, kind in values.items() if value}
    return [(start, end, kinds[content[start:end]]) for _, start, end in PlainMatcher(list(kinds)).find(content)]


def redacted(report: Report, extra: Sequence[SecretPattern] = ()) -> Report:
    clean = cache(partial(redact, extra=extra))  # roots, paths and remedies repeat

    def data(value: object) -> object:
        if isinstance(value, Mapping):
            return facts(value)
        if isinstance(value, list | tuple):
            return [data(item) for item in value]
        return clean(value) if isinstance(value, str) else value

    def facts(mapping: Mapping[str, object]) -> dict[str, object]:
        return {clean(key): data(value) for key, value in mapping.items()}

    def finding(found: Finding) -> Finding:
        return found._replace(
            at=found.at._replace(path=clean(found.at.path)),
            message=clean(found.message),
            remedy=clean(found.remedy),
            facts=facts(found.facts),
        )

    results = tuple(
        result._replace(
            root=clean(result.root),
            message=result.message if result.message == result.rule.title else clean(result.message),
            findings=tuple(map(finding, result.findings)),
            facts=facts(result.facts),
        )
        for result in report.results
    )
    profiles = {clean(root): profile for root, profile in report.profiles.items()}
    provenance = tuple(source._replace(repository=clean(source.repository)) for source in report.provenance)
    return report._replace(target=clean(report.target), profiles=profiles, results=results, provenance=provenance)
