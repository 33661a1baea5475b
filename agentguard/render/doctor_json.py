"""The doctor.v1 envelope: one check for each rule and agent."""

import json
from datetime import UTC, datetime

from agentguard.model import HARD, INFO, SOFT, Finding, Report, Result, Status

SEVERITY_NAMES = {HARD: "required", SOFT: "recommended", INFO: "informational"}


def render(report: Report) -> str:
    now = datetime.now(UTC)
    envelope = {
        "schema_version": "doctor.v1",
        "run_id": now.strftime("%Y-%m-%dT%H-%M-%S-%fZ-local"),
        "generated_at": now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "scope": "strict" if report.strict else "local",
        "status": report.status,
        "summary": {status: sum(result.status is status for result in report.results) for status in Status},
        "checks": [_check(result, report) for result in report.results],
        "artifacts": [],
    }
    return json.dumps(envelope, indent=2) + "\n"


def _check(result: Result, report: Report) -> dict[str, object]:
    return {
        "id": result.rule.id,
        "component": result.rule.component,
        "status": result.status,
        "severity": SEVERITY_NAMES[result.rule.severity],
        "duration_ms": result.duration_ms,
        "message": result.message,
        "evidence": {
            **result.facts,
            "code": result.rule.code,
            "root": result.root,
            "profile": report.profiles.get(result.root, "generic"),
            "findings": [_finding(finding, result) for finding in result.findings],
        },
        "redactions": sorted({finding.redaction for finding in result.findings if finding.redaction}),
    }


def _finding(finding: Finding, result: Result) -> dict[str, object]:
    return {
        **finding.facts,
        "path": finding.at.path,
        "line": finding.at.line or None,
        "message": finding.message,
        "remedy": finding.remedy,
        "severity": SEVERITY_NAMES[finding.severity or result.rule.severity],
        "fingerprint": finding.fingerprint,
        **({"commit": finding.commit} if finding.commit else {}),
    }
