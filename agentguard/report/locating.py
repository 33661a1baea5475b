"""A report's paths start at its target. Annotations and SARIF need them from the top of the repository."""

import os

from agentguard.base.model import Finding, Report
from agentguard.git.repository import nearest_work_tree
from agentguard.secrets.redaction import redact

_FACT = "repository_path"


def located(report: Report) -> Report:
    """Note the path in the repository wherever it differs, so that a saved report can be rendered from any folder."""
    target = os.path.realpath(report.target)
    if not os.path.isdir(target) or not (top := nearest_work_tree(target)):
        return report
    inside = os.path.join(top, "")

    def noted(finding: Finding) -> Finding:
        place = os.path.normpath(os.path.join(target, finding.at.path))
        path = place.removeprefix(inside).replace(os.sep, "/")
        differs = place.startswith(inside) and path != finding.at.path and "://" not in finding.at.path
        return finding._replace(facts={**finding.facts, _FACT: redact(path)}) if differs else finding

    results = (result._replace(findings=tuple(map(noted, result.findings))) for result in report.results)
    return report._replace(results=tuple(results))


def repository_path(finding: Finding) -> str:
    path = finding.facts.get(_FACT)
    return path if isinstance(path, str) and path else finding.at.path
