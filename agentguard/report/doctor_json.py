"""The doctor.v1 envelope: one check for each rule and agent. `saved_report` reads it back."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime

from agentguard.base.model import GENERIC, Finding, Report, Result, Status
from agentguard.report import excuses
from agentguard.report.saved_report import SEVERITY_NAMES


def render(report: Report, artifacts: Mapping[str, str] | None = None) -> str:
    """`artifacts` gives the path of each kind of file that the run writes."""
    now = datetime.now(UTC)
    envelope = {
        "schema_version": "doctor.v1",
        "run_id": now.strftime("%Y-%m-%dT%H-%M-%S-%fZ-local"),
        "generated_at": now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "scope": "strict" if report.strict else "local",
        "status": report.status,
        "summary": {status: sum(result.status is status for result in report.results) for status in Status},
        "checks": [_check(result, report, first=not index) for index, result in enumerate(report.results)],
        "artifacts": [{"kind": kind, "path": path} for kind, path in (artifacts or {}).items()],
    }
    return dumps(envelope)


def dumps(document: object) -> str:
    """ASCII JSON. CI runners obey `##[` and `##vso[` anywhere in a log, and in JSON `#` occurs only within strings."""
    return json.dumps(document, indent=2).replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[") + "\n"


def _check(result: Result, report: Report, first: bool) -> dict[str, object]:
    """The facts `component` and `redactions` fill the check's fields of those names."""
    rule, facts = result.rule, dict(result.facts)
    component, listed = facts.pop("component", rule.component), facts.pop("redactions", ())
    redactions = [finding.redaction for finding in result.findings]
    if isinstance(listed, list | tuple):
        redactions += listed
    needs_help = result.status not in (Status.PASS, Status.SKIP)
    help_texts = {"explanation": rule.explanation, "remedy": rule.remedy} if needs_help else {}
    return {
        "id": rule.id,
        "component": str(component),
        "status": result.status,
        "severity": SEVERITY_NAMES[rule.severity],
        "duration_ms": result.duration_ms,
        "message": result.message,
        "evidence": {
            **facts,
            "code": rule.code,
            "root": result.root,
            "profile": report.profiles.get(result.root, GENERIC),
            "rule": {"title": rule.title, **help_texts},
            "findings": [_finding(finding, result) for finding in result.findings],
            # The envelope allows no field for what concerns the whole run.
            **({"run": _run(report)} if first else {}),
        },
        "redactions": sorted({str(kind) for kind in redactions if kind}),
    }


def _run(report: Report) -> dict[str, object]:
    optional = {"steps": report.steps, "provenance": [source._asdict() for source in report.provenance]}
    present = {key: value for key, value in optional.items() if value}
    return {"target": report.target, "notes": report.notes, **present, **excuses.as_data(report)}


def _finding(finding: Finding, result: Result) -> dict[str, object]:
    optional = {
        "commit": finding.commit,
        "fault": finding.fault,
        "redaction": finding.redaction,
        "fixable": finding.fix is not None,
    }
    return {
        **finding.facts,
        "path": finding.at.path,
        "line": finding.at.line or None,
        "message": finding.message,
        "remedy": finding.remedy,
        "severity": SEVERITY_NAMES[finding.severity or result.rule.severity],
        "fingerprint": finding.fingerprint,
        **{key: value for key, value in optional.items() if value},
    }
