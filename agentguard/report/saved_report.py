"""Read a saved doctor.v1 file back into a report. Evidence that another tool wrote is kept as it is."""

from collections.abc import Iterator, Mapping
from typing import Any

from agentguard.base.errors import UnreadableError
from agentguard.base.model import (
    GENERIC,
    HARD,
    INFO,
    SOFT,
    Excuse,
    Excused,
    Finding,
    IgnoreEdit,
    Location,
    Provenance,
    Report,
    Result,
    Rule,
    Severity,
    Status,
)
from agentguard.engine.profiles import agent_profile

SEVERITY_NAMES = {HARD: "required", SOFT: "recommended", INFO: "informational"}
_SEVERITIES = {name: severity for severity, name in SEVERITY_NAMES.items()}
_EVIDENCE_KEYS = ("code", "root", "profile", "rule", "run", "findings")
_FINDING_TEXTS = ("message", "remedy", "fault", "redaction", "commit", "fingerprint")
_FINDING_KEYS = ("path", "line", "severity", "fixable", *_FINDING_TEXTS)

Data = Mapping[str, Any]


def parse(path: str, content: bytes) -> Report:
    """The report in a file's content, redacted anew. `path` only names the file in an UnreadableError."""
    from agentguard.report import envelope  # jsonschema is slow to import

    document = envelope.load(path, content)
    own = [check["evidence"] for check in document["checks"] if _is_own(check["evidence"])]
    run = next((_table(evidence, "run") for evidence in own if "run" in evidence), {})
    results = tuple(map(_result, document["checks"]))
    profiles = {result.root: GENERIC for result in results}
    agent = agent_profile().name
    profiles |= {evidence["root"]: agent for evidence in own if evidence.get("profile") == agent}
    report = Report(
        _text(run, "target") or ".",
        profiles,
        results,
        _texts(run, "notes"),
        document["scope"] == "strict",
        tuple(_excused(run, path)),
        _texts(run, "settings"),
        _texts(run, "steps"),
        tuple(Provenance(*(_text(source, key) for key in Provenance._fields)) for source in _tables(run, "provenance")),
        document["generated_at"],
    )
    if document["status"] in (Status.FAIL, Status.ERROR) and not report.failed:
        raise UnreadableError(Location(path), f"its status is {document['status']}, but none of its checks failed")
    return report


def _excused(run: Data, path: str) -> Iterator[Excused]:
    for entry in _tables(run, "excuses"):
        if entry.get("by") in list(Excuse):
            yield Excused(Excuse(entry["by"]), _text(entry, "code"), _place(entry), _text(entry, "fingerprint"))
    excluded = _table(run, "excused").get(Excuse.EXCLUDE)
    if type(excluded) is int and excluded > 0:
        yield Excused(Excuse.EXCLUDE, at=Location(path), amount=excluded)


def _place(data: Data) -> Location:
    line = data.get("line")
    return Location(_text(data, "path"), line if type(line) is int and line > 0 else 0)


def _is_own(evidence: Data) -> bool:
    findings = evidence.get("findings")
    return (
        bool(_text(evidence, "code") and _text(evidence, "root"))
        and isinstance(findings, list)
        and all(isinstance(found, dict) and _text(found, "path") and _text(found, "message") for found in findings)
    )


def _result(check: Data) -> Result:
    evidence = check["evidence"]
    if _is_own(evidence):
        own, facts = evidence, {key: value for key, value in evidence.items() if key not in _EVIDENCE_KEYS}
    else:
        taken = (*_EVIDENCE_KEYS, "component", "redactions")
        own, facts = {}, {f"original_{key}" if key in taken else key: value for key, value in evidence.items()}
    about = _table(own, "rule")
    rule = Rule(
        own.get("code", check["id"]),
        check["id"],
        _SEVERITIES[check["severity"]],
        _text(about, "title") or check["id"],
        _text(about, "explanation"),
        _text(about, "remedy"),
    )
    findings = tuple(_finding(found, rule.severity) for found in own.get("findings", ()))
    if check["component"] != rule.component:
        facts["component"] = check["component"]
    if set(check["redactions"]) - {finding.redaction for finding in findings}:
        facts["redactions"] = check["redactions"]
    status, duration = Status(check["status"]), int(check["duration_ms"])
    return Result(rule, own.get("root", "."), status, check["message"], findings, facts, duration)


def _finding(found: Data, severity: Severity) -> Finding:
    texts: Data = {key: _text(found, key) for key in _FINDING_TEXTS}
    return Finding(
        _place(found),
        fix=IgnoreEdit(found["path"]) if found.get("fixable") is True else None,  # an edit that changes nothing
        severity=_SEVERITIES.get(_text(found, "severity"), severity),
        facts={key: value for key, value in found.items() if key not in _FINDING_KEYS},
        **texts,
    )


def _text(data: Data, key: str) -> str:
    value = data.get(key)
    return value if isinstance(value, str) else ""


def _texts(data: Data, key: str) -> tuple[str, ...]:
    value = data.get(key)
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()


def _tables(data: Data, key: str) -> list[Data]:
    value = data.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _table(data: Data, key: str) -> Data:
    value = data.get(key)
    return value if isinstance(value, dict) else {}
