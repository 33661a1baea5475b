"""Choose the rules for a run, from the command line, the config and what a commit changes."""

from collections.abc import Iterable, Sequence

from agentguard.base.config import CONFIG_FILE
from agentguard.base.errors import UsageError
from agentguard.base.model import INFO, SOFT, names_code
from agentguard.base.wording import suggestion
from agentguard.engine.catalog import catalog, catalog_for, prefixes
from agentguard.engine.declare import Check
from agentguard.engine.footprint import footprint
from agentguard.engine.project import Project


def select(project: Project, only: Sequence[str] = (), without: Sequence[str] = (), ai: bool = False) -> list[Check]:
    """The rules to run, each with the severity that the config gives it. A commit gets AI rules only with `ai`."""
    change = project.change
    whole = not change or bool(only) or CONFIG_FILE in change.names
    if only and not project.config.severity:
        checks = catalog_for(only)
    else:
        checks = catalog() if whole else catalog(footprint(project), ai)
    # An ordinary commit loads few rules, and the rest only to verify a name that is none of theirs.
    known = {*prefixes(), *(check.rule.code for check in checks)}
    if unknown := [name for name in (*only, *without) if name not in known]:
        verify(catalog(), unknown, "")
    if whole:
        verify(checks, project.config.severity, f"{CONFIG_FILE}: ")
    chosen = []
    for check in checks:
        severity = project.config.severity_of(check.rule)
        if severity is None or not is_selected(check.rule.code, only, without):
            continue
        if check.rule.kind == "ai":
            if change and not ai:
                continue
            severity = min(severity, SOFT)
        standing = check.standing and severity >= check.rule.severity
        if severity > INFO or standing or not change:
            chosen.append(check._replace(rule=check.rule._replace(severity=severity), standing=standing))
    return chosen


def is_selected(code: str, only: Sequence[str], without: Sequence[str]) -> bool:
    if any(names_code(name, code) for name in without):
        return False
    return not only or any(names_code(name, code) for name in only)


def verify(checks: Sequence[Check], given: Iterable[str], source: str) -> None:
    codes = [check.rule.code for check in checks]
    for name in given:
        if not any(names_code(name, code) for code in codes):
            hint = suggestion(name, codes) or "; `agentguard rules` lists them"
            raise UsageError(f"{source}no rule has the code or prefix {name}{hint}")
