"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import re
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

from agentguard import __version__
from agentguard.base.model import HARD, INFO, SOFT, Report, Rule
from agentguard.report import excuses
from agentguard.report.doctor_json import dumps
from agentguard.report.faults import Fault, all_faults, printable, unexplained
from agentguard.report.locating import repository_path
from agentguard.report.markdown_text import prose
from agentguard.report.overview import clipped

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {HARD: "error", SOFT: "warning", INFO: "note"}
_MOST_RESULTS = 25_000  # GitHub rejects a run with more


def render(report: Report) -> str:
    found, errors = all_faults(report), unexplained(report)
    notices = [("error", f"{error.root}: {error.rule.code} could not run: {error.message}") for error in errors]
    notices += [("note", note) for note in excuses.notes(report)]
    if len(found) > _MOST_RESULTS:
        notices.append(("warning", f"Only the first {_MOST_RESULTS:,} of {len(found):,} findings are listed."))
        del found[_MOST_RESULTS:]
    rules = {fault.result.rule.code: fault.result.rule for fault in found}
    indexes = {code: index for index, code in enumerate(rules)}
    driver = {"name": "agentguard", "semanticVersion": __version__, "rules": [_rule(rule) for rule in rules.values()]}
    invocation = {
        "executionSuccessful": not errors,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
    }
    results = [
        _result(fault, indexes[fault.result.rule.code], fingerprint)
        for fault, fingerprint in zip(found, _fingerprints(found), strict=True)
    ]
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, object]:
    paragraphs = (rule.explanation or rule.title).split("\n\n")
    help_texts = [*paragraphs, *([f"Remedy: {rule.remedy}"] if rule.remedy else [])]
    return {
        "id": rule.code,
        "name": clipped(printable(rule.id), 255),
        "shortDescription": _message(rule.title),
        "fullDescription": _message(paragraphs[0]),
        "help": {"text": "\n\n".join(map(_plain, help_texts)), "markdown": "\n\n".join(map(prose, help_texts))},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": [printable(rule.component)]},
    }


def _result(fault: Fault, rule_index: int, fingerprint: str) -> dict[str, object]:
    finding = fault.finding
    place = {
        "artifactLocation": {"uri": quote(repository_path(finding), errors="backslashreplace")},
        "region": {"startLine": finding.at.line or 1},  # code scanning needs a line
    }
    return {
        "ruleId": fault.result.rule.code,
        "ruleIndex": rule_index,
        "level": _LEVELS[fault.severity],
        "message": _message(f"{fault.message.removesuffix('.')}. {finding.remedy}".rstrip()),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"agentguard/v1": fingerprint},
    }


def _fingerprints(found: list[Fault]) -> list[str]:
    """Repeats are numbered, or a viewer would fold them into one. A check from another tool brings no fingerprint."""
    seen: Counter[str] = Counter()
    numbered = []
    for result, finding in found:
        name = finding.fingerprint or sha256(ascii((result.rule.id, finding.at.path)).encode()).hexdigest()[:16]
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name}:{seen[name]}")
    return numbered


def _message(text: str) -> dict[str, str]:
    return {"text": _plain(text)}


def _plain(text: str) -> str:
    """Even in plain text, SARIF reads `[a](b)` as a link and `{0}` as an argument."""
    text = printable(clipped(text))
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return re.sub(r"\{\d+\}", r"{\g<0>}", text)
