"""Point a repository that has used another secret scanner to `allow --import`."""

from agentguard.base.model import Report
from agentguard.base.wording import listed
from agentguard.features.baseline import DETECT_SECRETS, GITLEAKS_CONFIG, GITLEAKS_IGNORE
from agentguard.features.leaks.history import is_about_leaks
from agentguard.git.snapshot import Snapshot


def with_import_hint(report: Report, files: Snapshot) -> Report:
    """Only where a secret fails the check, since nothing else can be imported."""
    if not report.failed or not any(result.findings and is_about_leaks(result.rule.code) for result in report.results):
        return report
    names = [name for name in (GITLEAKS_IGNORE, GITLEAKS_CONFIG, DETECT_SECRETS) if files.mode(name)]
    files.close()
    if not names:
        return report
    hint = f"`agentguard allow --import` carries over what you accepted in {listed(names)}."
    return report._replace(notes=(*report.notes, hint))
