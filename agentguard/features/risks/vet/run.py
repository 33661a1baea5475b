"""Judge a target for whoever would install it."""

from agentguard.base import paths
from agentguard.base.config import BASELINE_FILE, CONFIG_FILE
from agentguard.base.model import GENERIC, HARD, SOFT, Report, Result
from agentguard.engine import runner, selection
from agentguard.engine.catalog import catalog
from agentguard.engine.declare import Check
from agentguard.engine.project import Project
from agentguard.features.risks.inputs import VETTED
from agentguard.features.risks.vet.download import opened
from agentguard.git import remote

NO_GUARANTEE = (
    "A static check is no guarantee: nothing was run, dependencies were not read, and the next version can differ."
)
_FAILING = ("RK", "AF", "MCP-017")
_WARNING = ("MCP-018", "LD-014")  # an unconfined path, and stray invisible characters
_HOUSEKEEPING = ("RK-011", "RK-012", "RK-013")  # the author's workflows and transcripts are not installed


def vet(target: str, strict: bool = False) -> Report:
    name = remote.public_form(target) if remote.is_url(target) else target
    with opened(target) as (download, top):
        project = Project(download, focus=top, profile=GENERIC, honours_excuses=False)
        project.provide(VETTED, download)
        report = runner.judge_without_excuses(project.scope(""), _checks(), name, strict)
        ignored = [file for file in (CONFIG_FILE, BASELINE_FILE) if download.mode(paths.join(top, file))]
    notes = [f"Its own {file} was not obeyed." for file in ignored]
    results = tuple(map(_for_an_installer, report.results))
    return report._replace(results=results, notes=(*notes, NO_GUARANTEE))


def _checks() -> list[Check]:
    """What would warn its author is reason enough not to install it."""
    chosen = []
    for check in catalog(ai=False):
        code, severity = check.rule.code, check.rule.severity
        if selection.is_selected(code, _FAILING, _HOUSEKEEPING):
            chosen.append(check._replace(rule=check.rule._replace(severity=HARD if severity >= SOFT else severity)))
        elif code in _WARNING:
            chosen.append(check)
    return chosen


def _for_an_installer(result: Result) -> Result:
    """Remedies are for the author."""
    if result.rule.code == "RK-014":
        return result
    findings = tuple(finding._replace(remedy="") for finding in result.findings)
    return result._replace(rule=result.rule._replace(remedy=""), findings=findings)
